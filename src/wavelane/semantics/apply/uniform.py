"""Applies a formula once for the whole wave: the `@scalar` decorator."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, get_origin

from wavelane.semantics.apply.formula import Formula
from wavelane.semantics.apply.operands import (
    Pair,
    interpret,
    packed_dwords,
    uniform,
    uniform_dwords,
    write_uniform,
)
from wavelane.semantics.language import Bool
from wavelane.semantics.mode import Denormals
from wavelane.semantics.registry import Definition, Function, define
from wavelane.semantics.wave import Step, Wave

_MODIFIERS = frozenset({"clamp", "omod"})  # of the v_s_ instructions, which run on the vector unit


@dataclass(frozen=True)
class _Uniform:
    formula: Formula

    def __call__(self, wave: Wave, step: Step) -> None:
        arguments = [self._source(wave, step, *numbered) for numbered in enumerate(self.formula.parameters)]
        for result in self.formula.evaluate(arguments, step, wave.target):
            if isinstance(result, Bool):
                wave.scc = result
            else:
                write_uniform(
                    wave, step["sdst"], packed_dwords(result)[0] if isinstance(result, Pair) else result
                )

    @staticmethod
    def _source(wave: Wave, step: Step, position: int, kind: Any) -> Any:
        if kind is Bool:
            return wave.scc
        place = step.sources[position] if position < len(step.sources) else step["sdst"]
        if place.neg or place.abs or get_origin(kind) is Pair:
            return interpret(uniform_dwords(wave, place, kind), kind, place, step, position, op_sel=False)
        return uniform(wave, place, kind)


def scalar(
    mnemonics: str = "", *, denormals: Denormals | None = None, inexact: str | None = None
) -> Callable[[Function], Function]:
    """Define scalar instructions by their `Formula`. The function's name is the default mnemonic."""

    def register(function: Function) -> Function:
        for mnemonic in (mnemonics or function.__name__).split():
            emit = _Uniform(Formula(function, mnemonic, denormals))
            define(mnemonic, Definition(emit, _MODIFIERS, inexact=inexact))
        return function

    return register
