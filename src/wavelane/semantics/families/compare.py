"""Comparisons. Vector ones write a lane mask, and scalar ones SCC."""

from collections.abc import Callable
from typing import Any

from wavelane.semantics.apply.lanewise import vector
from wavelane.semantics.apply.uniform import scalar
from wavelane.semantics.language import U16, U32, Bool, F, V, first_of, select
from wavelane.semantics.mode import Denormals

_Relation = Callable[[Any, Any], Bool]

_ORDERS: dict[str, _Relation] = {
    "f": lambda a, b: Bool(False),
    "lt": lambda a, b: a < b,
    "eq": lambda a, b: a == b,
    "le": lambda a, b: a <= b,
    "gt": lambda a, b: a > b,
    "lg": lambda a, b: (a < b) | (a > b),
    "ge": lambda a, b: a >= b,
    "o": lambda a, b: ~(a.is_nan | b.is_nan),
}
_OPPOSITES = {
    "f": "t tru",
    "lt": "nlt",
    "eq": "ne neq",
    "le": "nle",
    "gt": "ngt",
    "lg": "nlg",
    "ge": "nge",
    "o": "u",
}
_TYPES = ("f16", "f32", "f64", "i16", "i32", "i64", "u16", "u32", "u64")


def _define(name: str, relation: _Relation, *, negated: bool) -> None:
    def mnemonics(*prefixes: str) -> str:
        return " ".join(f"{prefix}_{name}_{kind}" for prefix in prefixes for kind in _TYPES)

    # The signalling forms differ only in the exceptions that they record.
    @vector(mnemonics("v_cmp", "v_cmps"))
    @vector(mnemonics("v_cmpx", "v_cmpsx"), writes_exec=True)
    @scalar(mnemonics("s_cmp", "s_cmpk"))
    def compare(a: V, b: V) -> Bool:
        return relation(a, b) ^ negated


for _name, _relation in _ORDERS.items():
    _define(_name, _relation, negated=False)
    for _opposite in _OPPOSITES[_name].split():
        _define(_opposite, _relation, negated=True)


@vector("v_cmp_class_f16 v_cmp_class_f32 v_cmp_class_f64", denormals=Denormals.KEEP)
@vector("v_cmpx_class_f16 v_cmpx_class_f32 v_cmpx_class_f64", denormals=Denormals.KEEP, writes_exec=True)
def is_in_classes(a: F, classes: U16) -> Bool:
    """Bits 0 and 1 are the NaNs. Bits 2 to 9 run from -infinity through the zeros to +infinity."""
    rank = first_of((a.is_infinite, U32(3)), (~a.is_tiny, U32(2)), otherwise=(abs(a).bits != 0).to(U32))
    ordered = select(a.is_negative, 5 - rank, rank + 6)
    return classes.bit(select(a.is_nan, (~a.is_signalling).to(U32), ordered))
