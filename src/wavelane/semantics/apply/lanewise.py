"""Applies a formula to every active lane: the `@vector` and `@packed` decorators."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from wavelane.errors import Unsupported
from wavelane.isa.features import Feature
from wavelane.isa.operands import EXEC, VCC, Kind
from wavelane.semantics.apply import dpp, sdwa
from wavelane.semantics.apply.formula import Formula
from wavelane.semantics.apply.operands import (
    AnyLane,
    Dwords,
    LaneIndex,
    ReadDwords,
    dwords_of,
    flag_of,
    interpret,
    lane_mask,
    packed_dwords,
    write_dwords,
)
from wavelane.semantics.apply.scalar_sources import scalar_source
from wavelane.semantics.language import Bool, LaneArray, Lanes, MaskBuilder, Value, for_lanes
from wavelane.semantics.mode import Denormals
from wavelane.semantics.registry import Definition, Function, define, find_definition
from wavelane.semantics.wave import Place, Step, Wave

MODIFIERS = dpp.MODIFIERS | sdwa.MODIFIERS | {"clamp", "omod", "op_sel", "op_sel_hi", "neg_lo", "neg_hi"}
_DESTINATION_HALF = 1 << 3  # in op_sel
# Where 16-bit results usually clear the other half of their register, Vega exempts these.
_KEEPS_OTHER_HALF = re.compile(
    r"v_(mac|mad[am]k|mad|fma|div_fixup|min3|max3|med3)_[fiu]16|v_(add|sub)_i16|v_..._mix.*"
    r"|v_bitop3_b16|v_ashr_pk_.*|v_cvt_(pk|sr|scalef32)_.*"
)


@dataclass(frozen=True)
class Lanewise:
    formula: Formula
    writes_exec: bool = False
    into_high_half: bool = False

    def __call__(self, wave: Wave, step: Step) -> None:
        _run(wave, [_Application(self, wave, step)])


def dual_issue(wave: Wave, step: Step) -> None:
    """Both halves of a VOPD pair read their sources before either writes."""
    applications = []
    for part in step.parts:
        definition = find_definition(part.mnemonic, wave.target)
        if definition is None or not isinstance(definition.emit, Lanewise):
            raise Unsupported(f"{part.mnemonic} in a pair")
        applications.append(_Application(definition.emit, wave, part))
    _run(wave, applications)


def _run(wave: Wave, applications: Sequence["_Application"]) -> None:
    def body(lanes: Lanes) -> None:
        results = [application.compute(lanes) for application in applications]
        for application, values in zip(applications, results, strict=True):
            application.commit(lanes, values)

    for_lanes(wave.size, applications[0].enabled, body)
    for application in applications:
        application.commit_mask()


class _Application:
    """One formula bound to the operands of one instruction."""

    def __init__(self, lanewise: Lanewise, wave: Wave, step: Step) -> None:
        self._lanewise, self._formula, self._wave, self._step = lanewise, lanewise.formula, wave, step
        self.enabled = wave.exec
        self._mask = MaskBuilder(wave.size)
        if len(step.sources) > len(self._formula.parameters):
            raise Unsupported("this form of the instruction")
        self._sources = [
            self._source(position, kind) for position, kind in enumerate(self._formula.parameters)
        ]

    def _source(self, position: int, kind: Any) -> Callable[[Lanes], Any]:
        wave, step = self._wave, self._step
        is_explicit = position < len(step.sources)
        if kind is LaneIndex:
            return lambda lanes: LaneIndex(lanes.index)
        if kind is Bool:
            return flag_of(lane_mask(wave, step.sources[position]) if is_explicit else wave.read_mask(VCC))
        place = step.sources[position] if is_explicit else step["vdst"]
        read = self._reader(position, kind) if is_explicit else dwords_of(wave, place)
        if kind is AnyLane:
            copy = LaneArray.computed(wave.size, lambda lanes: read(lanes)[0])
            return lambda _: AnyLane(lambda lane: copy.gather(lane & (wave.size - 1)))

        def source(lanes: Lanes) -> Any:
            dwords = read(lanes)
            if step.modifier("sdwa") and is_explicit:
                dwords = [sdwa.extract(dwords[0], step, position, sext=place.sext)]
            return interpret(dwords, kind, place, step, position, op_sel=self._formula.op_sel)

        return source

    def _reader(self, position: int, kind: Any) -> ReadDwords:
        place = self._step.sources[position]
        if getattr(kind, "BITS", 0) > 16:
            self._refuse_op_sel(1 << position, place)
        if place.kind is not Kind.VGPR:
            dwords = scalar_source(self._wave, self._step, position, kind)
            return lambda _: dwords
        if position == 0 and dpp.applies_to(self._step):
            read, self.enabled = dpp.move(self._wave, self._step, place)
            return read
        return dwords_of(self._wave, place)

    def _refuse_op_sel(self, bit: int, place: Place) -> None:
        """An operand of 32 bits or more has no half to pick."""
        has_own_meaning = not {"op_sel", "byte_sel"}.isdisjoint(self._formula.keywords)
        if self._step.modifier("op_sel") & bit and not has_own_meaning:
            raise Unsupported(f"op_sel on {place.role}")

    def compute(self, lanes: Lanes) -> list[Any]:
        return self._formula.evaluate(
            [source(lanes) for source in self._sources], self._step, self._wave.target
        )

    def commit(self, lanes: Lanes, results: list[Any]) -> None:
        for result in results:
            if isinstance(result, Bool):
                self._mask.add(lanes, result)
            else:
                place = self._step["vdst"]
                write_dwords(self._wave, place, lanes, self._register_contents(place, lanes, result))

    def _register_contents(self, place: Place, lanes: Lanes, result: Any) -> Dwords:
        step, register = self._step, self._wave.vgpr(place.number)
        dwords = packed_dwords(result)
        if sdwa.places_result(step):
            return [sdwa.deposit(dwords[0], step, lambda: register.read(lanes)), *dwords[1:]]
        if not isinstance(result, Value) or result.BITS != 16:
            self._refuse_op_sel(_DESTINATION_HALF, place)
            return dwords
        if place.high_half or step.modifier("op_sel") & _DESTINATION_HALF or self._lanewise.into_high_half:
            return [register.read(lanes).with_field(16, 16, dwords[0])]
        return [register.read(lanes).with_field(0, 16, dwords[0])] if self._keeps_other_half() else dwords

    def _keeps_other_half(self) -> bool:
        target = self._wave.target
        if not target.has(Feature.CLEARS_HIGH_HALF):
            return True
        return target.has(Feature.OP_SEL_KEEPS_HIGH_HALF) and bool(
            _KEEPS_OTHER_HALF.fullmatch(self._step.mnemonic)
        )

    def commit_mask(self) -> None:
        if Bool not in self._formula.results:
            return
        mask, place = self._mask.result(self.enabled), self._step.get("sdst")
        if place is not None and place.kind is not Kind.NULL:
            self._wave.write_mask(place.number, mask)
        if self._lanewise.writes_exec:
            self._wave.write_mask(EXEC, mask)


def vector(
    mnemonics: str = "",
    *,
    denormals: Denormals | None = None,
    inexact: str | None = None,
    packed: bool = False,
    op_sel: bool = False,
    **placement: bool,
) -> Callable[[Function], Function]:
    """Define vector instructions by their `Formula`. The function's name is the default mnemonic."""

    def register(function: Function) -> Function:
        for mnemonic in (mnemonics or function.__name__).split():
            formula = Formula(function, mnemonic, denormals, packed, op_sel)
            modifiers = MODIFIERS.union(formula.keywords)
            define(mnemonic, Definition(Lanewise(formula, **placement), modifiers, inexact=inexact))
        return function

    return register


def packed(mnemonics: str, **options: Any) -> Callable[[Function], Function]:
    """Define instructions that apply a formula to both halves of their operands."""
    return vector(mnemonics, packed=True, op_sel=True, **options)
