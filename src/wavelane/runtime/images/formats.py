"""The texel format that an array's elements stand for."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from wavelane.errors import InputError
from wavelane.isa import Target
from wavelane.isa.formats import BufferFormat
from wavelane.isa.images import image_formats

MOST_CHANNELS = 4
_ZERO, _ONE, _X, _Y, _Z, _W = 0, 1, 4, 5, 6, 7
# Each has its components' sources, and the number by which HSA's runtime tells a kernel of it.
_ORDERS = {
    "r": ((_X, _ZERO, _ZERO, _ONE), 1),
    "a": ((_ZERO, _ZERO, _ZERO, _X), 0),
    "intensity": ((_X, _X, _X, _X), 16),
    "luminance": ((_X, _X, _X, _ONE), 17),
    "depth": ((_X, _ZERO, _ZERO, _ZERO), 18),
    "rg": ((_X, _Y, _ZERO, _ONE), 3),
    "ra": ((_X, _ZERO, _ZERO, _Y), 5),
    "rgb": ((_X, _Y, _Z, _ONE), 6),
    "rgba": ((_X, _Y, _Z, _W), 8),
    "bgra": ((_Z, _Y, _X, _W), 9),
    "argb": ((_Y, _Z, _W, _X), 10),
}
_SRGB_ORDERS = {"rgb": 12, "rgba": 14, "bgra": 15}
# With HSA's numbers likewise: as they are, and normalised.
_ELEMENTS = {
    "int8": (8, 0), "int16": (9, 1), "uint8": (11, 2), "uint16": (12, 3),
    "int32": (10,), "uint32": (13,), "float16": (14,), "float32": (15,),
}  # fmt: skip


@dataclass(frozen=True)
class TexelFormat:
    dtype: np.dtype[Any]
    channels: int
    order: str
    is_normalised: bool
    is_srgb: bool = False

    @classmethod
    def of(
        cls, dtype: np.dtype[Any], channels: int, order: str | None, *, normalized: bool | None, srgb: bool
    ) -> "TexelFormat":
        if dtype.name not in _ELEMENTS:
            raise InputError(
                f"an image holds {', '.join(_ELEMENTS)}, not {dtype.name}; convert it with .astype"
            )
        orders = [name for name, (sources, _) in _ORDERS.items() if max(sources) - _X + 1 == channels]
        if not orders:
            raise InputError(f"a texel has 1 to {MOST_CHANNELS} channels, not {channels}")
        if order is not None and order not in orders:
            raise InputError(f"the order of {channels} channels is one of {', '.join(orders)}, not {order!r}")
        can_be_normalised = len(_ELEMENTS[dtype.name]) > 1
        if normalized and not can_be_normalised:
            raise InputError(f"only integers of 8 and 16 bits can be normalised, not {dtype.name}")
        is_normalised = can_be_normalised if normalized is None else bool(normalized)
        if srgb and not (is_normalised and dtype == np.uint8):
            raise InputError("an sRGB image holds normalised uint8")
        return cls(dtype.newbyteorder("="), channels, order or orders[0], is_normalised, bool(srgb))

    @property
    def stored_channels(self) -> int:
        """Three take the room of four."""
        return MOST_CHANNELS if self.channels == 3 else self.channels

    @property
    def nbytes(self) -> int:
        return self.stored_channels * self.dtype.itemsize

    @property
    def hsa_numbers(self) -> tuple[int, int]:
        """Of the element and the order."""
        order = _ORDERS[self.order][1]
        return _ELEMENTS[self.dtype.name][self.is_normalised], _SRGB_ORDERS.get(
            self.order, order
        ) if self.is_srgb else order

    def descriptor_fields(self, target: Target) -> dict[str, int]:
        sign = "S" if self.dtype.kind == "i" else "U"
        number = "FLOAT" if self.dtype.kind == "f" else sign + ("NORM" if self.is_normalised else "INT")
        data = "_".join([str(8 * self.dtype.itemsize)] * self.stored_channels)
        layout, sources = BufferFormat(data, "SRGB" if self.is_srgb else number), _ORDERS[self.order][0]
        return {
            "format": next(key for key, each in image_formats(target).items() if each == layout),
            "selects": sum(source << 3 * component for component, source in enumerate(sources)),
            "border_order": {_X: 2, _Y: 1}.get(sources[3], 0),  # so that the border's alpha goes with ours
        }
