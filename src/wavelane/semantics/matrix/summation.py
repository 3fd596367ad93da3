"""The ways in which chips add products up, and which chip uses which."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from wavelane.isa.targets import Target
from wavelane.semantics.language import F32, I32, U32, select
from wavelane.semantics.matrix.fused import Fused
from wavelane.semantics.matrix.matrices import Matrix
from wavelane.semantics.matrix.operation import Family, Operation
from wavelane.semantics.matrix.product import Product, Strip


class Summation(Protocol):
    def __call__(self, product: Product, sums: Matrix[Any]) -> None:
        """Add the product to `sums`. The factors may be changed."""


def fma_chain(product: Product, sums: Matrix[Any]) -> None:
    """One fused multiply-add for each k, in order."""
    rows = 4 if sums.kind.BITS == 32 else 2
    product.accumulate(sums, lambda strip, k, total: strip.a(k).fma(strip.b(k), total), rows=rows)


def wrapping(product: Product, sums: Matrix[I32]) -> None:
    product.accumulate(sums, lambda strip, k, total: total + strip.a(k) * strip.b(k))


def saturating(product: Product, sums: Matrix[I32]) -> None:
    """The products alone are too small to overflow."""
    dots = sums.mapped(I32, lambda _: I32(0))
    wrapping(product, dots)
    sums.fill(lambda position: sums.load(position).saturating_add(dots.load(position)))


@dataclass(frozen=True)
class Pairwise:
    """Each group of products is summed as a tree of singles, and then added to the total."""

    group: int
    flushes: bool = False

    def __call__(self, product: Product, sums: Matrix[F32]) -> None:
        if self.flushes:
            _flush_inputs(product.a, product.a_element.smallest_exponent)
            _flush_inputs(product.b, product.b_element.smallest_exponent)
            _flush_inputs(sums, 1 - F32.FORMAT.bias)
        # What is made of normal halves is never as small as a denormal single.
        flushes = self.flushes and product.operation.a_type != "f16"

        def settled(value: F32) -> F32:
            return value.flushed() if flushes else value

        def tree(strip: Strip, k: U32, count: int) -> F32:
            if count == 1:
                return settled(strip.a(k) * strip.b(k))
            half = count // 2
            return settled(tree(strip, k, half) + tree(strip, k + half, half))

        def add(strip: Strip, k: U32, total: F32) -> F32:
            return settled(total + tree(strip, k, self.group))

        product.accumulate(sums, add, group=self.group, rows=2)


def _flush_inputs(matrix: Matrix[F32], smallest_exponent: int) -> None:
    """They lose their sign too."""
    matrix.change(lambda value: select(abs(value) < 2.0**smallest_exponent, F32(0), value))


class Rule(NamedTuple):
    summation: Summation
    inexact: str | None = None


_UNMEASURED = Rule(fma_chain, "the chip's order of summation and its rounding are not known")
_DISPUTED = "published measurements disagree on whether the sums within a group of products are rounded"
_CLAMPED = "with clamp only: the chip may saturate a partial sum, where this saturates the whole"
_CHAIN = Rule(fma_chain)
_FP8 = Rule(Fused(16, splits=True))

# Dense products by target and input type, as measured by Xie, Wang, Yang and Yang (arXiv:2511.10909).
_MEASURED = {
    "gfx908": {"f32": _CHAIN, "f16": Rule(Pairwise(4), _DISPUTED), "bf16": Rule(Pairwise(2), _DISPUTED)},
    "gfx90a": {
        "f64": _CHAIN,
        "f32": _CHAIN,
        "f16": Rule(Pairwise(4, flushes=True)),
        "bf16": Rule(Pairwise(2, flushes=True)),
        "bf16_1k": Rule(Pairwise(4, flushes=True)),
    },
    "gfx942": {
        "f64": _CHAIN,
        "f32": _CHAIN,
        "xf32": Rule(Fused(4)),
        "f16": Rule(Fused(8)),
        "bf16": Rule(Fused(8)),
        "fp8": _FP8,
        "bf8": _FP8,
    },
}


def rule_for(operation: Operation, target: Target) -> Rule:
    if operation.is_integer:
        return Rule(wrapping, None if operation.family is Family.MFMA else _CLAMPED)
    if operation.is_sparse:
        return _UNMEASURED
    input_type = operation.a_type + ("_1k" if operation.is_doubled else "")
    return _MEASURED.get(target.name, {}).get(input_type, _UNMEASURED)
