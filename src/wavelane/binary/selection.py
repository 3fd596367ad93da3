"""Chooses, from each bundle of a file, the code object that suits a target best."""

from typing import NamedTuple

from wavelane.binary.code_object import CodeObject
from wavelane.binary.containers import Embedded, find_code_objects
from wavelane.errors import InputError
from wavelane.isa.features import Feature
from wavelane.isa.targets import Target


class _Drawbacks(NamedTuple):
    """Worst first, so that the least tuple is the best choice."""

    other_processor: bool
    other_ecc_setting: bool
    generic: bool
    needs_xnack: bool


def load_code_objects(data: bytes, name: str, target: Target | None) -> list[CodeObject]:
    """One code object from each bundle that has code for `target`. `name` is for messages.

    Without a target, the file must hold code for one processor only.
    """
    found = find_code_objects(data, name)
    processors = sorted({embedded.processor for embedded in found})
    if target is None and len(processors) > 1:
        raise InputError(f"{name}: holds code for {', '.join(processors)}; choose a GPU")
    bundles: dict[int, list[Embedded]] = {}
    for embedded in found:
        if target is None or target.runs(embedded.processor):
            bundles.setdefault(embedded.bundle, []).append(embedded)
    if target and not bundles:
        raise InputError(f"{name}: holds no code for {target.name}, only for {', '.join(processors)}")
    chosen = [min(bundle, key=lambda embedded: _drawbacks(embedded, target)) for bundle in bundles.values()]
    return [CodeObject(embedded.data, name) for embedded in chosen]


def _drawbacks(embedded: Embedded, target: Target | None) -> _Drawbacks:
    has_ecc = target is None or target.has(Feature.D16_CLEARS_OTHER_HALF)
    return _Drawbacks(
        other_processor=target is not None and embedded.processor != target.name,
        other_ecc_setting=embedded.built_for.sramecc not in (None, has_ecc),
        generic=embedded.processor.endswith("-generic"),
        needs_xnack=bool(embedded.built_for.xnack),
    )
