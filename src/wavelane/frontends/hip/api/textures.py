"""Texture and surface objects. Each is the device address of its descriptors."""

import dataclasses
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from wavelane.frontends.hip import layouts
from wavelane.frontends.hip.allocations import Allocation, Kind, contents
from wavelane.frontends.hip.arrays import MipmappedArray, array_at, making_image, texel_format
from wavelane.frontends.hip.description import PITCH_ALIGNMENT
from wavelane.frontends.hip.registry import Handle, Pointer, api
from wavelane.frontends.hip.runtime import Runtime
from wavelane.frontends.hip.status import HipError, Status, require
from wavelane.isa.images import Dimension
from wavelane.runtime.images import Sampler
from wavelane.runtime.images.descriptors import descriptor_of
from wavelane.runtime.images.layout import Extent, Layout

_ARRAY, _MIPMAPPED, _LINEAR, _PITCHED = range(4)
_ADDRESS_MODES = ("repeat", "clamp_to_edge", "mirrored_repeat", "clamp")
_FILTERS = ("nearest", "linear")
_BORDERS = {(0, 0, 0, 0): "transparent", (0, 0, 0, 1): "black", (1, 1, 1, 1): "white"}


@dataclass(frozen=True)
class Texture:
    descriptors: Allocation
    resource: bytes  # as the program gave them
    sampling: bytes


def _sampler(asked: Any, *, has_levels: bool) -> Sampler:
    require(all(0 <= mode < len(_ADDRESS_MODES) for mode in asked.addressMode))
    require(all(0 <= each < len(_FILTERS) for each in (asked.filterMode, asked.mipmapFilterMode)))
    # Only normalised coordinates can repeat.
    modes = [_ADDRESS_MODES[mode if asked.normalizedCoords or mode % 2 else 1] for mode in asked.addressMode]
    if asked.maxAnisotropy > 1:
        raise HipError(Status.NOT_SUPPORTED, "anisotropic filtering is not implemented")
    if (border := _BORDERS.get(tuple(asked.borderColor))) is None and "clamp" in modes:
        raise HipError(Status.NOT_SUPPORTED, "a border is transparent, black or white")
    return Sampler(
        _FILTERS[asked.filterMode],
        tuple(modes),
        normalized=bool(asked.normalizedCoords),
        mip_filter=_FILTERS[asked.mipmapFilterMode] if has_levels else "none",
        border=border or "transparent",
        lod_bias=asked.mipmapLevelBias,
        min_lod=asked.minMipmapLevelClamp,
        max_lod=asked.maxMipmapLevelClamp or math.inf,
        seamless=False,
    )


def _in_memory(hip: Runtime, resource: Any) -> Layout:
    size, mapping = texel_format(resource.channels).nbytes, hip.memory.space.holding(resource.address)
    if resource.kind == _LINEAR:
        end = resource.address + resource.width
        layout = Layout(
            hip.chip.target, Dimension.LINE, Extent(1, 1, resource.width // size), size, is_buffer=True
        )
    else:
        require(
            resource.pitch >= resource.width * size
            and not (resource.address | resource.pitch) % PITCH_ALIGNMENT
        )
        end = resource.address + resource.pitch * (resource.height - 1) + resource.width * size
        extent = Extent(1, resource.height, resource.width)
        layout = Layout(
            hip.chip.target, Dimension.PLANE, extent, size, is_tiled=False, pitch=resource.pitch // size
        )
    require(mapping and end <= mapping.end)
    return layout


def _create(hip: Runtime, out: int, resource: Any, sampling: Any) -> None:
    require(out and _ARRAY <= resource.kind <= _PITCHED)
    with making_image(hip):
        if resource.kind >= _LINEAR:
            layout, address, channels = _in_memory(hip, resource), resource.address, resource.channels
        else:
            handle = resource.address
            if resource.kind == _MIPMAPPED:
                handle = hip.find(handle, MipmappedArray, Status.INVALID_VALUE).levels[0]
            array = array_at(hip, handle)
            layout, channels = array.layout, array.channels
            address = array.allocation.mapping.start + layout.span(array.level).start
            if resource.kind == _ARRAY:
                layout = dataclasses.replace(layout, extent=array.extent, level_count=1)
        texel = texel_format(channels, is_normalised=bool(sampling.readMode), is_srgb=bool(sampling.sRGB))
        dwords = descriptor_of(
            layout, texel, address, _sampler(sampling, has_levels=resource.kind == _MIPMAPPED)
        )
    place = hip.allocations.by_start[hip.allocate(dwords.nbytes, Kind.DEVICE)]
    contents(place.mapping)[:], place.mapping.unwritten = dwords.view(np.uint8), None
    hip.objects[place.mapping.start] = Texture(place, bytes(resource), bytes(sampling))
    hip.program.put_word(out, place.mapping.start)


@api("hipCreateTextureObject")
def create_texture(hip: Runtime, out: Pointer, resource: Pointer, sampling: Pointer, view: Pointer) -> None:
    if view:
        raise HipError(Status.NOT_SUPPORTED, "resource views are not implemented")
    read = hip.program.read_record
    _create(hip, out, read(resource, layouts.Resource), read(sampling, layouts.Sampling))


@api("hipCreateSurfaceObject _Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc")
def create_surface(hip: Runtime, out: Pointer, resource: Pointer) -> None:
    asked = hip.program.read_record(resource, layouts.Resource)
    require(asked.kind == _ARRAY)
    _create(hip, out, asked, layouts.Sampling())


@api("hipDestroyTextureObject hipDestroySurfaceObject _Z23hipDestroySurfaceObjectP13__hip_surface")
def destroy(hip: Runtime, handle: Handle) -> None:
    if handle:
        descriptors = hip.find(handle, Texture, Status.INVALID_VALUE).descriptors
        del hip.objects[handle]
        require(handle in hip.allocations.by_start)
        hip.free(descriptors)


@api("hipGetTextureObjectResourceDesc")
def resource_of(hip: Runtime, out: Pointer, handle: Handle) -> None:
    hip.program.write(out, hip.find(handle, Texture, Status.INVALID_VALUE).resource)


@api("hipGetTextureObjectTextureDesc")
def sampling_of(hip: Runtime, out: Pointer, handle: Handle) -> None:
    hip.program.write(out, hip.find(handle, Texture, Status.INVALID_VALUE).sampling)
