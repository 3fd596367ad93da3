"""How many work-groups of a kernel a chip holds at once, and what stops it from holding more."""

from collections.abc import Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

from wavelane.chips.chip import Chip
from wavelane.errors import InputError
from wavelane.isa import Feature
from wavelane.occupancy import Usage

_REGISTER_BYTES = 4


class Limiter(StrEnum):
    """When several allow the same number of groups, the first is named.

    Registers come late because clang pads a kernel's register counts up to what its LDS allows.
    """

    WAVE_SLOTS = "wave slots"
    LDS = "LDS"
    BARRIERS = "barriers"
    VGPRS = "VGPRs"
    SGPRS = "SGPRs"
    GROUP_SIZE = "group size"


class Residency(NamedTuple):
    groups: int  # on the whole chip; zero if not even one fits
    waves_per_simd: int  # on the fullest SIMD
    limiter: Limiter


def residency(
    chip: Chip, *, wave_size: int, vgprs: int, sgprs: int, group_size: int, lds: int, wgp_mode: bool
) -> Residency:
    """`lds` is a group's static and dynamic LDS together, in bytes."""
    return Placement(chip, Usage(vgprs, sgprs, lds, group_size, wave_size, wgp_mode)).residency


class Placement:
    """A kernel's groups on what one group stays within: a CU, or in WGP mode the CUs of one WGP."""

    def __init__(self, chip: Chip, usage: Usage) -> None:
        if min(usage.wave_size, usage.group_size) < 1 or min(usage.vgprs, usage.sgprs, usage.lds) < 0:
            raise InputError(
                "a group needs at least one work-item, and its LDS and registers cannot be negative"
            )
        self._chip, self._usage = chip, usage
        self._cus = chip.hardware.cu.per_wgp if usage.wgp_mode else 1
        self._simds = self._cus * chip.hardware.cu.simds
        self.group_waves = _blocks(usage.group_size, usage.wave_size)

    @property
    def group_limits(self) -> dict[Limiter, int]:
        """How many groups each resource alone allows, in the order of `Limiter`."""
        chip, usage, hardware = self._chip, self._usage, self._chip.hardware
        if usage.group_size > chip.max_group_size:
            return {Limiter.GROUP_SIZE: 0}
        limits = {
            limiter: waves * self._simds // self.group_waves
            for limiter, waves in waves_per_simd(chip, usage.wave_size, usage.vgprs, usage.sgprs).items()
        }
        if usage.lds > chip.max_lds_per_group:
            limits[Limiter.LDS] = 0
        elif usage.lds:
            allocated = _allocated(usage.lds, hardware.lds.granule)
            limits[Limiter.LDS] = self._cus * hardware.lds.per_cu // allocated
        if self.group_waves > 1:
            limits[Limiter.BARRIERS] = self._cus * hardware.cu.barriers
        return {limiter: limits[limiter] for limiter in Limiter if limiter in limits}

    @property
    def residency(self) -> Residency:
        limits = self.group_limits
        limiter = min(limits, key=limits.__getitem__)
        groups = limits[limiter]
        return Residency(groups * (self._chip.cus // self._cus), self.waves_of(groups), limiter)

    def waves_of(self, groups: int) -> int:
        """On the fullest SIMD."""
        return _blocks(groups * self.group_waves, self._simds)

    def groups_for(self, waves: int) -> int:
        """The fewest that put so many waves on the fullest SIMD."""
        return (waves - 1) * self._simds // self.group_waves + 1


def waves_per_simd(chip: Chip, wave_size: int, vgprs: int, sgprs: int) -> dict[Limiter, int]:
    """How many such waves each of a SIMD's own resources holds."""
    simd = chip.hardware.simd
    waves = {
        Limiter.WAVE_SLOTS: simd.wave_slots,
        Limiter.VGPRS: simd.vgpr_file // vgpr_bytes(chip, wave_size, vgprs),
    }
    if not chip.target.has(Feature.CLAUSES):  # TeraScale has no SGPRs
        waves[Limiter.SGPRS] = simd.sgprs // sgprs_taken(chip, sgprs)
    return waves


def vgpr_bytes(chip: Chip, wave_size: int, vgprs: int) -> int:
    """What one wave takes of its SIMD's register file."""
    # A granule is the same number of bytes whatever the wave size.
    granule_bytes = chip.hardware.simd.vgpr_granule * chip.target.default_wave_size * _REGISTER_BYTES
    return _allocated(vgprs * wave_size * _REGISTER_BYTES, granule_bytes)


def usable_hosts(cus: int, host_cus: int, mask: Collection[int] | None) -> Sequence[int]:
    """The first CU of each run of `host_cus` that lies wholly within a queue's mask."""
    firsts = range(0, cus, host_cus)
    if mask is None:
        return firsts
    return [first for first in firsts if all(first + place in mask for place in range(host_cus))]


def sgprs_taken(chip: Chip, sgprs: int) -> int:
    return _allocated(sgprs, chip.hardware.simd.sgpr_granule)


def _blocks(amount: int, block: int) -> int:
    return -(-amount // block)


def _allocated(amount: int, granule: int) -> int:
    return max(1, _blocks(amount, granule)) * granule
