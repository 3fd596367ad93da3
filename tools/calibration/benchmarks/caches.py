"""The bandwidth of data that is read again and again."""

import numpy as np

from tools.calibration.bench import Bench, Launch, blocks
from tools.calibration.measurements import Row
from tools.calibration.shortening import resident_groups, sliced_seconds, warm, warm_every_die

_PAIR_BYTES = 32
_UNROLLED_PAIRS = 32
_REREAD_WINDOW_BYTES = 3 << 20  # waves drift apart only slowly
_SHARED_GROUPS = {"shared_cache_read_a": 100_000, "shared_cache_read_b": 200_000}
_SHARED_FILLS = 2  # each group reads hundreds of kilobytes
_STRIDE_ITERATIONS = 147_456
_STRIDE_WINDOW = 32
_STRIDE_LOADS = 8
_GROUP_SIZE = 1024


def _multiprocessors(bench: Bench) -> int:
    return bench.hardware.cus // bench.hardware.cu.per_wgp


def _unrolled_passes(vectors: int, block: int) -> int:
    return max(1, _UNROLLED_PAIRS * block // vectors)


def reread(bench: Bench, data: np.ndarray, block: int, passes: int, sums: np.ndarray | None = None) -> Launch:
    vectors = data.nbytes // _PAIR_BYTES
    unroll = _unrolled_passes(vectors, block)
    kernel = bench.kernel("reread.hip", "reread", vectors=vectors, block=block, unroll=unroll)
    return Launch(kernel, _multiprocessors(bench), block, [data, passes, 0, sums])


def cache_reread(bench: Bench, row: Row) -> float:
    data, block = np.zeros(row.count("footprint_kib") << 10, np.uint8), row.count("block")
    vectors = data.nbytes // _PAIR_BYTES
    passes = 10**9 // vectors + 2
    unroll = _unrolled_passes(vectors, block)
    window = bench.shortened(unroll * blocks(_REREAD_WINDOW_BYTES, unroll * data.nbytes))
    warm_every_die(bench, data)
    bench.profile(reread(bench, data, block, unroll))  # brings the code into L2
    seconds = sliced_seconds(bench, lambda _, count: reread(bench, data, block, count), window, passes)
    return _multiprocessors(bench) * passes * data.nbytes / seconds / 1e9


def shared_cache_read(bench: Bench, row: Row) -> float:
    data = np.zeros(row.count("footprint_kib") << 10, np.uint8)
    regions = row.count("footprint_kib") // row.count("kib_per_group")
    kernel = bench.kernel("shared_read.hip", row.benchmark)

    def part(first: int, count: int) -> Launch:
        return Launch(kernel, count, _GROUP_SIZE, [data, regions, first, None])

    groups = _SHARED_GROUPS[row.benchmark]
    warm(bench, [data])
    fills = _SHARED_FILLS * (4 if data.nbytes <= bench.hardware.l2.size else 1)
    window = bench.shortened(fills * resident_groups(part(0, 1)))
    seconds = sliced_seconds(bench, part, window, groups, primer=part(regions - 1, 1))
    return groups * (row.count("kib_per_group") << 10) / seconds / 1e9


def first_cache_pattern(bench: Bench, row: Row) -> float:
    """Cycles for 32 lane-loads.

    The worst strides on RDNA take 32 cycles, a lane a cycle, so the group had one cache and not a WGP's two.
    """
    kernel = bench.kernel("strides.hip", row.benchmark, "-mcumode", type=row.parameters["type"])
    if row.benchmark == "l1_stride":
        spacing, width = row.count("stride"), _GROUP_SIZE
    else:
        spacing, width = row.count("pitch"), row.count("block_x")
    data = np.zeros(64 * spacing + 128, np.float64)

    def part(_: int, iterations: int) -> Launch:
        return Launch(kernel, 1, (width, _GROUP_SIZE // width), [data, spacing, iterations, 0, None])

    bench.profile(part(0, 1))
    seconds = sliced_seconds(bench, part, bench.shortened(_STRIDE_WINDOW), _STRIDE_ITERATIONS)
    return seconds * bench.hertz / (_STRIDE_ITERATIONS * _STRIDE_LOADS * _GROUP_SIZE / 32)
