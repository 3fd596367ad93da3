"""Chains of dependent loads."""

import math

import numpy as np

from tools.calibration.bench import Bench, Launch
from tools.calibration.measurements import Row
from tools.calibration.shortening import FAR_BEYOND, sliced_seconds

_SLOT_WORDS = 16
_HALF_WORDS = 8  # the words of a 64-byte line, and so the laps that read the same half of each slot
_UNROLL = 32
_STRANDS = 64
_MOST_SLOTS_FOR_WHOLE_LAPS = 2048
_SAMPLED_LOADS = 2048
_L2_FILLING_STEPS = 4096
_STEP_BYTES = 64


class Chain:
    """Each lap reads one word of every 128-byte slot, and the next lap the next word.

    The slots are scattered by a formula rather than shuffled, so that a warming kernel can follow the order
    without a table that would take up space in the caches. A long chain takes turns between strands, each of
    which hops from a start of its own; with one strand, pages would come round too evenly for a TLB.
    """

    def __init__(self, bench: Bench, slots: int) -> None:
        self._strands = _STRANDS if slots > _MOST_SLOTS_FOR_WHOLE_LAPS else 1
        self._length = slots // self._strands
        self.slots = slots = self._length * self._strands
        self.words = np.zeros(slots * _SLOT_WORDS, np.uint64)
        self._bench = bench
        hops = range(int(self._length * 0.618), self._length + 1)
        self._hop = next(hop for hop in hops if math.gcd(hop, self._length) == 1)
        self._starts = np.random.default_rng(0).integers(self._length, size=self._strands, dtype=np.uint32)
        self._starts[0] = 0
        self._chase = bench.kernel("latency.hip", "chase")

    def follow(self, first: int, loads: int, end: np.ndarray | None = None) -> Launch:
        """Links as much of the chain as the launch needs."""
        laps, places = np.divmod(np.arange(first, first + loads + 1), self.slots)
        steps, strands = np.divmod(places, self._strands)
        slots = (steps * self._hop + self._starts[strands]) % self._length * self._strands + strands
        indices = slots * _SLOT_WORDS + laps % _SLOT_WORDS
        self.words[indices[:-1]] = self._bench.gpu.address(self.words) + indices[1:] * self.words.itemsize
        return Launch(self._chase, 1, 1, [self.words[indices[0] :], loads, end])

    def lap(self, word: int) -> Launch:
        kernel = self._bench.kernel("latency.hip", "lap")
        return Launch(
            kernel, 1, 1024, [self.words[word:], self._starts, self._strands, self._length, self._hop]
        )


def share_of_switching_laps(laps: float) -> float:
    """Of the loads, those in a lap that reads the other half of each slot than the lap before."""
    if laps <= _HALF_WORDS:
        return 0
    runs, rest = divmod(laps, _HALF_WORDS)
    return (runs + min(rest, 1)) / laps


def pointer_chase(bench: Bench, row: Row) -> float:
    loads = row.count("loads")
    chain = Chain(bench, round(row.number("footprint_kib") * 1024 / (_SLOT_WORDS * 8)))
    if chain.slots > _MOST_SLOTS_FOR_WHOLE_LAPS:
        return _sampled_seconds(bench, chain, loads) * bench.hertz / loads
    window = bench.shortened(math.lcm(chain.slots * _SLOT_WORDS, _UNROLL))
    bench.profile(chain.follow(0, window))
    return sliced_seconds(bench, chain.follow, window, loads) * bench.hertz / loads


def _sampled_seconds(bench: Bench, chain: Chain, loads: int) -> float:
    """Times the start of a lap that stays in its half of the slots, and more of one that switches."""
    window = bench.shortened(min(_SAMPLED_LOADS, chain.slots // (16 * _UNROLL) * _UNROLL))
    if 8 * window > chain.slots:
        raise ArithmeticError("longer samples would not stay within one lap")
    switching = share_of_switching_laps(loads / chain.slots)
    if chain.words.nbytes <= FAR_BEYOND * bench.cache_bytes:
        for word in (_HALF_WORDS, 0) if switching else (0,):
            bench.profile(chain.lap(word))
    bench.profile(chain.follow(0, _UNROLL))  # brings the code into L2

    def seconds_from(start: int) -> float:
        return sliced_seconds(bench, lambda first, count: chain.follow(start + first, count), window, loads)

    staying = seconds_from(_UNROLL)
    if not switching:
        return staying
    return (1 - switching) * staying + switching * seconds_from(
        _HALF_WORDS * chain.slots + _UNROLL + 3 * window
    )


def steps(bench: Bench, first: int, again: int) -> Launch:
    data = np.zeros(max(first, again, 1) * _STEP_BYTES, np.uint8)
    return Launch(bench.kernel("steps.S", "steps", first=first, again=again), 1, 64, [data])


def step_slope(bench: Bench, row: Row) -> float:
    """Nanoseconds for each further load, with cold code."""
    loads = row.count("loads")

    def seconds(further: int) -> float:
        bench.gpu.flush_caches()
        first = _L2_FILLING_STEPS if row.benchmark == "l2_read" else 0
        return bench.seconds(steps(bench, first, further))

    return (seconds(loads) - seconds(0)) / loads * 1e9
