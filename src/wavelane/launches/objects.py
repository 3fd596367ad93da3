"""Arguments that are more than an array: images, samplers and trees."""

import functools
import re
from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

from wavelane.errors import unknown_name
from wavelane.runtime import Gpu, Sampler
from wavelane.runtime.images.image import KINDS
from wavelane.runtime.images.sampler import ADDRESS_MODES, FILTERS

Maker = Callable[[Gpu, NDArray[Any], str | None], Any]  # the last is the kind that the kernel declares

TREE_MAKERS: dict[str, Maker] = {
    "bvh": lambda gpu, corners, _: gpu.bvh(corners),
    "bvh8": lambda gpu, corners, _: gpu.bvh(corners, width=8),
}
_OF_SAMPLERS: dict[str, dict[str, Any]] = {
    **{name: {"filter": name} for name in FILTERS},
    "trilinear": {"filter": "linear", "mip_filter": "linear"},
    **{name: {"address": name} for name in ADDRESS_MODES},
    "normalized": {"normalized": True},
}
_OF_IMAGES: dict[str, dict[str, Any]] = {
    **{kind: {"kind": kind} for kind in KINDS},
    "integer": {"normalized": False},
    "srgb": {"srgb": True},
    "mipmaps": {"mipmaps": True},
    "untiled": {"tiled": False},
}


def _options(text: str, *tables: dict[str, dict[str, Any]]) -> list[dict[str, Any]]:
    words, known = re.findall(r"[^+\s]+", text), [word for table in tables for word in table]
    if unknown := [word for word in words if word not in known]:
        raise unknown_name("option", unknown[0], known)
    return [{key: value for word in words for key, value in table.get(word, {}).items()} for table in tables]


def sampler_called(words: str) -> Sampler:
    return Sampler(**_options(words, _OF_SAMPLERS)[0])


def maker_of(name: str, words: str) -> Maker:
    options, sampling = _options(words, _OF_IMAGES, _OF_SAMPLERS)
    return TREE_MAKERS.get(name) or functools.partial(_image, options, Sampler(**sampling))


def _image(options: dict[str, Any], sampler: Sampler, gpu: Gpu, array: NDArray[Any], kind: str | None) -> Any:
    options = {"kind": kind} | options
    return gpu.image(array, **options).with_sampler(sampler)
