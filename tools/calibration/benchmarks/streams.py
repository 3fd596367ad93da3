"""The bandwidth of kernels in which each thread handles one double."""

import numpy as np

from tools.calibration.bench import Bench, Launch, blocks
from tools.calibration.measurements import Row
from tools.calibration.shortening import (
    FILLS,
    WRITTEN_L2S,
    Slice,
    resident_groups,
    sliced_seconds,
    stream_seconds,
    warm,
    warm_every_die,
)

_STREAM_ELEMENTS = 2**28 + 2
_WRAPPED_THREADS = 2**30 + 2
_LDS_STEP = 256
_LEAST_THREADS = 1 << 20  # at low occupancy a few fills would touch too few channels and banks


def limiting_lds(lds_per_cu: int, groups: int) -> int:
    """The least that the runtime, which divides one CU's LDS even in WGP mode, thinks allows `groups`."""
    return (lds_per_cu // (groups + 1) // _LDS_STEP + 1) * _LDS_STEP


def _slices(bench: Bench, row: Row, data: np.ndarray, threads: int, **macros: int) -> Slice:
    kernel = bench.kernel("stream.hip", "stream_read" if _is_read(row) else "stream_write", **macros)
    lds = limiting_lds(bench.hardware.lds.per_cu, row.count("groups_per_unit"))
    return lambda first, count: Launch(kernel, count, row.count("block"), [data, threads, first, 0], lds)


def _is_read(row: Row) -> bool:
    return row.benchmark.endswith("_read")


def _fills(row: Row, part: Slice) -> int:
    return max(FILLS, blocks(_LEAST_THREADS, resident_groups(part(0, 1)) * row.count("block")))


def stream(bench: Bench, row: Row) -> float:
    data = np.zeros(_STREAM_ELEMENTS)
    part = _slices(bench, row, data, data.size)
    reads, writes = ([data], []) if _is_read(row) else ([], [data])
    groups = blocks(data.size, row.count("block"))
    seconds = stream_seconds(bench, part, groups, reads=reads, writes=writes, fills=_fills(row, part))
    return data.nbytes / seconds / 1e9


def wrapped_stream(bench: Bench, row: Row) -> float:
    data, block = np.zeros(row.count("array_elements")), row.count("block")
    part = _slices(bench, row, data, _WRAPPED_THREADS, wrap=data.size)
    l2_bytes = bench.hardware.l2.size
    window = _fills(row, part) * resident_groups(part(0, 1))
    if not _is_read(row):  # both launches must end with as much to write back
        dirty_bytes = min(data.nbytes * bench.hardware.dies, l2_bytes)  # each die comes to hold its own copy
        window = max(window, blocks(WRITTEN_L2S * dirty_bytes, block * data.itemsize))

    lap = blocks(data.size, block)
    if data.nbytes > l2_bytes:
        warm(bench, *(([data], []) if _is_read(row) else ([], [data])))
    else:
        if data.nbytes <= l2_bytes // bench.hardware.dies:
            warm_every_die(bench, data)
        bench.profile(part(0, lap))
    # Groups go to the dies in turn, so each launch starts at a whole turn, as it would within the long one.
    dies = bench.hardware.dies
    window, start = (blocks(groups, dies) * dies for groups in (bench.shortened(window), lap))
    groups = blocks(_WRAPPED_THREADS, block)
    primer = part(start - dies, dies)
    seconds = sliced_seconds(
        bench, lambda first, count: part(start + first, count), window, groups, primer=primer
    )
    return _WRAPPED_THREADS * data.itemsize / seconds / 1e9


def back_to_back_scale(bench: Bench, row: Row) -> float:
    """Beyond the L2 the arrays do not swap roles here, which changes neither the footprint nor its order."""
    elements, block = row.count("elements"), row.count("block")
    source, scaled = np.zeros(elements), np.zeros(elements)
    kernel = bench.kernel("stream.hip", "scale")

    def part(first: int, count: int) -> Launch:
        start = first * block
        return Launch(kernel, count, block, [scaled[start:], source[start:], elements - start])

    groups = blocks(elements, block)
    if 2 * source.nbytes <= bench.hardware.l2.size:
        pair = [part(0, groups), Launch(kernel, groups, block, [source, scaled, elements])]
        seconds = bench.seconds_in_a_queue(2 * pair)
    else:
        seconds = stream_seconds(bench, part, groups, reads=[source], writes=[scaled], queued=True)
    return 2 * source.nbytes / seconds / 1e9
