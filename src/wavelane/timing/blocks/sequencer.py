"""Leads a wave from one instruction to the next, and works out when that can issue."""

from wavelane.native import native
from wavelane.timing.blocks.counters import wait_for_counters
from wavelane.timing.blocks.dependencies import take_hint, wait_for_operands
from wavelane.timing.blocks.fetch import NO_LINE, fetch
from wavelane.timing.blocks.milestones import pass_milestone
from wavelane.timing.blocks.stalls import stall
from wavelane.timing.blocks.standstill import watch_lap
from wavelane.timing.records import Gpu, Wave
from wavelane.timing.records.operation import Kind, Reason, Resource


@native
def prepare(gpu: Gpu, wave: Wave, since: int) -> None:
    operation, resources = wave.operation, wave.simd.resources
    fetch(gpu, wave, since)
    if operation.waits | operation.counts:
        wait_for_counters(gpu, wave)
    wait_for_operands(gpu, wave)
    wave.port, wave.pipe, wave.lost = resources[operation.port], resources[operation.pipe], 0
    if operation.is_in_clause:  # other waves do not come between, so it finds the lines of the one before
        wave.pipe = resources[Resource.NONE]


@native
def pause(gpu: Gpu, wave: Wave) -> None:
    """Issue an instruction that needs no unit."""
    operation = wave.operation
    operation.tally.issues += 1
    if operation.kind == Kind.DELAY_HINT:
        take_hint(gpu, wave)
    else:
        stall(gpu, wave, wave.ready_at + operation.wave_cycles, Reason.ISSUING)


@native
def _step(gpu: Gpu, wave: Wave, issued_at: int) -> None:
    operation, landing = wave.operation, wave.landing
    following = operation.following
    wave.ahead -= 1
    if wave.ahead == 0 and landing:
        wave.landing = None
        if landing != following:
            following, wave.fetched_line = landing, NO_LINE
            stall(gpu, wave, issued_at + gpu.design.taken_branch, Reason.FETCH)
            if gpu.suspects and landing.address_on_device <= operation.address_on_device:
                watch_lap(gpu, wave)
    wave.operation = following
    prepare(gpu, wave, issued_at)


@native
def move_on(gpu: Gpu, wave: Wave, issued_at: int) -> None:
    """Go to the next instruction that the scheduler has to issue."""
    while True:
        _step(gpu, wave, issued_at)
        if wave.ahead == 0 or wave.operation.kind > Kind.DELAY_HINT:
            break
        issued_at = wave.ready_at
        pause(gpu, wave)
    if wave.operation.is_milestone and wave.ahead == 0 and wave.launch.sample.skipped_windows:
        pass_milestone(wave)
