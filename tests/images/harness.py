"""Runs one image instruction: descriptors in s[8:15] and s[16:19], address from v16, data from v4."""

import numpy as np

from tests.support.assembly import gpu_for, one_wave
from wavelane.isa import TARGETS, Feature

DIMENSIONS = {"1D": 1, "2D": 2, "3D": 3, "CUBE": 3, "1D_ARRAY": 2, "2D_ARRAY": 3}


def lanes_of(target):
    return TARGETS[target].default_wave_size


def halves(*values):
    """Two in each dword."""
    bits = [
        np.asarray(each).astype("f2" if np.asarray(each).dtype.kind == "f" else "u2").view("u2")
        for each in values
    ]
    return [
        low.astype("u4") | np.uint32(high) << 16
        for low, high in zip(bits[::2], [*bits[1::2], 0], strict=False)
    ]


def _registers(first, count):
    return f"v[{first}:{first + count - 1}]"


def line_for(target, mnemonic, count, dwords, dim, modifiers):
    """Scattered addresses where the target has them, to put those to the test."""
    has, has_sampler = TARGETS[target].has, any(word in mnemonic for word in ("sample", "gather", "lod"))
    singles = [f"v{16 + index}" for index in range(count)]
    if not has(Feature.IMAGE_DIMENSION_FIELD):
        modifiers = (
            modifiers.replace("a16", "da a16")
            if "a16" in modifiers and dim in ("CUBE", "2D_ARRAY")
            else modifiers
        )
        is_array = dim == "CUBE" or "ARRAY" in dim
        address, modifiers = (
            _registers(16, count),
            f"{modifiers} {'da' * (is_array and 'da' not in modifiers)}",
        )
    else:
        most = (
            13
            if not has(Feature.IMAGE_BYTE_FORMATS)
            else 4
            if has(Feature.LARGE_IMAGES) and has_sampler
            else 5
        )
        parts = singles if count <= most else [*singles[: most - 1], _registers(15 + most, count - most + 1)]
        address = f"[{', '.join(parts)}]" if count > 1 else "v16"
        mask, _, rest = modifiers.partition(" ")
        modifiers = f"{mask} dim:{dim} {rest}"
    return f"{mnemonic} {_registers(4, dwords)}, {address}, s[8:15]{', s[16:19]' * has_sampler} {modifiers}"


def execute(
    target, mnemonic, image, address, sampler=None, *, data=(), dwords=4, dim="2D", modifiers="dmask:15"
):
    """Gives the data registers afterwards, by lane. `image` is an Image, or a descriptor's dwords."""
    descriptor = image.descriptor if hasattr(image, "descriptor") else image
    with one_wave(target, line_for(target, mnemonic, len(address), dwords, dim, modifiers)) as wave:
        wave.sgprs[8:16] = descriptor[:8]
        if sampler is not None:
            wave.sgprs[16:20] = (
                sampler if isinstance(sampler, list) else sampler.descriptor(gpu_for(target).chip.target)
            )
        for first, rows in ((16, address), (4, data)):
            for index, row in enumerate(map(np.asarray, rows)):
                wave.vgprs[first + index] = row.astype("f4").view("u4") if row.dtype.kind == "f" else row
        wave.finish()
        return wave.vgprs[4 : 4 + dwords].T.copy()
