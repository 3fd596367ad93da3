"""What a program may use on each target, and how a seed's program is built."""

from dataclasses import dataclass
from enum import Enum, Flag, auto

from tools.random_programs.value_types import F16, Type


class Has(Flag):
    """Kept apart from wavelane's own features, so that a mistake there cannot hide itself."""

    NOTHING = 0
    FLAT = auto()
    DOUBLE_MIN_MAX_ATOMICS = auto()  # LLVM 22 crashes on those of gfx702
    DOUBLE_ROUNDING = auto()  # without it, LLVM 22's sequences go wrong just below zero
    FLAT_HALF_LOADS = auto()  # on gfx1100, LLVM 22 can lose the half that such a load should keep
    UNALIGNED_ACCESS = auto()  # where the chip drops an address's low bits, LLVM 22 may not split it
    HALF = auto()  # arithmetic at 16 bits, not only conversions
    BYTE_PERMUTE = auto()
    LDS_PERMUTE = auto()
    SPLIT_PERMUTE = auto()  # ds_bpermute stays inside 32 lanes
    LLVM_DISASSEMBLER = auto()
    DPP = auto()
    WAVE_DPP = auto()  # shifts of the whole wave, and row broadcasts
    ROW_DPP = auto()  # row_share, row_xmask, DPP8 and permlane16
    GCN = auto()  # calls, scratch memory, buffers, lane steps, 64-bit types, halves and exact division


@dataclass(frozen=True)
class Dialect:
    """Targets of one dialect get the same programs, and share the host's results."""

    wave_size: int
    abilities: Has

    def has(self, needed: Has) -> bool:
        return needed in self.abilities

    def computes_with(self, type_: Type) -> bool:
        """Without HALF, LLVM 22 keeps halves as floats, and does not round them between operations."""
        return self.knows(type_) and (type_.element != F16 or self.has(Has.HALF))

    def knows(self, type_: Type) -> bool:
        return self.has(Has.GCN) or type_.bits == 32 or (type_.size < 4 and not type_.is_float)


@dataclass(frozen=True)
class Family:
    abilities: Has
    wave_sizes: tuple[int, ...]  # the usual one first
    buffer_flags: int  # the last word of a raw buffer's descriptor

    def dialect(self, *, wave64: bool = False) -> Dialect:
        return Dialect(64 if wave64 and 64 in self.wave_sizes else self.wave_sizes[0], self.abilities)


_SINCE_GCN3 = (
    Has.GCN
    | Has.FLAT
    | Has.DOUBLE_MIN_MAX_ATOMICS
    | Has.DOUBLE_ROUNDING
    | Has.HALF
    | Has.BYTE_PERMUTE
    | Has.LDS_PERMUTE
    | Has.DPP
    | Has.LLVM_DISASSEMBLER
)
_SINCE_VEGA = _SINCE_GCN3 | Has.UNALIGNED_ACCESS
_RDNA = _SINCE_VEGA | Has.ROW_DPP
_FAMILIES = {
    "cayman": Family(Has.NOTHING, (64,), 0),
    "gfx600": Family(Has.GCN | Has.DOUBLE_MIN_MAX_ATOMICS, (64,), 0x00027000),
    "gfx702": Family(Has.GCN | Has.FLAT | Has.DOUBLE_ROUNDING, (64,), 0x00027000),
    "gfx803": Family(_SINCE_GCN3 | Has.WAVE_DPP | Has.FLAT_HALF_LOADS, (64,), 0x00027000),
    "gfx900 gfx906 gfx908 gfx90a gfx942 gfx950": Family(
        _SINCE_VEGA | Has.WAVE_DPP | Has.FLAT_HALF_LOADS, (64,), 0x00027000
    ),
    "gfx1010 gfx1030 gfx1100 gfx1151": Family(_RDNA | Has.SPLIT_PERMUTE, (32, 64), 0x31016000),
    "gfx1201": Family(_RDNA, (32, 64), 0x31016000),
    "gfx1250": Family(_RDNA, (32,), 0),
}
FAMILIES = {target: family for targets, family in _FAMILIES.items() for target in targets.split()}


class Flush(Enum):
    """The float widths whose denormals a program is built to flush."""

    NONE = ()
    SINGLE = (32,)
    ALL = (16, 32, 64)


@dataclass(frozen=True)
class Build:
    level: int
    flush: Flush

    @classmethod
    def for_seed(cls, seed: int) -> "Build":
        turn, level = divmod(seed, 4)
        return cls(level, _FLUSH_ROTA[turn % len(_FLUSH_ROTA)])

    def within(self, dialect: Dialect) -> "Build":
        """TeraScale always flushes, and has too few registers for code that is not optimised."""
        return self if dialect.has(Has.GCN) else Build(self.level or 2, Flush.SINGLE)


_FLUSH_ROTA = (Flush.NONE, Flush.SINGLE, Flush.NONE, Flush.NONE, Flush.ALL, Flush.NONE)
