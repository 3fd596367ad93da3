"""The local data share: in a cycle, each bank gives one dword to all the lanes that want it."""

from wavelane.engine.state import Direction, LoggedPiece
from wavelane.native import lowest_one, native
from wavelane.timing.blocks.counters import count_out_of_order
from wavelane.timing.blocks.recorder import record_unit
from wavelane.timing.blocks.stalls import pass_queue
from wavelane.timing.memory.banks import add_unit, busiest_bank, granule_shift, recall
from wavelane.timing.records import Gpu, Wave
from wavelane.timing.records.memory import Pattern
from wavelane.timing.records.operation import Resource

_MOST_LANES_A_CYCLE = 32
_WIDEST_SHIFT = 4
# The order in which 16-byte reads take the quads of 32 lanes, a hex digit each from the right.
_PAIRED_QUADS = 0x7241_6350


@native
def _weigh(gpu: Gpu, pattern: Pattern, lanes: int, size: int, direction: int) -> None:
    design, banks, shift = gpu.design, gpu.memory.banks, granule_shift(size)
    bank_count = design.lds_banks >> shift - 2
    together = min(_MOST_LANES_A_CYCLE, bank_count)
    pairs_quads = design.lds_pairs_quads and shift == _WIDEST_SHIFT and direction == Direction.LOAD
    pattern.cycles = pattern.conflicts = 0
    for turn in range(lanes):
        lane = turn & 0x23 | (_PAIRED_QUADS >> (turn & 0x1C) & 7) << 2 if pairs_quads else turn
        if pattern.enabled >> lane & 1:
            add_unit(banks, pattern.offsets[lane] >> shift)
        if (turn + 1) & together - 1 == 0:
            cycles = busiest_bank(banks, bank_count, direction != Direction.ATOMIC)
            pattern.cycles += cycles
            pattern.conflicts += max(0, cycles - 1)


@native
def bank_cycles(gpu: Gpu, wave: Wave, piece: LoggedPiece, enabled: int) -> int:
    if enabled == 0:
        return 0
    base = piece.addresses[lowest_one(enabled)] & -1 << granule_shift(piece.size)
    pattern = recall(gpu.memory, piece, enabled, base, -(piece.size << 2 | piece.direction))
    if pattern.is_new:
        _weigh(gpu, pattern, wave.launch.wave_size, piece.size, piece.direction)
    if gpu.ideals.has_no_bank_conflicts:
        return pattern.cycles - pattern.conflicts
    wave.operation.tally.conflicts += pattern.conflicts
    return pattern.cycles


@native
def occupy_lds(gpu: Gpu, wave: Wave, time: int, cycles: int) -> int:
    """When an operation that reaches the LDS at `time` is answered."""
    start = max(time, wave.lds.free_at)
    pass_queue(wave.simd.lds_queue, wave.lds, start, start + cycles)
    record_unit(gpu, wave, Resource.LDS_QUEUE, start, start + cycles)
    return start + cycles + gpu.design.lds_latency


@native
def issue_lds(gpu: Gpu, wave: Wave, now: int) -> None:
    operation, log, cycles = wave.operation, wave.launch.log, 0
    for index in range(log.count):
        cycles += bank_cycles(gpu, wave, log.pieces[index], log.pieces[index].enabled)
    operand_bytes = 4 * operation.amount * wave.launch.wave_size
    cycles = max(cycles, (operand_bytes - 1) // gpu.design.lds_bus_bytes + 1)
    operation.tally.busy += cycles
    done = occupy_lds(gpu, wave, now, cycles)
    operation.tally.latency += done - now
    if operation.counts:
        count_out_of_order(wave, lowest_one(operation.counts), done)
