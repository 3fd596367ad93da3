"""The objects that programs use: a GPU, its memory, modules and kernels."""

from wavelane.runtime.arguments import Local
from wavelane.runtime.gpu import Gpu
from wavelane.runtime.kernel import Kernel
from wavelane.runtime.memory import Buffer
from wavelane.runtime.module import Module
from wavelane.runtime.profile import Profile
from wavelane.runtime.queues import Event, Operation, Queue, Timeline
from wavelane.runtime.sparse import SparseBuffer

__all__ = [
    "Buffer",
    "Event",
    "Gpu",
    "Kernel",
    "Local",
    "Module",
    "Operation",
    "Profile",
    "Queue",
    "SparseBuffer",
    "Timeline",
]
