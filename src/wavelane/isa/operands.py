"""Operands of a decoded instruction, numbered the same way on every target."""

from enum import Enum, auto
from typing import NamedTuple

# Scalar registers share one space of 128. Where generations disagree, the decoder renumbers to these.
FLAT_SCRATCH = 102
XNACK_MASK = 104
VCC = 106
TTMP0 = 108
M0 = 124
EXEC = 126
SCALAR_REGISTERS = 128


class Kind(Enum):
    VGPR = auto()
    AGPR = auto()
    SGPR = auto()  # also VCC, EXEC, M0 and the trap temporaries
    NULL = auto()  # reads as zero and discards writes
    INTEGER = auto()  # an inline constant or an immediate field; `value` has its sign
    FLOAT = auto()  # an inline constant; `value` is a float, whose bits depend on the type it is read as
    LITERAL = auto()  # `value` is the dword after the instruction, not yet widened
    LITERAL64 = auto()
    SPECIAL = auto()  # `value` is a name: scc, vccz, execz, shared_base, private_limit...


class Operand(NamedTuple):
    """`role` is one of:

    - arithmetic: `vdst`, `sdst` (any scalar result, lane masks and v_readlane's too), and `src0`, `src1`...
      counted in assembly order, so that a carry-in or the K of v_fmamk is a source like any other;
    - scalar immediates: `simm16`, sign-extended only where the instruction does so;
    - scalar memory: `sdst` or `sdata`, `sbase`, `soffset`;
    - vector memory: `vdst`, `vdata`, `vaddr`, `saddr`, `srsrc`, `soffset`;
    - LDS: `vdst`, `vaddr`, `vdata`, `vdata1`.

    An operand written `off` is left out. Further rules:

    - `simm16` comes last, wherever the text has it. It is signed for branches and for `_i32` mnemonics. The
      register of s_cmpk, s_setreg and s_waitcnt_*cnt is `src0`, and so is the literal of s_setreg_imm32.
    - A buffer or image load has `vdst`; a store or atomic has `vdata`, whether it returns or not. A load into
      LDS has neither. `tfe` adds a dword. A buffer's `vaddr` is the index, then the offset.
    - A scalar load has no `soffset` if only an immediate is added; a buffer's may be NULL.
    - `vlds` is the LDS address of an asynchronous load or store. The descriptors of a tensor transfer are
      `src0`... Images add `ssamp`, and `vaddr1`... for scattered addresses; graphics `attr` and `target`.
    - A constant's `dwords` is the width that it is read at. v_fmamk's K is a LITERAL (LITERAL64 for f64).
    - v_cmpx has no `sdst` where it writes EXEC alone. v_dual_cndmask_b32 always has its mask as `src2`.
    """

    role: str
    kind: Kind
    value: int | float | str = 0  # the first register's number, or the constant
    dwords: int = 1
    neg: bool = False
    abs: bool = False
    sext: bool = False
    high_half: bool = False  # of a 16-bit operand, whether by op_sel or by a true16 register number


class Register(NamedTuple):
    """One dword of a register file, or with the kind SPECIAL one of the three below."""

    kind: Kind
    number: int | str


SCC = Register(Kind.SPECIAL, "scc")
MODE = Register(Kind.SPECIAL, "mode")
SCRATCH_BASE = Register(Kind.SPECIAL, "flat_scratch")  # from gfx10, where it is no longer a pair of SGPRs
