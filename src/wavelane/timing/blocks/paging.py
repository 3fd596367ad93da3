"""Managed memory. A wave that touches a page on the host waits while the driver brings it over."""

from wavelane.native import native
from wavelane.timing.blocks.dma import move
from wavelane.timing.memory.links import reserve
from wavelane.timing.records import Gpu
from wavelane.timing.records.compute import NEVER
from wavelane.timing.records.memory import HOST_START, TICK_SHIFT
from wavelane.timing.records.system import MOST_LOGGED_FAULTS, Page, PageTable, Region


@native
def _migrate(gpu: Gpu, region: Region, index: int, to_host: bool) -> int:
    """Gives the cycles for which the link is busy with the page."""
    offset, pcie = index << gpu.paging.shift, gpu.memory.pcie
    size, device = min(1 << gpu.paging.shift, region.end - region.start - offset), region.physical + offset
    way = pcie.outward if to_host else pcie.inward
    before = way.busy_ticks
    move(gpu, device + HOST_START * to_host, device + HOST_START * (not to_host), size)
    return way.busy_ticks - before >> TICK_SHIFT


@native
def _evict(gpu: Gpu, table: PageTable) -> int:
    """The driver cannot see accesses, so the page that came first goes. Gives the cycles; zero for none."""
    victim, victim_index, earliest = table.last_region, 0, NEVER
    for number in range(table.region_count):
        region = table.regions[number]
        pages = region.pages
        if pages:
            for index in range((region.end - region.start - 1 >> gpu.paging.shift) + 1):
                if 0 < pages[index].order < earliest:
                    victim, victim_index, earliest = region, index, pages[index].order
    pages = victim.pages
    if earliest == NEVER or not pages:
        return 0
    pages[victim_index].order = 0
    gpu.paging.evictions += 1
    return 1 + _migrate(gpu, victim, victim_index, True)


@native
def _serve_fault(gpu: Gpu, table: PageTable, region: Region, index: int, page: Page) -> None:
    """The page stays where it is if the device has no room for managed memory at all."""
    paging, now, eviction = gpu.paging, gpu.memory.now, 0
    if paging.free_pages > 0:
        paging.free_pages -= 1
    else:
        eviction = _evict(gpu, table)
        if eviction == 0:
            return
    cycles = paging.fault_cycles + eviction + _migrate(gpu, region, index, False)
    start = reserve(paging.driver, now, cycles << TICK_SHIFT)
    paging.latest_order += 1
    page.order = paging.latest_order
    page.ready_at = max(start + cycles, gpu.memory.pcie.inward.link.free_tick >> TICK_SHIFT)
    paging.faults += 1
    paging.busy_cycles += cycles
    if paging.logged < MOST_LOGGED_FAULTS:
        fault = paging.log[paging.logged]
        fault.page, fault.evicts = region.start + (index << paging.shift), eviction > 0
        fault.start, fault.end = page.ready_at - cycles, page.ready_at
        paging.logged += 1


@native
def touch(gpu: Gpu, table: PageTable, region: Region, address: int) -> int:
    """The physical address in a managed region. A chip that cannot recover from faults goes to the host."""
    paging, pages, offset = gpu.paging, region.pages, address - region.start
    index = max(0, min(offset, region.end - region.start - 1)) >> paging.shift
    if pages:
        page = pages[index]
        if page.order == 0 and paging.recovers:
            _serve_fault(gpu, table, region, index, page)
        if page.order == 0:
            return HOST_START + region.physical + offset
        paging.awaited = max(paging.awaited, page.ready_at)
    return region.physical + offset
