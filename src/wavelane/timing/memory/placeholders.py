"""Lines that stand for those which the skipped parts of a launch would have brought into a cache."""

from wavelane.native import native
from wavelane.timing.memory.caches import all_sectors
from wavelane.timing.memory.links import scramble
from wavelane.timing.memory.tags import DIRTY_SECTORS, FETCHED, claim
from wavelane.timing.records.memory import Cache

ALL_DIRTY = 1 << 31
_START = 1 << 58  # no access has such an address


@native
def add_placeholders(cache: Cache, count: int, dirty_share: int) -> None:
    """What they replace is dropped, as the time to write it back belongs to what was skipped."""
    level = cache.level
    for number in range(level.placeholders, level.placeholders + count):
        line = claim(cache, _START + (number << level.line_shift), False)
        is_dirty = scramble(number) < dirty_share
        line.state = FETCHED | all_sectors(level) * is_dirty
        cache.dirty_lines += is_dirty - (cache.evicted.state & DIRTY_SECTORS != 0)
    level.placeholders += count
    level.traffic.claims -= count
