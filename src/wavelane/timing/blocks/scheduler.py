"""A SIMD's turn: each issue port takes one instruction, from the most urgent wave that has one ready."""

from wavelane.native import count_ones, lowest_one, native
from wavelane.timing.blocks.barriers import meet_barrier
from wavelane.timing.blocks.cache_control import control_caches
from wavelane.timing.blocks.dependencies import post_scalar_result
from wavelane.timing.blocks.dispatcher import end_wave
from wavelane.timing.blocks.execution import amount_of, execute
from wavelane.timing.blocks.lds import issue_lds
from wavelane.timing.blocks.recorder import record_unit
from wavelane.timing.blocks.registers import allocate_vgprs, hold_vgprs
from wavelane.timing.blocks.scalar_memory import issue_scalar_memory
from wavelane.timing.blocks.sequencer import move_on, pause
from wavelane.timing.blocks.stalls import next_turn, stall
from wavelane.timing.blocks.vector_memory import issue_vector_memory
from wavelane.timing.blocks.vector_unit import issue_vector
from wavelane.timing.records import Gpu, Simd, Wave
from wavelane.timing.records.compute import NEVER
from wavelane.timing.records.operation import Kind, Reason

_SLEEP_UNIT = 64
_SLEEP_BITS = 0x7F
_STARVING = 1 << 14  # cycles


@native
def _issue_other(gpu: Gpu, wave: Wave, now: int) -> None:
    operation, kind = wave.operation, wave.operation.kind
    stall(gpu, wave, now + operation.wave_cycles, Reason.ISSUING)
    if operation.port:
        wave.port.free_at = now + operation.port_cycles
    if kind == Kind.SCALAR:
        operation.tally.busy += operation.port_cycles
        record_unit(gpu, wave, operation.port, now, now + operation.port_cycles)
        post_scalar_result(gpu, wave, now)
    elif kind == Kind.LDS:
        operation.tally.lanes += count_ones(wave.exec)
        issue_lds(gpu, wave, now)
    elif kind == Kind.VECTOR_MEMORY:
        operation.tally.lanes += count_ones(wave.exec)
        issue_vector_memory(gpu, wave, now)
    elif kind == Kind.SCALAR_MEMORY:
        issue_scalar_memory(gpu, wave, now)
    elif kind == Kind.CACHE_CONTROL:
        control_caches(gpu, wave, now)
    elif kind == Kind.PRIORITY:
        wave.priority, wave.simd.is_untidy = operation.amount, True
    elif kind == Kind.SLEEP:
        stall(gpu, wave, now + _SLEEP_UNIT * (amount_of(wave) & _SLEEP_BITS), Reason.SLEEP)
    elif kind == Kind.ALLOCATE_VGPRS:
        allocate_vgprs(wave, amount_of(wave), now)
    elif kind == Kind.RELEASE_VGPRS:
        hold_vgprs(wave, 0, now)


@native
def _issue(gpu: Gpu, wave: Wave, now: int) -> None:
    operation, tally = wave.operation, wave.operation.tally
    stall(gpu, wave, now - wave.lost, Reason.PIPE_BUSY)
    stall(gpu, wave, now, Reason.ARBITRATION)
    if operation.kind <= Kind.DELAY_HINT:
        pause(gpu, wave)
    else:
        tally.issues += 1
        wave.port.taken_at = now
        if operation.kind == Kind.VECTOR:
            issue_vector(gpu, wave, now)
        else:
            _issue_other(gpu, wave, now)
    if operation.kind == Kind.END:
        end_wave(gpu, wave, now)
    elif operation.kind == Kind.BARRIER:
        meet_barrier(gpu, wave, now)
    else:
        move_on(gpu, wave, now)


@native
def _pass_over(gpu: Gpu, wave: Wave, now: int) -> None:
    """A wave that starves becomes the oldest, or those that wait for it in a loop could wait for ever."""
    wave.lost += gpu.design.issue_interval * (wave.port.taken_at == now)
    if now - wave.ready_at > _STARVING:
        first = wave.simd.waves[0]
        if first != wave:
            wave.age, wave.priority, wave.simd.is_untidy = -now, first.priority, True


@native
def _goes_before(wave: Wave, other: Wave) -> bool:
    if wave.has_ended != other.has_ended:
        return other.has_ended
    return wave.priority > other.priority or (wave.priority == other.priority and wave.age < other.age)


@native
def tidy(simd: Simd) -> None:
    """Sort the waves by priority and then by age, and free the slots of those that have ended."""
    waves, due = simd.waves, simd.due
    for index in range(1, simd.wave_count):
        wave, time, place = waves[index], due[index], index
        while place and _goes_before(wave, waves[place - 1]):
            waves[place], due[place] = waves[place - 1], due[place - 1]
            place -= 1
        waves[place], due[place] = wave, time
    while simd.wave_count and waves[simd.wave_count - 1].has_ended:
        simd.wave_count -= 1
    simd.is_untidy = False


@native
def serve(gpu: Gpu, simd: Simd, now: int) -> None:
    """If a wave needs Python, the rest of the turn is left for the next call."""
    due, candidates = simd.due, simd.unserved
    simd.unserved = 0
    if candidates == 0:
        for index in range(simd.wave_count):
            candidates |= (due[index] <= now) << index
    while candidates:
        index = lowest_one(candidates)
        wave = simd.waves[index]
        if max(wave.port.free_at, wave.pipe.free_at) <= now:
            if not wave.landing and not execute(gpu, wave, now):
                simd.unserved = candidates
                return
            _issue(gpu, wave, now)
        else:
            _pass_over(gpu, wave, now)
        due[index] = max(wave.ready_at, wave.port.free_at, wave.pipe.free_at)
        candidates &= candidates - 1
    if simd.is_untidy:
        tidy(simd)
    wake_at = NEVER
    for index in range(simd.wave_count):
        wake_at = min(wake_at, due[index])
    simd.wake_at = next_turn(gpu, simd, wake_at)
