"""A SIMD's lanes, and its transcendental, double-precision and matrix pipes."""

from wavelane.native import count_ones, native
from wavelane.timing.blocks.dependencies import post_vector_result
from wavelane.timing.blocks.recorder import record_unit
from wavelane.timing.blocks.stalls import stall
from wavelane.timing.records import Gpu, Wave
from wavelane.timing.records.operation import Reason

_LOW_HALF = 0xFFFF_FFFF


@native
def issue_vector(gpu: Gpu, wave: Wave, now: int) -> None:
    operation, tally = wave.operation, wave.operation.tally
    passes = operation.passes
    if operation.skips_idle_pass and (wave.exec & _LOW_HALF == 0 or wave.exec >> 32 == 0):
        passes >>= 1
    start = max(now, wave.operands_at)
    stall(gpu, wave, start, Reason.DEPENDENCY)
    stall(gpu, wave, start + passes * operation.wave_cycles, Reason.ISSUING)
    # The port opens in the turn in which the lanes come free, which lets two waves share one.
    simd = wave.simd
    held_from = max(start, simd.lanes_free_at)
    simd.lanes_free_at = held_from + passes * operation.port_cycles
    simd.vector_cycles += passes * operation.port_cycles
    record_unit(gpu, wave, operation.port, held_from, simd.lanes_free_at)
    wave.port.free_at = simd.lanes_free_at - (gpu.design.issue_interval - 1)
    if operation.pipe:
        wave.pipe.free_at = start + passes * operation.pipe_cycles
        record_unit(gpu, wave, operation.pipe, start, wave.pipe.free_at)
    tally.busy += passes * (operation.pipe_cycles if operation.pipe else operation.port_cycles)
    tally.lanes += count_ones(wave.exec)
    post_vector_result(gpu, wave, start + operation.latency)
