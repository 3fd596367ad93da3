"""A SIMD's pool of VGPRs, from which waves of RDNA 4 can take more as they run."""

from wavelane.native import native
from wavelane.timing.records import Host, Wave

_COUNT_BITS = 0x1FF


@native
def announce_room(host: Host, now: int) -> None:
    host.placer.releases += 1
    host.simds[0].cu.freed_at = now


@native
def hold_vgprs(wave: Wave, size: int, now: int) -> None:
    simd, host = wave.simd, wave.group.host
    if size < wave.vgpr_bytes:
        announce_room(host, now)
    simd.free_vgpr_bytes -= size - wave.vgpr_bytes
    wave.vgpr_bytes = size
    if simd.free_vgpr_bytes >= wave.launch.reserved_vgpr_bytes:
        simd.reserve_holder = None


@native
def allocate_vgprs(wave: Wave, count: int, now: int) -> None:
    """s_alloc_vgpr fails if too few are free. The last go to one wave at a time, so that one can end."""
    launch, simd = wave.launch, wave.simd
    if launch.vgpr_block == 0 or not wave.state.scc:
        return
    size = max(1, ((count & _COUNT_BITS) + launch.vgpr_block - 1) // launch.vgpr_block) * launch.vgpr_bytes
    left, holder = simd.free_vgpr_bytes - (size - wave.vgpr_bytes), simd.reserve_holder
    if size > wave.vgpr_bytes and left < launch.reserved_vgpr_bytes:
        if left < 0 or (bool(holder) and holder != wave):
            wave.state.scc = 0
            return
        simd.reserve_holder = wave
    hold_vgprs(wave, size, now)
