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

    An operand written `off` is left out.
    """

    role: str
    kind: Kind
    value: int | float | str = 0  # the first register's number, or the constant
    dwords: int = 1
    neg: bool = False
    abs: bool = False
    sext: bool = False
    high_half: bool = False  # of a 16-bit operand, whether by op_sel or by a true16 register number
