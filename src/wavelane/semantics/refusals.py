"""What a descriptor or a tree can ask for, that stops its wave."""

from enum import Enum

from wavelane.errors import KernelFault, Unsupported
from wavelane.semantics.language import Bool, when
from wavelane.semantics.wave import Stop, Wave


class Refusal(Enum):
    BLOCK_COMPRESSION = Unsupported, "uses block compression"
    MULTISAMPLING = Unsupported, "uses multisampling"
    ANISOTROPY = Unsupported, "uses anisotropic filtering"
    UNUSUAL_FORMAT = Unsupported, "uses a texel format for depth and stencil, video or 96 bits"
    COLOUR_COMPRESSION = Unsupported, "uses an image with delta colour compression"
    TILING = Unsupported, "uses an image whose tiling is not the linear one or that of 256 bytes"
    HUGE_IMAGE = Unsupported, "uses an image of 4 GiB or more"
    CORNER_SAMPLES = Unsupported, "uses a corner-sampled image"
    BORDER_TABLE = Unsupported, "uses the driver's table of border colours"
    COARSE_WEIGHTS = Unsupported, "uses the one-bit weights of motion compensation"
    PRECISE_BOXES = Unsupported, "uses high-precision box nodes"
    ORIENTED_BOXES = Unsupported, "uses oriented bounding boxes"
    NODE_FORMATS = (
        Unsupported,
        "uses compressed nodes with a test for four boxes, or others with that for eight",
    )
    VERTEX_TYPE = Unsupported, "uses vertices that are not floats"
    PAIR_OPTIMISATION = Unsupported, "uses the stack's triangle pair optimisation"

    IMAGE_TYPE = KernelFault, "used a descriptor whose type is not an image's"
    IMAGE_FORMAT = KernelFault, "used an image descriptor with an invalid format"
    IMAGE_RANGE = KernelFault, "used an image descriptor whose first level or layer is after its last"
    ATOMIC_SIZE = KernelFault, "used an image atomic whose size is not that of a texel"
    TREE_TYPE = KernelFault, "used a descriptor whose type is not a BVH's"
    NODE_OUTSIDE = KernelFault, "tested a node beyond the size in its BVH descriptor"
    MALFORMED_NODE = KernelFault, "tested a primitive node whose fields reach outside it"


REFUSALS = list(Refusal)


def refuse(wave: Wave, condition: Bool, refusal: Refusal) -> None:
    with when(condition, likely=False):
        wave.stop(Stop.REFUSED, REFUSALS.index(refusal))
