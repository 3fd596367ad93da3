"""Turns what the cycle model counted into a profile."""

import dataclasses
from collections.abc import Iterator

from wavelane.chips import Provenance
from wavelane.occupancy import Occupancy
from wavelane.profiles.parts import (
    Bundle,
    Cause,
    ChipFacts,
    InstructionProfile,
    LaunchShape,
    Lifetimes,
    Sampling,
)
from wavelane.profiles.problems import problems_of
from wavelane.profiles.record import Measurements, fields_of
from wavelane.runtime.loaded_code import LoadedCode
from wavelane.runtime.profile import Profile
from wavelane.runtime.profiling import Timed
from wavelane.timing import overview
from wavelane.timing.arithmetic import arithmetic_of
from wavelane.timing.chasing import chasing_loads
from wavelane.timing.launching import TraceRequest
from wavelane.timing.power import load_of, power_of
from wavelane.timing.readings import CU_UNITS, SIMD_UNITS, Reading
from wavelane.timing.records.operation import Kind
from wavelane.timing.rocprof import counters_of
from wavelane.timing.slots import bundles_of

_OTHER_UNITS = {Kind.BRANCH: "branch", Kind.SCALAR_MEMORY: "scalar memory"}


def summarise(
    timed: Timed, code: LoadedCode, shape: LaunchShape, occupancy: Occupancy, trace: TraceRequest
) -> Profile:
    measured = _measurements(timed, code, shape, occupancy)
    files = {each.place.file for each in measured.by_instruction if each.place}
    return Profile(
        **fields_of(measured),
        problems=problems_of(measured),
        sources={file: lines for file in sorted(files) if (lines := code.sources.lines_of(file))},
        timeline=overview.timeline_of(timed.readings, trace, code.base),
    )


def _measurements(timed: Timed, code: LoadedCode, shape: LaunchShape, occupancy: Occupancy) -> Measurements:
    readings = timed.readings
    launch, chip = readings.launch, readings.machine.chip
    overrides = {
        each.key: str(each.value) for each in chip.parameters() if each.provenance is Provenance.OVERRIDDEN
    }
    executed = [reading.instruction for reading in readings.instructions]
    chasing, bundles = chasing_loads(executed), bundles_of(executed)
    result, sampling = timed.result, None
    if sample := readings.extrapolation:
        error = sample.error_cycles / (chip.clock_mhz * 1e6) / readings.seconds
        sampling = Sampling(error, sample.groups, sample.timed_instructions, sample.has_outputs)
        result = dataclasses.replace(result, instructions=sample.instructions)
    return Measurements(
        **fields_of(result),
        cycles=readings.cycles,
        seconds=readings.seconds,
        queued_seconds=readings.queued_seconds,
        write_back_seconds=(launch.drained_at - launch.last_end) / (chip.clock_mhz * 1e6),
        clock_mhz=chip.clock_mhz,
        is_calibrated=chip.hardware.calibrated,
        chip=ChipFacts(
            chip.title,
            chip.target.name,
            chip.cus,
            chip.hardware.cu.per_wgp,
            chip.hardware.cu.simds,
            overrides,
        ),
        launch=shape,
        occupancy=occupancy,
        utilisation=readings.utilisation,
        counters=counters_of(readings),
        wave_cycles=launch.wave_cycles,
        wave_lifetimes=Lifetimes(
            launch.shortest_life, launch.wave_cycles / launch.started_waves, launch.longest_life
        ),
        stalls=readings.cycles_by_reason,
        by_instruction=tuple(
            _with_places([_instruction(each, code, chasing, bundles) for each in readings.instructions])
        ),
        memory=tuple(overview.memory_levels(readings)),
        arithmetic=tuple(arithmetic_of(readings)),
        by_cu=overview.cu_loads(readings),
        occupancy_over_time=overview.occupancy_over_time(readings),
        sampling=sampling,
        power=power_of(chip, load_of(readings), readings.seconds),
    )


def _instruction(
    reading: Reading, code: LoadedCode, chasing: set[int], bundles: dict[int, Bundle]
) -> InstructionProfile:
    pc = reading.instruction.address - code.base
    return InstructionProfile(
        pc=pc,
        text=reading.instruction.text,
        unit=reading.image_unit
        or _OTHER_UNITS.get(reading.kind)
        or (SIMD_UNITS | CU_UNITS).get(reading.resource, "control"),
        place=code.sources.place_of(pc),
        issues=reading.issues,
        active_lanes=reading.lanes,
        busy=reading.image_cycles or reading.busy,
        lds_conflicts=reading.conflicts,
        cache_lines=reading.lines,
        fewest_lines=reading.fewest_lines,
        scatter_cycles=reading.scatter_cycles,
        l2_misses=reading.l2_misses,
        latency=reading.latency,
        cycles=reading.cycles,
        chases=reading.instruction.address in chasing,
        bundle=bundles.get(reading.instruction.address),
        waited_for=tuple(
            Cause(address - code.base, cycles) for address, cycles in sorted(reading.causes.items())
        ),
    )


def _with_places(instructions: list[InstructionProfile]) -> Iterator[InstructionProfile]:
    """The compiler gives no line to an instruction merged from several. It joins the one before it."""
    place = None
    for each in instructions:
        place = each.place or place
        yield each if each.place is place else dataclasses.replace(each, place=place)
