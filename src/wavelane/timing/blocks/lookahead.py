"""Has the host load state before the model needs it. That of a large chip does not fit its caches."""

from wavelane.engine.state import CACHE_LINE, VGPRS_START, WaveState
from wavelane.isa.operands import EXEC
from wavelane.native import native, prefetch
from wavelane.timing.memory.tags import prefetch_index, prefetch_line
from wavelane.timing.records import Gpu, Wave, Wgp
from wavelane.timing.records.memory import Cache, Pattern

_BUSY_WAVE_LINES = Wave.FIELDS["vector_results"].offset // CACHE_LINE
_SGPR_LINES = 2
_VGPR_LINES = 8
_EXEC_OFFSET = WaveState.sgprs.offset + 4 * EXEC
_PC_OFFSET = WaveState.pc.offset
# With fewer waves, they stay in the host's caches anyway.
_FEWEST_WAVES = 1024


@native
def _load_waves(wgp: Wgp, end: int) -> None:
    for index in range(wgp.simd_count):
        simd = wgp.simds[index]
        if simd.wake_at < end:
            for place in range(simd.wave_count):
                if simd.due[place] < end:
                    prefetch(simd.waves[place], 0)


@native
def _load_ready_waves(wgp: Wgp, end: int) -> None:
    for index in range(wgp.simd_count):
        simd = wgp.simds[index]
        if simd.wake_at < end:
            for place in range(simd.wave_count):
                if simd.due[place] < end:
                    _load_wave(simd.waves[place])


@native
def _load_wave(wave: Wave) -> None:
    for line in range(1, _BUSY_WAVE_LINES):
        prefetch(wave, line * CACHE_LINE)
    for line in range(_SGPR_LINES):
        prefetch(wave.state, line * CACHE_LINE)
    prefetch(wave.state, _EXEC_OFFSET)
    prefetch(wave.state, _PC_OFFSET)
    for line in range(_VGPR_LINES):
        prefetch(wave.state, VGPRS_START + line * CACHE_LINE)
    prefetch(wave.returns, 0)


@native
def look_ahead(gpu: Gpu, index: int, end: int) -> None:
    """WGP `index` is about to run until `end`."""
    if gpu.started_waves < _FEWEST_WAVES:
        return
    if index + 2 < gpu.wgp_count:
        _load_waves(gpu.wgps[index + 2], end)
    if index + 1 < gpu.wgp_count:
        _load_ready_waves(gpu.wgps[index + 1], end)


@native
def look_up_ahead(first: Cache, pattern: Pattern) -> None:
    """An access is about to look for its lines, perhaps on every level."""
    for has_indexes in range(2):
        cache: Cache | None = first
        depth = 0
        while cache:
            for index in range(pattern.line_count):
                line = pattern.lines[index]
                if has_indexes:
                    prefetch_line(cache, line.physical, line.sets[depth])
                else:
                    line.sets[depth] = prefetch_index(cache, line.physical)
            cache, depth = cache.below, depth + 1
