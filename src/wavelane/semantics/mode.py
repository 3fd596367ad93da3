"""The MODE register, and the mode that code is being emitted for.

MODE is state of the wave. The engine keeps one version of the code for each value that a wave gives it, so
semantics can ask about the mode with a plain `if`.
"""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from enum import IntEnum, IntFlag
from typing import NamedTuple

from wavelane.isa.features import Feature
from wavelane.isa.targets import Target

ROUNDING_SHIFT = 0
DENORMALS_SHIFT = 4
DX10_CLAMP_BIT = 8
IEEE_BIT = 9
EXCEPTIONS_SHIFT = 12
VGPR_MSB_SHIFT = 12
FP16_OVERFLOW_BIT = 23
GPR_INDEX_BIT = 27
SKIP_VECTOR_BIT = 28
BRANCH_STACK_SHIFT = 29


class Rounding(IntEnum):
    NEAREST_EVEN = 0
    UP = 1
    DOWN = 2
    TOWARD_ZERO = 3


class Denormals(IntFlag):
    FLUSH = 0
    KEEP_INPUTS = 1
    KEEP_RESULTS = 2
    KEEP = 3


class Mode(NamedTuple):
    single_rounding: Rounding = Rounding.NEAREST_EVEN
    other_rounding: Rounding = Rounding.NEAREST_EVEN  # shared by 16 and 64 bits
    single_denormals: Denormals = Denormals.KEEP
    other_denormals: Denormals = Denormals.KEEP
    clamps_nan: bool = True
    ieee: bool = False
    saturates_halves: bool = False
    indexes_vgprs: bool = False
    skips_vectors: bool = False

    @classmethod
    def from_register(cls, bits: int, target: Target) -> "Mode":
        has_ieee_bits = target.has(Feature.IEEE_MODE_BITS)
        return cls(
            single_rounding=Rounding(bits >> ROUNDING_SHIFT & 3),
            other_rounding=Rounding(bits >> ROUNDING_SHIFT + 2 & 3),
            single_denormals=Denormals(bits >> DENORMALS_SHIFT & 3),
            other_denormals=Denormals(bits >> DENORMALS_SHIFT + 2 & 3),
            clamps_nan=not has_ieee_bits or bool(bits >> DX10_CLAMP_BIT & 1),
            ieee=has_ieee_bits and bool(bits >> IEEE_BIT & 1),
            saturates_halves=bool(bits >> FP16_OVERFLOW_BIT & 1),
            indexes_vgprs=target.has(Feature.GPR_INDEX_MODE) and bool(bits >> GPR_INDEX_BIT & 1),
            skips_vectors=target.has(Feature.VECTOR_SKIP) and bool(bits >> SKIP_VECTOR_BIT & 1),
        )

    def rounding(self, bits: int) -> Rounding:
        return self.single_rounding if bits == 32 else self.other_rounding

    def denormals(self, bits: int) -> Denormals:
        return self.single_denormals if bits == 32 else self.other_denormals


def unsupported_mode_bits(bits: int, target: Target) -> str | None:
    """The name of a MODE setting that cannot be honoured, if `bits` has one."""
    if target.has(Feature.IEEE_MODE_BITS) and bits >> EXCEPTIONS_SHIFT & 0x7F:
        return "traps on arithmetic exceptions"
    return None


_DEFAULT = Mode()
_current: ContextVar[Mode] = ContextVar("mode", default=_DEFAULT)


def current_mode() -> Mode:
    return _current.get()


@contextlib.contextmanager
def in_mode(mode: Mode) -> Iterator[None]:
    token = _current.set(mode)
    try:
        yield
    finally:
        _current.reset(token)


def rounding_to(rounding: Rounding) -> contextlib.AbstractContextManager[None]:
    """For arithmetic that ignores the wave's rounding mode."""
    return in_mode(current_mode()._replace(single_rounding=rounding, other_rounding=rounding))
