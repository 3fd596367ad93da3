"""Conversions to and from FP8, and those that round stochastically."""

from wavelane.errors import Unsupported
from wavelane.isa.features import Feature
from wavelane.isa.targets import Target
from wavelane.semantics.apply.lanewise import vector
from wavelane.semantics.apply.operands import Pair
from wavelane.semantics.language import BF16, F16, F32, U16, U32, F, Float, formats, select
from wavelane.semantics.language.floats import widen
from wavelane.semantics.language.formats import Format
from wavelane.semantics.mode import Denormals, Rounding, current_mode

STOCHASTIC = "unbiased, but the manuals do not always say which bits of the seed the chip adds"
SMALL_FORMATS = {
    "fp8": formats.E4M3,
    "bf8": formats.E5M2,
    "fp6": formats.E2M3,
    "bf6": formats.E3M2,
    "fp4": formats.E2M1,
}
_FNUZ_FORMATS = {"fp8": formats.E4M3_FNUZ, "bf8": formats.E5M2_FNUZ}


def small_format(name: str, target: Target, clamp: int = 0) -> Format:
    """The format that a mnemonic means by `name`."""
    if not clamp:
        return (_FNUZ_FORMATS if target.has(Feature.FNUZ_FP8) else SMALL_FORMATS)[name]
    if name == "fp8" and target.has(Feature.E5M3_CONVERSIONS):
        return formats.E5M3
    raise Unsupported("clamp on this instruction")


def to_small(a: Float, result: Format, seed: U32 | None = None) -> U32:
    """Round to nearest, or stochastically with the top bits of `seed`. FP16_OVFL saturates even infinity."""
    saturate = current_mode().saturates_halves
    if saturate:
        a = select(a.is_infinite, a.from_bits(a.bits - 1), a)
    rounding = Rounding.NEAREST_EVEN if seed is None else seed
    return formats.narrow(a.bits, a.FORMAT, result, rounding, saturate=saturate).to(U32).field(0, 8)


def with_result_byte(old: U32, byte: U32, op_sel: int) -> U32:
    """Where op_sel[3:2] puts a result of 8 bits."""
    return old.with_field(8 * (op_sel >> 2), 8, byte)


def _two_bytes(a: Float, b: Float, result: Format) -> U16:
    return (to_small(a.to(F32), result) | (to_small(b.to(F32), result) << 8)).to(U16)


def _define_widening(name: str) -> None:
    @vector(f"v_cvt_f32_{name}", denormals=Denormals.KEEP)
    def to_single(a: U32, *, byte_sel: int, clamp: int, target: Target) -> F32:
        return widen(a.field(8 * byte_sel, 8), small_format(name, target, clamp))

    @vector(f"v_cvt_f16_{name}", denormals=Denormals.KEEP)
    def to_half(a: U32, *, byte_sel: int, target: Target) -> F16:
        return to_single(a, byte_sel=byte_sel, clamp=0, target=target).to(F16)

    @vector(f"v_cvt_pk_f32_{name}", denormals=Denormals.KEEP)
    def to_singles(a: U16, *, target: Target) -> Pair[F32]:
        return Pair(*(to_single(a.to(U32), byte_sel=byte, clamp=0, target=target) for byte in (0, 1)))

    @vector(f"v_cvt_pk_f16_{name}", denormals=Denormals.KEEP)
    def to_halves(a: U16, *, target: Target) -> Pair[F16]:
        return Pair(*(single.to(F16) for single in to_singles(a, target=target)))


def _define_narrowing(name: str) -> None:
    @vector(f"v_cvt_pk_{name}_f32")
    def from_singles(a: F32, b: F32, *, clamp: int, target: Target) -> U16:
        return _two_bytes(a, b, small_format(name, target, clamp))

    @vector(f"v_cvt_pk_{name}_f16")
    def from_halves(a: Pair[F16], *, target: Target) -> U16:
        return _two_bytes(a.low, a.high, small_format(name, target))

    @vector(f"v_cvt_sr_{name}_f32 v_cvt_sr_{name}_f16", inexact=STOCHASTIC)
    def stochastically(
        a: F, seed: U32, old: U32, *, op_sel: int, byte_sel: int, clamp: int, target: Target
    ) -> U32:
        """From RDNA 4, op_sel[3:2] is called byte_sel."""
        byte = to_small(a.to(F32), small_format(name, target, clamp), seed)
        return with_result_byte(old, byte, op_sel | byte_sel << 2)


for _name in ("fp8", "bf8"):
    _define_widening(_name)
    _define_narrowing(_name)


def _stochastic(a: F32, seed: U32, kind: type[F]) -> F:
    saturate = current_mode().saturates_halves
    return kind.from_bits(formats.narrow(a.bits, a.FORMAT, kind.FORMAT, seed, saturate=saturate))


@vector(inexact=STOCHASTIC)
def v_cvt_sr_f16_f32(a: F32, seed: U32) -> F16:
    return _stochastic(a, seed, F16)


@vector(inexact=STOCHASTIC)
def v_cvt_sr_bf16_f32(a: F32, seed: U32) -> BF16:
    return _stochastic(a, seed, BF16)


def halves_as_seeds(seed: U32) -> list[U32]:
    return [seed << 16, seed & 0xFFFF_0000]


@vector(inexact=STOCHASTIC)
def v_cvt_sr_pk_f16_f32(a: F32, b: F32, seed: U32) -> Pair[F16]:
    return Pair(*map(v_cvt_sr_f16_f32, (a, b), halves_as_seeds(seed)))


@vector()
def v_cvt_sr_pk_bf16_f32(a: F32, b: F32, seed: U32) -> Pair[BF16]:
    return Pair(*map(v_cvt_sr_bf16_f32, (a, b), halves_as_seeds(seed)))
