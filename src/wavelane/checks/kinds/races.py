"""Races in the LDS and in global memory. Each line has a list of the accesses that could still be in one."""

from wavelane.checks.kinds.missing_wait import check_completion
from wavelane.checks.kinds.stale_read import check_visibility, report_poll
from wavelane.checks.records import Access, Cause, Checker, Manner, Reach, Span
from wavelane.checks.records.shadow import LINE_SHIFT
from wavelane.checks.records.waves import KNOWN, WAVE_BITS
from wavelane.checks.tracking.bits import bytes_in_line, end_line, first_line
from wavelane.checks.tracking.lines import discard, manner_of, may_release, remember, visit
from wavelane.checks.tracking.ordering import (
    Order,
    acquire,
    is_plainly_before,
    join,
    order_within,
    release,
    share_group,
)
from wavelane.checks.tracking.reporting import hold_race, report_held_race, report_pair
from wavelane.engine.state import Direction
from wavelane.native import native
from wavelane.semantics.wave import Space


@native
def _unchanged(checker: Checker, span: Span, line: int) -> int:
    """The bytes of a line to which a write gave the value that they had."""
    start, mask = line << LINE_SHIFT, 0
    before, host, shift = checker.before, span.region.host, span.saved - span.offset
    for offset in range(max(start, span.offset), min(line + 1 << LINE_SHIFT, span.offset + span.length)):
        mask |= (before[offset + shift] == host[offset]) << offset - start
    return mask


@native
def _superfluous(checker: Checker, earlier: Access, mask: int) -> int:
    """Of like accesses that do not race, a byte keeps the latest from this group and from another."""
    walk = checker.walk
    if is_plainly_before(checker.wave, earlier):
        return mask
    if share_group(checker.wave, earlier):
        dropped, walk.kept_inside = mask & walk.kept_inside, mask | walk.kept_inside
    else:
        dropped, walk.kept_outside = mask & walk.kept_outside, mask | walk.kept_outside
    return dropped


@native
def _suits(checker: Checker, plain: Manner, atomic: Manner, needed: int) -> bool:
    """Whether an access with no mark of being atomic may be so, to judge by the atomic one that it meets."""
    if atomic.reach < needed:
        return False
    if not plain.writes:
        return atomic.compares
    has_no_mark = needed == Reach.GROUP or not checker.stores_have_scope
    return plain.may_be_flag and has_no_mark and atomic.observes and (atomic.swaps or not atomic.writes)


@native
def _are_atomic(checker: Checker, first: Manner, second: Manner, needed: int) -> bool:
    if first.reach >= needed and second.reach >= needed:
        return True
    return _suits(checker, first, second, needed) or _suits(checker, second, first, needed)


@native
def _report_race(checker: Checker, manner: Manner, earlier: Access, mask: int, order: int) -> None:
    cause = Cause.UNFENCED if order == Order.UNFENCED else Cause.RACE
    if manner.reach and earlier.manner.reach:
        cause = Cause.NARROW_ATOMIC
    is_global = checker.walk.span.region.space == Space.GLOBAL
    if cause == Cause.RACE and is_global and share_group(checker.wave, earlier):
        # In a block with few elements, Triton's spare waves repeat the loads and store nothing.
        reader = checker.wave.group.waves[earlier.wave % (1 << WAVE_BITS)] if manner.writes else checker.wave
        if not reader.has_written:
            hold_race(checker, reader.held_race, earlier, mask)
            return
    report_pair(checker, checker.step, cause, earlier, mask)


@native
def _doubt(checker: Checker, earlier: Access, mask: int, order: int) -> None:
    walk = checker.walk
    if not walk.doubtful:
        walk.culprit.manner, walk.culprit.wave, walk.order = earlier.manner, earlier.wave, order
    walk.doubtful |= mask


@native
def _meet_unordered(checker: Checker, manner: Manner, earlier: Access, mask: int, order: int) -> int:
    """Waves that store the same value do not race, and each may then read it back."""
    walk, theirs = checker.walk, earlier.manner
    if not manner.writes:
        if manner.polls:
            report_poll(checker, manner, earlier, mask)
            acquire(checker, checker.wave, earlier.release)
        elif theirs.reads:
            _report_race(checker, manner, earlier, mask, order)
        else:
            _doubt(checker, earlier, mask, order)
        return 0
    if theirs.polls:
        return 0
    same = (
        0
        if manner.reads or (theirs.reads and theirs.writes)
        else mask & _unchanged(checker, walk.span, walk.line_number)
    )
    if mask & ~same:
        _report_race(checker, manner, earlier, mask & ~same, order)
    if not theirs.writes:
        _doubt(checker, earlier, same, order)
        return mask & ~same
    walk.excused |= same
    return mask & ~same | _superfluous(checker, earlier, same)


@native
def _meet(checker: Checker, manner: Manner, earlier: Access, mask: int) -> int:
    """Returns the bytes for which the earlier access can be forgotten."""
    wave, walk, theirs = checker.wave, checker.walk, earlier.manner
    is_alike = manner.writes == theirs.writes and (manner.reach > 0) == (theirs.reach > 0)
    if not (manner.writes or theirs.writes):
        return _superfluous(checker, earlier, mask) if is_alike else 0
    is_inside = share_group(wave, earlier)
    received = mask & ~walk.seen_writes if theirs.writes and manner.reads else 0
    walk.seen_writes |= mask if theirs.writes else 0
    are_atomic = _are_atomic(checker, manner, theirs, Reach.GROUP if is_inside else Reach.DEVICE)
    if received and are_atomic and earlier.release:
        if manner.observes:
            acquire(checker, wave, earlier.release)
        if manner.writes:
            walk.chain = join(checker, walk.chain, earlier.release)
    if is_plainly_before(wave, earlier):
        order: int = Order.BEFORE
        check_completion(checker, manner, earlier, mask)
    elif are_atomic:
        return _superfluous(checker, earlier, mask) if is_alike else 0
    else:
        order = order_within(checker.search, wave.knowledge[KNOWN], earlier, is_inside)
    is_global = walk.span.region.space == Space.GLOBAL
    if order != Order.NONE and received and is_global and earlier.wave != wave.serial and not are_atomic:
        check_visibility(checker, manner, earlier, received)
    if order != Order.BEFORE:
        return _meet_unordered(checker, manner, earlier, mask, order)
    if not manner.writes:
        walk.excused |= 0 if theirs.reads else mask
        return 0
    # A plain access must outlive an atomic one, since other atomics race only with the first.
    return mask if theirs.reach or not manner.reach else 0


@native
def _walk(checker: Checker, access: Access) -> None:
    walk = checker.walk
    walk.seen_writes = walk.kept_inside = walk.kept_outside = walk.doubtful = walk.excused = 0
    previous, earlier = access, access.next
    while earlier:
        following = earlier.next
        if earlier.bytes & access.bytes:
            earlier.bytes &= ~_meet(checker, access.manner, earlier, earlier.bytes & access.bytes)
        if earlier.bytes:
            previous = earlier
        else:
            previous.next = following
            discard(checker, earlier)
        earlier = following
    if walk.doubtful & ~walk.excused:
        _report_race(checker, access.manner, walk.culprit, walk.doubtful & ~walk.excused, walk.order)


@native
def _check_line(checker: Checker, span: Span, number: int) -> None:
    line, mask, walk = visit(checker, span.region, number), bytes_in_line(span, number), checker.walk
    manner = manner_of(checker.step, span.region, span.direction != Direction.LOAD)
    # An atomic that changes nothing, as when it finds a lock taken, has only read.
    if manner.writes and manner.observes and _unchanged(checker, span, number) == mask:
        manner = manner_of(checker.step, span.region, False)
    is_contested = mask & (line.plain | line.written)
    access = remember(checker, line, manner, mask)
    walk.span, walk.line_number, walk.chain = span, number, None
    if is_contested:
        _walk(checker, access)
    if may_release(checker, manner):
        access.release = join(checker, release(checker, checker.wave), walk.chain)


@native
def check_accesses(checker: Checker) -> None:
    """After the instruction."""
    for index in range(checker.span_count):
        span = checker.spans[index]
        if span.region.pages:
            for number in range(first_line(span), end_line(span)):
                _check_line(checker, span, number)
    if checker.wave.has_written and checker.wave.held_race.other:
        report_held_race(checker, checker.wave.held_race)
