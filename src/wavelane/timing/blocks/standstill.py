"""Finds out whether every wave spins. If the waves of one group repeat themselves, all groups are watched."""

from wavelane.engine.state import VGPRS_START, WAVES_START
from wavelane.native import Array, lowest_one, native
from wavelane.native.structs import WORD_BYTES
from wavelane.timing.records import Gpu, Group, Outcome, Wave
from wavelane.timing.records.compute import NEVER, Watch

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
    group.watched_since = gpu.memory.now
    waves = group.running
    while waves:
        wave = group.waves[lowest_one(waves)]
        waves &= waves - 1
        wave.laps, wave.fingerprint, wave.repeats = 0, 0, False


@native
def _is_stuck(group: Group) -> bool:
    waves = group.running
    while waves:
        wave = group.waves[lowest_one(waves)]
        waves &= waves - 1
        if not (wave.repeats or 0 < wave.blocked_at < group.watched_since):
            return False
    return True


@native
def _watch_groups(gpu: Gpu, most: int) -> None:
    """Watch groups that have a wave which runs and is not known to spin. If there is none, all are stuck."""
    for place in range(gpu.launch_count):
        launch = gpu.launches[place]
        for index in range(launch.group_count):
            group = launch.groups[index]
            if gpu.suspects < most and group.watch == Watch.NONE:
                _start_watching(gpu, group)
                if not _is_stuck(group):
                    group.watch, group.laps = Watch.SUSPECT, 0
                    gpu.suspects += 1
    if gpu.suspects == 0:
        gpu.outcome = Outcome.SPINNING


@native
def suspect_spinning(gpu: Gpu) -> None:
    for place in range(gpu.launch_count):
        launch = gpu.launches[place]
        launch.context.wrote = 0
        for index in range(launch.group_count):
            launch.groups[index].watch = Watch.NONE
    _watch_groups(gpu, 1)


@native
def watch_lap(gpu: Gpu, wave: Wave) -> None:
    """A wave has jumped back."""
    group, state = wave.group, wave.state
    if wave.launch.context.wrote:
        gpu.suspects = 0
    if group.watch != Watch.SUSPECT or gpu.suspects == 0:
        return
    start = -state.group
    shared = _fingerprint(group.words, 0, WAVES_START, 0)
    shared = _fingerprint(group.words, start + state.lds, state.lds_size, shared)
    if shared != group.fingerprint:
        group.fingerprint = shared
        _start_watching(gpu, group)
    if wave.repeats:
        return
    own = _fingerprint(group.words, start, VGPRS_START + 4 * state.lanes * state.vgpr_count, 1)
    own = _fingerprint(group.words, start + state.scratch, state.lanes * state.scratch_size, own)
    wave.repeats = own == wave.fingerprint
    if wave.laps & wave.laps - 1 == 0:  # Brent's way to find a cycle of any length
        wave.fingerprint = own
    wave.laps += 1
    group.laps += 1
    if group.laps > _MOST_LAPS:
        gpu.suspects = 0
    elif _is_stuck(group):
        group.watch = Watch.STUCK
        gpu.suspects -= 1
        if gpu.suspects == 0:
            _watch_groups(gpu, NEVER)
