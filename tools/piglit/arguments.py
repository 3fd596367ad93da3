"""The `arg_in` and `arg_out` lines of a test: values, and how near a result must be to them."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

import wavelane as wl

_ELEMENTS = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "long": "i8",
    "ulong": "u8",
    "half": "f2",
    "float": "f4",
    "double": "f8",
}
_ARGUMENT = re.compile(
    rf"(?P<index>\d+)\s+(?:buffer\s+)?(?P<element>{'|'.join(_ELEMENTS)})(?P<width>\d*)(?:\[(?P<length>\d+)\])?"
    r"\s+(?P<repeat>repeat\s+)?(?P<values>.*?)(?:\s+tolerance\s+(?P<tolerance>\S+)(?P<ulp>\s+ulp)?)?"
)

_IMAGE = re.compile(
    r"(?P<index>\d+)\s+image\s+(?P<texel>\w+)\s+(?P<values>.*?)\s+image_type\s+2d\s+image_width\s+(?P<width>\d+)"
    r"\s+image_height\s+(?P<height>\d+)\s+image_channel_order\s+RGBA"
    r"\s+image_channel_data_type\s+(?:FLOAT|(?:UN)?SIGNED_INT\d+)(?P<tolerance>\s+tolerance.*)?"
)
_SAMPLER = re.compile(
    r"(?P<index>\d+)\s+sampler\s+normalized_coords\s+(?P<normalized>[01])\s+addressing_mode\s+(?P<address>\w+)"
    r"\s+filter_mode\s+(?P<filter>\w+)"
)


class FormatError(Exception):
    """A test file that cannot be understood."""


@dataclass(frozen=True)
class Argument:
    index: int
    is_buffer: bool
    is_null: bool
    values: NDArray[Any]  # a row for each vector
    tolerance: float = 0
    counts_ulps: bool = False
    image_shape: tuple[int, int, int] | None = None
    sampler: wl.Sampler | None = None

    def in_memory(self) -> NDArray[Any]:
        """A vector of three takes the room of four."""
        return np.pad(self.values, ((0, 0), (0, int(self.values.shape[1] == 3))))

    def mismatch(self, memory: NDArray[Any]) -> str | None:
        """Describes an element that is not as expected. A few tests are wrong to expect a NaN, so such an
        element is named only if all others are right."""
        expected = self.values.ravel()
        stride = self.in_memory().shape[1]
        elements = memory.ravel().view(expected.dtype)[: len(self.values) * stride]
        actual = elements.reshape(-1, stride)[:, : self.values.shape[1]].ravel()
        wrong = [
            position
            for position in np.flatnonzero(actual != expected)
            if not self._is_near(actual[position], expected[position])
        ]
        if not wrong:
            return None
        position = min(wrong, key=lambda position: bool(np.isnan(expected[position])))
        allowed = f" within {self.tolerance:g}{' ulp' * self.counts_ulps}" * (self.tolerance > 0)
        return (
            f"argument {self.index}[{position}] is {actual[position]!s}, not {expected[position]!s}{allowed}"
        )

    def _is_near(self, actual: Any, expected: Any) -> bool:
        if not (np.isfinite(actual) and np.isfinite(expected)):
            return bool(np.isnan(actual) and np.isnan(expected))
        unit = float(np.spacing(abs(expected))) if self.counts_ulps and expected.dtype.kind == "f" else 1
        return bool(abs(actual.item() - expected.item()) <= self.tolerance * unit)


def parse_argument(text: str) -> Argument:
    if match := _SAMPLER.fullmatch(text):
        normalized = match["normalized"] == "1"
        sampler = wl.Sampler(match["filter"].lower(), match["address"].lower(), normalized=normalized)
        return Argument(int(match["index"]), False, False, np.zeros((0, 1)), sampler=sampler)
    if match := _IMAGE.fullmatch(text):
        height, width = int(match["height"]), int(match["width"])
        texels = f"{match['texel']}[{height * width}] {match['values']}{match['tolerance'] or ''}"
        return replace(parse_argument(f"{match['index']} {texels}"), image_shape=(height, width, 4))
    match = _ARGUMENT.fullmatch(text)
    if match is None:
        raise FormatError(f"cannot read the argument {text!r}")
    shape = int(match["length"] or 1), int(match["width"] or 1)
    is_null = match["values"] == "NULL"
    numbers = _numbers(["0"] if is_null else match["values"].split(), np.dtype(_ELEMENTS[match["element"]]))
    if not (is_null or match["repeat"]) and numbers.size != shape[0] * shape[1]:
        raise FormatError(f"{numbers.size} values do not fill the argument {text!r}")
    return Argument(
        index=int(match["index"]),
        is_buffer=match["length"] is not None,
        is_null=is_null,
        values=np.resize(numbers, shape),
        tolerance=float(match["tolerance"] or 0),
        counts_ulps=bool(match["ulp"]),
    )


def _numbers(words: list[str], element: np.dtype[Any]) -> NDArray[Any]:
    """As C reads them, at full width, and then narrows them."""
    try:
        if element.kind != "f":
            return np.array([_integer(word) % (1 << 64) for word in words], np.uint64).astype(element)
        reals = [float.fromhex(word) if "x" in word.lower() else float(word) for word in words]
    except ValueError as error:
        raise FormatError(str(error)) from None
    with np.errstate(over="ignore"):
        return np.array(reals).astype(element)


def _integer(word: str) -> int:
    return int(word, 8 if re.fullmatch(r"[-+]?0\d+", word) else 0)
