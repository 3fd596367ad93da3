"""Emits the loops that run waves: within one wave, over a group's waves, and over a worker's groups."""

import ctypes
from typing import cast

from llvmlite import ir

from wavelane.engine.codegen import translation
from wavelane.engine.codegen.access_log import log_access
from wavelane.engine.codegen.memory_port import observe
from wavelane.engine.codegen.records import Array, Record
from wavelane.engine.codegen.routines import Routine, finish
from wavelane.engine.codegen.synchronise import fetch_and_add
from wavelane.engine.codegen.wave_core import unbound
from wavelane.engine.state import (
    CACHE_LINE,
    MOST_LANES,
    OP_BYTES,
    VGPRS_START,
    WAVES_START,
    Code,
    Context,
    Grid,
    GroupState,
    Op,
    Outcome,
    Status,
    WaveState,
    WorkerState,
)
from wavelane.semantics.language import (
    I32,
    U32,
    U64,
    Bool,
    Pointer,
    Variable,
    block,
    counting,
    either,
    loop,
    select,
    when,
)

# In instructions. Turns are long enough to make switching free, and short enough to let waiting waves wait.
_WAVE_TURN = 2048
_GROUP_TURN = 32768
# Threads claim several groups at once while that is less work than this, so that they rarely meet at the
# counter.
_WORK_PER_CLAIM = 4096
_MOST_PER_CLAIM = 64


@Routine
def resume(wave_at: Pointer, context_at: Pointer, budget: U64) -> None:
    """Run a wave until it has executed `budget` instructions or its status says why it cannot."""
    wave, context = Record(WaveState, wave_at), Record(Context, context_at)
    code, remaining = Record(Code, context.code), Variable(budget)
    context.executed += budget
    with loop() as paused:
        wave.status = Status.UNBOUND
        offset, table = wave.pc - code.start, _table_for(code, wave.mode)
        with when((offset >= code.size) | (offset & 3 != 0) | table.is_null):
            paused.jump()
        op = Record(Op, table + offset * (OP_BYTES // 4))
        with when(op.handler.is_null):
            paused.jump()
        remaining.value = unbound.call_at(op.handler, wave_at, op.at, remaining.value, context_at)
        with when((wave.status != Status.REDIRECTED) | (remaining.value == 0)):
            paused.jump()
    context.executed -= remaining.value


def _table_for(code: Record, mode: U32) -> Pointer:
    table = Variable(Pointer(0))
    with block() as found, counting(code.mode_count) as index, when(code.modes[index] == mode):
        table.value = cast(Pointer, code.tables[index])
        found.jump()
    return table.value


def _wave(grid: Record, group: Record, index: U32) -> Record:
    return Record(WaveState, group.at + WAVES_START + index.to(U64) * grid.wave_bytes.to(U64))


@Routine
def start_group(grid_at: Pointer, group_at: Pointer, number: U64) -> None:
    grid, group = Record(Grid, grid_at), Record(GroupState, group_at)
    group.at.store(U32(0).broadcast(WAVES_START // 4))
    group.number, group.live_waves = number, grid.waves
    for dimension in range(3):
        above = number // grid.groups[dimension]
        group.position[dimension], number = (number - above * grid.groups[dimension]).to(U32), above
    with counting(grid.waves) as index:
        wave, image = _wave(grid, group, index), grid.images + index * grid.image_bytes
        with counting(grid.image_bytes, CACHE_LINE) as start:
            (wave.at + start).store((image + start).load(U32, CACHE_LINE // 4))
        with counting(grid.id_field_count) as entry, when(entry < grid.id_field_count):
            field = grid.id_fields[entry]
            coordinate = group.position[field.dimension] << field.shift
            with either(field.is_vector != 0) as (in_vgpr, in_sgpr):
                with in_vgpr:
                    lanes = wave.at + VGPRS_START + field.register * (4 * MOST_LANES)
                    lanes.store(coordinate.broadcast(MOST_LANES))
                with in_sgpr:
                    wave.sgprs[field.register] |= coordinate


@Routine
def release_barrier(grid_at: Pointer, group_at: Pointer) -> Bool:
    """Complete the barriers at which every wave that has not ended has arrived."""
    grid, group = Record(Grid, grid_at), Record(GroupState, group_at)
    complete = Variable(group.most_arrivals)
    with counting(grid.waves) as index:
        wave = _wave(grid, group, index)
        with when(wave.status != Status.DONE):
            complete.value = complete.value.min(wave.arrivals)
    with when(complete.value == 0):
        finish(Bool(False))
    group.most_arrivals -= complete.value
    with counting(grid.waves) as index:
        wave = _wave(grid, group, index)
        with when(wave.status != Status.DONE):
            wave.arrivals -= complete.value
            wave.awaited -= complete.value
    return Bool(True)


def _take_turn(worker: Record, wave: Record) -> None:
    context = worker.context
    turn_end = (context.executed + _WAVE_TURN).min(worker.limit)
    context.runs_regions = ((turn_end < worker.limit) & (worker.is_probing == 0)).to(U64)
    with loop() as over:
        before = wave.pc
        budget = select(worker.is_probing != 0, U64(1), turn_end - context.executed)
        resume.call_at(context.resume, wave.at, context.at, budget)
        # A probe ends each turn where a loop repeats, so that a wave that spins is seen in the same state
        # again.
        with when((wave.status > Status.REDIRECTED) | (context.executed >= turn_end) | (wave.pc <= before)):
            over.jump()


@Routine
def run_round(grid_at: Pointer, worker_at: Pointer, group_at: Pointer) -> Bool:
    """Give each wave of a group a turn. If the worker cannot go on, its outcome says why."""
    grid, worker, group = Record(Grid, grid_at), Record(WorkerState, worker_at), Record(GroupState, group_at)

    def give_up(outcome: Outcome) -> None:
        worker.outcome = outcome
        finish(Bool(False))

    any_ran = Variable(Bool(False))
    with counting(grid.waves) as index:
        wave = _wave(grid, group, index)
        with when((wave.status != Status.DONE) & (wave.awaited <= I32(0))):
            with when(worker.context.executed >= worker.limit):
                give_up(Outcome.AT_LIMIT)
            before = worker.context.executed
            _take_turn(worker, wave)
            with when(~grid.wave_lengths.is_null):
                lengths = Array(ctypes.c_uint64, grid.wave_lengths)
                lengths[group.place * grid.waves.to(U64) + index.to(U64)] += worker.context.executed - before
            with when(wave.status >= Status.UNBOUND):
                worker.current_wave = index
                give_up(Outcome.WAVE_NEEDS_HELP)
            any_ran.value = Bool(True)
            group.live_waves -= (wave.status == Status.DONE).to(U32)
            worker.polls += (wave.status == Status.GAVE_WAY).to(U64)
    with when(group.live_waves == 0):
        worker.finished += 1
        finish(Bool(True))
    with when(~(release_barrier(grid_at, group_at) | any_ran.value)):
        give_up(Outcome.STUCK_AT_BARRIER)
    return Bool(True)


def _admit(grid: Record, worker: Record, group: Record) -> None:
    """Start the next group in an empty slot, if any is left."""
    with when((worker.next_claimed == worker.claimed_end) & (worker.claimed_end < grid.total)):
        was_light = (worker.context.executed - worker.executed_at_claim < _WORK_PER_CLAIM) & (
            worker.polls == worker.polls_at_claim
        )
        worker.batch = select(was_light, worker.batch * 2, worker.batch >> 1).clamp(1, _MOST_PER_CLAIM)
        worker.executed_at_claim, worker.polls_at_claim = worker.context.executed, worker.polls
        first = fetch_and_add(grid.place_of("claimed"), worker.batch)
        worker.next_claimed, worker.claimed_end = (
            first.min(grid.total),
            (first + worker.batch).min(grid.total),
        )
    with when(worker.next_claimed < worker.claimed_end):
        number = Variable(worker.next_claimed)
        with when(~grid.chosen.is_null):
            number.value = cast(U64, Array(ctypes.c_uint64, grid.chosen)[worker.next_claimed])
        start_group(grid.at, group.at, number.value)
        group.place = worker.next_claimed
        worker.next_claimed += 1


@Routine
def run_worker(grid_at: Pointer, worker_at: Pointer, instructions: U64) -> None:
    """Take the resident groups in turn, for about `instructions` or until any worker needs Python."""
    grid, worker = Record(Grid, grid_at), Record(WorkerState, worker_at)
    context, empty_slots = worker.context, Variable(U32(0))
    slice_end: U64 = context.executed.saturating_add(instructions)
    worker.outcome = Outcome.PAUSED

    def must_pause() -> Bool:
        is_interrupted = grid.place_of("interrupted").load(U32, volatile=True) != 0
        return is_interrupted | (slice_end <= cast(U64, context.executed))

    with loop() as paused:
        group = Record(GroupState, Array(ctypes.c_void_p, worker.slots)[worker.cursor])
        with when(group.live_waves == 0):
            _admit(grid, worker, group)
        is_empty = group.live_waves == 0
        empty_slots.value = select(is_empty, empty_slots.value + 1, 0)
        with when(empty_slots.value >= worker.slot_count):
            worker.outcome = Outcome.FINISHED
            paused.jump()
        turn_end, polls = context.executed + _GROUP_TURN, worker.polls
        with when(~is_empty), loop() as turn_over:
            with when(~run_round(grid_at, worker_at, group.at)):
                grid.interrupted = 1
                paused.jump()
            with when(
                (group.live_waves == 0)
                | (context.executed >= turn_end)
                | (worker.polls != polls)
                | must_pause()
            ):
                turn_over.jump()
        # A slot whose group has just ended is used again at once, while it is in the host's cache.
        with when(is_empty | (group.live_waves != 0)):
            worker.cursor = select(worker.cursor + 1 < worker.slot_count, worker.cursor + 1, 0)
        with when(must_pause()):
            paused.jump()


def emit_library() -> ir.Module:
    module = ir.Module()
    for routine in (
        run_worker,
        resume,
        unbound,
        log_access,
        observe,
        translation.search_windows,
        translation.transfer,
        translation.locate_atomics,
    ):
        routine.define_in(module)
    return module
