"""The rule that picks the rows to simulate. It sees the measurements alone, never the model's results.

For each card and benchmark it takes the usable row nearest to each of a fixed list of points. The footprints
fall within every cache level of every chip, and beyond the last. The lists stop where a row would take too
long to simulate. A benchmark without a list is left out: copies, launch latency, and kernels whose
description is too brief to rewrite them (aes, and SGEMM 0 and 5 to 8).
"""

import math
import random
from collections.abc import Mapping

from tools.calibration.measurements import Part, Row, series

Point = Mapping[str, float | str]

_K, _M = 1 << 10, 1 << 20
_FARTHEST = 2.0  # the factor by which a row may differ from a point, in any one parameter
_LARGEST_SPREAD_PCT = 30
_RX6900XT_IDLE_MEMORY_KIB = 128 * _K  # beyond this, one wave does not wake its memory clock


def _along(name: str, *values: float, **fixed: float | str) -> list[Point]:
    return [{name: value, **fixed} for value in values]


_THE_ONLY_ROW: list[Point] = [{}]
_POINTS: dict[str, list[Point]] = {
    "pointer_chase": _along("footprint_kib", 8, 24, 64, _K, 6 * _K, 24 * _K, 96 * _K, 1536 * _K),
    "cache_reread": _along("footprint_kib", 4, 16, 64, 256),
    "shared_cache_read_a shared_cache_read_b": _along("footprint_kib", 2 * _K, 64 * _K, _M),
    "stream_init stream_read": [
        {"block": 64, "groups_per_unit": "1"},
        *_along("block", 256, 1024, groups_per_unit="2"),
    ],
    "wrapped_read wrapped_write": [
        {"array_elements": 128 * _K, "block": 64},
        *_along("array_elements", 128 * _K, 2 * _M, 12 * _M, block=1024),
    ],
    "l1_stride": [*_along("stride", 1, 2, 4, 16, 64, type="float"), *_along("stride", 1, 8, type="double")],
    "l1_block": _along("block_x", 1, 16, type="float"),
    "back_to_back_scale": [
        *_along("elements", 4 * _K, 128 * _K, _M, 4 * _M, 32 * _M, block=256),
        *_along("block", 32, 1024, elements=_M),
    ],
    "mad_fp32 global_read": [{"width": "1"}, {"width": "4"}],
    "mad_fp64 mad_int32": [{"width": "1"}],
    "mad_fp16": [{"width": "2"}],
    "chain_fp16 chain_fp32 chain_fp64": _THE_ONLY_ROW,
    "coalesced_read coalesced_write misaligned_read misaligned_write": _THE_ONLY_ROW,
    "dram_read l2_read": _THE_ONLY_ROW,
    # Validation
    "vectoradd relu": _along("size", 16 * _K, 256 * _K, 8 * _M, 32 * _M, 128 * _M),
    "matrixtranspose": _along("size", 128, 512, 3072, 4096, 8192),
    "fir": [*_along("size", 4 * _K), *_along("size", 256 * _K, taps="64")],
    "atax bicg": _along("size", 64, 256, 1024, 4096),
    "nbody": _along("size", 256, 2048, 16 * _K, 64 * _K),
    "matrixmultiplication matrixmult": _along("size", 64, 128, 256, 1024, 2048),
    "bitonicsort": _along("size", _K, 8 * _K),
    "sgemm_1 sgemm_2 sgemm_3 sgemm_4": _THE_ONLY_ROW,
    "copy mul add triad": [{"version": "0.9"}, {"version": "2.0"}],
    "roofline": _along("fma_steps", 0, 22, 80, 230),
    "empty plus gemm sync handwritten": _THE_ONLY_ROW,
}
_POINTS_OF = {benchmark: points for names, points in _POINTS.items() for benchmark in names.split()}
# There the width decides how many slots are filled. LLVM compiles no doubles for it.
_POINTS_WITH_BUNDLES = dict.fromkeys(
    ("mad_fp32", "mad_int32", "global_read"), _along("width", 1, 2, 4, 8, 16)
)


def select(rows: list[Row]) -> list[Row]:
    chosen: list[Row] = []
    for candidates in series([row for row in rows if is_usable(row)]):
        benchmark, chip = candidates[0].benchmark, candidates[0].chip
        for point in (_POINTS_WITH_BUNDLES if chip == "hd6970" else _POINTS_OF).get(benchmark, ()):
            nearest = min(candidates, key=lambda row: sum(_distances(row, point)))
            if max(_distances(nearest, point), default=0) <= math.log2(_FARTHEST) and nearest not in chosen:
                chosen.append(nearest)
    return chosen


def others(rows: list[Row], count: int) -> list[Row]:
    """Of each fitted series, some rows that `select` leaves out, drawn with a fixed seed."""
    chosen, drawn = select(rows), []
    for candidates in series([row for row in rows if is_usable(row) and row.part is Part.FIT]):
        if any(row in chosen for row in candidates):
            rest = [row for row in candidates if row not in chosen and _is_affordable(row)]
            drawn += random.Random(0).sample(rest, min(count, len(rest)))
    return drawn


def _is_affordable(row: Row) -> bool:
    return row.benchmark != "cache_reread" or row.number("footprint_kib") <= _K


def is_usable(row: Row) -> bool:
    """False for the rows that their sources call artefacts or unreliable."""
    if row.benchmark == "pointer_chase" and row.chip == "rx6900xt":
        return row.number("footprint_kib") <= _RX6900XT_IDLE_MEMORY_KIB
    return row.benchmark != "cache_reread" or row.spread_pct <= _LARGEST_SPREAD_PCT


def _distances(row: Row, point: Point) -> list[float]:
    """Text must match. Numbers are compared by ratio, with one added so that zero has a place."""
    return [
        (0 if row.parameters.get(name) == wanted else math.inf)
        if isinstance(wanted, str)
        else abs(math.log2((row.number(name) + 1) / (wanted + 1)))
        for name, wanted in point.items()
    ]
