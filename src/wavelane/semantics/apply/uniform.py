"""Applies a formula once for the whole wave: the `@scalar` decorator."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wavelane.semantics.apply.formula import Formula
from wavelane.semantics.apply.operands import Pair, interpret, uniform, write_uniform
from wavelane.semantics.language import Bool, to_dwords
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
            elif isinstance(result, Pair):
                write_uniform(
                    wave, step["sdst"], to_dwords(result.low)[0] | (to_dwords(result.high)[0] << 16)
                )
            else:
                write_uniform(wave, step["sdst"], result)

    @staticmethod
    def _source(wave: Wave, step: Step, position: int, kind: Any) -> Any:
        if kind is Bool:
            return wave.scc
        place = step.sources[position] if position < len(step.sources) else step["sdst"]
        value = uniform(wave, place, kind)
        if not (place.neg or place.abs):
            return value
        return interpret(to_dwords(value), kind, place, step, position, op_sel=False)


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
