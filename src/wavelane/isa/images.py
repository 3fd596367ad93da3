"""What image and sampler descriptors hold, and where."""

import functools
import itertools
from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from wavelane.isa.dialect import load_dialect
from wavelane.isa.features import Feature
from wavelane.isa.formats import DATA_FORMATS, BufferFormat, Number, unified_formats
from wavelane.isa.targets import Target

TILE_BYTES = 256
CUBE_FACES = 6
FIRST_TYPE = 8  # a descriptor's type is this plus a `Dimension`
LOD_STEPS = 256  # in one level
COMPRESSED, UNUSUAL = BufferFormat("", "COMPRESSED"), BufferFormat("", "UNUSUAL")


class Dimension(IntEnum):
    LINE = 0
    PLANE = 1
    VOLUME = 2
    CUBE = 3
    LINES = 4
    PLANES = 5
    MULTISAMPLED = 6


class Wrap(IntEnum):
    """One more than each of the last three mirrors once first."""

    REPEAT = 0
    MIRROR = 1
    EDGE = 2
    HALF_BORDER = 4
    BORDER = 6


class Bits(NamedTuple):
    start: int
    length: int


def _fields(text: str) -> dict[str, Bits]:
    pairs = (word.split("=") for word in text.split())
    return {name: Bits(*map(int, bits.split("+"))) for name, bits in pairs}


# Each entry changes those before it. A field that a generation lacks reads as zero.
_IMAGE_FIELDS = {
    Feature.IMAGES: """base=0+40 min_lod=40+12 format=52+10 width=64+14 height=78+14 selects=96+12
        base_level=108+4 last_level=112+4 tiling=116+5 type=124+4 depth=128+13 pitch=141+14
        first_layer=160+13 last_layer=173+13 compression=213+1""",
    Feature.IMAGE_SWIZZLE_MODES: "pitch=141+16 border_order=157+3 last_layer=128+13",
    Feature.IMAGE_DIMENSION_FIELD: """format=52+9 width=62+14 border_order=121+3 pitch=0+0
        first_layer=144+13 corner_samples=183+1""",
    Feature.IMAGE_PITCH_IN_DEPTH: "pitch=128+14",
    Feature.IMAGE_BYTE_FORMATS: "format=52+8 min_lod=187+12",
    Feature.LARGE_IMAGES: """format=49+8 base_level=57+5 width=62+16 height=78+16 last_level=111+5
        depth=128+14 last_layer=128+14 pitch=128+16 first_layer=144+14 min_lod=186+13 compression=0+0""",
}
_SAMPLER_FIELDS = {
    Feature.IMAGES: """wraps=0+9 anisotropy=9+3 comparison=12+3 unnormalised=15+1 coarse_weights=19+1
        force_srgb=20+1 truncates=27+1 separate_faces=28+1 reduction=29+2 min_lod=32+12 max_lod=44+12
        bias=64+14 second_bias=78+6 magnify=84+2 minify=86+2 depth_filter=88+2 mip_filter=90+2
        border=126+2""",
    Feature.IMAGE_DIMENSION_FIELD: "skip_srgb=31+1",
    Feature.LARGE_IMAGES: "min_lod=32+13 max_lod=45+13",
}
_SRGB = [BufferFormat(data, "SRGB") for data in ("8", "8_8", "8_8_8_8")]
_SMALL = [BufferFormat(data, "UNORM") for data in ("5_6_5", "1_5_5_5", "5_5_5_1", "4_4_4_4", "4_4")]


def _merged(changes: Mapping[Feature, str], target: Target) -> dict[str, Bits]:
    fields = _fields(" ".join(text for feature, text in changes.items() if target.has(feature)))
    return {name: bits for name, bits in fields.items() if bits.length}


@functools.cache
def image_fields(target: Target) -> Mapping[str, Bits]:
    return _merged(_IMAGE_FIELDS, target)


@functools.cache
def sampler_fields(target: Target) -> Mapping[str, Bits]:
    return _merged(_SAMPLER_FIELDS, target)


def packed(layout: Mapping[str, Bits], values: Mapping[str, int], dwords: int) -> list[int]:
    """A descriptor. Values for which it has no field are left out."""
    bits = 0
    for name in values.keys() & layout.keys():
        bits |= (values[name] & (1 << layout[name].length) - 1) << layout[name].start
    return [bits >> 32 * index & 0xFFFF_FFFF for index in range(dwords)]


class Tilings(NamedTuple):
    linear: int
    tiled: int  # the chip's mode with tiles of about 256 bytes


def tilings(target: Target) -> Tilings:
    if not target.has(Feature.IMAGE_SWIZZLE_MODES):
        return Tilings(8, 13)
    return Tilings(0, 1 if target.has(Feature.LARGE_IMAGES) else 2)


def row_alignment(target: Target) -> int:
    """In bytes, of a linear image without a pitch of its own."""
    return 128 if target.has(Feature.LARGE_IMAGES) else 256


@functools.cache
def image_formats(target: Target) -> Mapping[int, BufferFormat]:
    """By the format field. They are those of typed buffers, and some more."""
    formats = unified_formats(load_dialect(target.name)) or _split_formats()
    formats = {key: UNUSUAL if each.data == "32_32_32" else each for key, each in formats.items()}
    if not target.has(Feature.IMAGE_DIMENSION_FIELD):
        return formats
    srgb, small, compressed = (64, 68, 109) if target.has(Feature.IMAGE_BYTE_FORMATS) else (128, 133, 169)
    formats |= dict.fromkeys(range(srgb, compressed), UNUSUAL)
    formats |= dict.fromkeys(range(compressed, compressed + 14), COMPRESSED)
    return formats | dict(enumerate(_SRGB, srgb)) | dict(enumerate(_SMALL, small))


def _split_formats() -> dict[int, BufferFormat]:
    """Six bits for the data, and four for the kind of number."""
    datas = dict(enumerate(DATA_FORMATS[1:-1], 1))
    datas |= {number: each.data for number, each in zip((16, 17, 18, 19, 57), _SMALL, strict=True)}
    numbers = {each.value: each.name for each in Number} | {9: "SRGB"}
    formats = {}
    for data, number in itertools.product((*range(1, 15), *range(16, 23), *range(32, 64)), range(14)):
        layout = BufferFormat(datas.get(data, ""), numbers.get(number, ""))
        is_plain = all(layout) and (layout.number != "SRGB" or layout in _SRGB)
        formats[data | number << 6] = layout if is_plain else COMPRESSED if 35 <= data <= 41 else UNUSUAL
    return formats
