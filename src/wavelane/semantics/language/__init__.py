"""The vocabulary that instructions are written in."""

from wavelane.semantics.language.floats import BF16, F16, F32, F64, F, Float
from wavelane.semantics.language.flow import Label, block, counting, each_set_bit, either, loop, when
from wavelane.semantics.language.lanes import (
    CHUNK,
    LaneArray,
    Lanes,
    MaskBuilder,
    for_all_lanes,
    for_lanes,
    mapped,
)
from wavelane.semantics.language.storage import Pointer, Variable
from wavelane.semantics.language.values import (
    I8,
    I16,
    I32,
    I64,
    SIGNED,
    U8,
    U16,
    U32,
    U64,
    UNSIGNED,
    Bool,
    Integer,
    N,
    V,
    Value,
    first_of,
    from_dwords,
    join,
    select,
    to_dwords,
)

__all__ = [
    "BF16", "CHUNK", "F16", "F32", "F64", "I8", "I16", "I32", "I64", "SIGNED", "U8", "U16", "U32", "U64",
    "UNSIGNED", "Bool", "F", "Float", "Integer", "Label", "LaneArray", "Lanes", "MaskBuilder", "N", "Pointer",
    "V", "Value", "Variable", "block", "counting", "each_set_bit", "either", "first_of", "for_all_lanes",
    "for_lanes", "from_dwords", "join", "loop", "mapped", "select", "to_dwords", "when",
]  # fmt: skip
