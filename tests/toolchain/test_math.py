"""The built-in math library, executed and compared with wider arithmetic on the host.

The bounds here are the ones that docs/compiling.md states.
"""

import ctypes
import ctypes.util
import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
import pytest

import wavelane as wl

WIDE = np.longdouble
PI = 4 * np.arctan(WIDE(1))
SAMPLES = 1024
TYPES = {"float": np.float32, "double": np.float64}


def from_libm(name):
    """A long double function of the C library, rounded to double."""

    def reference(x):
        library = ctypes.util.find_library("m")
        if library is None:
            pytest.skip("needs the C math library")
        function = getattr(ctypes.CDLL(library), name)
        function.argtypes, function.restype = [ctypes.c_longdouble], ctypes.c_longdouble
        return np.array([function(float(value)) for value in x], WIDE)

    return reference


def sinpi(x):
    within = np.fmod(np.abs(x), 2)
    nearest = np.rint(within)
    sine = np.sin((within - nearest) * PI) * np.where(nearest == 1, -1, 1) + 0
    return np.where(np.signbit(x), -sine, sine)


def cospi(x):
    within = np.fmod(np.abs(x), 2)
    return sinpi(np.where(within > 1, within - 1.5, 0.5 - within))


@np.vectorize
def remainder(x, y):
    return math.nan if math.isinf(x) or y == 0 else math.remainder(x, y)


@dataclass(frozen=True)
class Function:
    name: str
    ulps: float
    reference: Callable
    arguments: str = "x"
    # Below this size, a result's error counts in ulps of this size.
    floor: float = 0


FUNCTIONS = [
    Function("exp", 2, np.exp),
    Function("exp2", 2, np.exp2),
    Function("exp10", 2, lambda x: WIDE(10) ** x),
    Function("expm1", 2, np.expm1),
    Function("log", 3, np.log),
    Function("log2", 3, np.log2),
    Function("log10", 3, np.log10),
    Function("log1p", 2, np.log1p),
    Function("pow", 2, np.power, "x, y"),
    Function("sqrt", 3, np.sqrt),
    Function("rsqrt", 2, lambda x: 1 / np.sqrt(x)),
    Function("cbrt", 2, np.cbrt),
    Function("hypot", 3, np.hypot, "x, y"),
    Function("sin", 2, np.sin),
    Function("cos", 2, np.cos),
    Function("tan", 4, np.tan),
    Function("sinpi", 2, sinpi),
    Function("cospi", 2, cospi),
    Function("asin", 4, np.arcsin),
    Function("acos", 4, np.arccos),
    Function("atan", 3, np.arctan),
    Function("atan2", 3, np.arctan2, "x, y"),
    Function("sinh", 3, np.sinh),
    Function("cosh", 3, np.cosh),
    Function("tanh", 3, np.tanh),
    Function("asinh", 3, np.arcsinh),
    Function("acosh", 3, np.arccosh),
    Function("atanh", 3, np.arctanh),
    Function("erf", 2, from_libm("erfl")),
    Function("erfc", 4, from_libm("erfcl")),
    Function("tgamma", 4, from_libm("tgammal")),
    Function("lgamma", 3, from_libm("lgammal"), floor=1),
    Function("fmod", 0, np.fmod, "x, y"),
    Function("remainder", 0, lambda x, y: remainder(x.astype(float), y.astype(float)), "x, y"),
    Function("fdim", 0.51, lambda x, y: np.where(x <= y, 0, x - y), "x, y"),
    Function("round", 0, lambda x: np.copysign(np.trunc(x) + np.trunc(2 * np.modf(x)[0]), x)),
]


def inputs(dtype, seed):
    """Special values in every pairing, all magnitudes, and the ranges where functions change method."""
    random, limits = np.random.default_rng(seed), np.finfo(dtype)
    edges = [
        0,
        0.5,
        1,
        2,
        3,
        2.5,
        1 + limits.eps,
        1 - limits.epsneg,
        limits.max,
        limits.tiny,
        limits.smallest_subnormal,
        np.inf,
    ]
    special = np.array([*edges, *np.negative(edges), np.nan], dtype)
    any_bits = random.integers(0, 256, SAMPLES * special.itemsize, np.uint8).view(dtype)
    ordinary = [random.uniform(-size, size, SAMPLES) for size in (1, 4, 30, 110, 750)]
    quarter_turns = random.integers(1, 1 << 20, SAMPLES) * (np.pi / 2)
    near_one = 1 + random.uniform(-1, 1, SAMPLES) * 2.0 ** -random.integers(1, limits.nmant, SAMPLES)
    mixed = np.concatenate([any_bits, *ordinary, quarter_turns, near_one], dtype=dtype, casting="same_kind")
    # Quiet NaNs only: what a signalling one gives is not specified.
    mixed[np.isnan(mixed)] = np.nan
    x, y = np.meshgrid(special, special)
    return np.append(x, mixed), np.append(y, random.permutation(mixed))


def source(language, type_name, calls):
    if language == "hip":
        header, space, index = "__global__", "", "blockIdx.x * blockDim.x + threadIdx.x"
    else:
        header, space, index = "kernel", "global", "get_global_id(0)"
    pointer = f"{space} {type_name}*"
    stores = "".join(f"out[{row} * n + i] = {call};\n" for row, call in enumerate(calls))
    return f"""{header} void k({pointer} xs, {pointer} ys, {pointer} out, int n) {{
      int i = {index};
      if (i >= n) return;
      {type_name} x = xs[i], y = ys[i];
      {stores}
    }}"""


def evaluate(calls, x, y, language="hip", chip="mi300x", level="-O3"):
    type_name = "float" if x.dtype == np.float32 else "double"
    module = wl.Gpu(chip).compile(
        source=source(language, type_name, calls), language=language, options=[level]
    )
    out = np.zeros((len(calls), len(x)), x.dtype)
    module["k"].run(-(-len(x) // 256), 256, [x, y, out, len(x)])
    return out


@functools.cache
def all_results(type_name, language, chip, level):
    x, y = inputs(TYPES[type_name], seed=1)
    if level == "-O0":
        # Unoptimised code executes forty times as many instructions.
        x, y = x[::23].copy(), y[::23].copy()
    calls = [f"{function.name}({function.arguments})" for function in FUNCTIONS]
    return x, y, evaluate(calls, x, y, language, chip, level)


def ulps(actual, exact, floor=0):
    """The error of each result. A wrong NaN, infinity or sign of zero counts as infinite."""
    limits = np.finfo(actual.dtype)
    rounded = exact.astype(actual.dtype)
    size = np.clip(np.abs(exact), max(floor, limits.tiny), limits.max)
    unit = np.ldexp(WIDE(limits.eps), np.frexp(size)[1] - 1)
    error = np.nan_to_num(np.abs(actual - exact) / unit, nan=np.inf, posinf=np.inf)
    error[(actual == rounded) & np.isinf(actual) | np.isnan(actual) & np.isnan(exact)] = 0
    error[(exact == 0) & (actual == 0) & (np.signbit(actual) != np.signbit(exact))] = np.inf
    return error


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda function: function.name)
@pytest.mark.parametrize(
    "build",
    [
        ("float", "hip", "mi300x", "-O3"),
        ("double", "hip", "mi300x", "-O3"),
        ("float", "opencl", "mi300x", "-O3"),
        ("double", "opencl", "mi300x", "-O0"),
    ],
    ids="-".join,
)
@np.errstate(all="ignore")
def test_accuracy(build, function):
    if np.finfo(WIDE).nmant <= np.finfo(TYPES[build[0]]).nmant:
        pytest.skip("needs a long double wider than double")
    x, y, results = all_results(*build)
    actual = results[FUNCTIONS.index(function)]
    arguments = (x, y) if "y" in function.arguments else (x,)
    exact = function.reference(*(argument.astype(WIDE) for argument in arguments)).astype(WIDE)
    error = ulps(actual, exact, function.floor)
    worst = error.argmax()
    assert error[worst] <= function.ulps, (
        f"{actual[worst]!r}, not {exact[worst]}, at {x[worst]!r}, {y[worst]!r}"
    )


@pytest.mark.parametrize("dtype", TYPES.values())
def test_results_that_can_be_exact_are(dtype):
    base, power = (grid.ravel().astype(dtype) for grid in np.meshgrid(np.arange(-25, 26), np.arange(6)))
    powers, cube_roots, factorials = evaluate(["pow(x, y)", "cbrt(x * x * x)", "tgamma(y + 1)"], base, power)
    np.testing.assert_array_equal(powers, base.astype(int) ** power.astype(int))
    np.testing.assert_array_equal(cube_roots, base)
    np.testing.assert_array_equal(factorials, [math.factorial(int(n)) for n in power])


def test_the_normal_distribution():
    p = np.append(np.linspace(0.001, 0.999, 500), np.logspace(-35, -3, 500)).astype(np.float32)
    x = np.linspace(-12, 5, 1000, dtype=np.float32)
    quantile, cumulative = evaluate(["normcdfinv(x)", "normcdf(y)"], p, x)
    assert ulps(quantile, np.array([NormalDist().inv_cdf(value) for value in p.tolist()], WIDE)).max() <= 5
    assert (
        ulps(cumulative, np.array([math.erfc(-value / 2**0.5) / 2 for value in x.tolist()], WIDE)).max() <= 5
    )


def test_fast_intrinsics():
    x = np.linspace(0.1, 3, 1000, dtype=np.float32)
    results = evaluate(
        ["__sinf(x)", "__cosf(x)", "__expf(x)", "__logf(x)", "__log10f(x)", "__exp10f(x)"], x, x
    )
    expected = [np.sin(x), np.cos(x), np.exp(x), np.log(x), np.log10(x), 10**x]
    np.testing.assert_allclose(results, expected, rtol=2e-6, atol=2e-6)
