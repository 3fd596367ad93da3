"""What each atomic operation makes of the old value in memory."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from wavelane.isa.features import Feature
from wavelane.semantics.families.extremes import any_number, larger, smaller, unless_signalling
from wavelane.semantics.language import (
    BF16,
    F16,
    F32,
    F64,
    I32,
    I64,
    U32,
    U64,
    UNSIGNED,
    Float,
    Integer,
    Lanes,
    Value,
    from_dwords,
    select,
)
from wavelane.semantics.mode import Denormals, Rounding, current_mode, rounding_to
from wavelane.semantics.wave import Space, Supply, Wave

_Operation = Callable[..., Any]

_INTEGER_OPERATIONS: dict[str, _Operation] = {
    "swap wrxchg storexchg": lambda old, a: a,
    "cmpswap cmpstore": lambda old, new, expected: select(old == expected, new, old),
    "cmpst": lambda old, expected, new: select(old == expected, new, old),
    "add": lambda old, a: old + a,
    "sub": lambda old, a: old - a,
    "rsub": lambda old, a: a - old,
    "csub sub_clamp": lambda old, a: old.saturating_sub(a),
    "cond_sub": lambda old, a: select(old >= a, old - a, old),
    "wrap": lambda old, a, b: select(old >= a, old - a, old + b),
    "inc": lambda old, limit: select(old < limit, old + 1, 0),
    "dec": lambda old, limit: select((old == 0) | (old > limit), limit, old - 1),
    "min umin smin": lambda old, a: old.min(a),
    "max umax smax": lambda old, a: old.max(a),
    "and": lambda old, a: old & a,
    "or": lambda old, a: old | a,
    "xor": lambda old, a: old ^ a,
    "mskor": lambda old, mask, a: (old & ~mask) | a,
}
_FLOAT_OPERATIONS: dict[str, _Operation] = {
    "cmpswap cmpstore fcmpswap": _INTEGER_OPERATIONS["cmpswap cmpstore"],
    "cmpst": _INTEGER_OPERATIONS["cmpst"],
    "add pk_add": lambda old, a: old + a,
    "min fmin": lambda old, a: unless_signalling(smaller, old, a),
    "max fmax": lambda old, a: unless_signalling(larger, old, a),
    "min_num": lambda old, a: any_number(smaller, old, a),
    "max_num": lambda old, a: any_number(larger, old, a),
}
_TYPES: dict[str, type[Value]] = {
    "b32": U32, "u32": U32, "i32": I32, "f32": F32, "b64": U64, "u64": U64, "i64": I64, "f64": F64,
    "f16": F16, "bf16": BF16,
}  # fmt: skip


class Atomic(NamedTuple):
    name: str
    suffix: str
    kind: type[Value]
    operation: _Operation

    @property
    def size(self) -> int:
        """The 16-bit operations work on pairs."""
        return max(self.kind.BITS // 8, 4)

    def applied(self, wave: Wave, space: Space, data: Supply) -> Callable[[Lanes, Integer], Integer]:
        def change(lanes: Lanes, old: Integer) -> Integer:
            dwords, step = data(lanes), self.size // 4
            operands = [from_dwords(type(old), dwords[start:]) for start in range(0, len(dwords), step)]
            values = [bits.view(self.kind) for bits in (old, *operands)]
            if not issubclass(self.kind, Float):
                return self.operation(*values).view(type(old))  # type: ignore[no-any-return]
            return self._on_floats(values, self._denormals(wave, space)).view(UNSIGNED[old.BITS])

        return change

    def _denormals(self, wave: Wave, space: Space) -> Denormals:
        if "add" not in self.name or (space is Space.LDS and self.kind is not F64):
            return current_mode().denormals(self.kind.BITS)
        flushes = self.kind is F32 and wave.target.has(Feature.ATOMIC_ADD_FLUSHES)
        return Denormals.FLUSH if flushes else Denormals.KEEP

    def _on_floats(self, values: Sequence[Any], denormals: Denormals) -> Float:
        inputs = values if Denormals.KEEP_INPUTS in denormals else [value.flushed() for value in values]
        with rounding_to(Rounding.NEAREST_EVEN):
            result: Float = self.operation(*inputs)
        if "add" in self.name:
            return result if Denormals.KEEP_RESULTS in denormals else result.flushed()
        # Only the comparison sees flushed values: what stays in memory, or wins, keeps its bits.
        winner = values[1] if len(values) == 2 else result
        return select(result.bits == inputs[0].bits, values[0], select(result.is_nan, result, winner))


def _all_atomics() -> list[Atomic]:
    """Under every generation's spelling: with a type, or before that with nothing or x2."""
    atomics = []
    for operations, is_float in ((_INTEGER_OPERATIONS, False), (_FLOAT_OPERATIONS, True)):
        for name, operation in ((name, each) for names, each in operations.items() for name in names.split()):
            kinds = {f"_{key}": kind for key, kind in _TYPES.items() if issubclass(kind, Float) == is_float}
            if is_float and name.startswith("f"):
                kinds = {"": F32, "_x2": F64}
            elif not is_float:
                kinds |= {"": I32, "_x2": I64} if name in ("smin", "smax") else {"": U32, "_x2": U64}
            atomics += [Atomic(name, suffix, kind, operation) for suffix, kind in kinds.items()]
    return atomics


ATOMICS = _all_atomics()
