"""What the HSA runtime writes to memory for a launch: hidden arguments, the dispatch packet and the queue."""

import operator
import struct
from collections.abc import Mapping, Sequence

from wavelane.binary import KernelInfo
from wavelane.runtime.geometry import Geometry
from wavelane.semantics.wave import PRIVATE_APERTURE, SHARED_APERTURE

PACKET_BYTES = 64
QUEUE_BYTES = 256
_KERNEL_DISPATCH_HEADER = 0x1502  # with the barrier bit, and fences of system scope
_QUEUE_APERTURES = 0x40
_BLOCK_COUNTS, _GROUP_SIZES, _OFFSETS = (
    [f"hidden_{name}_{axis}" for axis in "xyz"] for name in ("block_count", "group_size", "global_offset")
)
_PACKET = struct.Struct("<HH3H2x3IIIQQ16x")


def write_hidden_arguments(
    kernarg: bytearray,
    kernel: KernelInfo,
    geometry: Geometry,
    offset: Sequence[int],
    others: Mapping[str, int],
) -> None:
    """Those that are not named here, such as the remainders of a grid of whole groups, are zero."""
    values = {
        "hidden_grid_dims": geometry.dimensions,
        "hidden_private_base": PRIVATE_APERTURE >> 32,
        "hidden_shared_base": SHARED_APERTURE >> 32,
        **others,
    }
    values.update(zip(_BLOCK_COUNTS, geometry.groups, strict=True))
    values.update(zip(_GROUP_SIZES, geometry.group_size, strict=True))
    values.update(zip(_OFFSETS, offset, strict=False))
    for value_kind, start, size in kernel.hidden:
        kernarg[start : start + size] = (values.get(value_kind, 0) % (1 << 8 * size)).to_bytes(size, "little")


def dispatch_packet(
    geometry: Geometry, *, scratch_size: int, lds_size: int, descriptor: int, kernarg: int
) -> bytes:
    work_items = map(operator.mul, geometry.groups, geometry.group_size)
    fields = (*geometry.group_size, *work_items, scratch_size, lds_size, descriptor, kernarg)
    return _PACKET.pack(_KERNEL_DISPATCH_HEADER, geometry.dimensions, *fields)


def queue_record() -> bytes:
    record = bytearray(QUEUE_BYTES)
    struct.pack_into("<II", record, _QUEUE_APERTURES, SHARED_APERTURE >> 32, PRIVATE_APERTURE >> 32)
    return bytes(record)
