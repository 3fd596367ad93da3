"""Gives a wave its turn in place of the engine's `resume`, with the checks around each instruction."""

from wavelane.checks.kinds.barrier_divergence import await_barrier, end_wave, pass_barrier, signal
from wavelane.checks.kinds.missing_wait import check_registers, has_landed, issue, wait
from wavelane.checks.kinds.races import check_accesses
from wavelane.checks.kinds.stale_read import control_caches
from wavelane.checks.kinds.uninitialized import define_results, follow_values, look_at_registers
from wavelane.checks.records import Caller, Cause, Checker, Need, Role, Step, Use, Wave
from wavelane.checks.records.steps import INDEXED_DESTINATION
from wavelane.checks.records.waves import MOST_ACCESSES_AT_ONCE
from wavelane.checks.tracking.groups import find_slot, start_group
from wavelane.checks.tracking.ordering import acquire, join, release
from wavelane.checks.tracking.reporting import report
from wavelane.engine.state import Status, WaveState
from wavelane.isa.operands import EXEC, M0
from wavelane.native import Array, call, native
from wavelane.semantics.apply.indexing import ENABLES_SHIFT
from wavelane.semantics.mode import GPR_INDEX_BIT

# A kernel that searches memory for a value would go on for ever where a chip would have faulted.
MOST_BAD_ACCESSES = 1 << 18


@native
def active_lanes(state: WaveState) -> int:
    low: int = state.sgprs[EXEC]
    return low | state.sgprs[EXEC + 1] << 32 if state.lanes == 64 else low


@native
def _is_indexing(checker: Checker, state: WaveState) -> bool:
    return checker.can_index and state.mode >> GPR_INDEX_BIT & 1 != 0


@native
def _is_quiet(wave: Wave, step: Step, uses: Array[Use], active: int) -> bool:
    """Whether its sources are defined, and none of its registers is in flight."""
    undefined, due = 0, 0
    for index in range(step.read_count):
        undefined |= wave.undefined[uses[index].entry] & (active | uses[index].also_lanes)
    for index in range(step.use_count):
        due |= wave.due[uses[index].entry]
    for index in range(step.use_count if due else 0):
        if wave.due[uses[index].entry] and not has_landed(wave, uses[index].entry):
            return False
    return not undefined


@native
def _indexed_uses(checker: Checker, state: WaveState, step: Step) -> Array[Use]:
    m0 = state.sgprs[M0]
    positions = step.indexed or m0 >> ENABLES_SHIFT & 0xF
    source = destination = m0 if step.indexed else m0 & 0xFF
    if step.has_two_indices:
        source, destination = m0 & 0x3FF, m0 >> 16 & 0x3FF
    for index in range(step.use_count):
        use, moved = step.uses[index], checker.indexed_uses[index]
        distance = destination if use.position == INDEXED_DESTINATION else source
        moved.entry = min(use.entry + (distance if use.position & positions else 0), checker.entries - 1)
        moved.also_lanes, moved.bits, moved.spreads = use.also_lanes, use.bits, use.spreads
        moved.is_address, moved.is_kept = use.is_address, use.is_kept
    return checker.indexed_uses


@native
def _synchronise(checker: Checker, wave: Wave, step: Step) -> None:
    role, group = step.role, wave.group
    if role == Role.CACHE_CONTROL:
        control_caches(checker, wave, step)
    elif role == Role.GRID_BARRIER:
        if not wave.is_at_grid_barrier:
            checker.grid_barrier = join(checker, checker.grid_barrier, release(checker, wave))
        wave.is_at_grid_barrier = wave.state.pc == step.pc
        if not wave.is_at_grid_barrier:
            acquire(checker, wave, checker.grid_barrier)
    elif checker.waves_per_group == 1:
        return
    elif role == Role.BARRIER:
        signal(checker, wave, step)
        await_barrier(checker, wave, step)
    elif role == Role.SIGNAL:
        signal(checker, wave, step)
    elif role == Role.AWAIT_BARRIER:
        await_barrier(checker, wave, step)
    elif role == Role.NAMED_SIGNAL:
        group.named_barriers = join(checker, group.named_barriers, release(checker, wave))
    elif role == Role.AWAIT_NAMED and wave.state.pc != step.pc:
        acquire(checker, wave, group.named_barriers)
    elif role == Role.END:
        end_wave(checker, wave)


@native
def _execute(checker: Checker, wave: Wave, step: Step) -> None:
    state, executed = wave.state, checker.context.executed
    checker.time += 1
    checker.step, checker.active, checker.span_count, checker.span_bytes = step, active_lanes(state), 0, 0
    checker.has_twin = checker.reaches_lds = checker.reaches_memory = False
    checker.origin, checker.release = None, None
    is_indexed = step.indexed != 0 or _is_indexing(checker, state)
    checker.uses = _indexed_uses(checker, state, step) if is_indexed else step.uses
    if not _is_quiet(wave, step, checker.uses, checker.active):
        check_registers(checker)
        look_at_registers(checker)
    call(checker.resume, state, checker.context, 1)
    if checker.context.executed == executed:
        return
    if step.is_hazard:
        report(checker, step, Cause.HAZARD, 0)
    check_accesses(checker)
    follow_values(checker)
    if step.queues:
        issue(checker)
    if step.role >= Role.CACHE_CONTROL:
        _synchronise(checker, wave, step)


@native
def _need_before_step(checker: Checker) -> int:
    if checker.is_too_large or checker.bad_accesses > MOST_BAD_ACCESSES:
        return Need.TO_STOP
    return Need.ACCESSES if checker.spare_access_count < MOST_ACCESSES_AT_ONCE else Need.NOTHING


@native
def _advance(checker: Checker, wave: Wave, budget: int) -> int:
    """By one instruction, or by a run of them in which there is nothing to check."""
    state = wave.state
    offset = state.pc - checker.code_start
    if not 0 <= offset < checker.code_size or offset & 3:
        call(checker.resume, state, checker.context, 1)  # the engine knows what to say about that
        return Need.NOTHING
    step = checker.steps[offset >> 2]
    if not step:
        return Need.STEP
    if step.role == Role.WAIT or checker.waits_by_itself:
        wait(checker, wave, step)
    run, active = step.run, active_lanes(state)
    if (
        run
        and run.count <= budget
        and not _is_indexing(checker, state)
        and _is_quiet(wave, run, run.uses, active)
    ):
        call(checker.resume, state, checker.context, run.count)
        define_results(wave, run, run.uses, active)
        return Need.NOTHING
    need = _need_before_step(checker)
    if need == Need.NOTHING:
        _execute(checker, wave, step)
    return need


@native
def take_turn(state: WaveState, caller: Caller, budget: int) -> None:
    checker = caller.checker
    need: int = Need.NOTHING if find_slot(checker, state) else Need.GROUP
    if need == Need.NOTHING:
        group = checker.groups[checker.last_slot]
        if group.number != group.state.number:
            start_group(checker, group)
        wave = checker.wave = group.waves[state.index]
        if wave.is_waiting:
            pass_barrier(checker, wave)
        goal, state.status = checker.context.executed + budget, Status.READY
        known_reports = checker.report_count
        while need == Need.NOTHING and checker.context.executed < goal and state.status <= Status.REDIRECTED:
            need = _advance(checker, wave, goal - checker.context.executed)
            if checker.report_count != known_reports:  # a debugger stops here
                break
    checker.need = need
    if need != Need.NOTHING:
        state.status = Status.CALLED_HOST
