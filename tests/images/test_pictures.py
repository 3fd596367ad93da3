"""PNG files as arguments. They are written here by the format's specification, and not by Pillow."""

import struct
import zlib

import numpy as np
import PIL.Image
import pytest

import wavelane as wl
from tests.support.command_line import wavelane
from tests.test_examples import EXAMPLES
from wavelane.launches.pictures import read_picture

GREY, RGB, PALETTE, GREY_ALPHA, RGBA = 0, 2, 3, 4, 6


def png(kind, bits, row, size=(2, 1), **chunks):
    chunks = {"IHDR": struct.pack(">2I5B", *size, bits, kind, 0, 0, 0), **chunks}
    chunks |= {"IDAT": zlib.compress(b"\0" + bytes(row)), "IEND": b""}
    named = [name.encode() + bytes(data) for name, data in chunks.items()]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(each) - 4) + each + struct.pack(">I", zlib.crc32(each)) for each in named
    )


SHOWN = {
    "grey": (png(GREY, 8, [7, 9], tRNS=[0, 9]), [[7, 7, 7, 255], [9, 9, 9, 0]]),
    "one bit": (png(GREY, 1, [0x40]), [[0, 0, 0, 255], [255, 255, 255, 255]]),
    "one bit, clear": (png(GREY, 1, [0x40], tRNS=[0, 1]), [[0, 0, 0, 255], [255, 255, 255, 0]]),
    "four bits": (png(GREY, 4, [0x1F], tRNS=[0, 1]), [[17, 17, 17, 0], [255, 255, 255, 255]]),
    "grey and alpha": (png(GREY_ALPHA, 8, [1, 2, 3, 4]), [[1, 1, 1, 2], [3, 3, 3, 4]]),
    "palette": (png(PALETTE, 2, [0x40], PLTE=range(6), tRNS=[128]), [[3, 4, 5, 255], [0, 1, 2, 128]]),
    "colour": (png(RGB, 8, range(6)), [[0, 1, 2, 255], [3, 4, 5, 255]]),
    "deep grey": (png(GREY, 16, [1, 2, 3, 4], tRNS=[3, 4]), [[258, 258, 258, 65535], [772, 772, 772, 0]]),
    "deep grey and alpha": (png(GREY_ALPHA, 16, range(8)), [[1, 1, 1, 515], [1029, 1029, 1029, 1543]]),
    "deep colour": (png(RGB, 16, range(12), tRNS=range(6)), [[1, 515, 1029, 0], [1543, 2057, 2571, 65535]]),
    "deep alpha": (png(RGBA, 16, range(16)), [[1, 515, 1029, 1543], [2057, 2571, 3085, 3599]]),
}


@pytest.mark.parametrize("name", SHOWN)
def test_a_file_loads_as_what_it_shows(name, tmp_path):
    data, wanted = SHOWN[name]
    (tmp_path / "a.png").write_bytes(data)
    pixels = read_picture(tmp_path / "a.png")
    assert (pixels.tolist(), pixels.itemsize) == ([wanted], 1 + ("deep" in name))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a PNG"),
        (SHOWN["colour"][0][:45], "damaged"),
        (png(GREY, 8, [0], size=(12_000, 12_000)), "more than"),
    ],
    ids=["empty", "truncated", "huge"],
)
def test_bad_files(data, cause, tmp_path):
    (tmp_path / "a.png").write_bytes(data)
    with pytest.raises(wl.InputError, match=cause):
        read_picture(tmp_path / "a.png")


def rotate(*args, save):
    launch = [
        EXAMPLES / "rotate.cl",
        "--gpu",
        "vega64",
        "--groups",
        "1",
        "--group-size",
        "8,8",
        f"--save={save}",
    ]
    return wavelane("run", *launch, *(f"--arg={each}" for each in args))


@pytest.mark.parametrize("output", ["zeros:u8:2x1x4", "image:untiled:zeros:f32:2x1x4"])
def test_a_picture_goes_in_and_out(output, tmp_path):
    (tmp_path / "in put.PNG").write_bytes(SHOWN["palette"][0])
    rotate(
        tmp_path / "in put.PNG", "sampler:nearest+clamp", output, 90.0, save=f"2={tmp_path}/out.png"
    ).succeeded()
    assert np.asarray(PIL.Image.open(tmp_path / "out.png"))[::-1, 0].tolist() == SHOWN["palette"][1]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        (["zeros:u8:2x2", "sampler:liner", "zeros:u8:2x2"], "did you mean 'linear'"),
        (["image::3", "sampler", "zeros:u8:2x2"], "needs an array"),
        (["zeros:f64:2x2", "sampler", "zeros:u8:2x2"], "argument 0: an image holds"),
        (["zeros:u8:2x2", "sampler", "zeros:i32:2x2"], "a picture holds"),
        (["zeros:u8:2x2", "sampler", "zeros:u8:4"], "rows, columns"),
    ],
)
def test_bad_arguments(args, cause, tmp_path):
    rotate(*args, 0.0, save=f"2={tmp_path}/out.png").assert_refused(cause)
    assert not list(tmp_path.iterdir())
