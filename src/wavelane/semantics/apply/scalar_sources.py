"""Where a scalar or a constant lies within a vector instruction's operand, when it fills only part of it."""

from typing import Any, get_origin

from wavelane.isa.features import Feature
from wavelane.isa.operands import Kind
from wavelane.semantics.apply.operands import Dwords, Mixed, Pair, element_type, uniform_dwords
from wavelane.semantics.language import BF16, F32
from wavelane.semantics.wave import Step, Wave


def scalar_source(wave: Wave, step: Step, position: int, kind: Any) -> Dwords:
    place, target = step.sources[position], wave.target
    if get_origin(kind) is Mixed and not step.modifier("op_sel_hi") >> position & 1:
        kind = F32
    dwords = uniform_dwords(wave, place, kind)
    if kind == Pair[F32] and target.has(Feature.PACKED_SINGLES_REPEAT_SCALARS):
        return [dwords[0], dwords[0]]
    repeats = step.mnemonic == "v_pk_fmac_f16" and target.has(Feature.PACKED_FMAC_REPEATS_CONSTANTS)
    if repeats and place.kind in (Kind.INTEGER, Kind.FLOAT):
        return [dwords[0].with_field(16, 16, dwords[0])]
    if place.kind is Kind.FLOAT and element_type(kind) is BF16 and _reads_high_half_only(step, position):
        # LLVM 22 looks for the constant in the low half and the manuals in the high one. Serve both.
        return [dwords[0] << 16]
    return dwords


def _reads_high_half_only(step: Step, position: int) -> bool:
    both_selectors = step.modifier("op_sel") & step.modifier("op_sel_hi")
    return step.sources[position].high_half or bool(both_selectors >> position & 1)
