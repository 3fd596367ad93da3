"""What a kernel receives for each form of `--arg`."""

import io
import os
import struct
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from tests.support.command_line import launch, wavelane


@pytest.fixture
def first_array(kernels):
    """Argument 0 after a launch."""

    def run(kernel, *args, options=(), **shape):
        wavelane(*launch(kernels, kernel, *args, **shape), "--save", "0=saved.npy", *options).succeeded()
        return np.load("saved.npy")

    return run


@pytest.mark.parametrize(
    ("parameter", "text", "expected"),
    [
        ("i32", "-7", struct.pack("<i", -7)),
        ("i32", "-0x10", struct.pack("<i", -16)),
        ("i32", "010", struct.pack("<i", 10)),
        ("i32", "f32:2", struct.pack("<f", 2)),
        ("i32", "u32:0xFFFFFFFF", b"\xff" * 4),
        ("f32", "2", struct.pack("<f", 2)),
        ("f32", "1e-3", struct.pack("<f", 1e-3)),
        ("f32", "-inf", struct.pack("<f", -np.inf)),
        ("f32", "0x1.8p1", struct.pack("<f", 3)),
        ("f32", "f32:-0.0", b"\0\0\0\x80"),
        ("u8", "i8:-128", b"\x80"),
        ("u8", "bool:true", b"\x01"),
        ("u16", "f16:1.5", struct.pack("<e", 1.5)),
        ("u16", "bf16:1.5", struct.pack("<f", 1.5)[2:]),
        ("u64", "18446744073709551615", b"\xff" * 8),
        ("u64", "i64:9007199254740993", struct.pack("<q", 2**53 + 1)),
        ("u64", "f64:0.1", struct.pack("<d", 0.1)),
    ],
)
def test_numbers(first_array, parameter, text, expected):
    assert first_array(f"put_{parameter}", f"zeros:{parameter}:1", text).tobytes() == expected


def test_null_and_local(first_array):
    assert first_array("is_null", "zeros:i32:1", "null") == 1
    assert first_array("reverse", "arange:i32:4", "local:16", group_size=4).tolist() == [3, 2, 1, 0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("zeros:u16:2x3", np.zeros((2, 3), np.uint16)),
        ("zeros:f32:0", np.zeros(0, np.float32)),
        ("ones:f16:5", np.ones(5, np.float16)),
        ("ones:bool:2", np.ones(2, bool)),
        ("arange:i64:600x500", np.arange(300_000, dtype=np.int64).reshape(600, 500)),
        ("arange:u8:258", np.uint8([*range(256), 0, 1])),
    ],
)
def test_generated_arrays(first_array, text, expected):
    np.testing.assert_array_equal(first_array("nothing", text), expected, strict=True)


@pytest.mark.parametrize(
    ("name", "dtype", "low", "high"),
    [
        ("f16", np.float16, 0, 1),
        ("bf16", ml_dtypes.bfloat16, 0, 1),
        ("f32", np.float32, 0, 1),
        ("f64", np.float64, 0, 1),
        ("i8", np.int8, -128, 128),
        ("u64", np.uint64, 0, 2.0**64),
        ("bool", bool, 0, 2),
    ],
)
def test_random_arrays_fill_their_range_evenly(first_array, name, dtype, low, high):
    values = first_array("nothing", f"random:{name}:20000").view(dtype).astype(np.float64)
    assert low <= values.min() < values.max() < high
    assert np.mean(values < (low + high) / 2) == pytest.approx(0.5, abs=0.02)


def test_random_arrays_depend_on_seed_and_position_alone(first_array):
    def pair(*options):
        first = first_array("nothing2", "random:u32:8", "random:u32:8", options=["--save", "1=b", *options])
        return first.tobytes(), np.load("b").tobytes()

    assert pair() == pair("--seed", 0)
    assert len({*pair(), *pair("--seed", 1)}) == 4


@pytest.mark.parametrize("dtype", ["<f4", ">f4"])
@pytest.mark.parametrize("order", ["C", "F"])
def test_npy_files_arrive_in_row_major_order(first_array, dtype, order):
    np.save("my données:1.npy", np.array([[1, 2, 3], [4, 5, 6]], dtype, order=order))
    before = Path("my données:1.npy").read_bytes()
    assert first_array("twice", "my données:1.npy", group_size=4).tolist() == [[2, 4, 6], [8, 5, 6]]
    assert Path("my données:1.npy").read_bytes() == before


@pytest.mark.parametrize(
    "array",
    [
        np.zeros((0, 3)),
        np.array(5, np.int16),
        np.array([1 + 2j]),
        np.array([(1, 2.5)], [("a", ">i2"), ("b", "<f8")]),
    ],
    ids=["empty", "scalar", "complex", "records"],
)
def test_unusual_arrays_are_kept(first_array, array):
    np.save("in.npy", array)
    saved = first_array("nothing", "in.npy")
    assert (saved.shape, saved.tolist()) == (array.shape, array.tolist())


def test_a_saved_bf16_array_can_be_passed_again(first_array):
    first_array("nothing", "ones:bf16:2")
    assert first_array("twice", "saved.npy").view(ml_dtypes.bfloat16).tolist() == [1, 2]


def npy_bytes(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


WHOLE = npy_bytes(np.ones(4))
BAD_FILES = {
    "empty": (b"", "not a .npy file"),
    "text": (b"1,2,3\n", "not a .npy file"),
    "truncated": (WHOLE[:-1], "truncated"),
    "bad header": (WHOLE.replace(b"}", b"("), "damaged"),
    "huge shape": (WHOLE.replace(b"(4,), }" + b" " * 13, b"(40000000000000,), }"), "truncated"),
    "two arrays": (WHOLE * 2, "more than one array"),
    "pickle": (npy_bytes(np.array([{}])), "pickled"),
    "strings": (npy_bytes(np.array(["1"])), "not numbers"),
}


@pytest.mark.parametrize("case", BAD_FILES)
def test_bad_npy_files(kernels, case):
    contents, phrase = BAD_FILES[case]
    Path("bad.npy").write_bytes(contents)
    wavelane(*launch(kernels, "nothing", "bad.npy")).assert_refused("argument 0: bad.npy", phrase)


def test_a_pipe_is_not_waited_for(kernels):
    os.mkfifo("pipe.npy")
    wavelane(*launch(kernels, "nothing", "pipe.npy")).assert_refused("not a file")


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("", "is not a number"),
        ("1,5", "is not a number"),
        ("absent.npy", "No such file"),
        ("1e999", "too large"),
        ("2.5", "does not fit"),
        ("4294967296", "give it a type"),
        ("u8:-1", "does not fit"),
        ("i32:1.5", "does not fit"),
        ("i32:nan", "does not fit"),
        ("f16:1e6", "does not fit"),
        ("bool:2", "does not fit"),
        ("f32:two", "not a number"),
        ("float:2", "choose from i8"),
        ("f64:2", "8 bytes"),
        ("local:-1", "at least 0"),
        ("local:4", "--lds"),
        ("zeros:i32:4", "cannot take an array"),
        ("zeros:4", "needs a type and a shape"),
        ("zeroes:f32:4", "did you mean 'zeros'"),
        ("zeros:f32:-4", "not a shape"),
        ("zeros:f32:0x100", "not a shape"),
        ("random:f64:99999999999x99999999999", "the memory of vega64 is 8 GiB"),
    ],
)
def test_bad_arguments(kernels, text, phrase):
    wavelane(*launch(kernels, "put_i32", "zeros:i32:1", text)).assert_refused(phrase)


def test_advice_is_for_the_command_line(kernels):
    wavelane(*launch(kernels, "reverse", "zeros:i32:1", 4)).assert_refused("local:BYTES")
    wavelane(*launch(kernels, "twice", 1.5)).assert_refused("such as zeros:f32:1024")


def test_arrays_count_together_against_the_limits(kernels):
    two = launch(kernels, "nothing2", "ones:u8:10000000000", "ones:u8:10000000000")
    wavelane(*two, "--set", "memory.capacity=1TiB").assert_refused("20,000,000,000 bytes", "16 GiB")
