"""The ways of keeping two instructions apart."""

from collections.abc import Callable
from functools import cache

from wavelane.checks.hazards.classes import MEMORY_UNITS, VECTOR_UNITS
from wavelane.checks.hazards.registers import SCALARS, SGPRS, VCC, Step
from wavelane.checks.hazards.rule import Gap
from wavelane.isa import Counter, Unit
from wavelane.isa.dialect import load_dialect

# Some hazards last until a wait, however long. No pipeline is this deep, so every search ends after
# this many instructions.
UNTIL_CLEARED = 64

_LONGEST_NOP = 16
_FIRST_WITH_DEPENDENCY_COUNTERS = "gfx1010"


def is_vector(step: Step) -> bool:
    return step.instruction.unit in VECTOR_UNITS


def drains(step: Step, counter: str) -> bool:
    """Whether it waits for one of the ALUs' dependency counters to reach zero."""
    if step.mnemonic in ("s_waitcnt_depctr", "s_wait_alu"):
        return not step.immediate & _counter_bits(counter)
    return step.mnemonic == "s_wait_idle"


@cache
def _counter_bits(counter: str) -> int:
    return load_dialect(_FIRST_WITH_DEPENDENCY_COUNTERS).fields("depctr")[counter].mask


def _wait_states(step: Step) -> int:
    return step.immediate % _LONGEST_NOP + 1 if step.mnemonic == "s_nop" else 1


def _nops(missing: int) -> str:
    lengths = [min(_LONGEST_NOP, left) for left in range(missing, 0, -_LONGEST_NOP)]
    return "put " + " and ".join(f"`s_nop {length - 1}`" for length in lengths) + " between them"


def _vector_nops(missing: int) -> str:
    return f"put {missing} more `v_nop` or independent vector instruction{'s' * (missing > 1)} between them"


def _put(instruction: str) -> Callable[[int], str]:
    return lambda missing: f"put `{instruction}` between them"


def _awaits_vector_results(step: Step) -> bool:
    return step.instruction.unit in MEMORY_UNITS or drains(step, "va_vdst")


def _awaits_scalar_results(step: Step) -> bool:
    return step.instruction.unit in (Unit.SMEM, Unit.IMAGE) or "buffer_" in step.mnemonic


def _scalar_unit_reads(step: Step, registers: int) -> bool:
    return step.instruction.unit in (Unit.SALU, Unit.BRANCH) and bool(step.reads & registers)


WAIT_STATES = Gap(_nops, _wait_states, "wait state")
VECTOR_SLOTS = Gap(_vector_nops, is_vector, "vector instruction")
VECTOR_RESULTS = Gap(
    _put("s_waitcnt_depctr 0xfff"), is_vector, "vector instruction", cleared_by=_awaits_vector_results
)
VECTOR_WORK = Gap(
    lambda missing: "put a vector instruction other than `v_nop` between them, such as `v_mov_b32 v0, v0`",
    cleared_by=lambda step: is_vector(step) and step.mnemonic != "v_nop",
)

# RDNA 1 and 2
MEMORY_SOURCES = Gap(
    _put("s_waitcnt_depctr 0xffe3"), cleared_by=lambda step: is_vector(step) or drains(step, "vm_vsrc")
)
SCALAR_LOAD_SOURCES = Gap(
    _put("s_mov_b32 null, 0"),
    cleared_by=lambda step: (
        step.instruction.unit is Unit.SALU or step.instruction.waits.get(Counter.LGKM) == 0
    ),
)
EXEC_READS = Gap(
    _put("s_waitcnt_depctr 0xfffe"),
    cleared_by=lambda step: (is_vector(step) and bool(step.writes & SCALARS)) or drains(step, "sa_sdst"),
)
STORES = Gap(
    _put("s_waitcnt_vscnt null, 0"),
    cleared_by=lambda step: (
        step.instruction.unit in MEMORY_UNITS or step.instruction.waits.get(Counter.VS) == 0
    ),
)
ATOMIC_MODE = Gap(
    _nops,
    _wait_states,
    "wait state",
    cleared_by=lambda step: is_vector(step) or step.mnemonic.startswith("s_wait"),
)

# RDNA 3 and 4
FORWARDING = Gap(_put("s_waitcnt_depctr 0xfff"), is_vector, cleared_by=_awaits_vector_results)
MASK_WRITES = Gap(_put("s_waitcnt_depctr 0xfffe"), cleared_by=lambda step: drains(step, "sa_sdst"))
SCALAR_WRITES = Gap(
    _put("s_wait_alu 0xfffe"), cleared_by=lambda step: drains(step, "sa_sdst") or _awaits_scalar_results(step)
)
SGPR_RESULTS = Gap(
    _put("s_wait_alu 0xf1ff"),
    cleared_by=lambda step: (
        drains(step, "va_sdst") or _awaits_scalar_results(step) or _scalar_unit_reads(step, SGPRS)
    ),
)
VCC_RESULTS = Gap(
    _put("s_wait_alu 0xfffd"),
    cleared_by=lambda step: (
        drains(step, "va_vcc") or _awaits_scalar_results(step) or _scalar_unit_reads(step, VCC)
    ),
)
