"""DRAM channels. Each stops now and then to refresh, and collects writes so as to turn its bus less often."""

from wavelane.native import native
from wavelane.timing.memory.links import spread
from wavelane.timing.records.memory import TICK_SHIFT, Dram, Memory


@native
def _channel_of(dram: Dram, physical: int) -> int:
    return spread(physical >> dram.interleave_shift, dram.channel_count, dram.channel_count)


@native
def _occupy(memory: Memory, index: int, ticks: int) -> int:
    """The cycle from which a channel does one more piece of work."""
    dram = memory.dram
    channel, interval = dram.channels[index], dram.refresh_interval_ticks
    start = max(channel.free_tick, memory.now << TICK_SHIFT)
    # The channels take turns to refresh.
    phase = (start - (memory.epoch << TICK_SHIFT) + interval // dram.channel_count * index) % interval
    working = interval - dram.refresh_ticks
    if phase >= working:
        start += interval - phase
        phase = 0
    channel.free_tick = start + ticks
    if phase + ticks > working:
        channel.free_tick += (phase + ticks) // working * dram.refresh_ticks
    dram.traffic.busy_ticks += ticks
    return start >> TICK_SHIFT


@native
def read(memory: Memory, physical: int, size: int) -> int:
    """When the channel gets to it."""
    dram = memory.dram
    index = _channel_of(dram, physical)
    dram.channels[index].has_read = True
    dram.traffic.reads += 1
    dram.traffic.bytes_read += size
    return _occupy(memory, index, size * dram.read_ticks)


@native
def write(memory: Memory, physical: int, size: int) -> int:
    """When the channel accepts it."""
    dram = memory.dram
    index = _channel_of(dram, physical)
    channel = dram.channels[index]
    dram.traffic.writes += 1
    dram.traffic.bytes_written += size
    channel.queued_writes += size
    if channel.queued_writes >= dram.write_batch:
        return _drain(memory, index)
    return max(memory.now, channel.free_tick - dram.write_batch * dram.write_ticks >> TICK_SHIFT)


@native
def _drain(memory: Memory, index: int) -> int:
    dram = memory.dram
    channel = dram.channels[index]
    ticks = channel.queued_writes * dram.write_ticks + dram.turnaround_ticks * channel.has_read
    channel.queued_writes, channel.has_read = 0, False
    return _occupy(memory, index, ticks)


@native
def finish_writes(memory: Memory) -> int:
    """When all channels are idle."""
    idle_at = memory.now
    for index in range(memory.dram.channel_count):
        channel = memory.dram.channels[index]
        if channel.queued_writes:
            _drain(memory, index)
        channel.has_read = False
        idle_at = max(idle_at, channel.free_tick >> TICK_SHIFT)
    return idle_at
