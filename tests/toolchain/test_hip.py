"""The built-in HIP headers, executed."""

import ml_dtypes
import numpy as np
import pytest

import wavelane as wl

THREADS = 128
VALUES = np.random.default_rng(2).integers(-(1 << 31), 1 << 31, THREADS).astype(np.int32)
THREAD = np.arange(THREADS)


def evaluate(expressions, x=VALUES, x_type="int", chip="mi300x", options=(), preamble=""):
    """Each expression of the thread's `x`, as a 64-bit integer."""
    stores = "".join(f"out[{row} * blockDim.x + i] = {text};\n" for row, text in enumerate(expressions))
    text = f"""{preamble}
    __global__ void k(const {x_type}* xs, long long* out) {{
      int i = threadIdx.x;
      {x_type} x = xs[i];
      {stores}
    }}"""
    out = np.zeros((len(expressions), len(x)), np.int64)
    wl.Gpu(chip).compile(source=text, language="hip", options=options)["k"].run(1, len(x), [x, out])
    return out


def check(cases, **arguments):
    for (expression, expected), actual in zip(cases.items(), evaluate(cases, **arguments), strict=True):
        np.testing.assert_array_equal(actual, np.asarray(expected).astype(np.int64), err_msg=expression)


@pytest.mark.parametrize(
    ("chip", "options", "lanes"),
    [
        ("mi300x", [], 64),
        ("vega64", ["-O0"], 64),
        ("rx7900xtx", [], 32),
        ("rx7900xtx", ["-mwavefrontsize64"], 64),
        ("r9-290x", [], 64),
    ],
)
def test_warp_functions(chip, options, lanes):
    x, lane = VALUES, THREAD % lanes

    def per_wave(values, reduce):
        return np.repeat(reduce(values.reshape(-1, lanes), axis=1), lanes)

    def ballot(votes):
        return per_wave(votes.astype(np.uint64) << lane.astype(np.uint64), np.sum)

    cases = {
        "__lane_id()": lane,
        "__shfl(x, 5)": x[THREAD - lane + 5],
        "__shfl(x, i + 3, 8)": x[THREAD & ~7 | (THREAD + 3) & 7],
        "__shfl_up(x, 3)": x[np.where(lane >= 3, THREAD - 3, THREAD)],
        "__shfl_down(x, 3, 16)": x[np.where(THREAD % 16 < 13, THREAD + 3, THREAD)],
        "__shfl_xor(x * 4096.0, warpSize / 2)": x[THREAD ^ lanes // 2] * 4096.0,
        "__shfl_down_sync(0xffffffff, (short)x, 1)": x[THREAD + (lane < lanes - 1)].astype(np.int16),
        "__ballot(x > 0)": ballot(x > 0),
        "__ballot_sync(0xf0, x > 0)": ballot(x > 0) & np.uint64(0xF0),
        "i % 3 ? 0 : __activemask()": np.where(THREAD % 3, np.uint64(0), ballot(THREAD % 3 == 0)),
        "__any(i == 70) + 2 * __all(i != 3)": per_wave(THREAD == 70, np.any)
        + 2 * per_wave(THREAD != 3, np.all),
        "__match_any(x & 3)": np.choose(x & 3, [ballot(x & 3 == value) for value in range(4)]),
        "__reduce_add_sync(~0ull, x >> 8)": per_wave(x >> 8, np.sum),
        "__reduce_min_sync(~0ull, x)": per_wave(x, np.min),
        "__syncthreads_count(x > 0)": np.full(THREADS, (x > 0).sum()),
        "__syncthreads_and(i != 99) + 2 * __syncthreads_or(i == 99)": np.full(THREADS, 2),
        "cg::reduce(TILE, x >> 8, cg::plus<int>())": np.repeat((x >> 8).reshape(-1, 16).sum(axis=1), 16),
        "TILE.ballot(i % 16 == 2) + 100 * TILE.meta_group_rank()": 4 + 100 * (THREAD // 16),
    }
    preamble = """#include <hip/hip_cooperative_groups.h>
    namespace cg = cooperative_groups;
    #define TILE cg::tiled_partition<16>(cg::this_thread_block())"""
    check(cases, chip=chip, options=options, preamble=preamble)


def test_integer_intrinsics():
    x = np.append(VALUES[:-3], [0, -1, -(1 << 31)]).astype(np.int32)
    signed, unsigned = x.tolist(), x.view(np.uint32).tolist()
    cases = {
        "__popc(x)": [value.bit_count() for value in unsigned],
        "__clz(x)": [32 - value.bit_length() for value in unsigned],
        "__ffs(x)": [(value & -value).bit_length() for value in unsigned],
        "__brev(x)": [int(f"{value:032b}"[::-1], 2) for value in unsigned],
        "__mulhi(x, 1000)": [value * 1000 >> 32 for value in signed],
        "__umul64hi((unsigned)x, ~0ull)": [value * (2**64 - 1) >> 64 for value in unsigned],
        "__mul24(x, 3)": [((value + 2**23) % 2**24 - 2**23) * 3 for value in signed],
        "__byte_perm(x, 0, 0x0123)": x.view(np.uint32).byteswap(),
        "__funnelshift_l(x, x, 8)": [(value << 8 | value >> 24) % 2**32 for value in unsigned],
        "__rhadd(x, INT_MAX)": [(value + 2**31) >> 1 for value in signed],
        "min(x, 5u)": np.minimum(unsigned, 5),
        "max(x, 5)": np.maximum(x, 5),
        "(make_int3(x, 2, 3) / 2 - make_int3(1, 1, 1)).x": [int(value / 2) - 1 for value in signed],
    }
    check(cases, x=x)


def test_complex_numbers():
    x = (VALUES / 2.0**28).view(np.complex128)
    quotient, product = x / (1 - 2j) * 2**20, x * x.conj() * x * 2**20
    expressions = [
        "llrint(hipCimag(hipCdiv(x, make_hipDoubleComplex(1, -2))) * 0x1p20)",
        "llrint(hipCreal(hipCmul(hipCmul(x, hipConj(x)), x)) * 0x1p20)",
    ]
    actual = evaluate(expressions, x, "hipDoubleComplex", preamble="#include <hip/hip_complex.h>")
    np.testing.assert_allclose(actual, [quotient.imag, product.real], atol=0.501, rtol=0)


def directed(exact, dtype):
    """The bits of each value rounded to nearest, to zero, up and down."""
    with np.errstate(over="ignore"):
        nearest = exact.astype(dtype)
        back = nearest.astype(np.float64)
        up = np.where(back < exact, np.nextafter(nearest, dtype(np.inf)), nearest)
        down = np.where(back > exact, np.nextafter(nearest, dtype(-np.inf)), nearest)
    modes = {"rn": nearest, "rz": np.where(exact < 0, up, down), "ru": up, "rd": down}
    return {mode: values.view(f"u{nearest.itemsize}") for mode, values in modes.items()}


def test_conversions():
    x = np.append(VALUES[:-6] * 2.0 ** np.linspace(-60, 10, THREADS - 6), [0, 2.5, -3.5, 65519, 65520, 1e-9])
    x = x.astype(np.float32)
    cases = {}
    for mode, whole in {"rn": np.rint, "rz": np.trunc, "ru": np.ceil, "rd": np.floor}.items():
        exact = x.astype(np.float64)
        cases |= {
            f"__float2int_{mode}(x)": np.clip(whole(exact), -(2**31), 2**31 - 1),
            f"__float2uint_{mode}(x)": np.clip(whole(exact), 0, 2**32 - 1),
            f"__float_as_uint(__double2float_{mode}(x / 3.0))": directed(exact / 3, np.float32)[mode],
            f"__float_as_uint(__int2float_{mode}(i * 16777259))": directed(THREAD * 16777259.0, np.float32)[
                mode
            ],
            f"__half_as_ushort(__float2half_{mode}(x))": directed(exact, np.float16)[mode],
            f"__bfloat16_as_ushort(__float2bfloat16_{mode}(x))": directed(exact, ml_dtypes.bfloat16)[mode],
        }
    check(cases, x=x, x_type="float", preamble="#include <hip/hip_fp16.h>\n#include <hip/hip_bf16.h>")


@pytest.mark.parametrize("chip", ["mi300x", "rx7900xtx"])
@pytest.mark.parametrize(
    ("dtype", "one", "stem"),
    [(np.float16, "__half", "half"), (ml_dtypes.bfloat16, "__hip_bfloat16", "bfloat16")],
)
def test_small_floats(chip, dtype, one, stem):
    x = (VALUES / 2.0**28).astype(dtype)
    three, wide = dtype(3), x.astype(np.float64)
    cases = {
        "x * x": x * x,
        f"x / {one}(3)": x / three,
        "__hfma(x, x, -x)": (wide * wide - wide).astype(dtype),
        "__hmax(__habs(x), 3)": np.maximum(abs(x), three),
        f"x < {one}(3) ? x : __hneg(x)": np.where(x < three, x, -x),
        f"__high2{stem}(__hsub2(__halves2{stem}2(0, x), __float2{stem}2_rn(3)))": x - three,
    }
    as_bits = {f"__{stem}_as_ushort({text})": values.view(np.uint16) for text, values in cases.items()}
    preamble = "#include <hip/hip_fp16.h>\n#include <hip/hip_bf16.h>"
    check(as_bits, x=x.view(np.uint16), x_type=one, chip=chip, preamble=preamble)


@pytest.mark.parametrize("chip", ["vega64", "mi300x", "rx7900xtx"])
def test_atomics(chip):
    text = """#include <hip/hip_fp16.h>
    __global__ void k(int* xs, int* ints, unsigned* counts, long long* wide, float* f, double* d, half2* h) {
      int x = xs[blockIdx.x * blockDim.x + threadIdx.x];
      atomicAdd(ints, x), atomicSub(ints + 1, x), atomicMin(ints + 2, x), atomicMax_system(ints + 3, x);
      atomicOr(ints + 4, x & 0x70), atomicXor(ints + 5, x);
      atomicInc(counts, 9), atomicDec(counts + 1, 9), atomicMax(counts + 2, x);
      atomicAdd(counts + 4, atomicCAS(counts + 3, 0, 7) == 0);
      atomicAdd(counts + 6, atomicExch(counts + 5, 2));
      atomicAdd(wide, x), atomicMin(wide + 1, x * 4096ll);
      atomicAdd(f, x >> 20), atomicMax(f + 1, x >> 20), atomicAdd(d, x), atomicMin(d + 1, x);
      atomicAdd(h, half2(1, -2)), atomicAdd(&h[1].y, 1);
    }"""
    x = VALUES
    expected = [
        np.array([x.sum(), -x.sum(), x.min(), x.max(), 0x70, np.bitwise_xor.reduce(x)]).astype(np.int32),
        np.array([THREADS % 10, -THREADS % 10, x.view(np.uint32).max(), 7, 1, 2, 2 * THREADS - 2], np.uint32),
        np.array([x.sum(), int(x.min()) * 4096], np.int64),
        np.array([(x >> 20).sum(), x.max() >> 20], np.float32),
        np.array([x.sum(), x.min()], np.float64),
        np.array([THREADS, -2 * THREADS, 0, THREADS], np.float16),
    ]
    actual = [np.zeros_like(array) for array in expected]
    wl.Gpu(chip).compile(source=text, language="hip")["k"].run(2, THREADS // 2, [x, *actual])
    np.testing.assert_equal(actual, expected)


@pytest.mark.parametrize("options", [[], ["-mcode-object-version=4"]])
def test_indices(options):
    text = """__global__ void k(uint3* out) {
      unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
      unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
      out += 3 * (block * blockDim.x * blockDim.y * blockDim.z + thread);
      out[0] = blockIdx, out[1] = threadIdx, out[2] = gridDim;
    }"""
    out = np.zeros((2, 3, 4, 7, 6, 5, 3, 3), np.uint32)
    wl.Gpu("vega64").compile(source=text, language="hip", options=options)["k"].run(
        (4, 3, 2), (5, 6, 7), [out]
    )
    position = np.moveaxis(np.indices(out.shape[:6]), 0, -1)
    np.testing.assert_array_equal(out[..., 0, ::-1], position[..., :3])
    np.testing.assert_array_equal(out[..., 1, ::-1], position[..., 3:])
    assert (out[..., 2, :] == (4, 3, 2)).all()


def test_a_failed_assert_traps_at_the_users_line():
    text = "__global__ void k(int n) {\n  assert(n > 0);\n}"
    kernel = wl.Gpu("mi300x").compile(source=text, language="hip")["k"]
    kernel.run(1, 1, [1])
    with pytest.raises(wl.KernelFault, match=r"source\.hip:2"):
        kernel.run(1, 1, [0])
