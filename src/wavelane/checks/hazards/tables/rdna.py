"""The hazards of RDNA and CDNA 5, apart from those of matrices. Most are errata."""

from wavelane.checks.hazards import gaps
from wavelane.checks.hazards.classes import (
    CMPX,
    GETREG,
    MEMORY,
    NOT_TRANSCENDENTAL,
    SALU,
    SETREG,
    SMEM,
    TRANSCENDENTAL,
    VALU,
    destinations,
    lane_mask,
    named_hardware_register,
    sources,
)
from wavelane.checks.hazards.gaps import UNTIL_CLEARED, VECTOR_RESULTS, VECTOR_SLOTS, WAIT_STATES
from wavelane.checks.hazards.registers import (
    EXEC,
    SCALARS,
    SGPRS,
    VCC,
    VGPRS,
    Step,
    hardware_register,
)
from wavelane.checks.hazards.rule import Class, Encounter, Primer, Rule
from wavelane.checks.hazards.tables.generations import (
    CDNA5,
    FROM_RDNA3,
    FROM_RDNA4,
    RDNA1,
    RDNA2,
    RDNA3,
    RDNA4,
    RDNA35,
)
from wavelane.isa import Kind, Unit

_MODE = hardware_register(1)
_STATUS = hardware_register(2)
_STATE_PRIV = hardware_register(4)
_DATA = SGPRS | VCC
_EVEN_SCALARS = SCALARS // 3  # every other bit
# Vector instructions between the two writes of a partly forwarded pair of sources, and after the second.
_MOST_BETWEEN_WRITES = 2
_MOST_AFTER_WRITES = 4

SCALAR_WRITER = Class("a scalar instruction", units=[Unit.SALU, Unit.SMEM])
SCALAR_READER = Class("a scalar instruction", units=[Unit.SALU, Unit.BRANCH])
LDS = Class("an LDS instruction", units=[Unit.LDS])
NOT_FLAT = Class("a vector memory instruction", "(?!flat_)", [Unit.VMEM, Unit.IMAGE])
FLOAT_ATOMIC = Class("a floating-point atomic", r".*_atomic_f(min|max|cmpswap)", [Unit.VMEM, Unit.IMAGE])
DENORM_MODE = Class("an `s_denorm_mode`", "s_denorm_mode")
PERMLANE = Class("a `v_permlane`", r"v_permlane(?!_idx)")
SETPRIO = Class("an `s_setprio`", "s_setprio$")
SETHALT = Class("an `s_sethalt`", "s_sethalt")
SET_VGPR_MSB = Class("an `s_set_vgpr_msb`", "s_set_vgpr_msb")


def _still_in_flight(encounter: Encounter) -> bool:
    waits = (step.instruction.waits for step in encounter.between)
    drained = {counter for wait in waits for counter, count in wait.items() if count == 0}
    return not encounter.earlier.instruction.counters <= drained


def _across_branch(encounter: Encounter) -> bool:
    return any(step.instruction.unit is Unit.BRANCH for step in encounter.between)


def _unless_dual_issue(step: Step) -> int:
    """LLVM 22 lets a pair overwrite a transcendental's source at once."""
    return 0 if step.instruction.parts else step.writes


def _at_most_one_transcendental(encounter: Encounter) -> bool:
    return sum(map(TRANSCENDENTAL.holds, encounter.between)) <= 1


def _partly_forwarded(encounter: Encounter) -> bool:
    """EXEC changes, and then a vector instruction writes another of the later one's sources."""
    operands = [encounter.later.role(role) & VGPRS for role in ("src0", "src1", "src2")]
    written_first = {registers for registers in operands if registers & encounter.earlier.writes}
    vector_places = [place for place, step in enumerate(encounter.between) if gaps.is_vector(step)]
    for after, place in enumerate(vector_places):
        written = {registers for registers in operands if registers & encounter.between[place].writes}
        if written:
            before = len(vector_places) - after - 1
            is_near = before <= _MOST_BETWEEN_WRITES and after <= _MOST_AFTER_WRITES
            exec_changes = any(SALU.holds(step) and step.writes & EXEC for step in encounter.between[place:])
            return is_near and exec_changes and not written & written_first
    return False


def _pairs_read(step: Step) -> int:
    evens = (step.reads | step.reads >> 1) & _EVEN_SCALARS
    return evens | evens << 1


def _displaces_mask(step: Step) -> bool:
    has_literal = any(operand.kind is Kind.LITERAL for operand in step.instruction.operands)
    uses_scalars = has_literal or bool((step.reads | step.writes) & _DATA)
    return (gaps.is_vector(step) and uses_scalars) or gaps.drains(step, "sa_sdst")


_WAS_MASK = Primer(VALU.reads(_DATA, lane_mask), _displaces_mask, "it was a vector instruction's lane mask")
_WAS_READ = Primer(
    VALU.reads(_DATA, _pairs_read),
    lambda step: step.mnemonic == "ds_nop",
    "a vector instruction has read its pair of SGPRs before",
)
_GETS = GETREG.reads(which=named_hardware_register)
_SCALAR_WRITE = SCALAR_WRITER.writes(SCALARS, destinations)
_ALU_READS = (SCALAR_READER.reads(_DATA), VALU.reads(_DATA))

_RDNA1_AND_2 = (
    Rule(MEMORY.reads(SCALARS), _SCALAR_WRITE, UNTIL_CLEARED, gaps.MEMORY_SOURCES, RDNA1, _still_in_flight),
    Rule(SMEM.reads(SCALARS), VALU.writes(SCALARS), UNTIL_CLEARED, gaps.SCALAR_LOAD_SOURCES, RDNA1),
    Rule(SALU.reads(EXEC), VALU.writes(EXEC), UNTIL_CLEARED, gaps.EXEC_READS, RDNA1),
    Rule(LDS.runs(), NOT_FLAT.runs(), UNTIL_CLEARED, gaps.STORES, RDNA1, _across_branch),
    Rule(NOT_FLAT.runs(), LDS.runs(), UNTIL_CLEARED, gaps.STORES, RDNA1, _across_branch),
    Rule(FLOAT_ATOMIC.runs(), DENORM_MODE.runs(), 3, gaps.ATOMIC_MODE, RDNA1 | RDNA2),
    Rule(CMPX.writes(EXEC), PERMLANE.reads(), UNTIL_CLEARED, gaps.VECTOR_WORK, RDNA1 | FROM_RDNA3),
)

_RDNA3 = (
    Rule(TRANSCENDENTAL.writes(), VALU.reads(VGPRS), 6, VECTOR_RESULTS, RDNA3, _at_most_one_transcendental),
    Rule(
        VALU.writes(VGPRS),
        VALU.reads(VGPRS, sources),
        _MOST_BETWEEN_WRITES + _MOST_AFTER_WRITES + 2,
        gaps.FORWARDING,
        RDNA3 | RDNA35,
        _partly_forwarded,
        only_wave64=True,
    ),
    *(
        Rule(
            SALU.writes(_DATA),
            read,
            UNTIL_CLEARED,
            gaps.MASK_WRITES,
            RDNA3 | RDNA35,
            primer=_WAS_MASK,
            only_wave64=True,
        )
        for read in _ALU_READS
    ),
)

_RDNA4_AND_CDNA5 = (
    *(
        Rule(SALU.writes(_DATA), read, UNTIL_CLEARED, gaps.SCALAR_WRITES, RDNA4, primer=_WAS_READ)
        for read in _ALU_READS
    ),
    Rule(VALU.writes(SGPRS), VALU.reads(SGPRS), UNTIL_CLEARED, gaps.SGPR_RESULTS, RDNA4, primer=_WAS_READ),
    Rule(VALU.writes(VCC), VALU.reads(VCC), UNTIL_CLEARED, gaps.VCC_RESULTS, RDNA4, primer=_WAS_READ),
    Rule(SETPRIO.writes(which=lambda step: _STATE_PRIV), _GETS, 1, WAIT_STATES, FROM_RDNA4),
    Rule(SETHALT.writes(which=lambda step: _STATE_PRIV | _STATUS), _GETS, 1, WAIT_STATES, FROM_RDNA4),
    Rule(
        SETREG.writes(which=named_hardware_register),
        SET_VGPR_MSB.writes(which=lambda step: _MODE),
        1,
        WAIT_STATES,
        CDNA5,
    ),
    Rule(TRANSCENDENTAL.writes(VGPRS), NOT_TRANSCENDENTAL.reads(VGPRS), 1, VECTOR_SLOTS, CDNA5),
    Rule(
        TRANSCENDENTAL.reads(VGPRS, sources),
        NOT_TRANSCENDENTAL.writes(VGPRS, _unless_dual_issue),
        1,
        VECTOR_SLOTS,
        CDNA5,
    ),
)

RULES = (*_RDNA1_AND_2, *_RDNA3, *_RDNA4_AND_CDNA5)
