"""Which block of the model an instruction goes to."""

import re

from wavelane.isa import Instruction, Unit
from wavelane.semantics.wave import Scope
from wavelane.timing.records.operation import Clock, Control, ImageWork, Kind

BEYOND_THE_L2 = Scope.SYSTEM + 1

_CONTROLS = {
    r"buffer_(wbinvl1|gl0_inv)": Control.INVALIDATE_VECTOR,
    r"(buffer|s)_gl1_inv": Control.INVALIDATE_ARRAY,
    r"(buffer|global)_inv": Control.INVALIDATE_VECTOR | Control.INVALIDATE_ARRAY,
    r"global_wbinv": Control.INVALIDATE_VECTOR | Control.INVALIDATE_ARRAY | Control.WRITE_BACK,
    r"buffer_wbl2|global_wb": Control.WRITE_BACK,
    r"s_dcache_inv": Control.INVALIDATE_SCALAR,
    r"s_icache_inv": Control.INVALIDATE_INSTRUCTIONS,
}
_BY_NAME = {
    "|".join(_CONTROLS): Kind.CACHE_CONTROL,
    r"s_delay_alu": Kind.DELAY_HINT,
    r"s_endpgm|CF_END": Kind.END,
    r"s_barrier|s_get_barrier|GROUP_BARRIER": Kind.BARRIER,
    r"s_setprio$": Kind.PRIORITY,
    r"s_(monitor_)?sleep": Kind.SLEEP,
    r"s_alloc_vgpr": Kind.ALLOCATE_VGPRS,
    r"s_sendmsg": Kind.SCALAR_MEMORY,
}
_BY_UNIT = {
    Unit.SALU: Kind.SCALAR,
    Unit.BRANCH: Kind.BRANCH,
    Unit.SMEM: Kind.SCALAR_MEMORY,
    Unit.VALU: Kind.VECTOR,
    Unit.TRANSCENDENTAL: Kind.VECTOR,
    Unit.MATRIX: Kind.VECTOR,
    Unit.LDS: Kind.LDS,
    Unit.VMEM: Kind.VECTOR_MEMORY,
    Unit.IMAGE: Kind.VECTOR_MEMORY,
}
_IMAGE_WORK = {
    r"image_bvh8": ImageWork.WIDE_RAY,
    r"image_bvh": ImageWork.RAY,
    r"image_(sample|gather)": ImageWork.SAMPLE,
    r"image_": ImageWork.TEXELS,
}
_CLOCKS = {
    r"s_(memtime|getreg|get_shader_cycles)": Clock.CYCLES,
    r"s_(memrealtime|sendmsg_rtn)": Clock.REAL_TIME,
}
_NON_TEMPORAL = (1, 4, 6)  # values of `th` that mean it for the caches near the CU


def kind_of(instruction: Instruction) -> Kind:
    mnemonic = instruction.mnemonic
    if mnemonic == "s_sendmsg" and "DEALLOC_VGPRS" in instruction.text:
        return Kind.RELEASE_VGPRS
    by_name = (kind for pattern, kind in _BY_NAME.items() if re.match(pattern, mnemonic))
    return next(by_name, _BY_UNIT.get(instruction.unit, Kind.PAUSE))


def clock_of(instruction: Instruction) -> Clock:
    clocks = (clock for pattern, clock in _CLOCKS.items() if re.match(pattern, instruction.mnemonic))
    return next(clocks, Clock.NONE)


def image_work(instruction: Instruction) -> ImageWork:
    works = (work for pattern, work in _IMAGE_WORK.items() if re.match(pattern, instruction.mnemonic))
    return next(works, ImageWork.NONE)


def control_of(instruction: Instruction) -> int:
    return next(bits for pattern, bits in _CONTROLS.items() if re.match(pattern, instruction.mnemonic))


def control_scope(instruction: Instruction, *, has_scope_bits: bool) -> int:
    """The caches that are coherent for less than this are acted on."""
    modifiers = instruction.modifiers
    scope = modifiers.get("scope", modifiers.get("sc0", 0) + 2 * modifiers.get("sc1", 0))
    if not (has_scope_bits and re.match(r"global_|buffer_(inv|wbl2)$", instruction.mnemonic)):
        scope = Scope.SYSTEM
    return BEYOND_THE_L2 if scope == Scope.SYSTEM else scope


def is_streaming(instruction: Instruction) -> bool:
    modifiers = instruction.modifiers
    if instruction.is_atomic:
        return False
    return "slc" in modifiers or "nt" in modifiers or modifiers.get("th") in _NON_TEMPORAL
