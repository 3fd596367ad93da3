"""The registers that an instruction reads and writes."""

import re
from functools import cache
from typing import NamedTuple

from wavelane.isa.codes import operand_codes
from wavelane.isa.features import Feature
from wavelane.isa.forms import Form
from wavelane.isa.instruction import Instruction, Unit
from wavelane.isa.operands import (
    EXEC,
    FLAT_SCRATCH,
    M0,
    MODE,
    SCC,
    SCRATCH_BASE,
    VCC,
    Kind,
    Operand,
    Register,
)
from wavelane.isa.targets import Target

# What instructions access beyond reading their sources and writing their destinations. Each name is a
# register or the role of an operand; each pattern matches the start of a mnemonic.
_ALSO_READ = {
    "exec": r"(?!v_(read|write)lane|s_|tensor_)|s_.*exec|s_cbranch_(._fork|join)|s_subvector_loop",
    "vcc": r"v_div_fmas|s_cbranch_vcc",
    "scc": r"s_(addc|subb|add_co_ci|sub_co_ci|cselect|cmov|cbranch_scc)",
    "m0": r"._movrel|v_swaprel|s_sendmsg(halt)?$|s_ttracedata$|s_set_gpr_idx_(on|idx|mode)|lds_|cluster_"
    r"|ds_(.*addtid|append|consume|gws|ordered|param|direct)|(global|scratch)_load_lds",
    "mode": r"v_(?!.*(cndmask|class)).*(f16|f32|f64|fp8|bf8)|s_.*_f(16|32)"
    r"|s_set_gpr_idx|s_(round|denorm)_mode",
    "flat_scratch": r"flat_|scratch_|s_scratch_",
    "sdst": r"s_(addk|mulk|cmov|bitset|fmac|subvector_loop)",
    "vdst": r"v_(pk_|dual_)?f?mac_|v_(dual_)?dot\d(ac)?c_|v_s(mfmac|wmmac)|v_writelane|v_swap|v_permlanex?16"
    r"|v_permlane32_swap|v_(mad|fma)_mix(lo|hi)|v_cvt_pkaccum|v_cvt_(scalef32_)?(pk|sr|sr_pk)_(fp8|bf8|fp4)_"
    r"|v_cvt_sr_b?f16_f32",
}
_ALSO_WRITTEN = {
    "exec": r"v_cmps?x|s_.*_(save|wr)exec|s_cbranch_(._fork|join)|s_subvector_loop",
    "scc": r"s_(add|sub)(c|b|k|_co|k_co|_co_ci)?_[iu]32|s_(min|max|abs|absdiff)_[iu]32"
    r"|s_(n?and|x?n?or)(n[12])?_|s_(not|wqm|lshl|lshr|ashr|bfe|bcnt|quadmask|cmp|bitcmp)"
    r"|s_(alloc_vgpr|barrier_signal_isfirst|barrier_leave)",
    "m0": r"s_set_gpr_idx_(on|idx|mode)",
    "mode": r"s_(round_mode|denorm_mode|set_gpr_idx_o|set_vgpr_msb|setvskip)",
    "src0": r"v_swap|v_permlane\d+_swap",
    "vaddr": r"ds_bvh_stack",
    **dict.fromkeys(("vaddr2", "vaddr3"), r"image_bvh(8|_dual)"),  # an instance transforms the ray
}
_DESTINATIONS = ("vdst", "sdst")
_FILES = (Kind.VGPR, Kind.AGPR, Kind.SGPR)
_SPECIAL_SOURCES = {"scc": "scc", "vccz": "vcc", "execz": "exec", "lds_direct": "m0"}
_HALF_LOAD = re.compile(r"(?!image).*_(load|read).*_d16(?!.*_xy$|.*_xyzw$)")
_LANE_EXCHANGE = re.compile(r"ds_(swizzle|b?permute|nop)")
_UNUSED_PRESERVE = 2
_MODE_REGISTER = 1
_HARDWARE_REGISTER_MASK = 63


class Accesses(NamedTuple):
    reads: frozenset[Register]
    writes: frozenset[Register]


def accesses_of(instruction: Instruction, form: Form, target: Target) -> Accesses:
    read_names = _matching(instruction.mnemonic).read | _conditional_reads(instruction, form, target)
    written_names = _matching(instruction.mnemonic).written | set(_DESTINATIONS)
    if _names_mode(instruction) and instruction.mnemonic.startswith("s_setreg"):
        written_names |= {"mode"}
    reads = {register for name in read_names for register in _implicit(name, form)}
    writes = {register for name in written_names for register in _implicit(name, form)}
    for operand in instruction.operands:
        if operand.role not in _DESTINATIONS or operand.role in read_names:
            reads.update(_registers(operand, form))
        if operand.role in written_names:
            writes.update(_registers(operand, form))
    return Accesses(frozenset(reads), frozenset(writes).union(_returned_in_place(instruction, form)))


class _Names(NamedTuple):
    read: frozenset[str]
    written: frozenset[str]


@cache
def _matching(mnemonic: str) -> _Names:
    return _Names(
        frozenset(name for name, pattern in _ALSO_READ.items() if re.match(pattern, mnemonic)),
        frozenset(name for name, pattern in _ALSO_WRITTEN.items() if re.match(pattern, mnemonic)),
    )


def _conditional_reads(instruction: Instruction, form: Form, target: Target) -> set[str]:
    """What is read on some targets only, or with some modifiers."""
    mnemonic, modifiers = instruction.mnemonic, instruction.modifiers
    reaches_lds = (instruction.unit is Unit.LDS and not _LANE_EXCHANGE.match(mnemonic)) or "flat_" in mnemonic
    conditions = {
        "m0": "gds" in modifiers
        or "lds" in modifiers
        or any(slot.role == "attr" for slot in form.slots)
        or (reaches_lds and target.has(Feature.M0_BOUNDS_LDS)),
        "vdst": modifiers.get("dst_unused") == _UNUSED_PRESERVE
        or (mnemonic == "v_interp_p2_f32" and "attr" in form.encoding.fields)
        or (_HALF_LOAD.match(mnemonic) and not target.has(Feature.D16_CLEARS_OTHER_HALF)),
        "mode": _names_mode(instruction),
    }
    return {name for name, holds in conditions.items() if holds}


def _names_mode(instruction: Instruction) -> bool:
    if not instruction.mnemonic.startswith(("s_getreg", "s_setreg")):
        return False
    return int(instruction.operands[-1].value) & _HARDWARE_REGISTER_MASK == _MODE_REGISTER


def _returned_in_place(instruction: Instruction, form: Form) -> list[Register]:
    """An atomic with no destination returns into its data, or into the first half if it compares too."""
    roles = {operand.role: operand for operand in instruction.operands}
    data = roles.get("vdata") or roles.get("sdata")
    if not (data and instruction.returns_value) or "vdst" in roles:
        return []
    return _registers(data, form)[: data.dwords // 2 if "cmpswap" in instruction.mnemonic else None]


def _registers(operand: Operand, form: Form) -> list[Register]:
    if operand.kind in _FILES:
        return [Register(operand.kind, int(operand.value) + index) for index in range(operand.dwords)]
    name = str(operand.value)
    return _implicit(
        "flat_scratch" if name.startswith("flat_scratch") else _SPECIAL_SOURCES.get(name, ""), form
    )


def _implicit(name: str, form: Form) -> list[Register]:
    def scalars(first: int, dwords: int) -> list[Register]:
        return [Register(Kind.SGPR, first + index) for index in range(dwords)]

    # A scalar operation on EXEC has its own width, whatever the wave size.
    width = re.fullmatch(r"s_.*exec_b(32|64)", form.mnemonic)
    mask_dwords = (int(width[1]) if width else form.wave_size) // 32
    match name:
        case "exec" | "vcc":
            return scalars(EXEC if name == "exec" else VCC, mask_dwords)
        case "m0":
            return scalars(M0, 1)
        case "scc" | "mode":
            return [SCC if name == "scc" else MODE]
        case "flat_scratch":
            return (
                scalars(FLAT_SCRATCH, 2) if operand_codes(form.dialect).has_flat_scratch else [SCRATCH_BASE]
            )
    return []
