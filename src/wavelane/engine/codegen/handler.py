"""Emits a handler: the native function for one shape, which reads its fields from an Op."""

import itertools
from collections.abc import Iterator

from llvmlite import ir

from wavelane.engine.codegen.memory_port import NativeWave
from wavelane.engine.codegen.records import Record
from wavelane.engine.codegen.routines import Routine
from wavelane.engine.codegen.wave_core import hand_over
from wavelane.engine.shape import Link, Shape, Variant, field_count
from wavelane.engine.state import Context, Op, WaveState
from wavelane.isa import Target
from wavelane.semantics import Definition, find_definition
from wavelane.semantics.apply.indexing import with_indexed_vgprs
from wavelane.semantics.apply.lanewise import dual_issue
from wavelane.semantics.language import I32, U32, U64, Pointer
from wavelane.semantics.mode import in_mode
from wavelane.semantics.wave import Place, Step, Wave


def emit_handler(variant: Variant, shape: Shape) -> ir.Module:
    @Routine
    def handler(wave_at: Pointer, op_at: Pointer, budget: U64, context_at: Pointer) -> U64:
        state, context, op = Record(WaveState, wave_at), Record(Context, context_at), Record(Op, op_at)
        context.reached[op.tag] = 1
        wave = NativeWave(
            variant, state, context, op, budget, shape.size if shape.link is Link.NEXT else None
        )
        emit_instruction(wave, variant, shape, map(op.fields.__getitem__, itertools.count()))
        if shape.link is Link.WITHIN:
            hand_over(state, context, Record(Op, op.target), budget)
        else:
            hand_over(state, context, wave.complete(), budget - 1)
        return budget

    module = ir.Module()
    with in_mode(variant.mode):
        handler.define_in(module)
    return module


def emit_instruction(wave: Wave, variant: Variant, shape: Shape, fields: Iterator[U32]) -> None:
    step = _step(shape, variant.target, fields)
    if variant.mode.indexes_vgprs and shape.is_vector:
        step = with_indexed_vgprs(wave, step)
    emit = dual_issue if step.parts else _definition(shape, variant.target).emit
    emit(wave, step)


def _definition(shape: Shape, target: Target) -> Definition:
    definition = find_definition(shape.mnemonic, target)
    assert definition is not None, "only instructions that have one get a shape"
    return definition


def _step(shape: Shape, target: Target, fields: Iterator[U32]) -> Step:
    if shape.parts:
        return Step(shape.mnemonic, (), {}, {}, tuple(_step(part, target, fields) for part in shape.parts))
    definition, places = _definition(shape, target), []
    for operand in shape.operands:
        fixed = U32(operand.value if isinstance(operand.value, int) else 0)
        given = list(itertools.islice(fields, field_count(operand, definition))) or [fixed]
        number, upper = [*given, U32(0)][:2]
        places.append(Place(operand.role, operand.kind, number, upper, *operand[2:]))
    offsets = {name: next(fields).to(I32) for name in definition.offsets}
    return Step(shape.mnemonic, tuple(places), dict(shape.modifiers), offsets)
