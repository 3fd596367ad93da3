"""The parts of a profile agree with each other, and with what the kernel does."""

import collections
import json

import numpy as np
import pytest

import wavelane as wl

SOURCE = """
kernel void add(global float* y, global const float* x) {
    int i = get_global_id(0);
    float first = x[i];
    float second = y[i];
    y[i] = fma(first, 2.0f, second);
}
"""
FIRST_LOAD, SECOND_LOAD = 4, 5
ITEMS, GROUP_SIZE = 1 << 14, 128


@pytest.fixture(scope="module", params=["vega64", "rx7900xtx"])
def gpu(request):
    return wl.Gpu(request.param, overrides={"cus": 4, "shader_engines": 1})


def add(gpu, y=None, **options):
    gpu.flush_caches()
    arrays = [np.zeros(ITEMS, np.float32) if y is None else y, np.ones(ITEMS, np.float32)]
    kernel = gpu.compile(source=SOURCE, language="opencl")["add"]
    return kernel.profile(ITEMS // GROUP_SIZE, GROUP_SIZE, arrays, **options)


def wave_events(timeline):
    return timeline.events[timeline.events["what"] < timeline.first_unit]


def test_the_timeline_of_all_cus_has_every_cycle_of_every_wave(gpu):
    profile = add(gpu, trace_cus=range(4))
    events, cycles = wave_events(profile.timeline), collections.Counter()
    for event in events:
        cycles[profile.timeline.names[event["what"]]] += int(event["end"] - event["start"])
    assert cycles == +collections.Counter(profile.stalls)
    last_wave = events[events["wave"] == events["wave"].max()]
    assert list(last_wave["start"][1:]) == list(last_wave["end"][:-1])
    assert not profile.timeline.is_cut_short


def test_a_window_holds_only_its_cycles_and_its_cus(gpu):
    events = add(gpu, trace_cus=[1, 3], trace_cycles=(1000, 1500)).timeline.events
    assert (events["start"].min(), events["end"].max()) == (1000, 1500)
    assert set(events["cu"]) == {1, 3}


def test_tracing_does_not_change_the_time(gpu):
    assert add(gpu, trace_cus=[]).cycles == add(gpu, trace_cus=range(4)).cycles


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"trace_cus": [4]}, "no CU 4"),
        ({"trace_cus": [-1]}, "trace_cus"),
        ({"trace_cycles": (5, 5)}, "empty"),
        ({"trace_cycles": 5}, "first cycle and an end"),
    ],
)
def test_a_wrong_trace_is_refused(gpu, options, message):
    with pytest.raises(wl.InputError, match=message):
        add(gpu, **options)


def test_a_wait_names_both_loads_and_their_lines_get_its_cycles(gpu):
    profile = add(gpu)
    by_pc = {each.pc: each for each in profile.by_instruction}
    causes = [by_pc[cause.pc] for each in profile.by_instruction for cause in each.waited_for]
    assert {each.place.line for each in causes if "global_load" in each.text} == {FIRST_LOAD, SECOND_LOAD}
    assert sum(line.cycles for line in profile.by_line) == profile.wave_cycles
    assert profile.by_line[0].place.line in (FIRST_LOAD, SECOND_LOAD)
    assert profile.sources["source.cl"][FIRST_LOAD - 1].strip() == "float first = x[i];"


def test_occupancy_over_time_and_by_cu_add_up_to_the_waves(gpu):
    profile = add(gpu)
    steps, simds = profile.occupancy_over_time, 4 * profile.chip.simds_per_cu
    total = sum(steps.waves_per_simd) * steps.cycles_per_step * simds
    assert total == pytest.approx(profile.wave_cycles, rel=1e-3)
    assert max(steps.waves_per_simd) <= profile.occupancy.wave_slots
    assert sum(load.waves for load in profile.by_cu) == ITEMS // profile.launch.wave_size


def test_operations_and_traffic_are_the_kernel_s(gpu):
    profile = add(gpu)
    levels = {level.name: level for level in profile.memory}
    assert [(each.name, each.operations) for each in profile.arithmetic] == [("FP32", 2 * ITEMS)]
    assert (levels["vector cache"].bytes_read, levels["vector cache"].bytes_written) == (8 * ITEMS, 4 * ITEMS)


def test_experiments_leave_the_outputs_and_the_caches_of_one_launch(gpu):
    y = np.arange(ITEMS, dtype=np.float32)
    profile = add(gpu, y, what_if=True)
    assert np.array_equal(y, np.arange(ITEMS) + 2)
    assert {each.baseline_seconds for each in profile.what_if} == {add(gpu).seconds}


def test_a_saved_profile_opens_whole(gpu, tmp_path):
    profile, path = add(gpu, what_if=True), tmp_path / "add.json"
    profile.save(path)
    assert wl.Profile.load(path) == profile


def test_a_profile_of_a_newer_format_is_refused(gpu, tmp_path):
    path = tmp_path / "add.json"
    path.write_text(json.dumps(add(gpu).to_dict() | {"format": 2}))
    with pytest.raises(wl.Unsupported, match="format 2"):
        wl.Profile.load(path)
