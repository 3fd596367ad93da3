"""Starts groups where there is room, and takes back what their waves leave.

Groups go to the dies in turn. Each die starts its own in order, on the next shader engine and CU that can
take one.
"""

from wavelane.native import call, native
from wavelane.timing.blocks.barriers import release_barrier
from wavelane.timing.blocks.fetch import NO_LINE
from wavelane.timing.blocks.milestones import die_of
from wavelane.timing.blocks.recorder import count_wave
from wavelane.timing.blocks.registers import hold_vgprs
from wavelane.timing.blocks.sequencer import prepare
from wavelane.timing.blocks.stalls import next_turn, wake
from wavelane.timing.memory.links import reserve
from wavelane.timing.records import Cu, Die, Engine, Gpu, Group, Host, Launch, Simd, Wave
from wavelane.timing.records.compute import NEVER
from wavelane.timing.records.memory import TICK_SHIFT
from wavelane.timing.records.operation import SLOTS
from wavelane.timing.records.sampling import PACE_SHIFT, Visit


@native
def _room_on(launch: Launch, simd: Simd) -> int:
    """In waves."""
    by_vgprs = (simd.free_vgpr_bytes - launch.reserved_vgpr_bytes) // launch.vgpr_bytes
    return max(0, min(launch.most_waves - simd.wave_count, by_vgprs))


@native
def _has_room(launch: Launch, host: Host) -> bool:
    if host.groups >= launch.most_groups:
        return False
    room = 0
    for index in range(host.simd_count):
        room += _room_on(launch, host.simds[index])
    return bool(room >= launch.grid.waves)


@native
def _roomiest_simd(launch: Launch, host: Host) -> Simd:
    best, most = 0, 0
    for step in range(host.simd_count):
        index = (host.next_simd + step) % host.simd_count
        room = _room_on(launch, host.simds[index])
        if room > most:
            best, most = index, room
    host.next_simd = best + 1
    return host.simds[best]


@native
def _lds_owner(launch: Launch, host: Host) -> Cu:
    """A WGP's LDS fills from the bottom. All waves of a group go to the half that has its share."""
    index = 0
    while index + 1 < host.simd_count and host.simds[index].cu.lds_groups >= launch.lds_groups:
        index += 1
    return host.simds[index].cu


@native
def _start_wave(gpu: Gpu, group: Group, index: int, time: int) -> None:
    launch, simd = gpu.launch, _roomiest_simd(gpu.launch, group.host)
    wave = group.waves[index] = simd.waves[simd.wave_count]
    simd.wave_count += 1
    wave.simd, wave.group, wave.operation, wave.state = simd, group, launch.entry, group.states[index]
    wave.ready_at = wave.started_at = next_turn(gpu, simd, time)
    wave.age, wave.priority, wave.has_ended = launch.started_waves, 0, False
    wave.ahead, wave.hint, wave.fetched_line = 0, 0, NO_LINE
    wave.length, wave.way.loop = 0, None
    wave.vector_results_at = wave.lane_masks_at = wave.scalar_results_at = 0
    wave.landing, wave.lds = None, (group.lds_owner if launch.lds_groups else simd.cu).lds
    for slot in range(SLOTS):
        wave.issued[slot] = 0
    hold_vgprs(gpu, wave, launch.vgpr_bytes, time)
    wave.number = launch.started_waves
    launch.started_waves += 1
    count_wave(gpu, wave.started_at, 1)
    launch.first_start = min(launch.first_start, wave.started_at)
    prepare(gpu, wave, wave.started_at)
    wake(wave)
    gpu.wake_times[group.host.wgp] = min(gpu.wake_times[group.host.wgp], wave.ready_at)


@native
def _next_number(gpu: Gpu, die: Die, group: Group) -> int:
    place, visits = die.next_place, gpu.launch.sample.visits
    die.next_place += gpu.launch.die_count
    if not visits:
        return place
    group.visit = visit = visits[place]
    visit.started_at, visit.added_at_start = gpu.memory.now, die.added >> PACE_SHIFT
    visit.work_at_start = die.timed + die.skipped
    return visit.number


@native
def _start_group(gpu: Gpu, die: Die, host: Host, since: int) -> None:
    launch, waves = gpu.launch, gpu.launch.grid.waves
    launch.free_count -= 1
    group = launch.free_groups[launch.free_count]
    group.host, group.running, group.released_at = host, (1 << waves) - 1, 0
    group.lds_owner = _lds_owner(launch, host)
    group.lds_owner.lds_groups += 1
    host.groups += 1
    call(launch.start_group, launch.grid, group.state, _next_number(gpu, die, group))
    chosen_at = max(host.freed_at, reserve(die.link, since, launch.group_ticks))
    for index in range(waves):
        time = max(
            chosen_at + (index * launch.wave_ticks >> TICK_SHIFT),
            reserve(host.placer.link, since, launch.wave_ticks),
        )
        _start_wave(gpu, group, index, max(time + launch.dispatch_latency, gpu.memory.now))


@native
def _start_on(gpu: Gpu, die: Die, engine: Engine, since: int) -> bool:
    placer = engine.placer
    for step in range(engine.host_count):
        index = (placer.next_host + step) % engine.host_count
        if _has_room(gpu.launch, engine.hosts[index]):
            placer.next_host = index + 1
            _start_group(gpu, die, engine.hosts[index], since)
            return True
    placer.may_have_room = False
    return False


@native
def dispatch(gpu: Gpu, die: Die, since: int) -> bool:
    """Start the groups that the die got to between `since` and now. Gives whether only its rate stops it."""
    now_tick, refusals, is_held_up = gpu.memory.now << TICK_SHIFT, 0, False
    while die.next_place < gpu.launch.planned_groups and refusals < die.engine_count:
        if die.link.free_tick > now_tick:
            return True
        engine = die.engines[die.next_engine]
        die.next_engine = (die.next_engine + 1) % die.engine_count
        refusals += 1
        if engine.placer.may_have_room:
            if engine.placer.link.free_tick > now_tick:
                is_held_up = True
            elif _start_on(gpu, die, engine, since):
                refusals = 0
    return is_held_up


@native
def _end_in_sample(gpu: Gpu, wave: Wave, visit: Visit) -> int:
    """Gives the cycles that skipped laps have added to the wave's life."""
    visit.ended_at = max(visit.ended_at, wave.ready_at)
    visit.added_at_end = die_of(gpu, wave.group.host.wgp).added >> PACE_SHIFT
    visit.work += wave.length
    return visit.added_at_end - visit.added_at_start


@native
def end_wave(gpu: Gpu, wave: Wave, now: int) -> None:
    launch, group, end = gpu.launch, wave.group, wave.ready_at
    life = end - wave.started_at
    launch.wave_cycles += life
    wave.simd.cu.wave_cycles += life
    wave.simd.cu.waves += 1
    count_wave(gpu, end, -1)
    if group.visit:
        life += _end_in_sample(gpu, wave, group.visit)
    launch.shortest_life, launch.longest_life = (
        min(launch.shortest_life, life),
        max(launch.longest_life, life),
    )
    launch.last_end, launch.suspects = max(launch.last_end, end), 0
    wave.ready_at, wave.has_ended, wave.simd.is_untidy = NEVER, True, True
    hold_vgprs(gpu, wave, 0, end)
    group.host.placer.may_have_room, group.host.freed_at = True, end
    group.state.live_waves -= 1
    group.running &= ~(1 << wave.state.index)
    if group.running:
        release_barrier(gpu, group, now)
    else:
        group.host.groups -= 1
        group.lds_owner.lds_groups -= 1
        launch.finished_groups += 1
        launch.free_groups[launch.free_count] = group
        launch.free_count += 1
