"""Sampling by the rules of OpenCL's specification, in double precision."""

import itertools

import numpy as np


def as_colours(texels, *, normalized=True, srgb=False):
    """RGBA, from an array whose last axis is one to four channels."""
    values = texels.astype(float)
    if normalized and texels.dtype.kind in "iu":
        values = np.maximum(values / np.iinfo(texels.dtype).max, -1)
    if srgb:
        dark, light = values / 12.92, ((values + 0.055) / 1.055) ** 2.4
        values[..., :3] = np.where(values <= 0.04045, dark, light)[..., :3]
    missing = np.broadcast_to([0, 0, 0, 1][values.shape[-1] :], (*values.shape[:-1], 4 - values.shape[-1]))
    return np.concatenate([values, missing], axis=-1)


def taps(place, size, *, linear, address, normalized, offset=0):
    """Along one axis: pairs of an index, which is -1 on the border, and a weight."""
    if address == "repeat":
        place = place - np.floor(place)
    elif address == "mirrored_repeat":
        place = abs(place - 2 * np.rint(place / 2))
    place = place * (size if normalized else 1) + offset - 0.5 * linear
    first = np.floor(place).astype(int)
    for index, weight in (
        ((first, 1 - (place - first)), (first + 1, place - first)) if linear else [(first, 1)]
    ):
        if address == "repeat":
            yield index % size, weight
        elif address == "clamp":
            yield np.where((index < 0) | (index >= size), -1, index), weight
        else:
            yield index.clip(0, size - 1), weight


def corners(colours, places, *, border=0, offsets=(0, 0, 0), layers=(), **sampler):
    """Each corner's colours and weights. `places` has x first, and `colours` has it last but one."""
    sizes = colours.shape[-2::-1]
    axes = [
        list(taps(*each[:2], offset=each[2], **sampler)) for each in zip(places, sizes, offsets, strict=False)
    ]
    for corner in itertools.product(*axes[::-1]):
        indices, weights = zip(*corner, strict=True)
        is_outside = (np.array(indices) < 0).any(axis=0)
        yield np.where(is_outside[:, None], border, colours[(*layers, *indices)]), np.prod(weights, axis=0)


def sample(colours, places, change=lambda values: values, **sampler):
    return sum(
        change(values) * np.reshape(weight, (-1, 1)) for values, weight in corners(colours, places, **sampler)
    )


def sample_levels(levels, places, detail, **sampler):
    """Linear between the levels."""
    detail = detail.clip(0, len(levels) - 1)
    weights = (np.maximum(0, 1 - abs(detail - number))[:, None] for number in range(len(levels)))
    return sum(
        sample(level, places, **sampler) * weight for level, weight in zip(levels, weights, strict=True)
    )
