"""Watches each access just before it is made, and gathers its lanes into spans."""

from wavelane.checks.kinds.out_of_bounds import note_outside
from wavelane.checks.kinds.uninitialized import look_at_memory
from wavelane.checks.records import Caller, Checker, Region
from wavelane.checks.records.steps import WHOLE_DWORD
from wavelane.checks.records.waves import MOST_SPAN_BYTES, MOST_SPANS
from wavelane.checks.tracking.bits import low_bits
from wavelane.checks.tracking.twin import make_twin
from wavelane.engine.state import MOST_LANES, Direction, WaveState
from wavelane.native import count_ones, lowest_one, native
from wavelane.semantics.wave import PRIVATE_APERTURE, SCRATCH_ADDRESS, SHARED_APERTURE, Space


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
            _add_span(checker, scratch, start + 4 * lowest_one(lanes), 4 * count_ones(lanes), lanes)
        else:
            for lane in range(lowest_one(lanes), lowest_one(lanes) + count_ones(lanes)):
                _add_span(checker, scratch, start + 4 * lane, length, 1 << lane)
        done += length


@native
def _add_run(checker: Checker, address: int, length: int, lanes: int) -> bool:
    """False if the lanes must be taken one by one."""
    request = checker.context.request
    is_private = request.space == Space.PRIVATE or (
        request.space == Space.FLAT and address >> 32 == PRIVATE_APERTURE >> 32
    )
    region = checker.wave.group.lds if request.space == Space.LDS else _region_at(checker, address)
    is_lds = region.space == Space.LDS
    checker.reaches_lds |= is_lds
    checker.reaches_memory |= not is_lds
    if is_private:
        if length == request.size:
            _add_private(checker, address & WHOLE_DWORD, lanes)
        return length == request.size
    offset = address - region.start if region.space == Space.GLOBAL else address & WHOLE_DWORD
    limit = region.size if request.direction == Direction.LOAD else region.writable_size
    limit = min(limit, request.lds_limit) if is_lds else limit
    inside = min(length, limit - offset) if 0 <= offset < limit else 0
    if inside < length and length != request.size:
        return False
    if inside:
        _add_span(checker, region, offset, inside, lanes)
    if inside < length:
        note_outside(checker, Space.LDS if is_lds else Space.GLOBAL, address, lanes, inside)
    return True


@native
def _repeats_last_span(checker: Checker, offset: int, length: int) -> bool:
    """Rows of lanes often read the same row of a tile."""
    if not checker.span_count:
        return False
    last = checker.spans[checker.span_count - 1]
    return last.offset == offset and last.length == length and last.region.space == Space.LDS


@native
def _add_piece(checker: Checker, piece: int) -> None:
    request = checker.context.request
    addresses, first, size, enabled = (
        request.addresses,
        piece * MOST_LANES,
        request.size,
        request.enabled[piece],
    )
    follows = 0
    for lane in range(checker.lanes - 1):
        distance = addresses[first + lane + 1] - addresses[first + lane]
        follows |= ((distance == 0) | (distance == size)) * 2 << lane
    follows &= enabled & enabled << 1
    starts = enabled & ~follows
    while starts:
        start = lowest_one(starts)
        starts &= starts - 1
        count = lowest_one(~(follows >> start | 1)) if ~(follows >> start | 1) else MOST_LANES - start
        address, lanes = addresses[first + start], low_bits(count) << start
        length = addresses[first + start + count - 1] - address + size
        if request.space == Space.LDS and _repeats_last_span(checker, address, length):
            checker.spans[checker.span_count - 1].lanes |= lanes
        elif not _add_run(checker, address, length, lanes):
            for lane in range(start, start + count):
                _add_run(checker, addresses[first + lane], size, 1 << lane)


@native
def observe(state: WaveState, caller: Caller) -> None:
    checker = caller.checker
    for piece in range(checker.context.request.pieces):
        _add_piece(checker, piece)
    if checker.origin and not checker.has_twin:
        make_twin(checker)


@native
def ignore(state: WaveState, caller: Caller) -> None:
    """The observer of the twin."""
