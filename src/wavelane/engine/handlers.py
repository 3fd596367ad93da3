"""Finds the native code for a shape, and emits it only if no target or mode has needed the same before.

Most handlers depend on a few features and no mode. So we watch what emitting one asks of its variant, and
keep the answers beside its name: it then serves every variant that answers alike.
"""

import functools
from typing import Any, cast

from llvmlite import ir

from wavelane.engine.codegen.handler import emit_handler
from wavelane.engine.jit import Facts, jit
from wavelane.engine.shape import Shape, Variant
from wavelane.isa import Feature, Target
from wavelane.semantics.mode import Mode


@functools.cache
def _facts_of(target: Target, mode: Mode) -> Facts:
    features = {feature.name: str(target.has(feature)) for feature in Feature}
    settings = {name: repr(value) for name, value in mode._asdict().items()}
    return {"target": target.name, "mode": repr(mode), **features, **settings}


class _Watched:
    """Stands in for a target or a mode. Any use that is not about one feature or setting depends on the
    whole."""

    def __init__(self, subject: Target | Mode, whole: str, asked: set[str]) -> None:
        self._subject, self._whole, self._asked = subject, whole, asked

    def has(self, feature: Feature) -> bool:
        self._asked.add(feature.name)
        return cast(Target, self._subject).has(feature)

    def __getattr__(self, name: str) -> Any:
        self._asked.add(name if name in Mode._fields else self._whole)
        return getattr(self._subject, name)

    def __hash__(self) -> int:
        self._asked.add(self._whole)
        return hash(self._subject)

    def __eq__(self, other: object) -> bool:
        self._asked.add(self._whole)
        return other == self._subject


@functools.cache
def module_for(variant: Variant, shape: Shape) -> str:
    def emit(asked: set[str]) -> ir.Module:
        target, mode = _Watched(variant.target, "target", asked), _Watched(variant.mode, "mode", asked)
        return emit_handler(variant._replace(target=cast(Target, target), mode=cast(Mode, mode)), shape)

    key = repr((variant.wave_size, variant.is_observed, shape))
    return jit().request(key, _facts_of(variant.target, variant.mode), emit)


@functools.cache
def handler_in(module: str) -> int:
    return jit().address(module, "handler")
