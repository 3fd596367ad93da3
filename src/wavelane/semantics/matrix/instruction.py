"""The definition of every matrix instruction: unpack the operands, multiply, pack the result."""

import functools
from dataclasses import replace
from typing import Any

from wavelane.isa.features import Feature
from wavelane.isa.targets import Target
from wavelane.semantics.language import F32, F64, U32, select
from wavelane.semantics.matrix.matrices import Matrix
from wavelane.semantics.matrix.operands import Operands, Side
from wavelane.semantics.matrix.operation import Family, Operation, parse
from wavelane.semantics.matrix.product import Product
from wavelane.semantics.matrix.summation import Summation, fma_chain, rule_for, saturating
from wavelane.semantics.mode import Denormals, Rounding, current_mode, rounding_to
from wavelane.semantics.registry import Definition
from wavelane.semantics.wave import Step, Wave

_WMMA_MODIFIERS = "neg_lo neg_hi clamp op_sel_hi"
_MODIFIERS = {
    Family.MFMA: "cbsz abid blgp op_sel op_sel_hi",
    Family.RDNA3: f"{_WMMA_MODIFIERS} op_sel",
    Family.RDNA4: f"{_WMMA_MODIFIERS} index_key",
    # The reuse bits are hints.
    Family.CDNA5: f"""{_WMMA_MODIFIERS} matrix_a_reuse matrix_b_reuse matrix_a_fmt matrix_b_fmt
                      matrix_a_scale matrix_b_scale matrix_a_scale_fmt matrix_b_scale_fmt""",
}


@functools.cache
def matrix_definition(mnemonic: str, target: Target) -> Definition | None:
    """One mnemonic has different layouts, formats and sums on different targets."""
    operation = parse(mnemonic, target)
    if operation is None:
        return None
    rule = rule_for(operation, target)
    return Definition(
        functools.partial(_emit, operation, rule.summation),
        frozenset(_MODIFIERS[operation.family].split()),
        inexact=rule.inexact,
    )


def _emit(operation: Operation, summation: Summation, wave: Wave, step: Step) -> None:
    operands, limits_overflow = Operands(wave, step, operation), _limits_overflow(operation, wave.target)
    if operation.scale_block:
        summation = _in_doubles
    if operation.is_integer and (limits_overflow or step.modifier("clamp")):
        summation = saturating
    elif limits_overflow:
        summation = functools.partial(_without_overflow, summation)
    with rounding_to(Rounding.NEAREST_EVEN):
        product, sums = _product(operands), operands.addends()
        summation(product, sums)
        operands.write(sums, saturate=limits_overflow)


def _limits_overflow(operation: Operation, target: Target) -> bool:
    """Whether MODE's FP16_OVFL is set and applies."""
    is_exempt = operation.a_type == "f64" or (operation.a_type == "f32" and operation.family is Family.CDNA5)
    applies = operation.d_type == "f16" or (target.has(Feature.MATRIX_SATURATES) and not is_exempt)
    return applies and current_mode().saturates_halves


def _product(operands: Operands) -> Product:
    return Product(
        operands.operation,
        a=_factor(operands, Side.A),
        b=_factor(operands, Side.B),
        a_element=operands.element(Side.A),
        b_element=operands.element(Side.B),
        indices=operands.indices() if operands.operation.is_sparse else None,
    )


def _factor(operands: Operands, side: Side) -> Matrix[Any]:
    operation, matrix = operands.operation, operands.factor(side)
    if operation.scale_block:
        return _scaled(matrix, operands.scales(side, operation.scale_block))
    obeys_mode = operation.family is Family.MFMA and operation.a_type == "f32"
    if obeys_mode and Denormals.KEEP_INPUTS not in current_mode().single_denormals:
        matrix.change(F32.flushed)
    return matrix


def _scaled(values: Matrix[F32], scales: Matrix[F64]) -> Matrix[F64]:
    """Doubles have the range for any scale, so that only a result can overflow."""
    per_row_of_scales = values.width * values.depth // scales.depth

    def scaled(position: U32) -> F64:
        scale = scales.load(position // per_row_of_scales * scales.width + (position & (scales.width - 1)))
        return values.load(position).to(F64) * scale

    result = Matrix(F64, values.depth, values.width)
    result.fill(scaled)
    return result


def _doubles(matrix: Matrix[Any]) -> Matrix[F64]:
    return matrix.mapped(F64, lambda value: value.to(F64))


def _in_doubles(product: Product, sums: Matrix[F32]) -> None:
    wide_sums = _doubles(sums)
    fma_chain(product, wide_sums)
    sums.fill(lambda position: wide_sums.load(position).to(F32))


def _without_overflow(summation: Summation, product: Product, sums: Matrix[F32]) -> None:
    """The same sum in doubles cannot overflow, and so tells an overflow from an infinite input."""
    wide_sums = _doubles(sums)
    fma_chain(replace(product, a=_doubles(product.a), b=_doubles(product.b)), wide_sums)
    summation(product, sums)

    def limited(position: U32) -> F32:
        value = sums.load(position)
        largest = F32.from_bits(F32.FORMAT.largest).with_sign(value.is_negative)
        return select(value.is_infinite & wide_sums.load(position).is_finite, largest, value)

    sums.fill(limited)
