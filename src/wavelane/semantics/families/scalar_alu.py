"""Scalar integer arithmetic. A `Bool` parameter or result is SCC."""

from collections.abc import Callable

from wavelane.isa.features import Feature
from wavelane.isa.operands import EXEC
from wavelane.isa.targets import Target
from wavelane.semantics.apply.operands import Pair, uniform, write_uniform
from wavelane.semantics.apply.uniform import scalar
from wavelane.semantics.families.bits import extract
from wavelane.semantics.language import I8, I16, I32, I64, U16, U32, U64, Bool, Integer, N, select
from wavelane.semantics.registry import instruction
from wavelane.semantics.wave import Step, Wave


def _and_nonzero(result: N) -> tuple[N, Bool]:
    return result, ~result.is_zero


def _and_carry(total: U64) -> tuple[U32, Bool]:
    return total.to(U32), total >> 32 != 0


@scalar("s_mov_b32 s_mov_b64 s_movk_i32")
def move(a: N) -> N:
    return a


@scalar("s_cmov_b32 s_cmov_b64 s_cmovk_i32 s_cselect_b32 s_cselect_b64")
def choose(a: N, b: N, scc: Bool) -> N:
    return select(scc, a, b)


@scalar("s_add_u32 s_add_co_u32")
def add(a: U32, b: U32) -> tuple[U32, Bool]:
    return a + b, a + b < a


@scalar("s_sub_u32 s_sub_co_u32")
def subtract(a: U32, b: U32) -> tuple[U32, Bool]:
    return a - b, a < b


@scalar("s_addc_u32 s_add_co_ci_u32")
def add_with_carry(a: U32, b: U32, scc: Bool) -> tuple[U32, Bool]:
    return _and_carry(a.to(U64) + b.to(U64) + scc.to(U64))


@scalar("s_subb_u32 s_sub_co_ci_u32")
def subtract_with_borrow(a: U32, b: U32, scc: Bool) -> tuple[U32, Bool]:
    return _and_carry(a.to(U64) - b.to(U64) - scc.to(U64))


@scalar("s_add_i32 s_add_co_i32 s_addk_i32 s_addk_co_i32")
def add_signed(a: I32, b: I32) -> tuple[I32, Bool]:
    return a + b, (a + b < a) ^ (b < 0)


@scalar("s_sub_i32 s_sub_co_i32")
def subtract_signed(a: I32, b: I32) -> tuple[I32, Bool]:
    return a - b, (a - b > a) ^ (b < 0)


@scalar()
def s_add_nc_u64(a: U64, b: U64) -> U64:
    return a + b


@scalar()
def s_sub_nc_u64(a: U64, b: U64) -> U64:
    return a - b


@scalar("s_mul_i32 s_mulk_i32 s_mul_u64")
def multiply(a: N, b: N) -> N:
    return a * b


@scalar("s_mul_hi_i32 s_mul_hi_u32")
def multiply_high(a: N, b: N) -> N:
    return ((a.to(I64) * b.to(I64)) >> 32).to(type(a))


def _define_shift_and_add(count: int) -> None:
    @scalar(f"s_lshl{count}_add_u32")
    def shift_and_add(a: U32, b: U32) -> tuple[U32, Bool]:
        return _and_carry((a.to(U64) << count) + b.to(U64))


for _count in (1, 2, 3, 4):
    _define_shift_and_add(_count)


@scalar("s_min_i32 s_min_u32")
def minimum(a: N, b: N) -> tuple[N, Bool]:
    return a.min(b), a < b


@scalar("s_max_i32 s_max_u32")
def maximum(a: N, b: N, *, target: Target) -> tuple[N, Bool]:
    return a.max(b), a >= b if target.has(Feature.TIED_MAX_SETS_SCC) else a > b


@scalar()
def s_abs_i32(a: I32) -> tuple[I32, Bool]:
    return _and_nonzero(abs(a))


@scalar()
def s_absdiff_i32(a: I32, b: I32) -> tuple[I32, Bool]:
    return _and_nonzero(abs(a - b))


@scalar("s_not_b32 s_not_b64")
def invert(a: N) -> tuple[N, Bool]:
    return _and_nonzero(~a)


_Logic = Callable[[Integer, Integer], Integer]
_LOGIC: dict[str, _Logic] = {
    "and": lambda a, b: a & b,
    "or": lambda a, b: a | b,
    "xor": lambda a, b: a ^ b,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xnor": lambda a, b: ~(a ^ b),
    "and_not0 andn1": lambda a, b: ~a & b,
    "and_not1 andn2": lambda a, b: a & ~b,
    "or_not0 orn1": lambda a, b: ~a | b,
    "or_not1 orn2": lambda a, b: a | ~b,
}


def _define_logic(name: str, logic: _Logic, kind: type[Integer]) -> None:
    @scalar(f"s_{name}_b{kind.BITS}")
    def on_registers(a: N, b: N) -> tuple[Integer, Bool]:
        return _and_nonzero(logic(a, b))

    @instruction(f"s_{name}_saveexec_b{kind.BITS} s_{name}_wrexec_b{kind.BITS}")
    def on_exec(wave: Wave, step: Step) -> None:
        old = wave.read_sgpr(EXEC, kind)
        new, wave.scc = _and_nonzero(logic(uniform(wave, step["src0"], kind), old))
        write_uniform(wave, step["sdst"], old if "saveexec" in step.mnemonic else new)
        wave.write_sgpr(EXEC, new)


for _names, _logic in _LOGIC.items():
    for _name in _names.split():
        _define_logic(_name, _logic, U32)
        _define_logic(_name, _logic, U64)


@scalar("s_lshl_b32 s_lshl_b64")
def shift_left(a: N, count: U32) -> tuple[N, Bool]:
    return _and_nonzero(a << count)


@scalar("s_lshr_b32 s_lshr_b64 s_ashr_i32 s_ashr_i64")
def shift_right(a: N, count: U32) -> tuple[N, Bool]:
    return _and_nonzero(a >> count)


@scalar()
def s_bfm_b32(count: U32, start: U32) -> U32:
    return ((U32(1) << count) - 1) << start


@scalar()
def s_bfm_b64(count: U32, start: U32) -> U64:
    return ((U64(1) << count) - 1) << start


@scalar("s_bfe_u32 s_bfe_i32 s_bfe_u64 s_bfe_i64")
def extract_field(a: N, field: U32) -> tuple[N, Bool]:
    count = field.field(16, 7).min(a.BITS)
    return _and_nonzero(extract(a, field.to(type(a)), count.to(type(a))))


@scalar("s_bcnt1_i32_b32 s_bcnt1_i32_b64")
def count_ones(a: N) -> tuple[U32, Bool]:
    return _and_nonzero(a.count_ones().to(U32))


@scalar("s_bcnt0_i32_b32 s_bcnt0_i32_b64")
def count_zeros(a: N) -> tuple[U32, Bool]:
    return count_ones(~a)


@scalar("s_bitset0_b32 s_bitset0_b64")
def clear_bit(index: U32, old: N) -> N:
    return old.with_field(index, 1, 0)


@scalar("s_bitset1_b32 s_bitset1_b64")
def set_bit(index: U32, old: N) -> N:
    return old.with_field(index, 1, 1)


@scalar("s_bitcmp0_b32 s_bitcmp0_b64")
def bit_is_clear(a: N, index: U32) -> Bool:
    return ~a.bit(index)


@scalar("s_bitcmp1_b32 s_bitcmp1_b64")
def bit_is_set(a: N, index: U32) -> Bool:
    return a.bit(index)


@scalar()
def s_bitreplicate_b64_b32(a: U32) -> U64:
    result = U64(0)
    for index in range(32):
        result |= a.bit(index).to(U64) * (3 << 2 * index)
    return result


@scalar("s_wqm_b32 s_wqm_b64")
def whole_quad_mode(a: N) -> tuple[N, Bool]:
    any_in_quad = (a | a >> 1 | a >> 2 | a >> 3) & 0x1111_1111_1111_1111
    return _and_nonzero(any_in_quad * 0xF)


@scalar("s_quadmask_b32 s_quadmask_b64")
def quad_mask(a: N) -> tuple[N, Bool]:
    result = type(a)(0)
    for quad in range(a.BITS // 4):
        result |= (~a.field(4 * quad, 4).is_zero).to(type(a)) << quad
    return _and_nonzero(result)


@scalar()
def s_sext_i32_i8(a: U32) -> I32:
    return a.to(I8).to(I32)


@scalar()
def s_sext_i32_i16(a: U32) -> I32:
    return a.to(I16).to(I32)


def _define_pack(halves: str) -> None:
    @scalar(f"s_pack_{halves}_b32_b16")
    def pack(a: U32, b: U32) -> Pair[U16]:
        return Pair(*((x >> 16 * (half == "h")).to(U16) for x, half in zip((a, b), halves, strict=True)))


for _halves in ("ll", "lh", "hl", "hh"):
    _define_pack(_halves)
