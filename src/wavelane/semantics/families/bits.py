"""Bit counts and fields that several families share."""

import math
from collections.abc import Sequence

from wavelane.semantics.apply.lanewise import vector
from wavelane.semantics.apply.operands import Dwords
from wavelane.semantics.apply.uniform import scalar
from wavelane.semantics.language import I32, U32, N, select

_NOT_FOUND = -1


@vector("v_clz_i32_u32 v_ffbh_u32")
@scalar("s_clz_i32_u32 s_clz_i32_u64 s_flbit_i32_b32 s_flbit_i32_b64")
def first_one_from_top(a: N) -> I32:
    return select(~a.is_zero, a.leading_zeros().to(I32), _NOT_FOUND)


@vector("v_ctz_i32_b32 v_ffbl_b32")
@scalar("s_ctz_i32_b32 s_ctz_i32_b64 s_ff1_i32_b32 s_ff1_i32_b64")
def first_one_from_bottom(a: N) -> I32:
    return select(~a.is_zero, a.trailing_zeros().to(I32), _NOT_FOUND)


@scalar("s_ff0_i32_b32 s_ff0_i32_b64")
def first_zero_from_bottom(a: N) -> I32:
    return first_one_from_bottom(~a)


@vector("v_cls_i32 v_ffbh_i32")
@scalar("s_cls_i32 s_cls_i32_i64 s_flbit_i32 s_flbit_i32_i64")
def first_unlike_sign(a: N) -> I32:
    return first_one_from_top(a ^ (a >> (a.BITS - 1)))


@vector("v_bfrev_b32")
@scalar("s_brev_b32 s_brev_b64")
def reverse(a: N) -> N:
    return a.reversed_bits()


def extract(a: N, start: N, count: N) -> N:
    """A field whose length is known only at run time: less than the whole word, and maybe nothing."""
    spare = a.BITS - count
    return select(~count.is_zero, ((a >> start) << spare) >> spare, 0)


def unpack_fields(dwords: Dwords, bits: int) -> list[U32]:
    """Consecutive fields, which may straddle two dwords."""
    fields = []
    for start in range(0, 32 * len(dwords), bits):
        index, offset = divmod(start, 32)
        field = dwords[index] >> offset
        if offset + bits > 32:
            field |= dwords[index + 1] << (32 - offset)
        fields.append(field.field(0, bits))
    return fields


def pack_fields(fields: Sequence[U32], bits: int) -> Dwords:
    """For fields that have no higher bits set."""
    dwords = [U32(0)] * math.ceil(len(fields) * bits / 32)
    for position, field in enumerate(fields):
        index, offset = divmod(position * bits, 32)
        dwords[index] |= field << offset
        if offset + bits > 32:
            dwords[index + 1] |= field >> (32 - offset)
    return dwords
