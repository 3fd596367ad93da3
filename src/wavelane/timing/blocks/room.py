"""Whether a CU has the slots, registers, LDS and barriers for one more group."""

from wavelane.native import Array, native
from wavelane.timing.records import Gpu, Host, Launch, Simd


@native
def _room_beside_others(gpu: Gpu, launch: Launch, simd: Simd) -> int:
    own, sgprs = 0, 0
    for index in range(simd.wave_count):
        other = simd.waves[index].launch
        own += other == launch
        sgprs += other.sgprs
    by_sgprs = (gpu.design.sgprs - sgprs) // launch.sgprs
    return min(launch.most_waves - own, gpu.design.wave_slots - simd.wave_count, by_sgprs)


@native
def room_on(gpu: Gpu, launch: Launch, simd: Simd) -> int:
    """In waves."""
    by_vgprs = (simd.free_vgpr_bytes - launch.reserved_vgpr_bytes) // launch.vgpr_bytes
    if gpu.launch_count > 1:
        return max(0, min(_room_beside_others(gpu, launch, simd), by_vgprs))
    return max(0, min(launch.most_waves - simd.wave_count, by_vgprs))


@native
def _lds_and_barrier_fit(gpu: Gpu, launch: Launch, simds: Array[Simd], count: int) -> bool:
    design, lds, barriers = gpu.design, 0, 0
    for index in range(count // design.cu_simds):
        cu = simds[index * design.cu_simds].cu
        lds += design.cu_lds_bytes - cu.lds_bytes
        barriers += design.cu_barriers - cu.barriers
    return lds >= launch.lds_bytes and barriers >= launch.barriers


@native
def _shares_fit(gpu: Gpu, launch: Launch, host: Host) -> bool:
    """Groups of other launches may have been spread over the whole WGP."""
    wgp = gpu.wgps[host.wgp]
    fits_host = _lds_and_barrier_fit(gpu, launch, host.simds, host.simd_count)
    return fits_host and _lds_and_barrier_fit(gpu, launch, wgp.simds, wgp.simd_count)


@native
def has_room(gpu: Gpu, launch: Launch, host: Host) -> bool:
    if host.groups >= launch.most_groups:
        return False
    if gpu.launch_count > 1 and not _shares_fit(gpu, launch, host):
        return False
    room = 0
    for index in range(host.simd_count):
        room += room_on(gpu, launch, host.simds[index])
    return bool(room >= launch.grid.waves)


@native
def is_wanted_by_more_urgent(gpu: Gpu, launch: Launch, host: Host) -> bool:
    """Without this, small groups would take each gap before a more urgent large one could fit."""
    for index in range(gpu.launch_count):
        other = gpu.launches[index]
        if other.priority <= launch.priority:
            break
        for cu in range(host.simds[0].cu.number, host.simds[host.simd_count - 1].cu.number + 1):
            rival = other.hosts_by_cu[cu]
            is_short = bool(rival) and rival.waves < other.resident_waves
            if is_short and other.dies[rival.die].next_place < other.planned_groups:
                return True
    return False
