"""Sampled profiles against the full model, on chips so small that the full model is quick."""

import functools
from types import SimpleNamespace

import numpy as np
import pytest

import wavelane as wl
from tests.support.command_line import wavelane
from tests.support.profiles import small_gpu
from wavelane.cli.sampling import suggesting_sampling
from wavelane.timing.sampling.plan import Plan, most_groups
from wavelane.timing.sampling.visits import Visits

KERNELS = """
#define KERNEL extern "C" __global__ void
#define ITEM (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL add_one(unsigned* data) { data[ITEM] += 1; }
KERNEL iterate(unsigned* data, const unsigned* laps) {
    unsigned value = data[ITEM];
    #pragma unroll 1
    for (unsigned lap = laps[blockIdx.x]; lap; --lap) value = value * 5 + 1;
    data[ITEM] = value;
}
KERNEL relay(unsigned* turn) {
    while (__hip_atomic_load(turn, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) < blockIdx.x) {}
    __hip_atomic_store(turn, blockIdx.x + 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT);
}
"""
GROUP_SIZE = 256
TARGETS = ["gfx900", "gfx942", "gfx1100"]


@functools.cache
def compiled(target):
    gpu = small_gpu(target)
    return gpu, gpu.compile(source=KERNELS, language="hip")


def profile(target, name, groups, *arguments, size=GROUP_SIZE, **options):
    gpu, module = compiled(target)
    gpu.flush_caches()
    return module[name].profile(groups, size, list(arguments), **options)


def zeros(groups):
    return np.zeros(groups * GROUP_SIZE, np.uint32)


def iterated(laps):
    """What `iterate` makes of zeros: the sum of the powers of five."""
    sums = np.array([(pow(5, count, 4 << 32) - 1) // 4 for count in laps.tolist()], np.uint32)
    return np.repeat(sums, GROUP_SIZE)


def laps_of(shape, groups):
    random = np.random.default_rng(1)
    return {
        "even": np.full(groups, 16),
        "growing": np.linspace(1, 40, groups),
        "scattered": (4 * random.pareto(2, groups)).clip(1, 200),
        "one straggler": np.where(np.arange(groups) == groups * 3 // 4, 100_000, 8),
    }[shape].astype(np.uint32)


@pytest.mark.parametrize("target", TARGETS)
def test_each_group_of_a_sampled_launch_runs_once(target):
    data = zeros(16_000)
    sampled = profile(target, "add_one", 16_000, data, sample=True)
    assert (data == 1).all()
    full = profile(target, "add_one", 16_000, data)
    assert sampled.instructions == full.instructions
    assert sampled.sampling.has_outputs
    assert sampled.sampling.groups < 16_000 / 2
    assert sampled.seconds == pytest.approx(full.seconds, rel=0.05)
    assert sampled.bottleneck == full.bottleneck
    assert sampled.counters["SQ_WAVES"] == full.counters["SQ_WAVES"]


@pytest.mark.parametrize("target", TARGETS[1:])
@pytest.mark.parametrize("shape", ["even", "growing", "scattered"])
def test_groups_of_unequal_work_are_covered(target, shape):
    laps, data = laps_of(shape, 10_000), zeros(10_000)
    sampled = profile(target, "iterate", 10_000, data, laps, sample=True)
    np.testing.assert_array_equal(data, iterated(laps))
    full = profile(target, "iterate", 10_000, data, laps)
    assert sampled.sampling.instructions < full.instructions / 2
    assert sampled.seconds == pytest.approx(full.seconds, rel=0.1)
    assert 0 < sampled.sampling.error < 0.1


@pytest.mark.parametrize("target", TARGETS[1:])
def test_a_group_that_outlasts_the_grid_is_found_and_widens_the_error(target):
    laps = laps_of("one straggler", 10_000)
    sampled, full = (profile(target, "iterate", 10_000, zeros(10_000), laps, sample=s) for s in (True, False))
    assert abs(full.seconds / sampled.seconds - 1) < sampled.sampling.error < 0.4


@pytest.mark.parametrize("target", TARGETS)
def test_long_loops_of_a_few_groups_are_shortened(target):
    laps, data = np.full(8, 80_000, np.uint32), zeros(8)
    sampled = profile(target, "iterate", 8, data, laps, sample=True)
    np.testing.assert_array_equal(data, iterated(laps))
    full = profile(target, "iterate", 8, data, laps)
    assert sampled.instructions == full.instructions
    assert sampled.sampling.instructions < full.instructions / 2
    assert sampled.seconds == pytest.approx(full.seconds, rel=0.1)


def test_timing_alone_leaves_groups_out_and_says_so():
    laps, data = laps_of("even", 8000), zeros(8000)
    sampled = profile("gfx942", "iterate", 8000, data, laps, sample=True, outputs=False)
    assert not sampled.sampling.has_outputs
    assert np.count_nonzero(data) < len(data) / 2
    full = profile("gfx942", "iterate", 8000, data, laps)
    assert sampled.seconds == pytest.approx(full.seconds, rel=0.05)
    assert sampled.instructions == pytest.approx(full.instructions, rel=0.01)


def test_a_short_launch_is_timed_whole():
    sampled, full = (profile("gfx942", "add_one", 40, zeros(40), sample=each) for each in (True, False))
    assert sampled.sampling is None
    assert (sampled.cycles, sampled.stalls) == (full.cycles, full.stalls)


def test_groups_that_wait_for_earlier_ones_finish():
    turn = np.zeros(1, np.uint32)
    sampled = profile("gfx942", "relay", 6000, turn, size=1, sample=True)
    assert turn == 6000
    full = profile("gfx942", "relay", 6000, np.zeros_like(turn), size=1)
    assert sampled.seconds == pytest.approx(full.seconds, rel=0.1)


def test_a_fault_in_a_group_that_was_left_out_is_raised():
    laps = laps_of("even", 4000)
    with pytest.raises(wl.KernelFault):
        profile("gfx942", "iterate", 4000, zeros(4000), laps[:2000].copy(), sample=True)
    laps[1777] = 0xFFFFFFFF
    with pytest.raises(wl.Hang):
        profile("gfx942", "iterate", 4000, zeros(4000), laps, sample=True, max_instructions=20_000_000)


@pytest.mark.parametrize("groups", [40, 700, 5000, 300_000])
def test_a_sample_that_never_steadies_stays_inside_the_grid(groups):
    visits = Visits(most_groups(groups, 16), dies=2, round_size=16)
    launch = SimpleNamespace(context=SimpleNamespace(executed=10**6), finished_groups=8, group_ticks=1)
    plan = Plan(visits, launch, groups, lambda: 0.5, may_wait=False)
    for _ in plan.steps():
        visits["work_at_start"][:] = np.arange(visits.count)
        visits["started_at"][:] = 1 + np.arange(visits.count) ** 3
    assert (np.diff(visits["number"]) > 0).all()
    assert (visits["number"][0], visits["number"][-1]) == (0, groups - 1)


def test_every_form_of_a_sampled_profile_says_that_it_is_one(tmp_path):
    sampled = profile("gfx942", "add_one", 16_000, zeros(16_000), sample=True)
    sampled.save(tmp_path / "profile.json")
    sampled.save_html(tmp_path / "profile.html")
    loaded = wl.Profile.load(tmp_path / "profile.json")
    assert loaded.sampling == sampled.sampling
    for text in (sampled, loaded, wl.compare([sampled, loaded]), (tmp_path / "profile.html").read_text()):
        assert "sampled" in str(text)


def test_the_command_samples_on_request():
    small = ["--set", "cus=2", "--set", "dies=1", "--groups", "1000000"]
    answer = wavelane("profile", "example:saxpy", "--gpu", "mi300x", *small, "--timing-only", "--json")
    assert answer.json["sampling"]["has_outputs"] is False


@pytest.mark.parametrize(("finished", "expected"), [(10, "about 17 minutes"), (0, None), (900, None)])
def test_the_command_suggests_sampling_for_a_run_of_minutes(capsys, finished, expected):
    times = iter([0, 0, 10, 11])
    listener = suggesting_sampling(None, clock=lambda: next(times))
    for groups in (0, finished, finished):
        listener(wl.Progress(instructions=1, finished_groups=groups, total_groups=1000))
    said = capsys.readouterr().err
    assert said.count("--sample") == bool(expected)
    assert (expected or "") in said
