"""The operations of an ALU slot. GCN kept most of them, under other names."""

import operator
from collections.abc import Callable
from typing import Any

from wavelane.semantics.apply.lanewise import vector
from wavelane.semantics.language import F16, F32, I32, U32, Bool, select
from wavelane.semantics.registry import alias

_KEPT_BY_GCN = {
    "ADD": "v_add_f32", "MUL": "v_mul_legacy_f32", "MUL_IEEE": "v_mul_f32", "FMA": "v_fma_f32",
    "MULADD": "v_mad_legacy_f32", "MULADD_IEEE": "v_mad_f32", "MAX": "v_max_legacy_f32",
    "MIN": "v_min_legacy_f32", "MAX_DX10": "v_max_f32", "MIN_DX10": "v_min_f32", "FRACT": "v_fract_f32",
    "TRUNC": "v_trunc_f32", "CEIL": "v_ceil_f32", "RNDNE": "v_rndne_f32", "FLOOR": "v_floor_f32",
    "EXP_IEEE": "v_exp_f32", "LOG_IEEE": "v_log_f32", "LOG_CLAMPED": "v_log_clamp_f32",
    "RECIP_IEEE": "v_rcp_f32", "SIN": "v_sin_f32", "COS": "v_cos_f32", "RECIP_CLAMPED": "v_rcp_clamp_f32",
    "RECIPSQRT_IEEE": "v_rsq_f32", "RECIPSQRT_CLAMPED": "v_rsq_clamp_f32",
    "FLT16_TO_FLT32": "v_cvt_f32_f16", "FLT_TO_INT": "v_cvt_i32_f32", "FLT_TO_UINT": "v_cvt_u32_f32",
    "INT_TO_FLT": "v_cvt_f32_i32", "UINT_TO_FLT": "v_cvt_f32_u32", "MOV": "v_mov_b32",
    "MOVA_INT": "v_mov_b32", "NOT_INT": "v_not_b32", "AND_INT": "v_and_b32", "OR_INT": "v_or_b32",
    "XOR_INT": "v_xor_b32", "ASHR": "v_ashr_i32", "LSHR": "v_lshr_b32", "LSHL": "v_lshl_b32",
    "ADD_INT": "v_add_nc_u32", "SUB_INT": "v_sub_nc_u32", "MAX_INT": "v_max_i32", "MIN_INT": "v_min_i32",
    "MAX_UINT": "v_max_u32", "MIN_UINT": "v_min_u32", "MULLO_INT": "v_mul_lo_i32",
    "MULLO_UINT": "v_mul_lo_u32", "MULHI_INT": "v_mul_hi_i32", "MULHI": "v_mul_hi_u32",
    "MUL_INT24": "v_mul_i32_i24", "MULHI_INT24": "v_mul_hi_i32_i24", "MULADD_INT24": "v_mad_i32_i24",
    "MUL_UINT24": "v_mul_u32_u24", "MULHI_UINT24": "v_mul_hi_u32_u24", "MULADD_UINT24": "v_mad_u32_u24",
    "BFE_UINT": "v_bfe_u32", "BFE_INT": "v_bfe_i32", "BFI_INT": "v_bfi_b32", "BFM_INT": "v_bfm_b32",
    "BIT_ALIGN_INT": "v_alignbit_b32", "FFBH_UINT": "v_ffbh_u32", "FFBL_INT": "v_ffbl_b32",
}  # fmt: skip
for _name, _twin in _KEPT_BY_GCN.items():
    alias(_name, _twin)


@vector("MOV_FLOAT")
def move_with_output_modifiers(a: F32) -> F32:
    return a


@vector("FLT32_TO_FLT16", inexact="rounded to nearest, as LLVM expects; the chip may round towards zero")
def to_half(a: F32) -> F16:
    return a.to(F16)


@vector("BCNT_INT")
def count_ones(a: U32) -> U32:
    return a.count_ones()


@vector("ADDC_UINT")
def carry(a: U32, b: U32) -> U32:
    return (a + b < a).to(U32)


@vector("SUBB_UINT")
def borrow(a: U32, b: U32) -> U32:
    return (a < b).to(U32)


def _define_comparisons(name: str, holds: Callable[[Any, Any], Bool]) -> None:
    @vector(f"SET{name}")
    def as_float(a: F32, b: F32) -> F32:
        return select(holds(a, b), F32(1), 0)

    @vector(f"SET{name}_DX10")
    def of_floats(a: F32, b: F32) -> U32:
        return -holds(a, b).to(U32)

    @vector(f"SET{name}_INT")
    def of_signed(a: I32, b: I32) -> U32:
        return -holds(a, b).to(U32)

    @vector(f"SET{name}_UINT")
    def of_unsigned(a: U32, b: U32) -> U32:
        return -holds(a, b).to(U32)

    @vector(f"PRED_SET{name}")
    def predicate_of_floats(a: F32, b: F32) -> tuple[F32, Bool]:
        return select(holds(a, b), F32(0), 1), holds(a, b)

    @vector(f"PRED_SET{name}_INT")
    def predicate_of_signed(a: I32, b: I32) -> tuple[F32, Bool]:
        return select(holds(a, b), F32(0), 1), holds(a, b)

    @vector(f"CND{name}")
    def choose_by_float(a: F32, chosen: U32, otherwise: U32) -> U32:
        return select(holds(a, 0), chosen, otherwise)

    @vector(f"CND{name}_INT")
    def choose_by_signed(a: I32, chosen: U32, otherwise: U32) -> U32:
        return select(holds(a, 0), chosen, otherwise)


for _name, _holds in {"E": operator.eq, "GT": operator.gt, "GE": operator.ge, "NE": operator.ne}.items():
    _define_comparisons(_name, _holds)
