"""Finds out whether every wave spins. Each group in turn is watched until its waves repeat themselves."""

from wavelane.engine.state import VGPRS_START, WAVES_START
from wavelane.timing.native import Array, lowest_one, native
from wavelane.timing.native.structs import WORD_BYTES
from wavelane.timing.records import Gpu, Group, Outcome, Wave

_MOST_LAPS = 4096
_MULTIPLIER = 0x2545_F491_4F6C_DD1D


@native
def _fingerprint(words: Array[int], start: int, size: int, seed: int) -> int:
    for index in range(start // WORD_BYTES, (start + size) // WORD_BYTES):
        seed = (seed ^ words[index]) * _MULTIPLIER
        seed ^= seed >> 32
    return seed


@native
def _start_watching(gpu: Gpu, group: Group) -> None:
    gpu.launch.suspected_at = gpu.memory.now
    waves = group.running
    while waves:
        wave = group.waves[lowest_one(waves)]
        waves &= waves - 1
        wave.laps, wave.fingerprint, wave.repeats = 0, 0, False


@native
def _is_stuck(gpu: Gpu, group: Group) -> bool:
    waves = group.running
    while waves:
        wave = group.waves[lowest_one(waves)]
        waves &= waves - 1
        if not (wave.repeats or 0 < wave.blocked_at < gpu.launch.suspected_at):
            return False
    return True


@native
def suspect_from(gpu: Gpu, first: int) -> None:
    """Watch the next group that has a wave which runs. If there is none, all are stuck."""
    launch = gpu.launch
    for index in range(first, launch.group_count):
        _start_watching(gpu, launch.groups[index])
        if not _is_stuck(gpu, launch.groups[index]):
            launch.suspect, launch.laps = index, 0
            return
    launch.suspect, launch.outcome = -1, Outcome.SPINNING


@native
def watch_lap(gpu: Gpu, wave: Wave) -> None:
    """A wave has jumped back."""
    launch, group, state = gpu.launch, wave.group, wave.state
    if group != launch.groups[launch.suspect]:
        return
    launch.laps += 1
    if launch.context.wrote or launch.laps > _MOST_LAPS:
        launch.suspect = -1
        return
    start = -state.group
    shared = _fingerprint(group.words, 0, WAVES_START, 0)
    shared = _fingerprint(group.words, start + state.lds, state.lds_size, shared)
    if shared != launch.shared_fingerprint:
        launch.shared_fingerprint = shared
        _start_watching(gpu, group)
    own = _fingerprint(group.words, start, VGPRS_START + 4 * state.lanes * state.vgpr_count, 1)
    own = _fingerprint(group.words, start + state.scratch, state.lanes * state.scratch_size, own)
    wave.repeats |= own == wave.fingerprint
    if wave.laps & wave.laps - 1 == 0:  # Brent's way to find a cycle of any length
        wave.fingerprint = own
    wave.laps += 1
    if _is_stuck(gpu, group):
        suspect_from(gpu, launch.suspect + 1)
