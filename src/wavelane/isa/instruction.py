"""A decoded instruction."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple, Protocol

from wavelane.isa.operands import Operand, Register

INVALID = ".long"
_NEVER_FALL_THROUGH = ("s_branch", "s_endpgm", "s_setpc", "s_set_pc", "s_add_pc", "s_code_end", INVALID)


class Unit(Enum):
    """The part of the compute unit that executes an instruction."""

    SALU = auto()
    BRANCH = auto()
    INTERNAL = auto()  # waits, barriers, hints: handled by the sequencer itself
    SMEM = auto()
    VALU = auto()
    TRANSCENDENTAL = auto()
    MATRIX = auto()
    LDS = auto()
    VMEM = auto()  # buffer, global, scratch and flat
    IMAGE = auto()
    EXPORT = auto()


ACCESS_UNITS = (Unit.SMEM, Unit.LDS, Unit.VMEM, Unit.IMAGE)


class Counter(Enum):
    """A wait counter. A target has either the first three or the next six."""

    VM = auto()
    VS = auto()  # stores, from gfx10
    LGKM = auto()
    LOAD = auto()
    STORE = auto()
    SAMPLE = auto()
    BVH = auto()
    DS = auto()
    KM = auto()
    EXP = auto()
    X = auto()  # address translation
    ASYNC = auto()
    TENSOR = auto()


class Effects(NamedTuple):
    reads: frozenset[Register] = frozenset()
    writes: frozenset[Register] = frozenset()
    counters: frozenset[Counter] = frozenset()
    waits: Mapping[Counter, int] = {}


class Origin(Protocol):
    """Works out, when asked, what decoding leaves for later."""

    def text(self, instruction: "Instruction") -> str: ...

    def effects(self, instruction: "Instruction") -> Effects: ...


@dataclass(frozen=True)
class Instruction:
    """`modifiers` holds the non-zero fields that are not operands, under LLVM's names, with these rules:

    - `offset` is in bytes (LDS `offset0` and `offset1` are as encoded) and has its sign.
    - `omod` is 1, 2 or 3 for mul:2, mul:4 and div:2.
    - Packed, mix, dot and matrix instructions keep `op_sel`, `op_sel_hi`, `neg_lo` and `neg_hi` as masks with
      a bit per source. Elsewhere op_sel is kept too (destination in bit 3), and where it picks a 16-bit half
      it also appears as the operand's `high_half`.
    - SDWA has `sdwa` = 1, `src0_sel`, `src1_sel`, `dst_sel` and `dst_unused`, as encoded. A compare's
      `dst_sel` is DWORD.
    - DPP has `dpp16` = 1, `dpp_ctrl`, `row_mask`, `bank_mask`, `bound_ctrl` and `fi`, as encoded; or
      `dpp8` = 1, `lane_selects` and `fi`.
    - A mix instruction's `-x` and `|x|` are only in `neg_lo` and `neg_hi`, not on its operands.
    - `op_sel_hi` has no bits for absent sources. A dot product has it even where the text has not.
    - Cache policy is `glc slc dlc scc`, or `sc0 sc1 nt`, or `th scope nv`, as encoded. `returns_value` tells
      whether an atomic returns.
    - A typed buffer access has `format`, and before gfx10 its parts `dfmt` and `nfmt` (see formats.py).
    - The `neg:[a,b,c]` of a double-precision MFMA is `blgp`, as encoded.
    - A scalar load's immediate is `offset`, never an operand.

    A VOPD pair has no operands or modifiers of its own. Each part has the pair's address and bytes.
    A TeraScale bundle has a part for each slot, whose number is the part's modifier `slot`.
    Bytes that are no instruction decode as 4 bytes with the mnemonic `.long` and the unit INTERNAL.
    """

    address: int
    encoded: bytes
    mnemonic: str  # LLVM's, without _e32, _e64, _dpp or _sdwa
    unit: Unit
    operands: tuple[Operand, ...]  # in assembly order
    modifiers: Mapping[str, int]
    parts: tuple["Instruction", ...] = ()  # the X and Y halves of a VOPD pair, whose mnemonic is X's
    branch_target: int | None = None  # an address
    origin: Origin | None = field(default=None, repr=False, compare=False)
    # The rest is for TeraScale. The engine does the `steps`, and goes on at `branch_target` if there is one.
    steps: tuple["Instruction", ...] = field(default=(), repr=False)
    caller: int | None = None  # the address of the instruction that runs its clause
    always_branches: bool = False

    @property
    def size(self) -> int:
        return len(self.encoded)

    @property
    def is_valid(self) -> bool:
        return self.mnemonic != INVALID

    @property
    def falls_through(self) -> bool:
        return not (self.always_branches or self.mnemonic.startswith(_NEVER_FALL_THROUGH))

    @property
    def order(self) -> tuple[int, int]:
        """Sorts as a wave comes to it, so a clause follows the instruction that runs it."""
        return self.address if self.caller is None else self.caller, self.address

    @property
    def is_atomic(self) -> bool:
        """Outside the LDS."""
        return "_atomic_" in self.mnemonic or self.mnemonic.startswith("ATOMIC_")

    @property
    def returns_value(self) -> bool:
        """Whether this is a memory atomic that returns what it found. (LDS atomics say so by `_rtn`.)"""
        flags = self.modifiers
        return "_atomic_" in self.mnemonic and bool(
            "glc" in flags or "sc0" in flags or flags.get("th", 0) & 1
        )

    @cached_property
    def text(self) -> str:
        """As llvm-objdump prints it, without the comment."""
        if self.origin is None:
            return f"{self.mnemonic} {int.from_bytes(self.encoded, 'little'):#010x}"
        return self.origin.text(self)

    @property
    def reads(self) -> frozenset[Register]:
        """Every register that it reads, implicit ones too.

        Registers are those that the bits name: M0 indexing and VGPR high bits, which are state of the wave,
        are not applied. A destination counts as read if it is accumulated into or merged with (v_fmac, d16
        loads, SDWA's UNUSED_PRESERVE), but not just because some lanes or a 16-bit half stay unwritten.
        """
        return self._effects.reads

    @property
    def writes(self) -> frozenset[Register]:
        return self._effects.writes

    @property
    def counters(self) -> frozenset[Counter]:
        """The wait counters that it increments."""
        return self._effects.counters

    @property
    def waits(self) -> Mapping[Counter, int]:
        """The counts that it waits for counters to fall to. The s_waitcnt_*cnt forms add `src0` to theirs."""
        return self._effects.waits

    @cached_property
    def _effects(self) -> Effects:
        return self.origin.effects(self) if self.origin else Effects()
