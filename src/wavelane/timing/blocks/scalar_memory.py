"""Scalar loads and stores, through the cache that a few CUs share."""

from wavelane.native import lowest_one, native
from wavelane.timing.blocks.counters import count_out_of_order
from wavelane.timing.blocks.line_requests import locate
from wavelane.timing.memory.caches import access
from wavelane.timing.memory.links import reserve
from wavelane.timing.records import Gpu, Wave
from wavelane.timing.records.memory import SECTOR_BYTES, SECTOR_SHIFT
from wavelane.timing.records.operation import Slot


@native
def _transfer(gpu: Gpu, wave: Wave, first: int, last: int, now: int) -> int:
    """The bytes from `first` to `last`, in the way that `memory.request` says."""
    memory, cache = gpu.memory, wave.simd.cu.scalar_cache
    level, request, done, gpu.paging.awaited = cache.level, memory.request, now, 0
    ticks = (last + 1 - first) * gpu.design.scalar_ticks
    level.traffic.busy_ticks += ticks
    start = max(now, reserve(cache.slices[0].port, memory.now, ticks))
    for line in range(first >> level.line_shift, (last >> level.line_shift) + 1):
        address = line << level.line_shift
        lowest = max(first - address, 0) >> SECTOR_SHIFT
        highest = min(last - address, (1 << level.line_shift) - 1) >> SECTOR_SHIFT
        request.physical, request.sectors = locate(gpu, wave, address), (2 << highest) - (1 << lowest)
        done = max(done, access(memory, cache, start) + max(0, gpu.paging.awaited - start))
        wave.operation.tally.lines += 1
    return done


@native
def count_scalar(wave: Wave, now: int, done: int) -> None:
    slots = wave.operation.counts
    while slots:
        slot = lowest_one(slots)
        slots &= slots - 1
        count_out_of_order(wave, slot, now if slot == Slot.TRANSLATION else done)


@native
def issue_scalar_memory(gpu: Gpu, wave: Wave, now: int) -> None:
    log, request = wave.launch.log, gpu.memory.request
    done = now + wave.simd.cu.scalar_cache.level.latency
    for index in range(log.count):
        piece = log.pieces[index]
        if piece.enabled:
            request.direction, request.scope, request.repeats = piece.direction, piece.scope, 1
            request.is_streaming, request.is_partial = False, piece.size < SECTOR_BYTES
            done = max(
                done, _transfer(gpu, wave, piece.addresses[0], piece.addresses[0] + piece.size - 1, now)
            )
    wave.operation.tally.latency += done - now
    count_scalar(wave, now, done)
