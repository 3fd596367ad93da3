"""How an image is read between and beyond its texels."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

import numpy as np
from numpy.typing import NDArray

from wavelane.errors import InputError, unknown_name
from wavelane.isa import Target
from wavelane.isa.images import LOD_STEPS, Wrap, packed, sampler_fields

FILTERS = {"nearest": 0, "linear": 1}
ADDRESS_MODES = {
    "clamp_to_edge": Wrap.EDGE,
    "clamp": Wrap.BORDER,
    "repeat": Wrap.REPEAT,
    "mirrored_repeat": Wrap.MIRROR,
    "mirror_once": Wrap.EDGE + 1,
    "none": Wrap.BORDER,
}
_MIP_FILTERS = {"none": 0, "nearest": 1, "linear": 2}
_BORDERS = {"transparent": 0, "black": 1, "white": 2}
_COMPARISONS = ("never", "<", "==", "<=", ">", "!=", ">=", "always")
_REDUCTIONS = {"blend": 0, "min": 1, "max": 2}
_DEEPEST_LEVEL = 16 - 1 / LOD_STEPS


@dataclass(frozen=True)
class Sampler:
    """The argument for OpenCL's `sampler_t`. The address modes have OpenCL's names; one can be given for
    each axis."""

    filter: str = "nearest"
    address: str | tuple[str, ...] = "clamp_to_edge"
    _: KW_ONLY
    normalized: bool = False  # coordinates from 0 to 1 span the image
    mip_filter: str = "nearest"
    border: str = "transparent"
    compare: str = "never"  # a reference with each texel, in the instructions that do so
    reduction: str = "blend"
    lod_bias: float = 0
    min_lod: float = 0
    max_lod: float = math.inf
    seamless: bool = True  # a cube's filter reaches into the next face
    _descriptors: dict[str, NDArray[np.uint32]] = field(
        default_factory=dict, init=False, repr=False, compare=False
    )

    def __post_init__(self) -> None:
        self._fields()

    def descriptor(self, target: Target) -> NDArray[np.uint32]:
        if target.name not in self._descriptors:
            self._descriptors[target.name] = np.array(
                packed(sampler_fields(target), self._fields(), 4), np.uint32
            )
        return self._descriptors[target.name]

    def _fields(self) -> dict[str, int]:
        modes = list(self.address) if isinstance(self.address, tuple | list) else [self.address]
        if not 1 <= len(modes) <= 3:
            raise InputError(f"a sampler takes one address mode, or one for each axis, not {len(modes)}")
        wraps = [_choice("address mode", mode, ADDRESS_MODES) for mode in (modes + modes[-1:] * 2)[:3]]
        linear = _choice("filter", self.filter, FILTERS)
        return {
            "wraps": sum(wrap << 3 * axis for axis, wrap in enumerate(wraps)),
            "magnify": linear,
            "minify": linear,
            "unnormalised": not self.normalized,
            "mip_filter": _choice("mip filter", self.mip_filter, _MIP_FILTERS),
            "border": _choice("border", self.border, _BORDERS),
            "comparison": _choice("comparison", self.compare, _COMPARISONS),
            "reduction": _choice("reduction", self.reduction, _REDUCTIONS),
            "bias": _in_steps("lod_bias", self.lod_bias, -_DEEPEST_LEVEL),
            "min_lod": _in_steps("min_lod", self.min_lod, 0),
            "max_lod": _in_steps("max_lod", self.max_lod, 0),
            "separate_faces": not self.seamless,
        }


def _choice(what: str, name: object, choices: Mapping[str, int] | Sequence[str]) -> int:
    if not isinstance(name, str) or name not in choices:
        raise unknown_name(what, str(name), choices)
    return choices[name] if isinstance(choices, Mapping) else choices.index(name)


def _in_steps(what: str, level: object, least: float) -> int:
    if not isinstance(level, int | float | np.floating | np.integer) or math.isnan(level):
        raise InputError(f"{what} must be a number, not {level!r}")
    return round(min(max(float(level), least), _DEEPEST_LEVEL) * LOD_STEPS)
