"""The texture units and the ray accelerator. They sit in the vector memory pipe, and hold it while they work.

The four texels of a bilinear sample, or the parts of a node, ask for each of their lines once.
"""

from wavelane.engine.state import Direction, LoggedPiece
from wavelane.native import count_ones, lowest_one, native
from wavelane.timing.blocks.coalescer import add_sector
from wavelane.timing.blocks.line_requests import locate_lines, request_lines
from wavelane.timing.records import Gpu, Wave
from wavelane.timing.records.operation import ImageWork

_TAPS = 4
_NODE_PIECES = 8  # a fetch logs so many for its leaves, and then as many for its boxes
_LANES_AT_ONCE = 32
_FIRST_OF_QUADS = 0x1111_1111_1111_1111


@native
def _whole_quads(lanes: int) -> int:
    """How many lanes there are in the quads that have any."""
    return 4 * count_ones((lanes | lanes >> 1 | lanes >> 2 | lanes >> 3) & _FIRST_OF_QUADS)


@native
def address_cycles(gpu: Gpu, piece: LoggedPiece) -> int:
    """Of a load, a store or an atomic, which are not filtered."""
    return -(-_whole_quads(piece.enabled) // gpu.design.texel_addresses)


@native
def _cycles(gpu: Gpu, wave: Wave, first: int, count: int, lanes: int) -> int:
    design, work = gpu.design, wave.operation.image_work
    if work == ImageWork.SAMPLE:
        passes = -(-wave.launch.log.pieces[first].size // design.filter_bytes) if count > 1 else 1
        return -(-_whole_quads(lanes) * passes // design.filtered_samples)
    leaves = count_ones(lanes) * (2 if work == ImageWork.WIDE_RAY else 1)
    is_box = first // _NODE_PIECES & 1
    return -(-4 * leaves // design.box_tests) if is_box else -(-leaves // design.triangle_tests)


@native
def _send_together(gpu: Gpu, wave: Wave, first: int, count: int, among: int) -> int:
    pattern, log, shift = (
        gpu.memory.image_pattern,
        wave.launch.log,
        wave.simd.cu.vector_cache.level.line_shift,
    )
    pattern.line_count, used = 0, 0
    for index in range(first, first + count):
        piece = log.pieces[index]
        lanes = piece.enabled & among
        used |= lanes
        while lanes:
            add_sector(pattern, piece.addresses[lowest_one(lanes)], shift)
            lanes &= lanes - 1
    if not used:
        return 0
    cycles, tally, request = _cycles(gpu, wave, first, count, used), wave.operation.tally, gpu.memory.request
    pattern.cycles = max(cycles, pattern.line_count)
    tally.image_cycles += cycles
    tally.busy += pattern.line_count
    tally.fewest_lines += pattern.line_count
    request.direction, request.scope = Direction.LOAD, log.pieces[first].scope
    request.is_streaming = wave.operation.is_streaming
    locate_lines(gpu, wave, pattern, 0)
    return request_lines(gpu, wave, pattern, pattern.lines[0].physical, False)


@native
def sample_or_intersect(gpu: Gpu, wave: Wave) -> int:
    """Gives when the result is ready."""
    is_sample, log, first, done = wave.operation.image_work == ImageWork.SAMPLE, wave.launch.log, 0, 0
    while first < log.count:
        count = min(_TAPS if is_sample else _NODE_PIECES, log.count - first)
        for half in range(wave.launch.wave_size // _LANES_AT_ONCE):
            among = (1 << _LANES_AT_ONCE) - 1 << half * _LANES_AT_ONCE
            done = max(done, _send_together(gpu, wave, first, count, among))
        first += count
    latency = gpu.design.filter_latency if is_sample else gpu.design.ray_latency
    return max(done, wave.simd.cu.coalescer.free_at) + latency
