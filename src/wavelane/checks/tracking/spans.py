"""Watches each access just before it is made, and gathers its lanes into spans."""

from wavelane.checks.kinds.out_of_bounds import note_outside
from wavelane.checks.kinds.uninitialized import look_at_memory
from wavelane.checks.records import Caller, Checker, Manner, Region
from wavelane.checks.records.shadow import LINE_BYTES, LINE_SHIFT
from wavelane.checks.records.steps import WHOLE_DWORD
from wavelane.checks.records.waves import GATHERED_LINES, MOST_SPAN_BYTES, MOST_SPANS
from wavelane.checks.tracking.bits import low_bits
from wavelane.checks.tracking.lines import (
    expect_visit,
    manner_of,
    may_release,
    note_if_simple,
    note_line_if_simple,
)
from wavelane.checks.tracking.twin import make_twin
from wavelane.engine.state import MOST_LANES, Direction, WaveState
from wavelane.native import count_ones, lowest_one, native
from wavelane.semantics.wave import PRIVATE_APERTURE, SCRATCH_ADDRESS, SHARED_APERTURE, Space

_SHORT_RUN = 8  # lanes; shorter runs are cheaper to take lane by lane


@native
def _region_at(checker: Checker, address: int) -> Region:
    """The last that starts at or before a global address."""
    if 0 <= address - checker.last_region.start < checker.last_region.size:
        return checker.last_region
    if address >> 32 == SHARED_APERTURE >> 32:
        return checker.wave.group.lds
    if address >> 32 == SCRATCH_ADDRESS >> 32:
        return checker.wave.scratch
    first, count = 0, checker.region_count
    while count > 1:
        half = count >> 1
        first += half if checker.regions[first + half].start <= address else 0
        count -= half
    checker.last_region = checker.regions[first]
    return checker.last_region


@native
def _add_span(checker: Checker, region: Region, offset: int, length: int, lanes: int) -> None:
    if checker.span_count == MOST_SPANS or checker.span_bytes + length > MOST_SPAN_BYTES:
        checker.is_too_large = True
        return
    request, span, saved = checker.context.request, checker.spans[checker.span_count], checker.span_bytes
    checker.span_count += 1
    checker.span_bytes += length
    span.region, span.offset, span.length, span.lanes, span.saved = region, offset, length, lanes, saved
    span.size, span.direction, span.is_undefined = min(request.size, length), request.direction, False
    if request.direction != Direction.LOAD:
        before, host = checker.before, region.host
        for index in range(length):
            before[saved + index] = host[offset + index]
    if request.direction != Direction.STORE and region.defined:
        look_at_memory(checker, span)


@native
def _add_private(checker: Checker, address: int, lanes: int) -> None:
    """Lanes in a row that use one private address. Scratch memory interleaves their dwords."""
    scratch, size, done = checker.wave.scratch, checker.context.request.size, 0
    while done < size:
        place = address + done
        if place >= checker.wave.state.scratch_size:
            note_outside(checker, Space.PRIVATE, address, lanes, done)
            return
        start, length = (place & ~3) * checker.lanes + (place & 3), min(size - done, 4 - (place & 3))
        if length == 4:
            _add_inside(checker, scratch, start + 4 * lowest_one(lanes), 4 * count_ones(lanes), lanes)
        else:
            for lane in range(lowest_one(lanes), lowest_one(lanes) + count_ones(lanes)):
                _add_inside(checker, scratch, start + 4 * lane, length, 1 << lane)
        done += length


@native
def _needs_span(checker: Checker, manner: Manner) -> bool:
    return (manner.writes and bool(checker.origin)) or manner.observes or may_release(checker, manner)


@native
def _add_inside(checker: Checker, region: Region, offset: int, length: int, lanes: int) -> None:
    manner = manner_of(checker.step, region, checker.context.request.direction != Direction.LOAD)
    checker.wave.has_written |= manner.writes and bool(region.pages)
    if _needs_span(checker, manner) or not note_if_simple(checker, region, manner, offset, length):
        _add_span(checker, region, offset, length, lanes)


@native
def _is_private(checker: Checker, address: int) -> bool:
    space = checker.context.request.space
    return space == Space.PRIVATE or (space == Space.FLAT and address >> 32 == PRIVATE_APERTURE >> 32)


@native
def _reach(checker: Checker, address: int) -> tuple[Region, int, int]:
    """The region that an address means, its offset there, and how far this access may go."""
    request = checker.context.request
    region = checker.wave.group.lds if request.space == Space.LDS else _region_at(checker, address)
    is_lds = region.space == Space.LDS
    checker.reaches_lds |= is_lds
    checker.reaches_memory |= not is_lds
    offset = address - region.start if region.space == Space.GLOBAL else address & WHOLE_DWORD
    limit = region.size if request.direction == Direction.LOAD else region.writable_size
    return region, offset, min(limit, request.lds_limit) if is_lds else limit


@native
def _add_run(checker: Checker, address: int, length: int, lanes: int) -> bool:
    """False if the lanes must be taken one by one."""
    region, offset, limit = _reach(checker, address)
    is_one_access: bool = length == checker.context.request.size
    if _is_private(checker, address):
        if is_one_access:
            _add_private(checker, address & WHOLE_DWORD, lanes)
        return is_one_access
    inside = min(length, limit - offset) if 0 <= offset < limit else 0
    if inside == length:
        _add_inside(checker, region, offset, length, lanes)
    elif is_one_access:
        if inside:
            _add_span(checker, region, offset, inside, lanes)
        note_outside(
            checker, Space.LDS if region.space == Space.LDS else Space.GLOBAL, address, lanes, inside
        )
    return inside == length or is_one_access


@native
def _gather(checker: Checker, region: Region, first: int, lanes: int, base: int, limit: int) -> int:
    """Sorts the lanes that stay within one line into `gatherings`. Returns the first lane of each."""
    addresses, size, leaders = checker.context.request.addresses, checker.context.request.size, 0
    while lanes:
        lane, lanes = lowest_one(lanes), lanes & lanes - 1
        offset = addresses[first + lane] - base
        number, start = offset >> LINE_SHIFT, offset & LINE_BYTES - 1
        if not 0 <= offset <= limit - size or start + size > LINE_BYTES:
            continue
        leader = checker.first_lanes[number & GATHERED_LINES - 1]
        line = checker.gatherings[leader]
        if not (leaders >> leader & 1) & (line.line_number == number):
            line, leaders = checker.gatherings[lane], leaders | 1 << lane
            checker.first_lanes[number & GATHERED_LINES - 1] = lane
            line.line_number, line.bytes, line.lanes = number, 0, 0
            expect_visit(region, offset)
        line.bytes |= low_bits(size) << start
        line.lanes |= 1 << lane
    return leaders


@native
def _skim(checker: Checker, first: int, lanes: int) -> int:
    """Notes the simple ones among scattered lanes, which nearly always share a region. Returns the others."""
    request = checker.context.request
    address = request.addresses[first + lowest_one(lanes)]
    region, offset, limit = _reach(checker, address)
    manner = manner_of(checker.step, region, request.direction != Direction.LOAD)
    if _is_private(checker, address) or not region.pages or _needs_span(checker, manner):
        return lanes
    leaders = _gather(checker, region, first, lanes, address - offset, limit)
    checker.wave.has_written |= manner.writes and leaders != 0
    while leaders:
        line, leaders = checker.gatherings[lowest_one(leaders)], leaders & leaders - 1
        if note_line_if_simple(checker, region, manner, line.line_number, line.bytes):
            lanes &= ~line.lanes
    return lanes


@native
def _run_ends(lanes: int, follows: int) -> int:
    return lanes & ~(follows & lanes >> 1 & low_bits(MOST_LANES - 1))


@native
def _add_piece(checker: Checker, piece: int) -> None:
    """Lanes whose addresses follow each other, or are the same, are taken as one run."""
    request, follows = checker.context.request, 0
    addresses, first, size = request.addresses, piece * MOST_LANES, request.size
    for lane in range(1, checker.lanes + 1):
        distance = addresses[first + lane] - addresses[first + lane - 1]
        follows |= ((distance == 0) | (distance == size)) << lane - 1
    enabled = request.enabled[piece]
    if count_ones(_run_ends(enabled, follows)) * _SHORT_RUN > checker.lanes:
        enabled = _skim(checker, first, enabled)
    ends = _run_ends(enabled, follows)
    while ends:
        start, end = lowest_one(enabled), lowest_one(ends)
        address, lanes = addresses[first + start], enabled & (ends ^ ends - 1)
        ends, enabled = ends & ends - 1, enabled & ~lanes
        if not _add_run(checker, address, addresses[first + end] - address + size, lanes):
            for lane in range(start, end + 1):
                _add_run(checker, addresses[first + lane], size, 1 << lane)


@native
def observe(state: WaveState, caller: Caller) -> None:
    checker = caller.checker
    request, was_defined = checker.context.request, not checker.origin
    while True:
        for piece in range(request.pieces):
            _add_piece(checker, piece)
        # An atomic's twin needs a span for every lane, also those that came before the undefined one.
        if not (was_defined and checker.origin and request.direction == Direction.ATOMIC):
            break
        was_defined, checker.span_count = False, 0
    if checker.origin and not checker.has_twin:
        make_twin(checker)


@native
def ignore(state: WaveState, caller: Caller) -> None:
    """The observer of the twin."""
