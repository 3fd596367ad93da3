"""Peak arithmetic rates and memory bandwidth, as clpeak and OpenCL-Benchmark measure them."""

from typing import NamedTuple

import numpy as np

from tools.calibration.bench import Bench, Launch
from tools.calibration.measurements import Row
from tools.calibration.shortening import Slice, resident_groups, sliced_seconds, stream_seconds

_TYPES = {"fp16": "half", "fp32": "float", "fp64": "double", "int32": "uint"}
_PER_ITERATION = 16
_VISITS = 16
_FILLS = 2  # each thread does a great deal
_ARITHMETIC_FILLS = 12  # one group more or less on a CU must not show
_CLPEAK_BLOCK = 256
_CLPEAK_FLOATS = 2**29
_OPENCL_BLOCK = 64
_OPENCL_THREADS = 2**24


class Layout(NamedTuple):
    """Distances in vectors."""

    group_step: int
    thread_step: int
    step: int  # between a thread's visits


def multiply_add(bench: Bench, kind: str, width: int, operations: int, block: int) -> Slice:
    """`operations` counts a thread's scalar multiply-adds."""
    iterations = operations // (_PER_ITERATION * width)
    kernel = bench.kernel(
        "peak.cl", "multiply_add", "-cl-mad-enable", type=_TYPES[kind], width=width, iterations=iterations
    )
    return lambda _, groups: Launch(kernel, groups, block, [np.zeros(groups * block), 3.0])


def _operations_a_second(
    bench: Bench, row: Row, width: int, operations: int, block: int, groups: int, queued: bool
) -> float:
    """Filling a whole chip with such long waves several times would take minutes, so a part stands for it."""
    cus = bench.hardware.cus
    bench.keep_one_unit_per_engine()
    part = multiply_add(bench, row.benchmark.partition("_")[2], width, operations, block)
    bench.profile(part(0, bench.hardware.dies))  # brings the code into L2
    window = bench.shortened(_ARITHMETIC_FILLS * resident_groups(part(0, 1)))
    seconds = sliced_seconds(bench, part, window, groups * bench.hardware.cus / cus, queued)
    if queued:  # with no pause between launches, the governor settles
        seconds *= bench.throttling(part(0, window))
    return 2 * operations * block * groups / seconds


def clpeak_mad(bench: Bench, row: Row) -> float:
    units = bench.hardware.cus // bench.hardware.cu.per_wgp
    groups = units * (512 if row.benchmark == "mad_fp64" else 2048)
    operations = 1024 if row.benchmark == "mad_int32" else 2048
    return _operations_a_second(bench, row, row.count("width"), operations, _CLPEAK_BLOCK, groups, True) / 1e9


def opencl_chain(bench: Bench, row: Row) -> float:
    width = 2 if row.benchmark == "chain_fp16" else 1
    operations = 2 * width * (128 if row.benchmark == "chain_fp64" else 512)
    groups = _OPENCL_THREADS // _OPENCL_BLOCK
    return _operations_a_second(bench, row, width, operations, _OPENCL_BLOCK, groups, False) / 1e12


def sixteen(
    bench: Bench, data: np.ndarray, width: int, block: int, layout: Layout, sums: np.ndarray | None
) -> Slice:
    """Each thread sums sixteen vectors or, without `sums`, writes them."""
    name, results = ("write_sixteen", []) if sums is None else ("read_sixteen", [sums])
    kernel = bench.kernel("peak.cl", name, type="float", width=width, block=block, **layout._asdict())
    return lambda first, count: Launch(kernel, count, block, [data, first, *results])


def sixteen_in_passes(
    bench: Bench, data: np.ndarray, width: int, block: int, part_width: int, sums: np.ndarray
) -> Slice:
    """As `sixteen`, but a thread reads one part of all its vectors before the next part."""
    parts = width // part_width
    layout = Layout(block * _VISITS * parts, parts, block * parts)
    macros = {"type": "float", "width": part_width, "block": block, **layout._asdict()}
    kernel = bench.kernel("peak.cl", "read_in_passes", **macros)
    return lambda first, count: Launch(kernel, count, block, [data, first, sums, parts])


def clpeak_read(bench: Bench, row: Row) -> float:
    floats = _CLPEAK_FLOATS // (1 if bench.hardware.memory.capacity > 4 * _CLPEAK_FLOATS else 4)
    data, width, block = np.zeros(floats, np.float32), row.count("width"), _CLPEAK_BLOCK
    threads = data.size // (width * _VISITS)
    sums = np.zeros(threads, np.float32)
    layouts = Layout(block * _VISITS, 1, block), Layout(block, 1, threads)
    if "part_width" in row.parameters:
        parts = [sixteen_in_passes(bench, data, width, block, min(width, row.count("part_width")), sums)]
    else:
        parts = [sixteen(bench, data, width, block, layout, sums) for layout in layouts]
    seconds = min(
        stream_seconds(bench, part, threads // block, reads=[data], fills=_FILLS, queued=True)
        for part in parts
    )
    return data.nbytes / seconds / 1e9


def opencl_memory(bench: Bench, row: Row) -> float:
    data, block = np.zeros(_OPENCL_THREADS * _VISITS, np.float32), _OPENCL_BLOCK
    is_coalesced, is_read = row.benchmark.startswith("coalesced"), row.benchmark.endswith("read")
    layout = Layout(block, 1, _OPENCL_THREADS) if is_coalesced else Layout(block * _VISITS, _VISITS, 1)
    part = sixteen(bench, data, 1, block, layout, np.zeros(_OPENCL_THREADS, np.float32) if is_read else None)
    # Another array warms the caches, since the end of this one holds a part of every coalesced group.
    stand_in = np.zeros(data.shape, data.dtype)
    reads, writes = ([stand_in], []) if is_read else ([], [stand_in])
    seconds = stream_seconds(bench, part, _OPENCL_THREADS // block, reads=reads, writes=writes, fills=_FILLS)
    return data.nbytes / seconds / 1e9
