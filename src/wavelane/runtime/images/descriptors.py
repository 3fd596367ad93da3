"""What a kernel's image argument points at."""

import numpy as np
from numpy.typing import NDArray

from wavelane.errors import InputError
from wavelane.isa import Feature
from wavelane.isa.images import FIRST_TYPE, image_fields, packed, tilings
from wavelane.runtime.images.formats import TexelFormat
from wavelane.runtime.images.layout import Layout
from wavelane.runtime.images.sampler import Sampler

_CHECKS_THE_INDEX = 1 << 28


def descriptor_of(layout: Layout, texel: TexelFormat, address: int, sampler: Sampler) -> NDArray[np.uint32]:
    """As ROCm lays it out: the chip's eight dwords, four for queries, and a HIP texture's sampler."""
    dwords = (_of_buffer if layout.is_buffer else _of_image)(layout, texel, address)
    queries = [*texel.hsa_numbers, layout.extent.width, 0]
    return np.array([*dwords, *queries, *sampler.descriptor(layout.target)], np.uint32)


def _of_image(layout: Layout, texel: TexelFormat, address: int) -> list[int]:
    linear, tiled = tilings(layout.target)
    fields = {
        "base": address >> 8,
        "type": FIRST_TYPE + layout.dimension,
        "tiling": tiled if layout.has_tiles else linear,
    }
    fields |= layout.descriptor_fields() | texel.descriptor_fields(layout.target)
    return packed(image_fields(layout.target), fields, 8)


def _of_buffer(layout: Layout, texel: TexelFormat, address: int) -> list[int]:
    if texel.is_srgb:
        raise InputError("an image in a buffer cannot be sRGB")
    has, fields = layout.target.has, texel.descriptor_fields(layout.target)
    number = fields["format"]
    options = (
        number << 12 | _CHECKS_THE_INDEX
        if has(Feature.BUFFER_OOB_SELECT)
        else (number >> 6 | number % 64 << 3) << 12
    )
    records = layout.extent.width * (texel.nbytes if has(Feature.BUFFER_RECORDS_IN_BYTES) else 1)
    return [
        address & 0xFFFF_FFFF,
        address >> 32 | texel.nbytes << 16,
        records,
        fields["selects"] | options,
        *[0] * 4,
    ]
