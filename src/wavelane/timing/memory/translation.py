"""From device addresses to physical ones, and the TLB that a CU keeps for that."""

from wavelane.native import native
from wavelane.timing.memory.tags import ARRIVAL_SHIFT, FETCHED, claim
from wavelane.timing.records.memory import Cache, Memory


@native
def physical_address(memory: Memory, address: int) -> int:
    """One that is a little outside an allocation moves with the allocation before it."""
    region = memory.last_region
    if not region.start <= address < region.end:
        low, high = 0, memory.region_count
        while high - low > 1:
            middle = (low + high) >> 1
            if memory.regions[middle].start <= address:
                low = middle
            else:
                high = middle
        memory.last_region = region = memory.regions[low]
    return address - region.start + region.physical


@native
def translated_at(tlb: Cache, physical: int, time: int) -> int:
    entry, level = claim(tlb, physical, False), tlb.level
    if entry.state:
        level.traffic.hits += 1
    else:
        level.traffic.misses += 1
        entry.state = time + level.latency << ARRIVAL_SHIFT | FETCHED
    return max(time, entry.state >> ARRIVAL_SHIFT)
