"""The shape of a launch, checked against the kernel and the chip."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from wavelane.binary import KernelInfo
from wavelane.chips import Chip, Placement
from wavelane.errors import InputError
from wavelane.isa import Feature
from wavelane.occupancy import Usage
from wavelane.runtime.arguments import whole_number

Size = int | Sequence[int]

MOST_WORK_ITEMS = (1 << 32) - 1  # in each dimension
MOST_GROUPS = 1 << 48
_MOST_PACKED_GROUPS = 1 << 16


class Geometry(NamedTuple):
    groups: tuple[int, ...]
    group_size: tuple[int, ...]
    dimensions: int

    @property
    def work_items(self) -> int:
        """In one group."""
        return math.prod(self.group_size)


def _lengths(size: Any, what: str) -> tuple[int, ...]:
    if type(size) is int and size > 0:
        return (size,)
    lengths = size if isinstance(size, list | tuple) or np.ndim(size) == 1 else [size]
    if not 1 <= len(lengths) <= 3:
        raise InputError(f"{what} takes one to three numbers, not {len(lengths)}")
    return tuple([whole_number(length, what, least=1) for length in lengths])


def _in_three(lengths: tuple[int, ...]) -> tuple[int, ...]:
    return (*lengths, 1, 1)[:3]


def _text(lengths: Sequence[int]) -> str:
    return " x ".join(map(str, lengths))


def geometry_of(groups: Size, group_size: Size) -> Geometry:
    counts, sizes = _lengths(groups, "groups"), _lengths(group_size, "group_size")
    return Geometry(_in_three(counts), _in_three(sizes), max(len(counts), len(sizes)))


def check_geometry(geometry: Geometry, kernel: KernelInfo, chip: Chip) -> None:
    for owner, most in ((chip.name, chip.max_group_size), (kernel.name, kernel.max_group_size)):
        if most and geometry.work_items > most:
            raise InputError(
                f"a group of {geometry.work_items} work-items is more than the {most} that {owner} allows"
            )
    if kernel.required_group_size and tuple(kernel.required_group_size) != geometry.group_size:
        raise InputError(
            f"{kernel.name} requires a group size of {_text(kernel.required_group_size)}, "
            f"not {_text(geometry.group_size[: geometry.dimensions])}"
        )
    if any(
        count * size > MOST_WORK_ITEMS
        for count, size in zip(geometry.groups, geometry.group_size, strict=True)
    ):
        raise InputError(f"a grid can have at most {MOST_WORK_ITEMS:,} work-items in each dimension")
    if math.prod(geometry.groups) > MOST_GROUPS:
        raise InputError(f"a grid can have at most {MOST_GROUPS:,} groups")
    if chip.target.has(Feature.GROUP_IDS_IN_TTMP) and max(geometry.groups[1:]) > _MOST_PACKED_GROUPS:
        raise InputError(f"{chip.name} allows at most {_MOST_PACKED_GROUPS:,} groups in y and in z")


def work_items(group_size: Size) -> int:
    return math.prod(_lengths(group_size, "group_size"))


def usage_of(kernel: KernelInfo, group_size: Size, lds_size: int, vgpr_block: int) -> Usage:
    """`lds_size` is static and dynamic LDS together. With a `vgpr_block`, a wave starts with one block."""
    descriptor = kernel.descriptor
    return Usage(
        vgprs=vgpr_block or descriptor.vgprs,
        sgprs=descriptor.sgprs,
        lds=lds_size,
        group_size=work_items(group_size),
        wave_size=descriptor.wave_size,
        wgp_mode=descriptor.wgp_mode,
        dynamic_vgprs=bool(vgpr_block),
    )


def resident_groups(kernel: KernelInfo, chip: Chip, group_size: Size, lds_size: int, vgpr_block: int) -> int:
    if lds_size > chip.max_lds_per_group:
        raise InputError(
            f"a group needs {lds_size:,} bytes of LDS, but {chip.name} allows {chip.max_lds_per_group:,}"
        )
    fit = Placement(chip, usage_of(kernel, group_size, lds_size, vgpr_block)).residency
    if not fit.groups:
        raise InputError(
            f"a group of {work_items(group_size)} work-items does not fit {chip.name}: too few {fit.limiter}"
        )
    return fit.groups
