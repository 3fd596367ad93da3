"""The classes of instruction, and the parts of their operands, that several tables name."""

import re

from wavelane.checks.hazards.registers import SCALARS, Step, hardware_register
from wavelane.checks.hazards.rule import Class
from wavelane.isa import Unit

VECTOR_UNITS = (Unit.VALU, Unit.TRANSCENDENTAL, Unit.MATRIX)
MEMORY_UNITS = (Unit.VMEM, Unit.IMAGE, Unit.LDS, Unit.EXPORT)
_TAKES_MASK = re.compile(r"v_(dual_)?(cndmask|addc|subb|(add|sub|subrev)_co_ci)")

SALU = Class("a scalar instruction", units=[Unit.SALU])
SMEM = Class("a scalar memory instruction", units=[Unit.SMEM])
VALU = Class("a vector instruction", units=VECTOR_UNITS)
NOT_MATRIX = Class("a vector instruction", units=[Unit.VALU, Unit.TRANSCENDENTAL])
TRANSCENDENTAL = Class("a transcendental instruction", units=[Unit.TRANSCENDENTAL])
NOT_TRANSCENDENTAL = Class("a vector instruction", units=[Unit.VALU, Unit.MATRIX])
VMEM = Class("a vector memory instruction", units=[Unit.VMEM, Unit.IMAGE])
MEMORY = Class("a memory instruction", units=MEMORY_UNITS)
CMPX = Class("a `v_cmpx`", "v_cmps?x")
SETREG = Class("an `s_setreg`", "s_setreg")
GETREG = Class("an `s_getreg`", "s_getreg")


def sources(step: Step) -> int:
    return step.sources


def destinations(step: Step) -> int:
    return step.destinations


def named_hardware_register(step: Step) -> int:
    return hardware_register(step.immediate)


def lane_mask(step: Step) -> int:
    """A carry-in, or the mask of a selection."""
    if step.mnemonic.startswith("v_div_fmas"):
        return step.reads & SCALARS & ~step.sources
    return step.role("src2") if _TAKES_MASK.match(step.mnemonic) else 0


def accumulator(step: Step) -> int:
    """Matrix C. A sparse instruction has it in its destination."""
    return step.role("vdst" if step.mnemonic.startswith(("v_smfmac", "v_swmmac")) else "src2")


def factors(step: Step) -> int:
    """Matrices A and B, and the index of a sparse A."""
    index = step.role("src2") if step.mnemonic.startswith(("v_smfmac", "v_swmmac")) else 0
    return step.role("src0") | step.role("src1") | index
