"""The descriptor that the tensor data mover of gfx1250 reads, for a `TensorDescriptor` made on the host."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from wavelane.errors import InputError

_BYTES = 80
_IMAGE_TYPE = 2


class _Field(NamedTuple):
    start: int  # with the four groups of registers laid end to end
    length: int


_COUNT, _ADDRESS, _TYPE = _Field(0, 2), _Field(64, 57), _Field(126, 2)
_SIZE_LOG2, _PADS, _PAD_INTERVAL, _PAD_AMOUNT = _Field(144, 2), _Field(148, 1), _Field(150, 3), _Field(153, 7)
# The innermost dimension first. It has no stride.
_TENSOR = [_Field(start, 32) for start in (176, 208, 384, 416, 560)]
_TILE = [_Field(start, 16) for start in (240, 256, 272, 496, 592)]
_STRIDES = [_Field(start, 48) for start in (288, 336, 448, 512)]


def hardware_descriptor(address: int, descriptor: Any, layout: Mapping[str, Any], waves: int) -> bytes:
    """`layout` is what the compiler chose for the tile in the LDS."""
    element_bits = layout["elem_bits"]
    values = {_COUNT: 1, _ADDRESS: address, _TYPE: _IMAGE_TYPE, _SIZE_LOG2: _log2(element_bits // 8)}
    for padding in layout.get("interval_padding_pairs", ()):
        interval, amount = (elements * element_bits // 32 for elements in padding)
        if interval and amount:
            values |= {_PADS: 1, _PAD_INTERVAL: _log2(interval) - 1, _PAD_AMOUNT: amount - 1}
    values.update(zip(_TENSOR, descriptor.shape[::-1], strict=False))
    values.update(zip(_TILE, _share_of_a_wave(layout["block_size"], waves)[::-1], strict=False))
    values.update(zip(_STRIDES, descriptor.strides[-2::-1], strict=False))
    for field, value in values.items():
        if not 0 <= value < 1 << field.length:
            raise InputError(f"{value:,} does not fit the {field.length} bits that a tensor descriptor has")
    return sum(int(value) << field.start for field, value in values.items()).to_bytes(_BYTES, "little")


def _log2(power: int) -> int:
    return power.bit_length() - 1


def _share_of_a_wave(block: Sequence[int], waves: int) -> list[int]:
    """The waves of a group divide a block among them, along its outer dimensions first."""
    share = []
    for length in block:
        parts = min(waves, 1 << _log2(length))
        share.append(-(-length // parts))
        waves //= parts
    return share
