"""The objects that programs use: a GPU, its memory, modules and kernels."""

from wavelane.runtime.arguments import Local
from wavelane.runtime.bvh import Bvh
from wavelane.runtime.gpu import Gpu
from wavelane.runtime.images import Image, Sampler
from wavelane.runtime.kernel import Kernel
from wavelane.runtime.memory import Buffer
from wavelane.runtime.module import Module
from wavelane.runtime.profile import Profile
from wavelane.runtime.queues import Event, Operation, Queue, Timeline
from wavelane.runtime.sparse import SparseBuffer

__all__ = [
    "Buffer",
    "Bvh",
    "Event",
    "Gpu",
    "Image",
    "Kernel",
    "Local",
    "Module",
    "Operation",
    "Profile",
    "Queue",
    "Sampler",
    "SparseBuffer",
    "Timeline",
]
