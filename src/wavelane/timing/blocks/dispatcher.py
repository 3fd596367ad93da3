"""Starts groups where there is room, and takes back what their waves leave.

A launch's groups go to the dies in turn. Each die starts its own in order, on the next shader engine and CU
that can take one. More urgent launches choose first, and equally urgent ones take turns.
"""

from wavelane.native import call, native
from wavelane.timing.blocks.barriers import release_barrier
from wavelane.timing.blocks.fetch import NO_LINE
from wavelane.timing.blocks.milestones import die_of
from wavelane.timing.blocks.recorder import count_wave
from wavelane.timing.blocks.registers import announce_room, hold_vgprs
from wavelane.timing.blocks.room import has_room, is_wanted_by_more_urgent, room_on
from wavelane.timing.blocks.sequencer import prepare
from wavelane.timing.blocks.stalls import next_turn, wake
from wavelane.timing.memory.links import reserve
from wavelane.timing.records import Cu, Die, Engine, Gpu, Group, Host, Launch, Simd, Wave
from wavelane.timing.records.compute import NEVER
from wavelane.timing.records.memory import TICK_SHIFT
from wavelane.timing.records.operation import SLOTS
from wavelane.timing.records.sampling import PACE_SHIFT, Visit


@native
def _roomiest_simd(gpu: Gpu, launch: Launch, host: Host) -> Simd:
    best, most = 0, 0
    for step in range(host.simd_count):
        index = (host.next_simd + step) % host.simd_count
        room = room_on(gpu, launch, host.simds[index])
        if room > most:
            best, most = index, room
    host.next_simd = best + 1
    return host.simds[best]


@native
def _lds_owner(gpu: Gpu, launch: Launch, host: Host) -> Cu:
    """A WGP's LDS fills from the bottom. All waves of a group go to the half that has its share."""
    index, full = 0, gpu.design.cu_lds_bytes if launch.lds_bytes else 0
    while index + 1 < host.simd_count and host.simds[index].cu.lds_bytes >= full:
        index += 1
    return host.simds[index].cu


@native
def _start_wave(gpu: Gpu, group: Group, index: int, time: int) -> None:
    launch = group.launch
    simd = _roomiest_simd(gpu, launch, group.host)
    wave = group.waves[index] = simd.waves[simd.wave_count]
    simd.wave_count += 1
    wave.simd, wave.group, wave.operation, wave.state = simd, group, launch.entry, group.states[index]
    wave.ready_at = wave.started_at = next_turn(gpu, simd, time)
    wave.launch, wave.age, wave.priority, wave.has_ended = launch, gpu.started_waves, 0, False
    wave.ahead, wave.hint, wave.fetched_line = 0, 0, NO_LINE
    wave.length, wave.way.loop = 0, None
    wave.vector_results_at = wave.lane_masks_at = wave.scalar_results_at = 0
    wave.landing, wave.lds = None, (group.lds_owner if launch.lds_bytes else simd.cu).lds
    for slot in range(SLOTS):
        wave.issued[slot] = 0
    hold_vgprs(wave, launch.vgpr_bytes, time)
    wave.number = launch.started_waves
    launch.started_waves += 1
    gpu.started_waves += 1
    count_wave(launch, wave.started_at, 1)
    launch.first_start = min(launch.first_start, wave.started_at)
    prepare(gpu, wave, wave.started_at)
    wake(wave)
    gpu.wake_times[group.host.wgp] = min(gpu.wake_times[group.host.wgp], wave.ready_at)


@native
def _next_number(gpu: Gpu, die: Die, group: Group) -> int:
    place, visits = die.next_place, group.launch.sample.visits
    die.next_place += group.launch.die_count
    if not visits:
        return place
    group.visit = visit = visits[place]
    visit.started_at, visit.added_at_start = gpu.memory.now, die.added >> PACE_SHIFT
    visit.work_at_start, visit.lines_at_start = die.timed + die.skipped, die.lines
    return visit.number


@native
def _start_group(gpu: Gpu, launch: Launch, host: Host, since: int) -> None:
    waves, die = launch.grid.waves, launch.dies[host.die]
    launch.free_count -= 1
    group = launch.free_groups[launch.free_count]
    group.host, group.running, group.released_at = host, (1 << waves) - 1, 0
    group.lds_owner = _lds_owner(gpu, launch, host)
    group.lds_owner.lds_bytes += launch.lds_bytes
    group.lds_owner.barriers += launch.barriers
    host.groups += 1
    host.waves += waves
    call(launch.start_group, launch.grid, group.state, _next_number(gpu, die, group))
    chosen_at = max(host.simds[0].cu.freed_at, reserve(die.link, since, launch.group_ticks))
    for index in range(waves):
        time = max(
            chosen_at + (index * launch.wave_ticks >> TICK_SHIFT),
            reserve(host.placer.link, since, launch.wave_ticks),
        )
        _start_wave(gpu, group, index, max(time + launch.dispatch_latency, gpu.memory.now))


@native
def _start_on(gpu: Gpu, launch: Launch, engine: Engine, since: int) -> bool:
    is_full = True
    for step in range(engine.host_count):
        index = (engine.next_host + step) % engine.host_count
        host = engine.hosts[index]
        if has_room(gpu, launch, host):
            is_full = False
            if not is_wanted_by_more_urgent(gpu, launch, host):
                engine.next_host = index + 1
                _start_group(gpu, launch, host, since)
                return True
    if is_full:
        engine.full_at = engine.placer.releases
    return False


@native
def _dispatch_on(gpu: Gpu, launch: Launch, die: Die, since: int) -> bool:
    """Start the groups that the die got to between `since` and now. Gives whether only its rate stops it."""
    now_tick, refusals, is_held_up = gpu.memory.now << TICK_SHIFT, 0, False
    while die.next_place < launch.planned_groups and refusals < die.engine_count:
        if die.link.free_tick > now_tick:
            return True
        engine = die.engines[die.next_engine]
        die.next_engine = (die.next_engine + 1) % die.engine_count
        refusals += 1
        if engine.full_at != engine.placer.releases:
            if engine.placer.link.free_tick > now_tick:
                is_held_up = True
            elif _start_on(gpu, launch, engine, since):
                refusals = 0
    return is_held_up


@native
def _go_behind_peers(gpu: Gpu, place: int) -> None:
    launches, launch = gpu.launches, gpu.launches[place]
    while place + 1 < gpu.launch_count and launches[place + 1].priority == launch.priority:
        launches[place] = launches[place + 1]
        place += 1
    launches[place] = launch


@native
def dispatch(gpu: Gpu) -> None:
    """At the start of a stride."""
    now, first_served = gpu.memory.now, -1
    for place in range(gpu.launch_count):
        launch, waves_before = gpu.launches[place], gpu.started_waves
        since, is_held_up = max(launch.begun_at, now - gpu.stride), launch.begun_at > now
        for index in range(0 if is_held_up else launch.die_count):
            is_held_up |= _dispatch_on(gpu, launch, launch.dies[index], since)
        if is_held_up:
            gpu.next_stride = now + gpu.stride
        if first_served < 0 and gpu.started_waves != waves_before:
            first_served = place
    if first_served >= 0:
        _go_behind_peers(gpu, first_served)


@native
def _end_in_sample(wave: Wave, visit: Visit) -> int:
    """Gives the cycles that skipped laps have added to the wave's life."""
    visit.ended_at = max(visit.ended_at, wave.ready_at)
    visit.added_at_end = die_of(wave).added >> PACE_SHIFT
    visit.work += wave.length
    return visit.added_at_end - visit.added_at_start


@native
def free_wave(wave: Wave, now: int) -> None:
    wave.ready_at, wave.has_ended, wave.simd.is_untidy = NEVER, True, True
    hold_vgprs(wave, 0, now)
    announce_room(wave.group.host, now)
    wave.group.host.waves -= 1
    wave.group.running &= ~(1 << wave.state.index)


@native
def free_group(launch: Launch, group: Group) -> None:
    group.host.groups -= 1
    group.lds_owner.lds_bytes -= launch.lds_bytes
    group.lds_owner.barriers -= launch.barriers
    launch.free_groups[launch.free_count] = group
    launch.free_count += 1


@native
def end_wave(gpu: Gpu, wave: Wave, now: int) -> None:
    launch, group, end = wave.launch, wave.group, wave.ready_at
    life = end - wave.started_at
    launch.wave_cycles += life
    wave.simd.cu.wave_cycles += life
    wave.simd.cu.waves += 1
    count_wave(launch, end, -1)
    if group.visit:
        life += _end_in_sample(wave, group.visit)
    launch.shortest_life, launch.longest_life = (
        min(launch.shortest_life, life),
        max(launch.longest_life, life),
    )
    launch.last_end, gpu.suspects = max(launch.last_end, end), 0
    free_wave(wave, end)
    group.state.live_waves -= 1
    if group.running:
        release_barrier(gpu, group, now)
    else:
        free_group(launch, group)
        launch.finished_groups += 1
        gpu.completed_launches += launch.finished_groups == launch.planned_groups
