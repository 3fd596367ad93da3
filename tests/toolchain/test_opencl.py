"""The built-in OpenCL functions, executed."""

import math
from fractions import Fraction

import numpy as np
import pytest

import wavelane as wl

DTYPES = {
    "char": np.int8, "uchar": np.uint8, "short": np.int16, "ushort": np.uint16,
    "int": np.int32, "uint": np.uint32, "long": np.int64, "ulong": np.uint64,
    "half": np.float16, "float": np.float32, "double": np.float64,
}  # fmt: skip
ROUNDINGS = {"_rte": round, "_rtz": math.trunc, "_rtp": math.ceil, "_rtn": math.floor}
COUNT = 256


def evaluate(expressions, result, argument, *arrays, width="4", chip="mi300x"):
    """Each expression of the vectors x, y and z. The results have elements of the type `result`."""
    vector = f"{argument}{width}"
    loads = "".join(f"{vector} {name} = in[{row} * n + i];" for row, name in enumerate("xyz"[: len(arrays)]))
    stores = "".join(f"out[{row} * n + i] = {text};\n" for row, text in enumerate(expressions))
    text = f"""kernel void k(global const {vector}* in, global {result}{width}* out) {{
      size_t i = get_global_id(0), n = get_global_size(0);
      {loads} {stores}
    }}"""
    out = np.zeros((len(expressions), len(arrays[0])), DTYPES[result])
    kernel = wl.Gpu(chip).compile(source=text, language="opencl")["k"]
    kernel.run(1, len(arrays[0]) // int(width or 1), [np.stack(arrays), out])
    return dict(zip(expressions, out, strict=True))


def integers(type_name, seed):
    dtype, random = DTYPES[type_name], np.random.default_rng(seed)
    limits = np.iinfo(dtype)
    values = random.integers(limits.min, limits.max, COUNT, dtype) >> random.integers(
        0, limits.bits, COUNT, dtype
    )
    values[: COUNT // 2] = random.choice(
        np.array([0, 1, limits.min, limits.max, limits.max - 1], dtype), COUNT // 2
    )
    return values


def saturated(value, type_name):
    limits = np.iinfo(DTYPES[type_name])
    return min(max(value, limits.min), limits.max)


@pytest.mark.parametrize("type_name", ["char", "ushort", "int", "uint", "long", "ulong"])
def test_integer_functions(type_name):
    bits = np.iinfo(DTYPES[type_name]).bits
    size = 1 << bits
    references = {
        f"as_{type_name}4(abs(x))": lambda x, y, z: abs(x),
        f"as_{type_name}4(abs_diff(x, y))": lambda x, y, z: abs(x - y),
        "add_sat(x, y)": lambda x, y, z: saturated(x + y, type_name),
        "sub_sat(x, y)": lambda x, y, z: saturated(x - y, type_name),
        "mad_sat(x, y, z)": lambda x, y, z: saturated(x * y + z, type_name),
        "mad_hi(x, y, z)": lambda x, y, z: (x * y >> bits) + z,
        "hadd(x, y)": lambda x, y, z: (x + y) >> 1,
        "rhadd(x, y)": lambda x, y, z: (x + y + 1) >> 1,
        "clz(x)": lambda x, y, z: bits - (x % size).bit_length(),
        "ctz(x)": lambda x, y, z: (x & -x).bit_length() - 1 if x else bits,
        "popcount(x)": lambda x, y, z: (x % size).bit_count(),
        "rotate(x, y)": lambda x, y, z: (x % size) * (size + 1) << y % bits >> bits,
        "clamp(x, min(y, z), max(y, z))": lambda x, y, z: sorted([x, y, z])[1],
        "bitselect(x, y, z)": lambda x, y, z: x & ~z | y & z,
        "select(x, y, z)": lambda x, y, z: y if z % size >= size // 2 else x,
    }
    arrays = [integers(type_name, seed) for seed in range(3)]
    for expression, actual in evaluate(references, type_name, type_name, *arrays).items():
        expected = map(references[expression], *(array.tolist() for array in arrays))
        assert [value % size for value in actual.tolist()] == [value % size for value in expected], expression


@pytest.mark.parametrize(
    ("source", "result"), [("float", "int"), ("float", "uchar"), ("double", "ulong"), ("half", "short")]
)
def test_reals_to_integers(source, result):
    with np.errstate(over="ignore"):
        x = (integers("long", 1) / 4).astype(DTYPES[source])
        x[:9] = [np.nan, np.inf, -np.inf, 2.0**31, -(2.0**31), 2.0**64, 255.5, 0.5, -0.5]
    results = evaluate([f"convert_{result}4_sat{suffix}(x)" for suffix in ROUNDINGS], result, source, x)
    finite = np.nan_to_num(x.astype(np.float64)).tolist()
    for rounding, actual in zip(ROUNDINGS.values(), results.values(), strict=True):
        assert actual.tolist() == [saturated(rounding(value), result) for value in finite]


@pytest.mark.parametrize(
    ("source", "result"), [("long", "uint"), ("ulong", "long"), ("char", "ulong"), ("uint", "char")]
)
def test_integers_saturate(source, result):
    x = integers(source, 2)
    (actual,) = evaluate([f"convert_{result}_sat(x)"], result, source, x, width="").values()
    assert actual.tolist() == [saturated(value, result) for value in x.tolist()]


@pytest.mark.parametrize(
    ("source", "result"), [("int", "float"), ("ulong", "float"), ("long", "double"), ("short", "half")]
)
def test_integers_to_reals(source, result):
    x = integers(source, 3)
    digits = np.finfo(DTYPES[result]).nmant + 1
    results = evaluate([f"convert_{result}4{suffix}(x)" for suffix in ROUNDINGS], result, source, x)
    units = [1 << max(value.bit_length() - digits, 0) for value in x.tolist()]
    for rounding, actual in zip(ROUNDINGS.values(), results.values(), strict=True):
        expected = [
            rounding(Fraction(value, unit)) * unit for value, unit in zip(x.tolist(), units, strict=True)
        ]
        assert actual.tolist() == expected


def test_common_geometric_and_relational_functions():
    x, y = np.random.default_rng(4).uniform(-3, 3, (2, COUNT // 4, 4)).astype(np.float32)
    t, length = np.clip((x + 1) / 3, 0, 1), np.linalg.norm(x, axis=1, keepdims=True)
    cases = {
        "mix(x, y, 0.25f)": 0.75 * x + 0.25 * y,
        "smoothstep(-1.0f, 2.0f, x)": t * t * (3 - 2 * t),
        "step(1.0f, x) + sign(y)": (x >= 1) + np.sign(y),
        "degrees(x)": np.degrees(x),
        "maxmag(x, y)": np.where(abs(x) > abs(y), x, y),
        "dot(x, y)": (x * y).sum(axis=1, keepdims=True),
        "cross(x, y)": np.pad(np.cross(x[:, :3], y[:, :3]), [(0, 0), (0, 1)]),
        "length(x * 1e30f) * 1e-30f": length,
        "normalize(x * 1e-30f)": x / length,
        "distance(x.xy, y.xy)": np.linalg.norm((x - y)[:, :2], axis=1, keepdims=True),
        "pown(x, 3) + rootn(y, 3)": x**3 + np.cbrt(y),
        "convert_float4(isless(x, y)) + isless(x.x, y.x)": (x < y)[:, :1] - (x < y).astype(int),
        "any(x > 2) + 2 * all(x > -2)": ((x > 2).any(axis=1) + 2 * (x > -2).all(axis=1))[:, None],
        "shuffle2(x, y, (uint4)(7, 0, 12, 2))": np.hstack([x, y])[:, [7, 0, 4, 2]],
        "({ float4 whole, part = fract(x, &whole); part + 10 * whole; })": x % 1 + 10 * np.floor(x),
        "({ int4 e; float4 m = frexp(x, &e); m + 10 * convert_float4(e); })": np.frexp(x)[0]
        + 10 * np.frexp(x)[1],
    }
    for expression, actual in evaluate(cases, "float", "float", x.ravel(), y.ravel()).items():
        expected = np.broadcast_to(cases[expression], x.shape).ravel()
        np.testing.assert_allclose(actual, expected, rtol=2e-6, atol=2e-6, err_msg=expression)


def test_loads_stores_and_group_copies():
    text = """kernel void k(global float* x, global half* packed, global half* padded, global float* back) {
      local float staged[48];
      event_t copied = async_work_group_strided_copy(staged, x, 48, 2, 0);
      wait_group_events(1, &copied);
      size_t i = get_local_id(0);
      vstore_half3(vload3(i, staged), i, packed);
      vstorea_half3_rtz(vload_half3(i, packed), i, padded);
      vstore3(vloada_half3(i, padded), i, back + 1);
    }"""
    x = np.random.default_rng(5).random(96, np.float32)
    packed, padded, back = np.zeros(48, np.float16), np.zeros((16, 4), np.float16), np.zeros(49, np.float32)
    wl.Gpu("vega64").compile(source=text, language="opencl")["k"].run(1, 16, [x, packed, padded, back])
    expected = x[::2].astype(np.float16)
    np.testing.assert_equal([packed, padded[:, :3].ravel(), back[1:]], [expected] * 3)
    assert not padded[:, 3].any()


@pytest.mark.parametrize(("chip", "lanes"), [("mi300x", 64), ("rx7900xtx", 32)])
def test_sub_groups_including_a_partial_one(chip, lanes):
    x = np.random.default_rng(6).integers(-(1 << 40), 1 << 40, 100)
    references = {
        "get_sub_group_size()": lambda wave: np.full(len(wave), len(wave)),
        "get_sub_group_local_id()": lambda wave: np.arange(len(wave)),
        "sub_group_broadcast(x, 2)": lambda wave: np.full(len(wave), wave[2]),
        "sub_group_reduce_min(x)": lambda wave: np.full(len(wave), wave.min()),
        "sub_group_scan_inclusive_max(x)": np.maximum.accumulate,
        "sub_group_scan_exclusive_add(x)": lambda wave: wave.cumsum() - wave,
    }
    waves = np.split(x, range(lanes, len(x), lanes))
    for expression, actual in evaluate(references, "long", "long", x, width="", chip=chip).items():
        np.testing.assert_array_equal(
            actual, np.concatenate([*map(references[expression], waves)]), expression
        )


@pytest.mark.parametrize("level", ["-O0", "-O3"])
def test_both_families_of_atomics(level):
    text = """kernel void k(global int* old, global atomic_int* new) {
      int i = get_global_id(0), expected = 0;
      atomic_add(old, i), atomic_dec(old + 1), atom_max(old + 2, i), atomic_min((global uint*)old + 3, -i);
      atomic_add(old + 5, atomic_cmpxchg(old + 4, 0, 9) == 0);
      atomic_fetch_sub(new, i), atomic_fetch_min_explicit(new + 1, -i, memory_order_relaxed);
      if (!atomic_compare_exchange_strong(new + 2, &expected, 3)) atomic_fetch_add(new + 3, expected);
    }"""
    old, new = np.zeros(6, np.int32), np.zeros(4, np.int32)
    wl.Gpu("mi300x").compile(source=text, language="opencl", options=[level])["k"].run(2, 50, [old, new])
    assert old.tolist() == [4950, -100, 99, 0, 9, 1]
    assert new.tolist() == [-4950, -99, 3, 3 * 99]


@pytest.mark.parametrize("options", [[], ["-mcode-object-version=4"]])
def test_work_item_functions(options):
    text = """kernel void k(global uint4* out) {
      out += 4 * get_global_linear_id();
      for (uint axis = 0; axis < 4; axis++) {
        uint sizes = get_num_groups(axis) * 100 + get_local_size(axis);
        out[axis] = (uint4)(get_global_id(axis), get_group_id(axis), get_local_id(axis), sizes);
      }
    }"""
    out = np.zeros((2 * 7, 3 * 6, 4 * 5, 4, 4), np.uint32)
    wl.Gpu("vega64").compile(source=text, language="opencl", options=options)["k"].run(
        (4, 3, 2), (5, 6, 7), [out]
    )
    position = np.stack([*np.indices(out.shape[:3])[::-1], np.zeros(out.shape[:3], int)], axis=-1)
    np.testing.assert_equal([*np.moveaxis(out, -1, 0)[:3]], [position, *divmod(position, (5, 6, 7, 1))])
    assert (out[..., 3] == (405, 306, 207, 101)).all()
