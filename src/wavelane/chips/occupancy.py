"""How many work-groups of a kernel a chip holds at once, and what stops it from holding more."""

from enum import StrEnum
from typing import NamedTuple

from wavelane.chips.chip import Chip
from wavelane.errors import InputError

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
    if min(wave_size, group_size) < 1 or min(vgprs, sgprs, lds) < 0:
        raise InputError("a group needs at least one work-item, and its LDS and registers cannot be negative")
    if group_size > chip.max_group_size:
        return Residency(0, 0, Limiter.GROUP_SIZE)
    if lds > chip.max_lds_per_group:
        return Residency(0, 0, Limiter.LDS)

    # A group stays within one CU, or in WGP mode within the CUs of one WGP.
    hardware = chip.hardware
    cus = hardware.cu.per_wgp if wgp_mode else 1
    simds = cus * hardware.cu.simds
    group_waves = _blocks(group_size, wave_size)
    limits = {
        limiter: waves * simds // group_waves
        for limiter, waves in waves_per_simd(chip, wave_size, vgprs, sgprs).items()
    }
    if lds:
        limits[Limiter.LDS] = cus * hardware.lds.per_cu // _allocated(lds, hardware.lds.granule)
    if group_waves > 1:
        limits[Limiter.BARRIERS] = cus * hardware.cu.barriers
    limiter = min((limiter for limiter in Limiter if limiter in limits), key=limits.__getitem__)
    groups = limits[limiter]
    return Residency(groups * (chip.cus // cus), _blocks(groups * group_waves, simds), limiter)


def waves_per_simd(chip: Chip, wave_size: int, vgprs: int, sgprs: int) -> dict[Limiter, int]:
    """How many such waves each of a SIMD's own resources holds."""
    simd = chip.hardware.simd
    return {
        Limiter.WAVE_SLOTS: simd.wave_slots,
        Limiter.VGPRS: simd.vgpr_file // vgpr_bytes(chip, wave_size, vgprs),
        Limiter.SGPRS: simd.sgprs // _allocated(sgprs, simd.sgpr_granule),
    }


def vgpr_bytes(chip: Chip, wave_size: int, vgprs: int) -> int:
    """What one wave takes of its SIMD's register file."""
    # A granule is the same number of bytes whatever the wave size.
    granule_bytes = chip.hardware.simd.vgpr_granule * chip.target.default_wave_size * _REGISTER_BYTES
    return _allocated(vgprs * wave_size * _REGISTER_BYTES, granule_bytes)


def _blocks(amount: int, block: int) -> int:
    return -(-amount // block)


def _allocated(amount: int, granule: int) -> int:
    return max(1, _blocks(amount, granule)) * granule
