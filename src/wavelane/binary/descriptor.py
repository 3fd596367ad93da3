"""The kernel descriptor: 64 bytes that tell the hardware how to start a kernel's waves."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from wavelane.errors import InputError
from wavelane.isa.targets import Target

DESCRIPTOR_BYTES = 64
ENTRY_OFFSET_POSITION = 16  # of the signed 64-bit distance from the descriptor to the code

_FIXED_SGPRS = 128
_ACCUM_OFFSET_UNIT = 4
_SHARED_VGPR_UNIT = 8
_NAMED_BARRIER_UNIT = 4
_SGPR_UNIT = 8
_MOST_DIMENSIONS = 3


class UserSgpr(Enum):
    """What can be loaded from s0 upwards, in that order. The value is the number of its enable bit."""

    PRIVATE_SEGMENT_BUFFER = 0
    DISPATCH_PTR = 1
    QUEUE_PTR = 2
    KERNARG_PTR = 3
    DISPATCH_ID = 4
    FLAT_SCRATCH_INIT = 5
    PRIVATE_SEGMENT_SIZE = 6

    @property
    def dwords(self) -> int:
        return {UserSgpr.PRIVATE_SEGMENT_BUFFER: 4, UserSgpr.PRIVATE_SEGMENT_SIZE: 1}.get(self, 2)


@dataclass(frozen=True)
class Descriptor:
    """A field that the target lacks is zero or False."""

    lds_size: int
    scratch_size: int  # bytes a lane
    kernarg_size: int
    wave_size: int
    vgprs: int  # includes the AGPRs where both share a file
    accum_offset: int | None  # the VGPR that a0 is
    sgprs: int
    user_sgpr_count: int  # may be more than `user_sgprs` and the preloaded arguments need
    user_sgprs: tuple[UserSgpr, ...]
    preload_length: int  # dwords
    preload_offset: int  # dwords
    group_id_enabled: tuple[bool, bool, bool]
    group_info_enabled: bool
    scratch_enabled: bool
    thread_id_dimensions: int
    float_mode: int  # MODE[7:0]
    dx10_clamp: bool
    ieee_mode: bool
    fp16_overflow: bool
    uses_dynamic_stack: bool
    wgp_mode: bool
    mem_ordered: bool
    tg_split: bool
    shared_vgprs: int  # registers
    named_barriers: int  # barriers
    dynamic_vgprs: bool
    exceptions_enabled: int  # from bit 0: invalid, denormal, division, overflow, underflow, inexact, integer


class _Field(NamedTuple):
    word: int  # its offset in bytes
    low_bit: int
    width: int = 1


_RSRC3, _RSRC1, _RSRC2, _PROPERTIES, _PRELOAD = 44, 48, 52, 56, 58

_COMMON = {
    "lds_size": _Field(0, 0, 32),
    "scratch_size": _Field(4, 0, 32),
    "kernarg_size": _Field(8, 0, 32),
    "vgpr_blocks": _Field(_RSRC1, 0, 6),
    "float_mode": _Field(_RSRC1, 12, 8),
    "scratch_enabled": _Field(_RSRC2, 0),
    "user_sgpr_count": _Field(_RSRC2, 1, 5),
    "group_id_x": _Field(_RSRC2, 7),
    "group_id_y": _Field(_RSRC2, 8),
    "group_id_z": _Field(_RSRC2, 9),
    "group_info": _Field(_RSRC2, 10),
    "thread_ids": _Field(_RSRC2, 11, 2),
    "exceptions": _Field(_RSRC2, 24, 7),
    "user_sgprs": _Field(_PROPERTIES, 0, 7),
    "dynamic_stack": _Field(_PROPERTIES, 11),
}
_SGPR_COUNT = {"sgpr_blocks": _Field(_RSRC1, 6, 4)}
_NAN_MODES = {"dx10_clamp": _Field(_RSRC1, 21), "ieee_mode": _Field(_RSRC1, 23)}
_FP16_OVERFLOW = {"fp16_overflow": _Field(_RSRC1, 26)}
_PRELOADING = {"preload_length": _Field(_PRELOAD, 0, 7), "preload_offset": _Field(_PRELOAD, 7, 9)}
_UNIFIED_FILE = {"accum_offset": _Field(_RSRC3, 0, 6), "tg_split": _Field(_RSRC3, 16)}
_WAVE_MODES = {
    "wave32": _Field(_PROPERTIES, 10),
    "wgp_mode": _Field(_RSRC1, 29),
    "mem_ordered": _Field(_RSRC1, 30),
}
_SHARED_VGPRS = {"shared_vgprs": _Field(_RSRC3, 0, 4)}
_RDNA4_ONLY = {"dynamic_vgprs": _Field(_RSRC2, 6)}
_CDNA5_ONLY = {
    "user_sgpr_count": _Field(_RSRC2, 1, 6),
    "named_barriers": _Field(_RSRC3, 14, 3),
    "dynamic_vgprs": _Field(_RSRC3, 17),
}


class _Format(NamedTuple):
    fields: Mapping[str, _Field]
    vgpr_unit: Mapping[int, int]  # by wave size
    sgpr_blocks_together: int = 1  # gfx9 counts SGPRs in pairs of blocks


_GCN = _Format(_COMMON | _SGPR_COUNT | _NAN_MODES, {64: 4})
_VEGA = _Format({**_GCN.fields, **_FP16_OVERFLOW}, {64: 4}, sgpr_blocks_together=2)
_CDNA2 = _Format({**_VEGA.fields, **_UNIFIED_FILE, **_PRELOADING}, {64: 8}, sgpr_blocks_together=2)
_RDNA = _Format(_COMMON | _NAN_MODES | _FP16_OVERFLOW | _WAVE_MODES | _SHARED_VGPRS, {32: 8, 64: 4})
_RDNA4 = _Format(_COMMON | _FP16_OVERFLOW | _WAVE_MODES | _RDNA4_ONLY, {32: 8, 64: 4})
_CDNA5 = _Format(_COMMON | _FP16_OVERFLOW | _WAVE_MODES | _PRELOADING | _CDNA5_ONLY, {32: 16})

_FORMATS = {
    **dict.fromkeys(("gfx600", "gfx702", "gfx803"), _GCN),
    **dict.fromkeys(("gfx900", "gfx906", "gfx908"), _VEGA),
    **dict.fromkeys(("gfx90a", "gfx942", "gfx950"), _CDNA2),
    **dict.fromkeys(("gfx1010", "gfx1030", "gfx1100", "gfx1151"), _RDNA),
    "gfx1201": _RDNA4,
    "gfx1250": _CDNA5,
}


class _Values(dict[str, int]):
    def __missing__(self, absent_field: str) -> int:
        return 0


def decode_descriptor(data: bytes, target: Target) -> Descriptor:
    layout = _FORMATS[target.name]
    bits = int.from_bytes(data, "little")
    values = _Values(
        (name, bits >> (8 * field.word + field.low_bit) & ((1 << field.width) - 1))
        for name, field in layout.fields.items()
    )
    wave_size = 32 if values["wave32"] else 64
    if wave_size not in layout.vgpr_unit:
        raise InputError(f"the descriptor asks for waves of {wave_size} lanes, which {target.name} lacks")
    descriptor = _interpret(values, layout, wave_size)
    _check(descriptor)
    return descriptor


def blank_descriptor() -> Descriptor:
    """For code that comes without one."""
    return _interpret(_Values(), _GCN, 64)


def _interpret(values: _Values, layout: _Format, wave_size: int) -> Descriptor:
    return Descriptor(
        lds_size=values["lds_size"],
        scratch_size=values["scratch_size"],
        kernarg_size=values["kernarg_size"],
        wave_size=wave_size,
        vgprs=(values["vgpr_blocks"] + 1) * layout.vgpr_unit[wave_size],
        accum_offset=(values["accum_offset"] + 1) * _ACCUM_OFFSET_UNIT if "accum_offset" in values else None,
        sgprs=_sgprs(values, layout),
        user_sgpr_count=values["user_sgpr_count"],
        user_sgprs=tuple(item for item in UserSgpr if values["user_sgprs"] >> item.value & 1),
        preload_length=values["preload_length"],
        preload_offset=values["preload_offset"],
        group_id_enabled=(bool(values["group_id_x"]), bool(values["group_id_y"]), bool(values["group_id_z"])),
        group_info_enabled=bool(values["group_info"]),
        scratch_enabled=bool(values["scratch_enabled"]),
        thread_id_dimensions=values["thread_ids"] + 1,
        float_mode=values["float_mode"],
        dx10_clamp=bool(values["dx10_clamp"]),
        ieee_mode=bool(values["ieee_mode"]),
        fp16_overflow=bool(values["fp16_overflow"]),
        uses_dynamic_stack=bool(values["dynamic_stack"]),
        wgp_mode=bool(values["wgp_mode"]),
        mem_ordered=bool(values["mem_ordered"]),
        tg_split=bool(values["tg_split"]),
        shared_vgprs=values["shared_vgprs"] * _SHARED_VGPR_UNIT,
        named_barriers=values["named_barriers"] * _NAMED_BARRIER_UNIT,
        dynamic_vgprs=bool(values["dynamic_vgprs"]),
        exceptions_enabled=values["exceptions"],
    )


def _sgprs(values: _Values, layout: _Format) -> int:
    if "sgpr_blocks" not in values:
        return _FIXED_SGPRS
    together = layout.sgpr_blocks_together
    return (values["sgpr_blocks"] // together + 1) * together * _SGPR_UNIT


def _check(descriptor: Descriptor) -> None:
    if descriptor.thread_id_dimensions > _MOST_DIMENSIONS:
        raise InputError("corrupt: the descriptor asks for work-item IDs in four dimensions")
    needed = sum(item.dwords for item in descriptor.user_sgprs) + descriptor.preload_length
    if needed > descriptor.user_sgpr_count:
        raise InputError(
            f"corrupt: the descriptor enables {needed} user SGPRs but counts {descriptor.user_sgpr_count}"
        )
