"""Behaviour 25: the governor, and the long idle."""

import itertools

import pytest

import wavelane as wl
from tests.support.system import MIB, computing, floats, small, streaming
from wavelane.chips import chip_names, load_chip


def sustained(gpu, job, count):
    with gpu.timeline() as timeline:
        queue = gpu.queue()
        launches = [job(queue) for _ in range(count)]
    return timeline, launches


def test_a_sustained_load_settles_at_the_limit_and_at_the_clock_that_its_profile_gives():
    free, kernels = small()
    unlimited = kernels["compute"].profile(40, 256, [floats(40), 100])
    assert unlimited.power.sustained_clock_mhz == free.chip.clock_mhz
    idle = free.chip.hardware.power.idle_watts
    limit = idle + 0.5 * (unlimited.power.watts - idle)
    gpu, kernels = small(power__limit_watts=limit, power__interval_ns=100_000)
    profile = kernels["compute"].profile(40, 256, [floats(40), 100])
    assert profile.seconds == unlimited.seconds
    timeline, launches = sustained(gpu, computing(kernels, 40, 100), 16)
    first, *_, settled, _ = timeline.power
    assert (first.clock_mhz, first.watts > limit) == (gpu.chip.clock_mhz, True)
    assert settled.watts == pytest.approx(limit, rel=0.02)
    # Half the power takes less than half the clock away, since the voltage falls too.
    assert 0.55 < settled.clock_mhz / gpu.chip.clock_mhz < 0.8
    assert settled.clock_mhz == pytest.approx(profile.power.sustained_clock_mhz, rel=0.04)
    assert all(earlier.end < later.start for earlier, later in itertools.pairwise(launches))
    assert launches[-2].end - launches[-3].end == pytest.approx(profile.power.sustained_seconds, rel=0.04)


def test_a_load_on_dram_loses_no_time_at_a_lower_clock():
    options = {"cus": 16, "memory__gb_per_s": 50, "l2__size": "256KiB", "power__interval_ns": 200_000}
    gpu, kernels = small(**options)
    free, _ = sustained(gpu, streaming(kernels, MIB), 16)
    parts = kernels["stream"].profile(256, 256, [floats(1024), floats(1024)]).power.joules_by_part
    core_share = 1 - (parts["idle"] + parts["DRAM"]) / sum(parts.values())
    limit = (1 - core_share / 3) * free.joules / free.seconds
    gpu, kernels = small(**options, power__limit_watts=limit)
    limited, _ = sustained(gpu, streaming(kernels, MIB), 16)
    assert min(step.clock_mhz for step in limited.power) < 0.95 * gpu.chip.clock_mhz
    assert limited.seconds == pytest.approx(free.seconds, rel=0.03)


def test_a_chip_that_has_long_been_idle_sleeps_and_takes_time_to_wake():
    gpu, kernels = small("r9-nano")
    queue, job, waits = gpu.queue(), computing(kernels, 1, 1), []
    with gpu.timeline() as timeline:
        for pause in (0.5, 10):
            timeline.sleep(pause)
            submitted, launch = timeline.now, job(queue)
            queue.wait()
            waits.append(launch.start - submitted)
    assert waits == pytest.approx([2.9e-6, 1e-3 + 2.9e-6], rel=0.01)
    (asleep,) = (step for step in timeline.power if step.clock_mhz == 0)
    assert (asleep.watts, asleep.end - asleep.start) == pytest.approx((3, 9), rel=0.001)  # ZeroCore's 3 W
    assert timeline.joules == pytest.approx(1.5 * 15 + 9 * 3, rel=0.01)


def test_energy_follows_the_work_and_is_marked_as_an_estimate(tmp_path):
    _, kernels = small()
    once, twice = (kernels["compute"].profile(40, 256, [floats(40), laps]) for laps in (50, 100))
    assert twice.power.joules_by_part["vector ALU"] == pytest.approx(
        2 * once.power.joules_by_part["vector ALU"], rel=0.02
    )
    assert sum(once.power.joules_by_part.values()) == pytest.approx(once.power.watts * once.seconds)
    assert "(estimate)" in str(once)
    once.save(tmp_path / "profile.json")
    assert wl.Profile.load(tmp_path / "profile.json").power == once.power


def test_only_the_mi300x_has_measured_power():
    assert [name for name in chip_names() if load_chip(name).hardware.power.measured] == ["mi300x"]
