"""DMA engines. They go past the caches, and take their turns on the link and in DRAM with the kernels."""

from wavelane.native import native
from wavelane.timing.memory import dram
from wavelane.timing.memory.links import reserve
from wavelane.timing.memory.pcie import cross, is_on_host
from wavelane.timing.memory.tags import forget
from wavelane.timing.records import Gpu, Outcome
from wavelane.timing.records.memory import Cache, Memory
from wavelane.timing.records.system import BURST_BYTES, BURSTS_IN_FLIGHT, Transfer


@native
def _drop_lines(cache: Cache, physical: int, size: int) -> None:
    shift = cache.level.line_shift
    if cache.holds_lines:
        for line in range(physical >> shift, (physical + size - 1 >> shift) + 1):
            forget(cache, line << shift)


@native
def _use_dram(memory: Memory, physical: int, size: int, writes: bool) -> int:
    time, end, shift = memory.now, physical + size, memory.dram.interleave_shift
    while physical < end:
        piece = min(end, (physical >> shift) + 1 << shift) - physical
        time = max(
            time, dram.write(memory, physical, piece) if writes else dram.read(memory, physical, piece)
        )
        physical += piece
    return time


@native
def move(gpu: Gpu, to: int, source: int, size: int) -> int:
    """When both ends have got to so many bytes."""
    memory, pcie = gpu.memory, gpu.memory.pcie
    read = memory.now
    if is_on_host(source):
        read = cross(memory, pcie.inward, size)
    elif source >= 0:
        read = _use_dram(memory, source, size, False)
    if is_on_host(to):
        return max(read, cross(memory, pcie.outward, size))
    for index in range(gpu.l2_count):
        _drop_lines(gpu.l2s[index], to, size)
    last_cache = gpu.l2s[0].below
    if last_cache:
        _drop_lines(last_cache, to, size)
    return max(read, _use_dram(memory, to, size, True))


@native
def _send_burst(gpu: Gpu, transfer: Transfer) -> None:
    size = min(BURST_BYTES, transfer.remaining)
    sent = reserve(transfer.engine, gpu.memory.now, size * transfer.ticks)
    accepted = transfer.accepted[transfer.oldest] = max(sent, move(gpu, transfer.to, transfer.source, size))
    transfer.oldest = (transfer.oldest + 1) % BURSTS_IN_FLIGHT
    transfer.latest = max(transfer.latest, accepted)
    transfer.to += size
    transfer.source += size
    transfer.remaining -= size
    transfer.wake_at = transfer.accepted[transfer.oldest] if transfer.remaining else transfer.latest
    gpu.work += 1


@native
def run_transfers(gpu: Gpu) -> None:
    """For one stride."""
    end = gpu.memory.now + gpu.stride
    for index in range(gpu.transfer_count):
        transfer = gpu.transfers[index]
        while transfer.is_running and transfer.wake_at < end:
            if transfer.remaining:
                _send_burst(gpu, transfer)
            else:
                transfer.is_running, gpu.outcome = False, Outcome.TRANSFER_ENDED
                gpu.running_transfers -= 1
        if transfer.is_running:
            gpu.next_stride = min(gpu.next_stride, transfer.wake_at & -gpu.stride)
