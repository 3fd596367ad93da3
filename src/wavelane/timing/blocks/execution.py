"""Has the engine execute a wave's instructions.

Whatever reaches outside the wave is executed in the cycle in which it issues. The arithmetic after it is
executed with it, which nothing can observe, and which keeps the wave's registers in the host's cache.
"""

from wavelane.engine.state import CYCLES_PER_INSTRUCTION, MOST_LOGGED_PIECES, Context, Status
from wavelane.isa.operands import EXEC
from wavelane.native import call, native
from wavelane.timing.records import Gpu, Outcome, Wave
from wavelane.timing.records.memory import TICK_SHIFT
from wavelane.timing.records.operation import Clock, Operation


@native
def stop(gpu: Gpu, wave: Wave, outcome: int) -> bool:
    gpu.outcome, gpu.stopped_wave = outcome, wave
    return False


@native
def _set_clock(gpu: Gpu, context: Context, clock: int, now: int) -> None:
    time = now if clock == Clock.CYCLES else now * gpu.design.real_time_ticks >> TICK_SHIFT
    context.clock_offset = time - context.executed * CYCLES_PER_INSTRUCTION


@native
def operation_at(gpu: Gpu, wave: Wave) -> Operation | None:
    """The one that the engine will execute next. If there is none yet, the model stops."""
    launch = wave.launch
    offset = wave.state.pc - launch.code_start
    is_inside = 0 <= offset <= launch.code_size and offset & 3 == 0
    operation = launch.operations[offset >> 2 if is_inside else (launch.code_size >> 2) + 1]
    if not operation:
        stop(gpu, wave, Outcome.UNKNOWN_CODE)
    return operation


@native
def execute(gpu: Gpu, wave: Wave, now: int) -> bool:
    """Execute the run that begins at the wave's instruction. If Python must help first, call it again."""
    launch, state, operation = wave.launch, wave.state, wave.operation
    context = launch.context
    if wave.ahead == 0:
        launch.log.count = 0
        wave.exec = state.sgprs[EXEC] | (state.sgprs[EXEC + 1] << 32 if launch.wave_size == 64 else 0)
        if operation.clock:
            _set_clock(gpu, context, operation.clock, now)
    while wave.ahead < operation.run:
        before = context.executed
        if before >= launch.instruction_limit:
            return stop(gpu, wave, Outcome.AT_LIMIT)
        budget = min(operation.run - wave.ahead, launch.instruction_limit - before)
        call(launch.resume, state, context, budget)
        wave.ahead += context.executed - before
        wave.length += context.executed - before
        gpu.work += context.executed - before
        if state.status >= Status.UNBOUND:
            return stop(gpu, wave, Outcome.WAVE_NEEDS_HELP)
    if launch.log.count > MOST_LOGGED_PIECES:
        return stop(gpu, wave, Outcome.LOG_OVERFLOW)
    wave.landing = operation_at(gpu, wave)
    return bool(wave.landing)


@native
def amount_of(wave: Wave) -> int:
    operation = wave.operation
    return operation.amount if operation.amount_register < 0 else wave.state.sgprs[operation.amount_register]
