"""The wait states of GCN and of CDNA 1 to 4, apart from those of matrix and dot products."""

import re

from wavelane.checks.hazards.classes import (
    CMPX,
    GETREG,
    MEMORY_UNITS,
    NOT_TRANSCENDENTAL,
    SALU,
    SETREG,
    SMEM,
    TRANSCENDENTAL,
    VALU,
    VECTOR_UNITS,
    VMEM,
    named_hardware_register,
    sources,
)
from wavelane.checks.hazards.gaps import WAIT_STATES
from wavelane.checks.hazards.registers import EXEC, M0, SCALARS, VCC, VECTORS, VGPRS, Step, hardware_register
from wavelane.checks.hazards.rule import Class, Rule
from wavelane.checks.hazards.tables.generations import (
    CDNA4,
    FROM_CDNA3,
    FROM_GCN1,
    FROM_GCN2,
    FROM_GCN3,
    FROM_VEGA,
    GCN1,
    GCN2,
)
from wavelane.isa import Kind, Unit

_MODE = hardware_register(1)
_TRAPSTS = hardware_register(3)
_VSKIP_FIELD = 1 | 28 << 6  # bit 28 of MODE, as s_setreg names it
_WHOLE_DWORD = 6  # of SDWA's dst_sel
_HIGH_DESTINATION = 0b1000  # of op_sel
_BYTE_OF_DESTINATION = 0b1100
_WRITES_A_BYTE = re.compile(r"v_cvt_(scalef32_)?(sr_(fp8|bf8)|(sr_)?pk_fp4)_")
_TAKES_CARRY = re.compile(r"v_(addc|subb)")
_ZERO_FLAGS = {"vccz": VCC, "execz": EXEC}


def _stores_over_two_dwords(step: Step) -> bool:
    """A buffer store with an SGPR for its offset reads its data in time."""
    return step.role("vdata").bit_count() > 2 and not step.role("soffset")


def _shifts_its_result(step: Step) -> bool:
    modifiers = step.instruction.modifiers
    if "sdwa" in modifiers:
        return modifiers.get("dst_sel", 0) != _WHOLE_DWORD
    selects = _BYTE_OF_DESTINATION if _WRITES_A_BYTE.match(step.mnemonic) else _HIGH_DESTINATION
    return bool(modifiers.get("op_sel", 0) & selects)


def _zero_flags(step: Step) -> int:
    names = {operand.value for operand in step.instruction.operands if operand.kind is Kind.SPECIAL}
    return sum(registers for name, registers in _ZERO_FLAGS.items() if name in names) if names else 0


def _constants(step: Step) -> int:
    """A carry-in is forwarded at once."""
    return step.role("src0") | step.role("src1") if _TAKES_CARRY.match(step.mnemonic) else step.sources


def _lane_select(step: Step) -> int:
    return step.role("src1")


def _uses_gds(step: Step) -> bool:
    return "gds" in step.instruction.modifiers


def _reaches_lds(step: Step) -> bool:
    return "lds" in step.instruction.modifiers or "_lds_" in step.mnemonic


SETVSKIP = Class("an `s_setvskip`", "s_setvskip")
VSKIP_WRITE = Class("a change of VSKIP", "s_setreg", test=lambda step: step.immediate == _VSKIP_FIELD)
SKIPPABLE = Class("a vector instruction", units=VECTOR_UNITS + MEMORY_UNITS)
RETURN = Class("a return from a trap", "s_rfe")
MESSAGE = Class("a message", "s_sendmsg|s_ttracedata")
GDS = Class("a GDS instruction", units=[Unit.LDS], test=_uses_gds)
INDEXED = Class("an instruction that M0 indexes", "s_movrel|v_interp|ds_.*addtid")
LDS_TRANSFER = Class("a transfer between memory and LDS", units=[Unit.VMEM], test=_reaches_lds)
WIDE_STORE = Class("a store of over 8 bytes", units=[Unit.VMEM], test=_stores_over_two_dwords)
DPP = Class("a DPP instruction", units=VECTOR_UNITS, test=lambda step: "dpp16" in step.instruction.modifiers)
DIV_FMAS = Class("a `v_div_fmas`", "v_div_fmas")
LANE_ACCESS = Class("a lane access", "v_(read|write)lane")
ANY_LANE_ACCESS = Class("a lane access", "v_(read|readfirst|write)lane")
LANE_READ = Class("a lane access", "v_read(first)?lane")
PERMLANE = Class("a `v_permlane`", "v_permlane")
SHIFTED = Class(
    "an instruction with `dst_sel` or `op_sel`",
    r"(?!v_pk_|v_dot|v_(mad|fma)_mix)",
    [Unit.VALU, Unit.TRANSCENDENTAL],
    _shifts_its_result,
)

_SETS = SETREG.writes(which=named_hardware_register)
_GETS = GETREG.reads(which=named_hardware_register)
_STORE_DATA = WIDE_STORE.reads(which=lambda step: step.role("vdata"))

RULES = (
    # Hardware registers
    Rule(_SETS, _GETS, 2, WAIT_STATES, FROM_GCN1),
    Rule(_SETS, _SETS, 1, WAIT_STATES, GCN1 | GCN2),
    Rule(_SETS, _SETS, 2, WAIT_STATES, FROM_GCN3),
    Rule(_SETS, RETURN.reads(which=lambda step: _TRAPSTS), 1, WAIT_STATES, FROM_GCN3),
    Rule(SETVSKIP.writes(which=lambda step: _MODE), _GETS, 2, WAIT_STATES, FROM_GCN1),
    Rule(VSKIP_WRITE.runs(), SKIPPABLE.runs(), 2, WAIT_STATES, FROM_GCN1),
    # M0
    Rule(SALU.writes(M0), MESSAGE.reads(), 1, WAIT_STATES, FROM_GCN3),
    Rule(SALU.writes(M0), GDS.reads(), 1, WAIT_STATES, FROM_GCN3),
    Rule(SALU.writes(M0), INDEXED.reads(), 1, WAIT_STATES, FROM_VEGA),
    Rule(SALU.writes(M0), LDS_TRANSFER.reads(), 1, WAIT_STATES, FROM_VEGA),
    # Scalar results of vector instructions
    Rule(VALU.writes(SCALARS), SMEM.reads(), 4, WAIT_STATES, GCN1),
    Rule(VALU.writes(SCALARS), VMEM.reads(SCALARS, sources), 5, WAIT_STATES, FROM_GCN3),
    Rule(VALU.writes(SCALARS), LANE_ACCESS.reads(SCALARS, _lane_select), 4, WAIT_STATES, FROM_GCN1),
    Rule(VALU.writes(SCALARS), VALU.reads(SCALARS, _constants), 2, WAIT_STATES, FROM_CDNA3),
    Rule(VALU.writes(VCC | EXEC), VALU.reads(which=_zero_flags), 5, WAIT_STATES, FROM_GCN1),
    Rule(VALU.writes(VCC), DIV_FMAS.reads(), 4, WAIT_STATES, FROM_GCN1),
    Rule(VALU.writes(EXEC), DPP.reads(), 5, WAIT_STATES, FROM_GCN3),
    Rule(VALU.writes(EXEC), ANY_LANE_ACCESS.reads(which=lambda step: EXEC), 4, WAIT_STATES, FROM_CDNA3),
    Rule(CMPX.writes(EXEC), PERMLANE.reads(), 4, WAIT_STATES, CDNA4),
    # Vector results
    Rule(VALU.writes(VGPRS), DPP.reads(), 2, WAIT_STATES, FROM_GCN3),
    Rule(VALU.writes(VGPRS), LANE_READ.reads(), 1, WAIT_STATES, FROM_CDNA3),
    Rule(VALU.writes(VGPRS), PERMLANE.reads(), 2, WAIT_STATES, CDNA4),
    Rule(SHIFTED.writes(VGPRS), VALU.reads(VGPRS), 1, WAIT_STATES, FROM_CDNA3),
    Rule(TRANSCENDENTAL.writes(VGPRS), NOT_TRANSCENDENTAL.reads(VGPRS), 1, WAIT_STATES, FROM_CDNA3),
    # Data that a store has yet to read
    Rule(_STORE_DATA, VALU.writes(VECTORS), 1, WAIT_STATES, FROM_GCN2 - FROM_CDNA3),
    Rule(_STORE_DATA, VALU.writes(VECTORS), 2, WAIT_STATES, FROM_CDNA3),
)
