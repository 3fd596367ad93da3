"""Instructions that invalidate caches or write them back."""

from wavelane.native import native
from wavelane.timing.blocks.scalar_memory import count_scalar
from wavelane.timing.memory.caches import clean
from wavelane.timing.memory.tags import invalidate
from wavelane.timing.records import Gpu, Wave
from wavelane.timing.records.operation import Control


@native
def control_caches(gpu: Gpu, wave: Wave, now: int) -> None:
    """Only the caches that are not coherent for the instruction's scope have anything to do."""
    operation, cu = wave.operation, wave.simd.cu
    actions, cache = operation.amount, cu.vector_cache
    if actions & Control.INVALIDATE_SCALAR:
        invalidate(cu.scalar_cache)
    if actions & Control.INVALIDATE_INSTRUCTIONS:
        invalidate(cu.instruction_cache)
    time, latency = max(now, cu.coalescer.free_at), cache.level.latency
    while cache.level.scope < operation.scope:
        level, below = cache.level, cache.below
        if level.writes_back:
            if actions & Control.WRITE_BACK:
                time = max(time, clean(gpu.memory, cache))
        elif actions & (Control.INVALIDATE_VECTOR if cache == cu.vector_cache else Control.INVALIDATE_ARRAY):
            invalidate(cache)
        if not below:
            break
        cache = below
        if actions & Control.WRITE_BACK:
            latency += cache.level.latency
    count_scalar(wave, now, time + latency)
