"""Finds the checker's record of a wave, and clears it when a new group takes the slot."""

from wavelane.checks.records import Checker, Group, Region, Wave
from wavelane.checks.records.shadow import LINE_BYTES, LINE_SHIFT
from wavelane.checks.records.steps import QUEUES
from wavelane.checks.records.waves import KNOWN, MEETINGS, WAVE_BITS
from wavelane.engine.state import WaveState
from wavelane.native import native


@native
def find_slot(checker: Checker, state: WaveState) -> bool:
    """Sets `last_slot`. Groups take their turns in order, so the search is short."""
    for _ in range(checker.group_count):
        if checker.groups[checker.last_slot].waves[state.index].state == state:
            return True
        checker.last_slot = (checker.last_slot + 1) % checker.group_count
    return False


@native
def _clear(region: Region) -> None:
    defined, has_doubt = region.defined, region.has_doubt
    for number in range(region.size + LINE_BYTES - 1 >> LINE_SHIFT):
        defined[number] = has_doubt[number] = 0
    region.epoch = region.settled_epoch = region.epoch + 1


@native
def _start_wave(checker: Checker, wave: Wave) -> None:
    wave.serial = wave.group.number << WAVE_BITS | wave.state.index
    wave.state.lds_size = wave.group.lds.size  # without the rest of its last granule
    undefined, origins, at_entry = wave.undefined, wave.origins, checker.undefined_at_entry
    for entry in range(checker.entries):
        undefined[entry], origins[entry] = at_entry[entry], None
    for queue in range(QUEUES):
        wave.backlogs[queue].complete_before = checker.time + 1
    for entry in range(KNOWN + 1):
        wave.knowledge[entry] = None
    wave.signals, wave.waits, wave.is_waiting, wave.passed = 0, 0, False, None
    wave.has_written, wave.held_race.other = False, None
    _clear(wave.scratch)


@native
def start_group(checker: Checker, group: Group) -> None:
    group.number, group.ended, group.named_barriers, group.skew.other = group.state.number, 0, None, None
    for index in range(MEETINGS):
        group.meetings[index].number = 0
    _clear(group.lds)
    for index in range(checker.waves_per_group):
        _start_wave(checker, group.waves[index])
