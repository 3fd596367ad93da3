"""What a code object's ELF header says about the processor that it was built for."""

from typing import NamedTuple

from wavelane.binary.elf import MACHINE_AMDGPU, Header
from wavelane.errors import InputError

# EF_AMDGPU_MACH, in rows of eight. A dash is a number that is not in use.
_FIRST_MACHINE = 0x20
_MACHINES = """
    gfx600  gfx601       gfx700          gfx701          gfx702        gfx703  gfx704  -
    gfx801  gfx802       gfx803          gfx810          gfx900        gfx902  gfx904  gfx906
    gfx908  gfx909       gfx90c          gfx1010         gfx1011       gfx1012 gfx1030 gfx1031
    gfx1032 gfx1033      gfx602          gfx705          gfx805        gfx1035 gfx1034 gfx90a
    gfx940  gfx1100      gfx1013         gfx1150         gfx1103       gfx1036 gfx1101 gfx1102
    gfx1200 gfx1250      gfx1151         gfx941          gfx942        -       gfx1201 gfx950
    -       gfx9-generic gfx10-1-generic gfx10-3-generic gfx11-generic gfx1152 -       -
    gfx1153 gfx12-generic gfx1251        -               -             -       -       gfx9-4-generic
"""
_TERASCALE = (
    "r600 r630 rs880 rv670 rv710 rv730 rv770 cedar cypress juniper redwood sumo barts caicos cayman turks"
)
_PROCESSORS = dict(enumerate(_TERASCALE.split(), 1)) | {
    number: name for number, name in enumerate(_MACHINES.split(), _FIRST_MACHINE) if name != "-"
}

_MACHINE_MASK = 0xFF
_VERSION_OF_ABI_ZERO = 2
_FIRST_VERSION_WITH_SETTINGS = 4
_XNACK_SHIFT = 8
_SRAMECC_SHIFT = 10
_SETTINGS = (None, None, False, True)  # unsupported, any, off, on


class BuiltFor(NamedTuple):
    """A setting is None when the code works either way."""

    processor: str
    version: int  # of the code object format
    xnack: bool | None
    sramecc: bool | None

    @property
    def target_id(self) -> str:
        settings = {"sramecc": self.sramecc, "xnack": self.xnack}
        suffixes = (f":{name}{'+' if on else '-'}" for name, on in settings.items() if on is not None)
        return self.processor + "".join(suffixes)


def built_for(header: Header) -> BuiltFor:
    if header.machine != MACHINE_AMDGPU:
        raise InputError("corrupt: an entry for an AMD GPU holds code for another machine")
    machine = header.flags & _MACHINE_MASK
    processor = _PROCESSORS.get(machine, f"unknown-{machine:#04x}")
    version = header.abi_version + _VERSION_OF_ABI_ZERO
    if version < _FIRST_VERSION_WITH_SETTINGS:
        return BuiltFor(processor, version, xnack=None, sramecc=None)
    xnack, sramecc = (_SETTINGS[header.flags >> shift & 3] for shift in (_XNACK_SHIFT, _SRAMECC_SHIFT))
    return BuiltFor(processor, version, xnack, sramecc)
