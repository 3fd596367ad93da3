"""The history of each line of memory, and the accesses that join it without a look at earlier ones."""

from wavelane.checks.records import Access, Checker, Line, Manner, Reach, Region, Step
from wavelane.checks.records.shadow import LINE_SHIFT, LINES_PER_PAGE
from wavelane.checks.records.waves import WAVE_BITS
from wavelane.checks.tracking.bits import bytes_of
from wavelane.native import native, prefetch
from wavelane.semantics.wave import Space


@native
def manner_of(step: Step, region: Region, writes: bool) -> Manner:
    return step.manners[2 * (region.space == Space.LDS) + writes]


@native
def may_release(checker: Checker, manner: Manner) -> bool:
    return checker.has_observers and manner.writes and (manner.reach != Reach.NONE or manner.may_be_flag)


@native
def discard(checker: Checker, access: Access) -> None:
    access.next, checker.free_access = checker.free_access, access


@native
def _enter_epoch(checker: Checker, region: Region, line: Line) -> None:
    if line.epoch < region.settled_epoch:
        access = line.latest
        while access:
            following = access.next
            discard(checker, access)
            access = following
        line.latest, line.plain, line.written = None, 0, 0
    line.epoch, line.by_visitor, line.by_others, line.by_two = region.epoch, 0, 0, 0


@native
def visit(checker: Checker, region: Region, number: int) -> Line:
    page = region.pages[number // LINES_PER_PAGE]
    if not page:
        page = region.pages[number // LINES_PER_PAGE] = checker.pages[checker.page_count]
        checker.page_count += 1
    line = page.lines[number % LINES_PER_PAGE]
    if line.epoch != region.epoch:
        _enter_epoch(checker, region, line)
    visitor = checker.wave.serial >> (0 if region.space == Space.LDS else WAVE_BITS)
    if line.visitor != visitor:
        line.visitor, line.by_others, line.by_visitor = visitor, line.by_others | line.by_visitor, 0
    return line


@native
def expect_visit(region: Region, offset: int) -> None:
    """Scattered lanes would otherwise miss the host's caches one after the other."""
    number = offset >> LINE_SHIFT
    prefetch(region.host, offset)
    page = region.pages[number // LINES_PER_PAGE]
    if page:
        prefetch(page.lines[number % LINES_PER_PAGE], 0)


@native
def remember(checker: Checker, line: Line, manner: Manner, mask: int) -> Access:
    access = checker.free_access
    if access:
        checker.free_access = access.next
    else:
        access = checker.spare_accesses[checker.spare_access_count - 1]
        checker.spare_access_count -= 1
    access.bytes, access.time, access.wave, access.manner = mask, checker.time, checker.wave.serial, manner
    access.release, access.next, line.latest = None, line.latest, access
    line.plain |= 0 if manner.accumulates else mask
    line.written |= mask if manner.writes else 0
    line.by_two |= mask & line.by_others
    line.by_visitor |= mask
    return access


@native
def _known_bytes(checker: Checker, region: Region, line: Line) -> int:
    """Where all that could race with this access races with one like it too, which is in the history."""
    if checker.has_observers:
        return 0
    if region.space == Space.LDS:
        return line.by_visitor | line.by_two
    return line.by_others if checker.group_count == 1 else 0


@native
def _is_simple(checker: Checker, region: Region, line: Line, manner: Manner, mask: int) -> bool:
    """Whether the history has nothing that it could race with, or that it ought to replace."""
    if mask & ((line.written if not manner.accumulates else 0) | (line.plain if manner.writes else 0)):
        return False
    return mask & (line.by_visitor | line.by_two) & ~_known_bytes(checker, region, line) == 0


@native
def _is_defined(region: Region, manner: Manner, number: int, mask: int) -> bool:
    return not manner.reads or not region.defined or mask & ~region.defined[number] == 0


@native
def _note(checker: Checker, region: Region, line: Line, manner: Manner, mask: int) -> None:
    if mask & (line.plain | line.written) & _known_bytes(checker, region, line) != mask:
        remember(checker, line, manner, mask)


@native
def note_line_if_simple(checker: Checker, region: Region, manner: Manner, number: int, mask: int) -> bool:
    """In a region that has a history."""
    line = visit(checker, region, number)
    if not (_is_defined(region, manner, number, mask) and _is_simple(checker, region, line, manner, mask)):
        return False
    if manner.writes and region.defined:
        region.defined[number] |= mask
    _note(checker, region, line, manner, mask)
    return True


@native
def note_if_simple(checker: Checker, region: Region, manner: Manner, offset: int, length: int) -> bool:
    """Most accesses find their bytes defined and uncontested, and are done with here."""
    lines = range(offset >> LINE_SHIFT, (offset + length - 1 >> LINE_SHIFT) + 1)
    for number in lines:
        mask = bytes_of(offset, length, number)
        if not _is_defined(region, manner, number, mask):
            return False
        if region.pages and not _is_simple(checker, region, visit(checker, region, number), manner, mask):
            return False
    for number in lines:
        mask = bytes_of(offset, length, number)
        if manner.writes and region.defined:
            region.defined[number] |= mask
        if region.pages:
            line = region.pages[number // LINES_PER_PAGE].lines[number % LINES_PER_PAGE]
            _note(checker, region, line, manner, mask)
    return True
