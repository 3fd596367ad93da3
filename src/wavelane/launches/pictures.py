"""PNG files as arrays."""

import io
import warnings
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from wavelane.errors import InputError
from wavelane.storage import read_input

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_PIXELS = 1 << 27
_MOST_BYTES = 1 << 30
# Pillow keeps the high bytes of 16-bit colours. These modes give the others, or all four of grey with alpha.
_OTHER_BYTES = {"RGB;16B": "RGB;16L", "RGBA;16B": "RGBA;16L", "LA;16B": "RGBA"}
_GREY_SCALES = {"L;2": 85, "L;4": 17}  # Pillow widens these values, but not the transparent one


def read_picture(path: Path) -> NDArray[np.uint8 | np.uint16]:
    """By row, column and RGBA, whatever the file stores. Those of 16 bits keep them."""
    from PIL import Image

    data = read_input(path, _MOST_BYTES)
    try:
        with warnings.catch_warnings(action="ignore"):
            return _pixels(data)
    except (Image.DecompressionBombError, OverflowError):
        raise InputError(f"{path}: has more than {MOST_PIXELS:,} pixels") from None
    except Exception:  # Pillow has many ways to say so
        raise InputError(f"{path}: not a PNG file, or a truncated or damaged one") from None


def _decoded(data: bytes, raw_mode: str | None = None) -> "tuple[Image, str]":
    from PIL import Image, ImageOps

    picture: Any = Image.open(io.BytesIO(data), formats=["PNG"])
    if picture.width * picture.height > MOST_PIXELS:
        raise OverflowError
    stored_mode = picture.tile[0].args
    picture.tile = [tile._replace(args=raw_mode or stored_mode) for tile in picture.tile]
    return ImageOps.exif_transpose(picture), stored_mode


def _pixels(data: bytes) -> NDArray[np.uint8 | np.uint16]:
    picture, stored_mode = _decoded(data)
    if (
        stored_mode in _GREY_SCALES
        and picture.info.get("transparency", 255) < 256 // _GREY_SCALES[stored_mode] + 1
    ):
        picture.info["transparency"] *= _GREY_SCALES[stored_mode]
    if not stored_mode.endswith(";16B"):
        return np.asarray(picture.convert("RGBA"))
    values = np.asarray(picture).astype(np.uint16).reshape(picture.height, picture.width, -1)
    if stored_mode in _OTHER_BYTES:
        others = np.asarray(_decoded(data, _OTHER_BYTES[stored_mode])[0])
        values = (
            others.view(">u2")[..., [0, 0, 0, 1]].astype(np.uint16)
            if stored_mode == "LA;16B"
            else values << 8 | others
        )
    if values.shape[-1] == 4:
        return values
    is_clear = (values == picture.info.get("transparency", -1)).all(axis=-1, keepdims=True)
    colours = np.broadcast_to(values, (*values.shape[:2], 3))
    return np.concatenate([colours, np.where(is_clear, 0, 0xFFFF).astype(np.uint16)], axis=-1)


def require_picture(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    if len(shape) < 2 or shape[2:] not in ((), (1,), (2,), (3,), (4,)) or 0 in shape:
        raise InputError(f"a picture has rows, columns and up to 4 channels, not the shape {shape}")
    if dtype.kind != "f" and dtype not in (np.uint8, np.uint16):
        raise InputError(f"a picture holds u8, u16 or floats from 0 to 1, not {dtype.name}")


def write_picture(stream: BinaryIO, array: NDArray[Any]) -> None:
    """The channels are grey, grey and alpha, RGB or RGBA. Only plain grey keeps 16 bits."""
    from PIL import Image

    pixels = array[..., 0] if array.shape[2:] == (1,) else array
    if pixels.dtype.kind == "f":
        pixels = np.rint(np.nan_to_num(pixels).clip(0, 1).astype(np.float32) * 255).astype(np.uint8)
    elif pixels.dtype == np.uint16 and pixels.ndim > 2:
        pixels = np.rint(pixels / 257).astype(np.uint8)
    Image.fromarray(pixels).save(stream, "PNG")
