"""The parts of a profile that are about the whole chip: memory, CUs, occupancy and the timeline."""

from collections.abc import Iterator

import numpy as np

from wavelane.native.columns import column, words_of
from wavelane.profiles.parts import CuLoad, MemoryLevel, OccupancyOverTime
from wavelane.profiles.timeline import EVENT, Timeline
from wavelane.timing.hierarchy import TICKS
from wavelane.timing.launching import TraceRequest
from wavelane.timing.readings import CACHES, CU_UNITS, SIMD_UNITS, Readings
from wavelane.timing.records.operation import REASONS, Kind, Resource
from wavelane.timing.records.recording import STEPS

_FROM_THE_CU_DOWN = (
    "instruction_cache",
    "scalar_cache",
    "vector_cache",
    "array_cache",
    "l2",
    "infinity_cache",
)


def memory_levels(readings: Readings) -> Iterator[MemoryLevel]:
    machine = readings.machine
    hardware, hierarchy = machine.chip.hardware, machine.hierarchy
    hertz, lds = hardware.clock_mhz * 1e6, hardware.lds
    moved = [0, 0]
    for reading in readings.instructions:
        if reading.kind is Kind.LDS:
            for operand in reading.instruction.operands:
                if operand.role.startswith(("vdst", "vdata")):
                    moved[operand.role != "vdst"] += 4 * operand.dwords * reading.lanes
    read, written = moved
    yield MemoryLevel(
        "LDS", lds.per_cu, hardware.cus, read, written, 0, 0, 4 * lds.banks * hardware.cus * hertz
    )
    for key in _FROM_THE_CU_DOWN:
        if level := hierarchy.levels.get(key):
            traffic, count = level.traffic, hierarchy.counts[key]
            each = (
                TICKS / level.read_ticks * level.slices
                if level.read_ticks
                else getattr(hardware, key).bytes_per_cycle
            )
            size = level.sets * level.ways << level.line_shift
            counts = traffic.bytes_read, traffic.bytes_written, traffic.hits, traffic.misses
            yield MemoryLevel(CACHES.get(key, "vector cache"), size, count, *counts, each * count * hertz)
    traffic, dram = machine.gpu.memory.dram.traffic, hardware.memory
    yield MemoryLevel(
        "DRAM", dram.capacity, 1, traffic.bytes_read, traffic.bytes_written, 0, 0, dram.gb_per_s * 1e9
    )


def cu_loads(readings: Readings) -> tuple[CuLoad, ...]:
    machine, cycles = readings.machine, readings.cycles
    hardware, cus = machine.chip.hardware, machine.chip.cus
    places = {
        wgp: (die, engine)
        for die, layout in enumerate(machine.dies)
        for engine, wgps in enumerate(layout.engines)
        for wgp in wgps
    }
    vector = column(machine.simds, machine.simd_count, "vector_cycles").reshape(cus, -1).mean(axis=1)
    occupied = column(machine.cus, cus, "wave_cycles") / (hardware.cu.simds * hardware.simd.wave_slots)
    busy = [
        occupied,
        vector,
        column(machine.cus, cus, "lds.busy"),
        column(machine.cus, cus, "coalescer.busy"),
    ]
    shares = np.minimum(1, np.stack(busy, axis=1) / cycles).round(4).tolist()
    waves = column(machine.cus, cus, "waves").tolist()
    return tuple(CuLoad(*places[cu // hardware.cu.per_wgp], waves[cu], *shares[cu]) for cu in range(cus))


def occupancy_over_time(readings: Readings) -> OccupancyOverTime:
    launch = readings.launch
    length = 1 << launch.census.step_shift
    changes, moments = (
        words_of(each, STEPS)[:, 0] for each in (launch.census.changes, launch.census.moments)
    )
    # The waves that were there when a step began, and the rest of the step for each that came or went.
    wave_cycles = (changes.cumsum() - changes) * length + changes * length * np.arange(1, STEPS + 1) - moments
    origin = readings.machine.gpu.memory.epoch + launch.dispatch_latency
    if sample := readings.extrapolation:
        sampled_length, length = length, -(-(launch.last_end - origin) // STEPS)
        middles = origin + length * (np.arange(STEPS) + 0.5)
        steps = (np.interp(middles, sample.estimated_times, sample.sampled_times) - origin) // sampled_length
        wave_cycles = wave_cycles[steps.astype(int).clip(0, STEPS - 1)] * (length / sampled_length)
    means = wave_cycles[: -(-(launch.last_end - origin) // length)] / (length * readings.machine.simd_count)
    return OccupancyOverTime(length, tuple(means.round(4).tolist()))


def timeline_of(readings: Readings, request: TraceRequest, code_base: int) -> Timeline:
    launch, hardware = readings.launch, readings.machine.chip.hardware
    trace = launch.trace
    events = words_of(trace.events, trace.count).copy().view(EVENT).reshape(-1)
    simds, events["slot"] = np.divmod(events["slot"], hardware.simd.wave_slots)
    events["cu"], events["simd"] = np.divmod(simds, hardware.cu.simds)
    events["pc"] -= code_base
    end = min(trace.end, readings.cycles)
    for edge in ("start", "end"):
        events[edge] = np.clip(events[edge] - launch.first_start, trace.start, max(end, trace.start))
    events = events[events["start"] < events["end"]]
    units = SIMD_UNITS | CU_UNITS
    names = [readings.reasons.get(reason, "") for reason in range(REASONS)] + [
        units.get(each, "") for each in Resource
    ]
    return Timeline(
        events[np.argsort(events["start"], kind="stable")],
        tuple(names),
        int(REASONS),
        tuple(CU_UNITS.values()),
        tuple(request.cus),
        min(trace.start, end),
        end,
        is_cut_short=trace.is_cut_short and trace.end < readings.cycles,
    )
