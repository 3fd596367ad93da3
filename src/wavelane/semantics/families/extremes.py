"""Float minimum, maximum and median, in the three ways that generations treat NaN."""

from collections.abc import Callable

from wavelane.isa.features import Feature
from wavelane.isa.targets import Target
from wavelane.semantics.apply.lanewise import packed, vector
from wavelane.semantics.apply.uniform import scalar
from wavelane.semantics.language import F32, F, Float, first_of, select
from wavelane.semantics.mode import Denormals, current_mode

Extreme = Callable[[F, F], F]


def smaller(a: F, b: F) -> F:
    """Of two numbers, with -0 below +0."""
    return select(a == b, a.from_bits(a.bits | b.bits), select(a < b, a, b))


def larger(a: F, b: F) -> F:
    return select(a == b, a.from_bits(a.bits & b.bits), select(a > b, a, b))


def unless_signalling(pick: Extreme[F], a: F, b: F) -> F:
    """A quiet NaN loses to a number; a signalling one wins."""
    return first_of(
        (a.is_signalling, a.quieted()), (b.is_signalling, b.quieted()), otherwise=_number(pick, a, b)
    )


def _number(pick: Extreme[F], a: F, b: F) -> F:
    return first_of((b.is_nan, a), (a.is_nan, b), otherwise=pick(a, b))


def _by_mode(pick: Extreme[F], a: F, b: F) -> F:
    return unless_signalling(pick, a, b) if current_mode().ieee else _number(pick, a, b)


def any_number(pick: Extreme[F], a: F, b: F) -> F:
    """Any NaN loses to a number."""
    return select(a.is_nan & b.is_nan, a.quieted(), _number(pick, a, b))


def _any_nan(pick: Extreme[F], a: F, b: F) -> F:
    """Any NaN wins."""
    takes_a = a.is_signalling | (a.is_nan & ~b.is_signalling)
    return first_of((takes_a, a.quieted()), (b.is_nan, b.quieted()), otherwise=pick(a, b))


def _input(a: F, target: Target) -> F:
    """These instructions return one of their inputs, so only the inputs are ever flushed."""
    keeps = Denormals.KEEP_INPUTS in current_mode().denormals(a.BITS)
    return a if keeps or not target.has(Feature.MIN_MAX_FLUSH) else a.flushed()


def _define(
    rule: Callable[[Extreme[Float], Float, Float], Float], low: str, high: str, suffix: str = ""
) -> None:
    def named(name: str) -> Callable[[Callable[..., Float]], Callable[..., Float]]:
        def register(function: Callable[..., Float]) -> Callable[..., Float]:
            stem = name + suffix
            vector(f"v_{stem}_f16 v_{stem}_f32 v_{stem}_f64", denormals=Denormals.KEEP)(function)
            packed(f"v_pk_{stem}_f16 v_pk_{stem}_bf16", denormals=Denormals.KEEP)(function)
            return scalar(f"s_{stem}_f16 s_{stem}_f32", denormals=Denormals.KEEP)(function)

        return register

    @named(low)
    def minimum(a: F, b: F, *, target: Target) -> F:
        return rule(smaller, _input(a, target), _input(b, target)).view(type(a))

    @named(high)
    def maximum(a: F, b: F, *, target: Target) -> F:
        return rule(larger, _input(a, target), _input(b, target)).view(type(a))

    def define_chain(name: str, first: Callable[..., Float], second: Callable[..., Float]) -> None:
        @named(name)
        def chain(a: F, b: F, c: F, *, target: Target) -> F:
            return second(first(a, b, target=target), c, target=target).view(type(a))

    define_chain(f"{low}3", minimum, minimum)
    define_chain(f"{high}3", maximum, maximum)
    define_chain(low + high, minimum, maximum)
    define_chain(high + low, maximum, minimum)

    def median(a: F, b: F, c: F, *, target: Target) -> F:
        a, b, c = (_input(each, target) for each in (a, b, c))
        largest = larger(larger(a, b), c)
        middle = first_of((largest == a, larger(b, c)), (largest == b, larger(a, c)), otherwise=larger(a, b))
        smallest = rule(smaller, rule(smaller, a, b), c).view(type(a))
        return select(a.is_nan | b.is_nan | c.is_nan, smallest, middle)

    if rule is not _any_nan:
        named("med3")(median)


_define(_by_mode, "min", "max")
_define(any_number, "min", "max", "_num")
_define(_any_nan, "minimum", "maximum")


@vector()
def v_min_legacy_f32(a: F32, b: F32) -> F32:
    return select(a < b, a, b)


@vector()
def v_max_legacy_f32(a: F32, b: F32) -> F32:
    return select(a >= b, a, b)
