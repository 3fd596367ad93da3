"""An instruction's arithmetic as a typed function, with denormal flushing and output modifiers around it."""

import contextlib
import functools
import inspect
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar, get_args, get_origin

from wavelane.errors import Unsupported
from wavelane.isa.features import Feature
from wavelane.isa.targets import Target
from wavelane.semantics.apply.operands import Mixed, Pair, element_type
from wavelane.semantics.language import BF16, F16, F32, F64, SIGNED, UNSIGNED, Float, select
from wavelane.semantics.mode import Denormals, Rounding, current_mode, rounding_to
from wavelane.semantics.wave import Step

_TYPE_SUFFIX = re.compile(r"_(bf|[fiub])(16|32|64)(?=_|$)")
_FLOATS = {"f16": F16, "f32": F32, "f64": F64, "bf16": BF16}
_OUTPUT_FACTORS = {1: 2.0, 2: 4.0, 3: 0.5}


@dataclass(frozen=True)
class Formula:
    """Positional parameters are the sources in assembly order. One more than the instruction has is the old
    value of the destination. A `Bool` is a lane mask, or SCC for a scalar instruction. Type variables
    take the last type of 16 bits or more in the mnemonic. A list has as many elements as fill its operand.
    Keyword-only parameters get the modifier of their name, or `target`.
    """

    function: Callable[..., Any]
    mnemonic: str
    denormals: Denormals | None = None  # for instructions that ignore the wave's mode
    packed: bool = False  # apply the function to both halves
    op_sel: bool = False  # op_sel and op_sel_hi choose the halves of each pair

    @functools.cached_property
    def _signature(self) -> inspect.Signature:
        return inspect.signature(self.function)

    @property
    def keywords(self) -> list[str]:
        code = self.function.__code__
        return list(code.co_varnames[code.co_argcount : code.co_argcount + code.co_kwonlyargcount])

    @functools.cached_property
    def parameters(self) -> list[Any]:
        parameters = self._signature.parameters.values()
        return [self._resolved(each.annotation) for each in parameters if each.kind is not each.KEYWORD_ONLY]

    @functools.cached_property
    def results(self) -> list[Any]:
        result = self._signature.return_annotation
        return [
            self._resolved(each) for each in (get_args(result) if get_origin(result) is tuple else [result])
        ]

    def _resolved(self, kind: Any) -> Any:
        element = element_type(kind)
        if isinstance(element, TypeVar):
            family, bits = _TYPE_SUFFIX.findall(self.mnemonic)[-1]
            element = _FLOATS.get(family + bits) or (SIGNED if family == "i" else UNSIGNED)[int(bits)]
        container: Any = Pair if self.packed else get_origin(kind)
        return container[element] if container else element

    def evaluate(self, arguments: Sequence[Any], step: Step, target: Target) -> list[Any]:
        if step.modifier("clamp") and "clamp" not in self.keywords and not self._touches_floats():
            raise Unsupported("clamp on this instruction")
        keywords = {name: target if name == "target" else step.modifier(name) for name in self.keywords}
        if step.modifier("clamp") and not target.has(Feature.INTEGER_CLAMP):
            keywords.update({"clamp": 0} if "clamp" in keywords else {})
        inputs = [_on_floats(value, lambda x: self._flushed(x, Denormals.KEEP_INPUTS)) for value in arguments]
        with self._rounding():
            outcome = self._applied(inputs, keywords)
        results = outcome if type(outcome) is tuple else [outcome]
        # Packed results ignore omod.
        scaled = [_scaled(each, step, target) if isinstance(each, Float) else each for each in results]
        clamps = bool(step.modifier("clamp")) and "clamp" not in self.keywords
        return [_on_floats(value, lambda x: self._finished(x, clamps=clamps)) for value in scaled]

    def _applied(self, inputs: Sequence[Any], keywords: dict[str, Any]) -> Any:
        if self.packed:
            return Pair(*(self.function(*halves, **keywords) for halves in zip(*inputs, strict=True)))
        return self.function(*inputs, **keywords)

    def _rounding(self) -> contextlib.AbstractContextManager[None]:
        """BF16 ignores the rounding mode, as it does the denormal mode."""
        gives_bf16 = BF16 in map(element_type, self.results)
        return rounding_to(Rounding.NEAREST_EVEN) if gives_bf16 else contextlib.nullcontext()

    def _touches_floats(self) -> bool:
        kinds = [element_type(kind) for kind in self.parameters + self.results]
        return any(kind in _FLOATS.values() for kind in kinds)

    def _keeps(self, value: Float, which: Denormals) -> bool:
        allowed = current_mode().denormals(value.BITS) if self.denormals is None else self.denormals
        return which in allowed or isinstance(value, BF16)

    def _flushed(self, value: Float, which: Denormals) -> Float:
        return value if self._keeps(value, which) else value.flushed()

    def _finished(self, value: Float, *, clamps: bool) -> Float:
        value = self._flushed(value, Denormals.KEEP_RESULTS)
        if not clamps:
            return value
        inside = select(value > 0, select(value < 1, value, 1), 0)
        return inside if current_mode().clamps_nan else select(value.is_nan, value, inside)


def _scaled(value: Float, step: Step, target: Target) -> Float:
    mode = current_mode()
    can_scale = not mode.ieee and Denormals.KEEP_RESULTS not in mode.denormals(value.BITS)
    if not step.modifier("omod") or not (can_scale or target.has(Feature.OMOD_IGNORES_MODE)):
        return value
    value = value * _OUTPUT_FACTORS[step.modifier("omod")]
    return select(value.is_tiny, type(value)(0), value)


def _on_floats(value: Any, change: Callable[[Float], Float]) -> Any:
    if isinstance(value, list):
        return [_on_floats(element, change) for element in value]
    if isinstance(value, Pair | Mixed):
        return type(value)(*(_on_floats(part, change) for part in value))
    return change(value) if isinstance(value, Float) else value
