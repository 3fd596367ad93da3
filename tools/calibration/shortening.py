"""Times long launches by simulating short parts of them."""

from collections.abc import Callable, Sequence

import numpy as np

from tools.calibration.bench import Bench, Launch, blocks

# Given the first unit of work and a number of units, the launch that does only those.
Slice = Callable[[int, int], Launch]

FILLS = 4  # a shortened grid is this many times what the chip holds at once
FAR_BEYOND = 4  # times the caches' size: nothing read so long ago is still there
WRITTEN_L2S = 3  # a launch starts with L2 clean, and its stores settle only after filling it several times
_TURNOVER = 1.25  # times the caches' size: enough traffic to replace all that they hold
_SWEEP_GROUP_SIZE = 256
_SWEEP_GROUP_BYTES = 32 << 10
_SWEEP_ARRAYS = 3


def extrapolate(seconds_of: Callable[[int, int], float], window: int, total: float) -> float:
    """The time of `total` units of work, from that of `window` units and that of the next 2 x `window`.

    The two share their launch overhead, ramp and tail, so the line through them counts those once.
    """
    once = seconds_of(0, window)
    twice = seconds_of(window, 2 * window)
    return once + (twice - once) * (total - window) / window


def sliced_seconds(
    bench: Bench, part: Slice, window: int, total: float, queued: bool = False, primer: Launch | None = None
) -> float:
    """`primer` is a small launch that goes before each part, so that both find the code in L2."""

    def seconds_of(first: int, count: int) -> float:
        if primer:
            bench.profile(primer)
        return bench.seconds(part(first, count), queued=queued)

    return extrapolate(seconds_of, window, total)


def resident_groups(launch: Launch) -> int:
    return launch.kernel.occupancy(launch.group_size, lds=launch.lds).groups


def stream_seconds(
    bench: Bench,
    part: Slice,
    groups: int,
    *,
    reads: Sequence[np.ndarray] = (),
    writes: Sequence[np.ndarray] = (),
    fills: int = FILLS,
    queued: bool = False,
) -> float:
    """Of a launch, one of many alike, whose groups go through the arrays once from start to end."""
    footprint = sum(array.nbytes for array in (*reads, *writes))
    window = fills * resident_groups(part(0, 1))
    if writes:
        window = max(window, blocks(WRITTEN_L2S * bench.hardware.l2.size * groups, footprint))
    window = bench.shortened(window)
    if groups <= 3 * window or footprint <= bench.hardware.l2.size:
        return bench.warm_seconds(part(0, groups), queued=queued)
    warm(bench, reads, writes)
    dies = bench.hardware.dies
    return sliced_seconds(bench, part, window, groups, queued, primer=part(groups - dies, dies))


def warm(bench: Bench, reads: Sequence[np.ndarray] = (), writes: Sequence[np.ndarray] = ()) -> None:
    """Leaves the caches as a pass through the arrays, side by side, would. The arrays are equally long."""
    arrays = [array.reshape(-1).view(np.uint8) for array in (*reads, *writes)]
    footprint = sum(array.nbytes for array in arrays)
    bench.gpu.flush_caches()
    if not writes and footprint > FAR_BEYOND * bench.cache_bytes:
        return
    length = arrays[0].nbytes
    skipped = max(0, length - int(_TURNOVER * bench.cache_bytes) // len(arrays))
    tails = [array[skipped - skipped % _SWEEP_GROUP_BYTES :] for array in arrays]
    bench.profile(sweep(bench, tails[: len(reads)], tails[len(reads) :]))


def warm_every_die(bench: Bench, array: np.ndarray) -> None:
    """For an array that each die's L2 would come to hold whole."""
    bench.profile(sweep(bench, [array], [], copies=bench.hardware.dies))


def sweep(bench: Bench, reads: Sequence[np.ndarray], writes: Sequence[np.ndarray], copies: int = 1) -> Launch:
    """Touches every byte with few instructions. `copies` groups in a row share each piece."""
    kernel = bench.kernel("sweep.cl", "sweep", reads=len(reads), writes=len(writes), copies=copies)
    arrays = [*reads, *writes]
    length = arrays[0].nbytes
    pointers = arrays + [None] * (_SWEEP_ARRAYS - len(arrays))
    groups = blocks(length, _SWEEP_GROUP_BYTES) * copies
    return Launch(kernel, groups, _SWEEP_GROUP_SIZE, [*pointers, length // 16, None])
