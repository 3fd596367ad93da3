"""TeraScale has no kernel descriptors. An object lists the values that a driver writes to registers."""

import dataclasses
import struct

from wavelane.binary.descriptor import Descriptor, blank_descriptor
from wavelane.binary.elf import Elf
from wavelane.binary.reader import unpack_table
from wavelane.errors import InputError, Unsupported
from wavelane.isa.terascale.registers import CHANNELS

_SECTION = ".AMDGPU.config"
_PAIR = struct.Struct("<II")
_COMPUTE_RESOURCES, _LDS_DWORDS = 0x288D4, 0x288E8
_GPR_COUNT_BITS = 0xFF
_ID_GPRS = 2
_FLUSHES_SINGLES = 0xC0


def read_settings(elf: Elf, kernels: int) -> list[dict[int, int]]:
    """Values by register, for each kernel in the order of their addresses."""
    data = next((section.data for section in elf.sections if section.name == _SECTION), elf.data[:0])
    pairs = list(unpack_table(_PAIR, data, _SECTION))
    each = len(pairs) // max(1, kernels)
    if kernels and (not each or len(pairs) % kernels):
        raise InputError(f"corrupt: {_SECTION} does not describe each of the {kernels} kernels")
    return [dict(pairs[index * each :][:each]) for index in range(kernels)]


def descriptor_of(settings: dict[int, int], kernarg_size: int) -> Descriptor:
    """Each channel of a GPR counts as a VGPR."""
    if _COMPUTE_RESOURCES not in settings:
        raise Unsupported("graphics shaders cannot be run")
    return dataclasses.replace(
        blank_descriptor(),
        lds_size=4 * settings.get(_LDS_DWORDS, 0),
        kernarg_size=kernarg_size,
        vgprs=len(CHANNELS) * max(_ID_GPRS, settings[_COMPUTE_RESOURCES] & _GPR_COUNT_BITS),
        sgprs=0,
        thread_id_dimensions=3,
        float_mode=_FLUSHES_SINGLES,
        dx10_clamp=True,
    )
