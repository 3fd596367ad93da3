"""A chip as ROCm would describe it."""

from dataclasses import dataclass

from wavelane.chips import Chip

_NOMINAL_CHANNEL_BITS = 64
_REGISTER_BYTES = 4
_MOST_REGISTERS = 65536  # what ROCm reports where the register file is larger


@dataclass(frozen=True)
class Properties:
    """The names are PyTorch's. Clock rates are in kHz."""

    name: str
    gcnArchName: str  # noqa: N815
    major: int
    minor: int
    total_memory: int
    multi_processor_count: int
    max_threads_per_multi_processor: int
    max_threads_per_block: int
    regs_per_multiprocessor: int
    shared_memory_per_block: int
    shared_memory_per_block_optin: int
    shared_memory_per_multiprocessor: int
    warp_size: int
    L2_cache_size: int
    clock_rate: int
    memory_clock_rate: int
    memory_bus_width: int
    is_integrated: int = 0
    is_multi_gpu_board: int = 0


def properties_of(chip: Chip) -> Properties:
    hardware, target = chip.hardware, chip.target
    number = target.name.removeprefix("gfx")
    simds = hardware.cu.per_wgp * hardware.cu.simds  # a WGP counts as one multiprocessor
    # A chip file has only the bandwidth. This width and the clock below multiply to it, at double data rate.
    bus_width = hardware.memory.channels * _NOMINAL_CHANNEL_BITS
    return Properties(
        name=chip.title,
        gcnArchName=target.name,
        major=int(number[:-2]),
        minor=int(number[-2], 16),
        total_memory=chip.memory_bytes,
        multi_processor_count=chip.cus // hardware.cu.per_wgp,
        max_threads_per_multi_processor=simds * hardware.simd.wave_slots * target.default_wave_size,
        max_threads_per_block=chip.max_group_size,
        regs_per_multiprocessor=min(simds * hardware.simd.vgpr_file // _REGISTER_BYTES, _MOST_REGISTERS),
        shared_memory_per_block=chip.max_lds_per_group,
        shared_memory_per_block_optin=chip.max_lds_per_group,
        shared_memory_per_multiprocessor=hardware.lds.per_cu * hardware.cu.per_wgp,
        warp_size=target.default_wave_size,
        L2_cache_size=hardware.l2.size,
        clock_rate=round(chip.clock_mhz * 1000),
        memory_clock_rate=round(hardware.memory.gb_per_s * 1e6 * 8 / bus_width / 2),
        memory_bus_width=bus_width,
        is_integrated=int(hardware.pcie.shares_memory),
    )
