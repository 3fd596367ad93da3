"""What each atomic operation makes of the old value in memory."""

import re
from collections.abc import Callable
from typing import Any, NamedTuple

from wavelane.isa.features import Feature
from wavelane.isa.targets import Target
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
    Float,
    Integer,
    Lanes,
    Value,
    first_of,
    from_dwords,
    select,
)
from wavelane.semantics.mode import Denormals, Mode, current_mode, in_mode
from wavelane.semantics.wave import Space, Supply, Wave

_Operation = Callable[..., Any]
Change = Callable[[Lanes, Integer], Integer]


class _Flushing(NamedTuple):
    denormals: Denormals
    keeps_winner: bool  # only the comparison of a minimum or maximum sees flushed values

    def input(self, value: Float) -> Float:
        return value if Denormals.KEEP_INPUTS in self.denormals else value.flushed()


def _add(flushing: _Flushing, old: Float, a: Float) -> Float:
    with in_mode(Mode()):
        total = flushing.input(old) + flushing.input(a)
    total = first_of(
        (old.is_nan, old.quieted()), (a.is_nan, a.quieted()), (total.is_nan, total.invalid()), otherwise=total
    )
    return total if Denormals.KEEP_RESULTS in flushing.denormals else total.flushed()


def _compare_and_store(flushing: _Flushing, old: Float, new: Float, expected: Float) -> Float:
    return select(flushing.input(old) == flushing.input(expected), flushing.input(new), old)


def _extreme(nan_rule: _Operation, pick: _Operation) -> _Operation:
    def choose(flushing: _Flushing, old: Float, a: Float) -> Float:
        winner: Float = nan_rule(pick, flushing.input(old), flushing.input(a))
        if not flushing.keeps_winner:
            return winner
        return first_of((winner.is_nan, winner), (winner.bits == flushing.input(old).bits, old), otherwise=a)

    return choose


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
    "cmpswap cmpstore fcmpswap": _compare_and_store,
    "cmpst": lambda flushing, old, expected, new: _compare_and_store(flushing, old, new, expected),
    "add pk_add": _add,
    "min fmin": _extreme(unless_signalling, smaller),
    "max fmax": _extreme(unless_signalling, larger),
    "min_num": _extreme(any_number, smaller),
    "max_num": _extreme(any_number, larger),
}
_TYPES: dict[str, type[Value]] = {
    "b32": U32, "u32": U32, "i32": I32, "f32": F32, "b64": U64, "u64": U64, "i64": I64, "f64": F64,
    "f16": F16, "bf16": BF16,
}  # fmt: skip
# Outside the LDS, only the float atomics of graphics chips before RDNA 4 ask MODE about denormals.
_OBEY_MODE_IN_MEMORY = re.compile(r"f(min|max|cmpswap).*|(min|max|cmpswap)_f32")


class Atomic(NamedTuple):
    name: str
    suffix: str
    kind: type[Value]
    operation: _Operation

    @property
    def size(self) -> int:
        """The 16-bit operations work on pairs."""
        return max(self.kind.BITS // 8, 4)

    @property
    def is_float(self) -> bool:
        return issubclass(self.kind, Float)

    def applied(self, wave: Wave, space: Space, data: Supply) -> Change:
        rules = [self._flushing(wave.target, space)] if self.is_float else []

        def change(lanes: Lanes, old: Integer) -> Integer:
            dwords, step = data(lanes), self.size // 4
            operands = [from_dwords(type(old), dwords[start:]) for start in range(0, len(dwords), step)]
            new: Value = self.operation(*rules, *(bits.view(self.kind) for bits in (old, *operands)))
            return new.view(type(old))

        return change

    def _flushing(self, target: Target, space: Space) -> _Flushing:
        spelling, denormals = self.name + self.suffix, Denormals.KEEP
        if (space is Space.LDS and spelling != "add_f64") or _OBEY_MODE_IN_MEMORY.fullmatch(spelling):
            denormals = current_mode().denormals(self.kind.BITS)
        elif spelling == "add_f32" and target.has(Feature.ATOMIC_ADD_FLUSHES):
            denormals = Denormals.FLUSH
        return _Flushing(denormals, keeps_winner=not target.has(Feature.ATOMIC_EXTREMES_FLUSH))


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
