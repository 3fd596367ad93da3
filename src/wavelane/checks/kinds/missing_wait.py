"""Registers and LDS that are used before a wait guarantees them."""

from wavelane.checks.records import Access, Cause, Checker, Manner, Queue, Step, Wave
from wavelane.checks.records.steps import FIRST_VGPR_ENTRY, QUEUES
from wavelane.checks.records.waves import QUEUE_DEPTH, Backlog
from wavelane.checks.tracking.lines import manner_of
from wavelane.checks.tracking.ordering import index_in_group
from wavelane.checks.tracking.reporting import report, report_pair
from wavelane.engine.state import Direction
from wavelane.native import lowest_one, native
from wavelane.semantics.wave import Space

_LDS, _SCALAR, _STORE_DATA = 1 << Queue.LDS, 1 << Queue.SCALAR, 1 << Queue.STORE_DATA


@native
def _leave_latest(backlog: Backlog, count: int) -> None:
    """Times that an earlier wave left in the ring are too old to matter."""
    backlog.complete_before = max(
        backlog.complete_before, backlog.times[(backlog.issued - count) % QUEUE_DEPTH]
    )


@native
def wait(checker: Checker, wave: Wave, step: Step) -> None:
    for queue in range(QUEUES):
        limit = step.wait_limits[queue]
        if limit == 0:
            wave.backlogs[queue].complete_before = checker.time + 1
        elif 0 < limit < QUEUE_DEPTH and queue != Queue.SCALAR:
            _leave_latest(wave.backlogs[queue], limit)


@native
def has_landed(wave: Wave, entry: int) -> bool:
    time, queues = wave.due[entry], wave.flights[entry].queues
    if queues == _STORE_DATA and time < wave.backlogs[Queue.LOADS].complete_before:
        queues = 0
    while queues:
        if time >= wave.backlogs[lowest_one(queues)].complete_before:
            return False
        queues &= queues - 1
    wave.due[entry] = 0
    return True


@native
def check_registers(checker: Checker) -> None:
    """Before the instruction. Each late register is reported at its first use only."""
    wave, step = checker.wave, checker.step
    for index in range(step.use_count):
        use, is_read = checker.uses[index], index < step.read_count
        if use.is_kept or not wave.due[use.entry] or has_landed(wave, use.entry):
            continue
        flight = wave.flights[use.entry]
        lanes = flight.lanes & (checker.active | use.also_lanes)
        lands_later = not is_read and flight.queues & ~(step.queues & ~_SCALAR) == 0
        if (
            not lanes
            or not flight.bits & use.bits
            or lands_later
            or (is_read and flight.queues == _STORE_DATA)
        ):
            continue
        cause = Cause.READS_PENDING if is_read else Cause.OVERWRITES_PENDING
        cause = Cause.OVERWRITES_STORE_DATA if flight.queues == _STORE_DATA else cause
        details = report(checker, step, cause, lanes if use.entry >= FIRST_VGPR_ENTRY else 0)
        details.entry, details.other, details.other_wave = use.entry, flight.step, wave.serial
        details.queues, details.later = flight.queues, _issued_since(wave, flight.queues, wave.due[use.entry])
        wave.due[use.entry] = 0


@native
def _issued_since(wave: Wave, queues: int, time: int) -> int:
    """The highest count that a wait for an operation may allow."""
    if queues & queues - 1 or queues == _SCALAR:
        return 0
    backlog, count = wave.backlogs[lowest_one(queues)], 0
    for index in range(QUEUE_DEPTH):
        count += backlog.times[index] > time
    return count


@native
def _take_off(checker: Checker, entry: int, queues: int, lanes: int, bits: int) -> None:
    wave = checker.wave
    flight = wave.flights[entry]
    if wave.due[entry] and not has_landed(wave, entry):
        lanes, bits = lanes | flight.lanes, bits | flight.bits
    wave.due[entry] = checker.time
    flight.step, flight.queues, flight.lanes, flight.bits = checker.step, queues, lanes, bits


@native
def issue(checker: Checker) -> None:
    """After an instruction that a counter counts. A flat one ends where its addresses took it."""
    wave, step = checker.wave, checker.step
    counted = awaited = step.queues
    if step.is_flat and checker.active:
        awaited &= _LDS * checker.reaches_lds | ~_LDS * checker.reaches_memory
        counted = counted if checker.flat_counts_in_order else awaited
    if checker.reaches_lds:
        manner = manner_of(step, wave.group.lds, checker.context.request.direction != Direction.LOAD)
        if manner.writes or manner.is_transfer:
            wave.lds_changed_at[manner.queue] = checker.time
    while counted:
        queue = lowest_one(counted)
        counted &= counted - 1
        backlog = wave.backlogs[queue]
        backlog.times[backlog.issued % QUEUE_DEPTH] = checker.time
        backlog.issued += 1
        if queue != Queue.SCALAR:  # a full counter holds the wave back
            _leave_latest(backlog, checker.queue_limits[queue])
    for index in range(step.use_count):
        use = checker.uses[index]
        if index >= step.read_count:
            _take_off(checker, use.entry, awaited & ~_STORE_DATA, checker.active | use.also_lanes, use.bits)
        elif awaited & _STORE_DATA and use.entry >= FIRST_VGPR_ENTRY and not use.is_address:
            _take_off(checker, use.entry, _STORE_DATA, checker.active, use.bits)


@native
def check_completion(checker: Checker, manner: Manner, earlier: Access, mask: int) -> None:
    """An earlier access of the group, which program order or a barrier puts first, must have completed."""
    wave, theirs = checker.wave, earlier.manner
    is_lds = checker.walk.span.region.space == Space.LDS
    if is_lds and theirs.is_transfer:
        if earlier.wave == wave.serial:
            is_late = earlier.time >= wave.backlogs[theirs.queue].complete_before
            if is_late and manner.queue != theirs.queue:
                details = report_pair(checker, checker.step, Cause.TRANSFER_IN_FLIGHT, earlier, mask)
                details.queues = 1 << theirs.queue
                details.later = _issued_since(wave, details.queues, earlier.time)
            return
    elif not (theirs.writes and manner.reads and (is_lds or checker.splits_groups)):
        return
    meeting, index = wave.passed, index_in_group(earlier)
    if not meeting or wave.group.waves[index].signals < meeting.number:
        return
    arrival = meeting.arrivals[index]
    if arrival.complete_before[theirs.queue] <= earlier.time < arrival.time and (
        is_lds or earlier.wave != wave.serial
    ):
        details = report_pair(checker, arrival.step, Cause.WRITE_CROSSES_BARRIER, earlier, mask)
        details.wave, details.queues = earlier.wave, 1 << theirs.queue
