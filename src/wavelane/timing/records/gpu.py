"""The whole chip."""

from enum import IntEnum

from wavelane.native import Array, Refs, Struct, inline
from wavelane.timing.records.compute import Design, Wave, Wgp
from wavelane.timing.records.launch import Launch
from wavelane.timing.records.memory import Cache, Memory
from wavelane.timing.records.recording import Ideals
from wavelane.timing.records.system import Paging, Transfer


class Outcome(IntEnum):
    """Why the model returned to Python."""

    RUNNING = 0
    LAUNCH_ENDED = 1
    TRANSFER_ENDED = 2
    ALARM = 3
    WAVE_NEEDS_HELP = 4
    UNKNOWN_CODE = 5
    AT_LIMIT = 6
    STUCK_AT_BARRIER = 7
    SPINNING = 8
    LOG_OVERFLOW = 9
    CHECKPOINT = 10


class Gpu(Struct):
    outcome: int
    work: int  # instructions and bursts so far, which measure the slices between returns to Python
    suspects: int  # groups that are being watched for spinning
    is_suspicious: bool  # no group has ended for a long time
    next_wgp: int
    next_stride: int
    alarm_at: int
    started_waves: int
    stopped_wave: Wave

    launches: Refs[Launch]  # those under way, the most urgent first
    launch_count: int
    completed_launches: int  # among those
    ended_launch: Launch
    sampled: Launch | None  # it has the chip to itself
    transfers: Array[Transfer]  # one for each DMA engine
    transfer_count: int
    running_transfers: int

    design: Design = inline()
    ideals: Ideals = inline()
    stride: int  # a power of two
    wgps: Array[Wgp]
    wgp_count: int
    wake_times: Array[int]  # by WGP
    upper_caches: Refs[Cache]  # which each launch finds empty
    upper_cache_count: int
    l2s: Refs[Cache]
    l2_count: int
    paging: Paging = inline()
    memory: Memory = inline()
