"""A decoded instruction."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, auto

from wavelane.isa.operands import Operand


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
    """

    address: int
    encoded: bytes
    mnemonic: str  # LLVM's, without _e32, _e64, _dpp or _sdwa
    unit: Unit
    operands: tuple[Operand, ...]  # in assembly order
    modifiers: Mapping[str, int]
    parts: tuple["Instruction", ...] = ()  # the X and Y halves of a VOPD pair, whose mnemonic is X's
    branch_target: int | None = None

    @property
    def size(self) -> int:
        return len(self.encoded)
