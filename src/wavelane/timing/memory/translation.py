"""From device addresses to physical ones, through a CU's TLB and the one that all CUs share."""

from wavelane.native import native
from wavelane.timing.memory.pcie import is_on_host
from wavelane.timing.memory.tags import ARRIVAL_SHIFT, FETCHED, claim
from wavelane.timing.records.memory import Cache, Memory
from wavelane.timing.records.system import PageTable, Region


@native
def region_of(table: PageTable, address: int) -> Region:
    """An address that is a little outside an allocation moves with the allocation before it."""
    region = table.last_region
    if not region.start <= address < region.end:
        low, high = 0, table.region_count
        while high - low > 1:
            middle = (low + high) >> 1
            if table.regions[middle].start <= address:
                low = middle
            else:
                high = middle
        table.last_region = region = table.regions[low]
    return region


@native
def fragment_of(memory: Memory, physical: int) -> int:
    """The number of the contiguous pages that one entry of a TLB covers. The host's are fewer."""
    if is_on_host(physical):
        return ~(physical >> memory.host_fragment_shift)
    return physical >> memory.fragment_shift


@native
def _shared_entry_at(tlb: Cache, fragment: int, time: int) -> int:
    """Until it is full, it still has the entries of whoever filled the buffers."""
    entry, level = claim(tlb, fragment, False), tlb.level
    if not entry.state and not tlb.evicted.state:
        entry.state = FETCHED
    if entry.state:
        level.traffic.hits += 1
    else:
        level.traffic.misses += 1
        walkers = tlb.slices[0]
        done = max(time, walkers.misses[walkers.next_miss]) + level.latency
        walkers.misses[walkers.next_miss] = done
        walkers.next_miss = (walkers.next_miss + 1) % level.most_misses
        entry.state = done << ARRIVAL_SHIFT | FETCHED
    return max(time, entry.state >> ARRIVAL_SHIFT)


@native
def translated_at(memory: Memory, tlb: Cache, fragment: int, time: int) -> int:
    entry, level = claim(tlb, fragment, False), tlb.level
    if entry.state:
        level.traffic.hits += 1
    else:
        level.traffic.misses += 1
        arrival = _shared_entry_at(memory.shared_tlb, fragment, time) + level.latency
        entry.state = arrival << ARRIVAL_SHIFT | FETCHED
    return max(time, entry.state >> ARRIVAL_SHIFT)
