"""The numbers that a bounding volume hierarchy (BVH) and its descriptor are made of."""

from enum import IntEnum

from wavelane.isa.images import Bits

NO_NODE = 0xFFFF_FFFF
STACK_END = 0xFFFF_FFFE  # what an empty stack gives
TREE_TYPE = 8
POINTER_SHIFT = 3  # a node pointer counts in 8 bytes, and has the node's type in its low bits
PLANE_BITS = 12  # of a quantised box
NOT_ORIENTED = 0x7F
PRIMITIVE_HEADER_BITS, PAIR_BITS, WIDE_NODE_BITS = 52, 29, 1024

TREE_FIELDS = {
    "base": Bits(0, 40),
    "triangles_first": Bits(52, 1),
    "heuristic": Bits(53, 2),
    "growth": Bits(55, 8),
    "sorts": Bits(63, 1),
    "last_node": Bits(64, 42),
    "compressed": Bits(115, 1),
    "precise_boxes": Bits(116, 1),
    "sorts_eight": Bits(117, 1),
    "has_instances": Bits(118, 1),
    "has_flags": Bits(119, 1),
    "gives_barycentrics": Bits(120, 1),
    "type": Bits(124, 4),
}


class NodeType(IntEnum):
    """Those below are triangles."""

    HALF_BOXES = 4
    BOXES = 5
    INSTANCE = 6
