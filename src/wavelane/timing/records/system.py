"""Page tables, migration and DMA."""

from wavelane.native import Array, Struct, inline
from wavelane.timing.records.memory import Link

BURST_BYTES = 4096
BURSTS_IN_FLIGHT = 32
MOST_LOGGED_FAULTS = 1 << 16


class Page(Struct):
    """Of managed memory. `timing/homes.py` owns these, so that they outlive a machine."""

    order: int  # in which it came to the device; zero while it is on the host
    ready_at: int


class Region(Struct):
    """An allocation."""

    start: int
    end: int
    physical: int
    pages: Array[Page] | None  # if it is managed


class PageTable(Struct):
    regions: Array[Region]  # sorted
    region_count: int
    last_region: Region


class Fault(Struct):
    page: int  # its device address
    start: int
    end: int
    evicts: bool


class Paging(Struct):
    """The driver's part: it serves one fault after another."""

    awaited: int  # when the pages of the latest access will all be there
    shift: int  # of the size of a page
    recovers: bool
    fault_cycles: int
    driver: Link = inline()
    free_pages: int
    latest_order: int
    faults: int
    evictions: int
    busy_cycles: int
    log: Array[Fault]
    logged: int


class Transfer(Struct):
    """What a DMA engine is copying."""

    is_running: bool
    to: int  # physical
    source: int  # negative for a fill
    remaining: int  # bytes
    wake_at: int
    engine: Link = inline()
    ticks: int  # for each byte
    latest: int  # of the times at which a burst is accepted
    oldest: int
    accepted: Array[int] = inline(BURSTS_IN_FLIGHT)  # a ring
