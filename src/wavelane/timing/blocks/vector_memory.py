"""A CU's vector memory pipe: one instruction after another, through the coalescer, the TLB and the cache."""

from wavelane.engine.state import LoggedPiece
from wavelane.native import lowest_one, native
from wavelane.semantics.wave import PRIVATE_APERTURE, SCRATCH_ADDRESS, SHARED_APERTURE, Space
from wavelane.timing.blocks.coalescer import coalesce, fewest_cycles, fewest_lines, idealise
from wavelane.timing.blocks.counters import count_in_order, count_out_of_order
from wavelane.timing.blocks.image_units import address_cycles, sample_or_intersect
from wavelane.timing.blocks.lds import bank_cycles, occupy_lds
from wavelane.timing.blocks.line_requests import LOW_DWORD, locate_lines, request_lines
from wavelane.timing.blocks.recorder import record_unit
from wavelane.timing.blocks.stalls import pass_queue
from wavelane.timing.records import Gpu, Wave
from wavelane.timing.records.operation import ImageWork, Resource, Slot


@native
def _send(gpu: Gpu, wave: Wave, piece: LoggedPiece, enabled: int) -> int:
    """Take some lanes through the pipe. Gives when the last line is answered."""
    tally, request = wave.operation.tally, gpu.memory.request
    shift, lanes = wave.simd.cu.vector_cache.level.line_shift, wave.launch.wave_size
    base = piece.addresses[lowest_one(enabled)] & -1 << shift
    pattern = coalesce(gpu, lanes, piece, enabled, base, shift)
    request.direction, request.scope = piece.direction, piece.scope
    request.is_streaming = wave.operation.is_streaming
    locate_lines(gpu, wave, pattern, base)
    fewest, first = fewest_lines(pattern, shift), pattern.lines[0].physical
    is_idealised = gpu.ideals.coalesces_perfectly and fewest < pattern.line_count
    if fewest < pattern.line_count:
        tally.scatter_cycles += pattern.cycles - fewest_cycles(gpu, lanes, pattern, piece.size)
    if is_idealised:
        pattern = idealise(
            gpu, lanes, pattern, piece.size, first + piece.addresses[lowest_one(enabled)] - base, shift
        )
    tally.busy += pattern.cycles
    tally.fewest_lines += fewest
    return request_lines(gpu, wave, pattern, first, is_idealised)


@native
def _send_private(gpu: Gpu, wave: Wave, piece: LoggedPiece, enabled: int) -> int:
    """Scratch memory interleaves the lanes by dwords."""
    lanes, dwords, done = wave.launch.wave_size, gpu.memory.private_piece, 0
    dwords.direction, dwords.scope, dwords.size = piece.direction, piece.scope, 4
    for dword in range(piece.size + 3 >> 2):
        for lane in range(lanes):
            private = (piece.addresses[lane] & LOW_DWORD) + 4 * dword
            dwords.addresses[lane] = SCRATCH_ADDRESS + (private & ~3) * lanes + 4 * lane
        done = max(done, _send(gpu, wave, dwords, enabled))
    return done


@native
def _lanes_in(wave: Wave, piece: LoggedPiece, space: int, aperture: int) -> int:
    enabled: int = piece.enabled
    if piece.space != Space.FLAT:
        return enabled if piece.space == space else 0
    lanes = 0
    for lane in range(wave.launch.wave_size):
        lanes |= (piece.addresses[lane] >> 32 == aperture >> 32) << lane
    return lanes & enabled


@native
def _raise_counters(wave: Wave, sent: int, done: int, lds_done: int) -> None:
    slots = wave.operation.counts
    while slots:
        slot = lowest_one(slots)
        slots &= slots - 1
        if slot == Slot.LDS:
            count_out_of_order(wave, slot, lds_done)
        else:
            count_in_order(wave, slot, sent if slot == Slot.EXPORT or slot == Slot.TRANSLATION else done)


@native
def issue_vector_memory(gpu: Gpu, wave: Wave, now: int) -> None:
    cu, log, lanes = wave.simd.cu, wave.launch.log, wave.launch.wave_size
    unit = cu.coalescer
    start = unit.free_at = max(now, unit.free_at)
    tally, l2 = wave.operation.tally, gpu.l2s[0].level.traffic
    busy_before, misses_before, done, lds_cycles = tally.busy, l2.misses, 0, 0
    gpu.memory.atomic_wait = 0
    work = wave.operation.image_work
    if work > ImageWork.TEXELS:
        done = sample_or_intersect(gpu, wave)
    for index in range(log.count if work <= ImageWork.TEXELS else 0):
        piece = log.pieces[index]
        local = _lanes_in(wave, piece, Space.LDS, SHARED_APERTURE)
        private = _lanes_in(wave, piece, Space.PRIVATE, PRIVATE_APERTURE)
        lds_cycles += bank_cycles(gpu, wave, piece, local)
        if private:
            done = max(done, _send_private(gpu, wave, piece, private))
        others = piece.enabled & ~local & ~private
        if others:
            done = max(done, _send(gpu, wave, piece, others))
        if work:
            tally.image_cycles += address_cycles(gpu, piece)
            unit.free_at = max(unit.free_at, start + address_cycles(gpu, piece))
    cycles = tally.busy - busy_before
    sent = max(unit.free_at, start + max(1, lanes // gpu.design.coalesced_lanes))
    pass_queue(wave.simd.memory_queue, unit, start, sent)
    record_unit(gpu, wave, Resource.MEMORY_QUEUE, start, sent)
    if done and gpu.design.returns_in_order and wave.operation.amount:
        cu.last_return = done = max(done, cu.last_return + cycles)
    lds_done = occupy_lds(gpu, wave, now, lds_cycles) if lds_cycles else sent
    if done and lds_cycles:  # the data goes on from one to the other
        done += gpu.design.lds_latency
    tally.latency += max(done, lds_done) - now
    tally.l2_misses += l2.misses - misses_before
    wave.launch.atomic_waits += max(0, gpu.memory.atomic_wait - (now - gpu.memory.now))
    _raise_counters(wave, sent, max(done, lds_done), lds_done)
