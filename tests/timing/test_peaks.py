"""Every chip's published peak rates, and AMD's cycle counts for matrix instructions."""

import csv
import functools
import os
import re
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from tests.support.timing import Product, build, cut_down, cycles_of, each, launch, loop, whole


class Peaks(NamedTuple):
    """In TFLOPS, with the digits that were published."""

    fp32: str
    fp64: str | None
    matrix: str | None = None  # dense FP16


PEAKS = {
    "hd7970": Peaks("3.79", "0.95"),
    "r9-290x": Peaks("5.63", "0.70"),
    "r9-nano": Peaks("8.19", "0.51"),
    "rx570": Peaks("5.095", "0.318"),  # 32 CUs at 1,244 MHz, at the RX 580's rates
    "rx580": Peaks("6.17", "0.39"),
    "vega64": Peaks("12.66", "0.79"),
    "radeon-vii": Peaks("13.83", "3.46"),
    "mi50": Peaks("13.25", "6.62"),
    "rx5700xt": Peaks("9.75", "0.61"),
    "rx6900xt": Peaks("23.04", "1.44"),
    "rx7900xtx": Peaks("61.44", "0.96", "122.9"),
    "radeon-8060s": Peaks("29.70", "0.464", "59.39"),  # 40 CUs at 2,900 MHz, at the RX 7900 XTX's rates
    "rx9070xt": Peaks("48.66", "0.76", "194.6"),
    "mi100": Peaks("23.1", "11.5", "184.6"),
    "mi210": Peaks("45.3", "22.6", "181.0"),
    "mi250x": Peaks("47.9", "23.9", "191.5"),  # one of its two dies
    "mi300x": Peaks("163.4", "81.7", "1307.4"),
    "mi300a": Peaks("122.6", "61.3", "980.6"),
    "mi355x": Peaks("157.29", "78.6", "2516.6"),
    "mi455x": Peaks("315", None, "5.0e3"),
    "sm-turing": Peaks("9.06", "0.283", "72.5"),
    "sm-ada": Peaks("82.6", "1.29", "330.3"),
    "sm-hopper": Peaks("66.9", None, "989.4"),
}
QUOTED_AT_MHZ = {("sm-hopper", "matrix"): 1830}  # NVIDIA gives the tensor cores a lower boost clock
CASES = [(chip, kind) for chip, peaks in PEAKS.items() for kind in Peaks._fields if getattr(peaks, kind)]
# Compiled code is tried on another chip of their generation.
SIBLINGS = ("rx570", "rx580", "radeon-8060s", "mi250x", "mi300a")

PACKED = ("gfx90a", "gfx942", "gfx950", "gfx1250")
DUAL_ISSUE = ("gfx1100", "gfx1151", "gfx1201")
WITHOUT_FMAC = ("gfx600", "gfx702", "gfx803", "gfx900")
PAIRS = range(8, 24, 2)
# Enough to hide the launch, and the last wave, which runs alone. All waves fit at once.
CYCLES = 160_000
WAVES_PER_SIMD = {"fp32": 8, "fp64": 8, "matrix": 4}


class MatrixCode(NamedTuple):
    mnemonic: str
    builtin: str  # of a, b and the sum c
    inputs: int  # for each lane
    sums: int


MFMA = MatrixCode("v_mfma_f32_32x32x8f16", "mfma_f32_32x32x8f16(a,b,c,0,0,0)", 4, 16)
RDNA3_WMMA = MatrixCode("v_wmma_f32_16x16x16_f16", "wmma_f32_16x16x16_f16_w32(a,b,c)", 16, 8)
MATRIX_CODE = {
    "gfx908": MFMA,
    "gfx90a": MFMA,
    "gfx942": MFMA._replace(mnemonic="v_mfma_f32_32x32x8_f16"),
    "gfx950": MatrixCode("v_mfma_f32_32x32x16_f16", "mfma_f32_32x32x16_f16(a,b,c,0,0,0)", 8, 16),
    "gfx1100": RDNA3_WMMA,
    "gfx1151": RDNA3_WMMA,
    "gfx1201": MatrixCode("v_wmma_f32_16x16x16_f16", "wmma_f32_16x16x16_f16_w32_gfx12(a,b,c)", 8, 8),
    "gfx1250": MatrixCode("v_wmma_f32_16x16x32_f16", "wmma_f32_16x16x32_f16(0,a,0,b,0,c,0,0)", 16, 8),
}

# It is both OpenCL C and HIP. Each lap updates each of four sums UNROLL times.
LOOPS = """
#ifdef __HIP__
#define KERNEL extern "C" __global__
#define GLOBAL
#define ITEM threadIdx.x
#else
#define KERNEL kernel
#define GLOBAL global
#define ITEM get_local_id(0)
#endif
#define VECTOR(type, size) type __attribute__((ext_vector_type(size)))
#define STEP(sum, update) { __typeof__(sum) c = sum; sum = update; }
#define PEAK(name, Input, Sum, UNROLL, update) \\
    KERNEL void name(GLOBAL char* data, int laps, int unused) { \\
        Input a = ((GLOBAL Input*)data)[ITEM], b = ((GLOBAL Input*)data)[ITEM + 1]; \\
        Sum sum0 = 0.0f, sum1 = 1.0f, sum2 = 2.0f, sum3 = 4.0f; \\
        _Pragma("nounroll") for (int lap = 0; lap < laps; lap++) \\
            _Pragma("unroll") for (int step = 0; step < UNROLL; step++) { \\
                STEP(sum0, update) STEP(sum1, update) STEP(sum2, update) STEP(sum3, update) \\
            } \\
        ((GLOBAL Sum*)data)[ITEM] = sum0 + sum1 + sum2 + sum3; \\
    }
typedef VECTOR(float, 4) Floats;
PEAK(fp32, Floats, Floats, 32, MULTIPLY_ADD(a, b, c))
PEAK(fp64, double, double, 16, __builtin_fma(a, b, c))
#ifdef PRODUCT
typedef VECTOR(_Float16, INPUTS) Inputs;
typedef VECTOR(float, RESULTS) Results;
PEAK(matrix, Inputs, Results, 8, PRODUCT)
#endif
"""


class Workload(NamedTuple):
    kernel: object
    operations: int  # of a wave in a lap


def assembled(gpu, kind):
    target, lanes = gpu.chip.target.name, gpu.chip.target.default_wave_size
    if kind == "matrix":
        product = Product(gpu, MATRIX_CODE[target].mnemonic)
        kernel = build(gpu, loop(product.code, repeats=16), **product.registers)
        return Workload(kernel, 16 * product.operations)
    if kind == "fp64":
        lines = [f"v_fma_f64 v[{low}:{low + 1}], v[2:3], v[4:5], v[{low}:{low + 1}]" for low in PAIRS]
    elif target in PACKED:
        lines = [f"v_pk_fma_f32 v[{low}:{low + 1}], v[2:3], v[4:5], v[{low}:{low + 1}]" for low in PAIRS]
    elif target in DUAL_ISSUE:
        lines = [f"v_dual_fmac_f32 v{low}, v1, v2 :: v_dual_fmac_f32 v{low + 1}, v2, v3" for low in PAIRS]
    else:
        lines = [each(f"{'v_mac_f32' if target in WITHOUT_FMAC else 'v_fmac_f32'} v{{0}}, v1, v2", 16)]
    fmas = 8 if kind == "fp64" else 16
    return Workload(build(gpu, loop("\n".join(lines), repeats=16)), 16 * 2 * fmas * lanes)


@functools.cache
def compiled_loops(gpu, language):
    target = gpu.chip.target.name
    if target in WITHOUT_FMAC:
        # v_mac_f32 flushes denormals, so the compiler needs leave to use it.
        options = ["-DMULTIPLY_ADD(a,b,c)=a*b+c", "-cl-denorms-are-zero"]
    else:
        options = ["-DMULTIPLY_ADD=__builtin_elementwise_fma"]
    if code := MATRIX_CODE.get(target):
        options += [f"-DPRODUCT=__builtin_amdgcn_{code.builtin}"]
        options += [f"-DINPUTS={code.inputs}", f"-DRESULTS={code.sums}"]
    return gpu.compile(source=LOOPS, language=language, options=options)


def compiled(gpu, kind, language):
    kernel = compiled_loops(gpu, language)[kind]
    if kind == "matrix":
        return Workload(kernel, 16 * Product(gpu, MATRIX_CODE[gpu.chip.target.name].mnemonic).operations)
    return Workload(kernel, 2 * (4 * 4 * 32 if kind == "fp32" else 4 * 16) * kernel.wave_size)


def assert_reaches_peak(chip, kind, gpu, workload):
    """Over a whole launch, start and end included."""
    published, share = Decimal(getattr(PEAKS[chip], kind)), gpu.chip.cus / whole(chip).chip.cus
    groups, waves = gpu.chip.cus * gpu.chip.hardware.cu.simds * WAVES_PER_SIMD[kind] // 4, 4
    operations = groups * waves * workload.operations
    mhz = QUOTED_AT_MHZ.get((chip, kind), gpu.chip.clock_mhz)
    peak_per_cycle = float(published) * 1e6 * share / mhz
    laps = round(CYCLES * peak_per_cycle / operations)
    launch(workload.kernel, data=np.zeros(1 << 14))  # brings the code into the L2
    profile = launch(workload.kernel, laps, groups=groups, waves=waves, data=np.zeros(1 << 14))
    in_loop = [row.text for row in profile.by_instruction if row.issues == laps * groups * waves]
    assert any(re.search("fma|mac|mad|wmma", text) for text in in_loop), (
        "the multiplication has left the loop"
    )
    tflops = laps * operations / (profile.cycles / mhz) / 1e6 / share
    rounding = Decimal("0.5").scaleb(published.as_tuple().exponent)
    assert 0.97 * float(published) <= tflops <= float(published + rounding)


@pytest.mark.parametrize(("chip", "kind"), CASES)
def test_assembly_reaches_the_published_peak_and_does_not_exceed_it(chip, kind):
    assert_reaches_peak(chip, kind, cut_down(chip), assembled(cut_down(chip), kind))


@pytest.mark.parametrize(("chip", "kind"), [(chip, kind) for chip, kind in CASES if chip not in SIBLINGS])
def test_an_opencl_loop_reaches_the_published_peak_and_does_not_exceed_it(chip, kind):
    assert_reaches_peak(chip, kind, cut_down(chip), compiled(cut_down(chip), kind, "opencl"))


@pytest.mark.parametrize(
    ("chip", "kind"), [("rx7900xtx", "fp32"), *(("mi300x", kind) for kind in Peaks._fields)]
)
def test_a_hip_loop_reaches_the_published_peak_and_does_not_exceed_it(chip, kind):
    assert_reaches_peak(chip, kind, cut_down(chip), compiled(cut_down(chip), kind, "hip"))


@pytest.mark.parametrize(("chip", "kind"), [("hd7970", "fp32"), ("rx7900xtx", "fp64")])
def test_a_whole_chip_reaches_its_published_peak(chip, kind):
    assert_reaches_peak(chip, kind, whole(chip), assembled(whole(chip), kind))


class MatrixTiming(NamedTuple):
    """As AMD's matrix instruction calculator gives it."""

    target: str
    mnemonic: str
    cycles: int
    vector_delay: int | None  # after which vector instructions can run beside it, if they can


SOME_TIMINGS = [
    MatrixTiming("gfx908", "v_mfma_f32_32x32x8f16", 64, 8),
    MatrixTiming("gfx90a", "v_mfma_f32_16x16x4f32", 32, 4),
    MatrixTiming("gfx90a", "v_mfma_f64_4x4x4f64", 16, None),
    MatrixTiming("gfx942", "v_mfma_f32_16x16x16_f16", 16, 4),
    MatrixTiming("gfx942", "v_mfma_f32_32x32x2_f32", 64, None),
    MatrixTiming("gfx942", "v_smfmac_f32_16x16x32_f16", 16, 8),
    MatrixTiming("gfx1100", "v_wmma_i32_16x16x16_iu4", 16, None),
    MatrixTiming("gfx1201", "v_wmma_f32_16x16x16_fp8_fp8", 8, None),
]


def all_timings():
    if not (folder := os.environ.get("WAVELANE_MEASUREMENTS")):
        reason = "set WAVELANE_MEASUREMENTS to the folder that has amd_matrix_cycles.csv"
        return [pytest.param(None, marks=pytest.mark.skip(reason=reason))]
    with (Path(folder) / "amd_matrix_cycles.csv").open() as table:
        timings = [
            MatrixTiming(
                row["gfx"],
                row["benchmark"],
                int(row["value"]),
                int(row["coexec_delay_cycles"]) if row["valu_coexec"] == "1" else None,
            )
            for row in csv.DictReader(table)
        ]
    return [timing for timing in timings if timing not in SOME_TIMINGS]


@pytest.mark.parametrize(
    "timing", SOME_TIMINGS + all_timings(), ids=lambda row: f"{row.target}-{row.mnemonic}" if row else "rest"
)
def test_a_matrix_instruction_takes_amds_cycles_and_overlaps_as_amd_says(timing):
    gpu = cut_down(timing.target)
    product = Product(gpu, timing.mnemonic)
    measure = functools.partial(cycles_of, gpu, repeats=1, laps=2, **product.registers)
    assert measure(product.code, repeats=4) == 2 * timing.cycles
    # These outlast any matrix instruction that they overlap with.
    vector_work = "\n".join(2 * [each("v_add_f32 v{0}, v1, v2")])
    vector_cycles = 16 * (4 if timing.target.startswith("gfx9") else 1)
    assert measure(f"{product.lines[0]}\n {vector_work}") == vector_cycles + (
        timing.vector_delay or timing.cycles
    )
