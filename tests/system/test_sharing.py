"""Behaviours 21 and 22: queues side by side, the hardware scheduler, and priorities."""

import itertools

import numpy as np
import pytest

from tests.support.system import KIB, MIB, computing, floats, small, streaming, timed

CHIPS = ["vega64", "rx7900xtx", "mi300x"]


@pytest.mark.parametrize("chip", CHIPS)
def test_two_kernels_that_each_fill_half_the_chip_overlap(chip):
    gpu, kernels = small(chip, cus=8)
    half = 4 // gpu.chip.hardware.cu.per_wgp
    lds = gpu.chip.max_lds_per_group * 3 // 4

    def job(queue):
        count = half * gpu.chip.hardware.cu.per_wgp  # LDS lets each CU hold one
        return queue.launch(kernels["compute"], count, 256, [floats(count), 300], lds=lds)

    alone = timed(gpu, job).seconds
    assert timed(gpu, lambda queue: [job(queue), job(queue)]).seconds > 1.8 * alone
    assert timed(gpu, job, job).seconds < (1.1 if chip != "rx7900xtx" else 1.6) * alone
    assert timed(gpu, job, job, job).seconds > 1.7 * alone  # the third finds no LDS


def test_two_kernels_that_are_bound_by_dram_gain_nothing():
    gpu, kernels = small(cus=16, memory__gb_per_s=100, l2__size="256KiB")
    first, second = streaming(kernels, 4 * MIB), streaming(kernels, 4 * MIB)
    in_order = timed(gpu, lambda queue: [first(queue), second(queue)])
    beside = timed(gpu, first, second)
    assert beside.operations[1].start < beside.operations[0].end / 10
    assert beside.seconds == pytest.approx(in_order.seconds, rel=0.05)
    assert beside.seconds > 16 * MIB / 100e9


@pytest.mark.parametrize("chip", CHIPS)
def test_one_launch_takes_what_its_profile_says(chip):
    gpu, kernels = small(chip)
    x = floats(40)
    profile = kernels["compute"].profile(40, 256, [x, 20])
    timeline = timed(gpu, lambda queue: queue.launch(kernels["compute"], 40, 256, [x, 20]))
    assert timeline.operations[0].result.cycles == profile.cycles
    assert timeline.seconds == pytest.approx(profile.seconds, abs=5e-9)
    assert timeline.joules == pytest.approx(profile.power.joules, rel=0.02)


def test_launches_in_one_queue_follow_at_the_queued_rate():
    gpu, kernels = small("rx6900xt")
    x = floats(1)
    with gpu.timeline():
        queue = gpu.queue()
        launches = [queue.launch(kernels["compute"], 1, 256, [x, 1]) for _ in range(6)]
    profile = kernels["compute"].profile(1, 256, [x, 1])
    assert all(later.start > earlier.end for earlier, later in itertools.pairwise(launches))
    assert launches[4].start - launches[3].start == pytest.approx(profile.queued_seconds, rel=0.03)


def latency_beside_a_long_kernel(priority, urgent_group=256):
    gpu, kernels = small()
    with gpu.timeline() as timeline:
        long = gpu.queue().launch(kernels["compute"], 1600, 64, [floats(400), 100])
        timeline.sleep(30e-6)
        groups = 40 * 256 * 4 // urgent_group // 2
        short = gpu.queue(priority).launch(kernels["compute"], groups, urgent_group, [floats(80), 100])
    return long, short


@pytest.mark.parametrize("urgent_group", [64, 1024])
def test_priority_shortens_the_wait_and_preempts_nothing(urgent_group):
    (_, low), (_, equal), (long, high) = (
        latency_beside_a_long_kernel(each, urgent_group) for each in ("low", "normal", "high")
    )
    assert high.end < 0.8 * equal.end
    assert equal.end <= low.end * 1.01
    assert high.end < 0.5 * long.end
    # The chip was full, so it had to wait for a running wave's 1,600 instructions of four cycles.
    assert high.start > 30e-6 + 2.9e-6
    assert (
        long.result.instructions == latency_beside_a_long_kernel("low", urgent_group)[0].result.instructions
    )


def test_an_urgent_kernel_waits_for_waves_that_fill_the_chip():
    gpu, kernels = small()
    with gpu.timeline() as timeline:
        filling = gpu.queue("low").launch(kernels["compute"], 4, 256, [floats(4), 1000], lds=64 * KIB)
        timeline.sleep(10e-6)
        urgent = gpu.queue("high").launch(kernels["compute"], 1, 256, [floats(1), 1], lds=KIB)
    assert urgent.start > 0.95 * filling.end > 30e-6


def test_more_queues_than_slots_take_turns():
    gpu, kernels = small(cus=8, queues__engines=1, queues__slots=2)
    operations = timed(gpu, *[computing(kernels, 1, 300)] * 6).operations
    at_once = [sum(other.start <= each.start < other.end for other in operations) for each in operations]
    assert max(at_once) == 2
    gap = operations[2].start - operations[0].end
    assert gap == pytest.approx((5000 + 2900) * 1e-9, rel=0.02)  # mapping a queue, and a launch


def test_the_scheduler_gives_the_next_slot_to_the_urgent_queue():
    gpu, kernels = small(queues__engines=1, queues__slots=1)
    job = computing(kernels, 1, 100)
    with gpu.timeline() as timeline:
        busy = gpu.queue()
        first, second = job(busy), job(busy)
        timeline.sleep(1e-6)
        waiting, urgent = job(gpu.queue()), job(gpu.queue("high"))
    assert first.end < urgent.start < urgent.end < min(second.start, waiting.start)


def test_an_engine_reads_one_packet_at_a_time():
    gpu, kernels = small(queues__engines=2, queues__slots=8, queues__packet_ns=1000)
    starts = [each.start for each in timed(gpu, *[computing(kernels, 1, 1)] * 6).operations]
    assert np.array(starts) - starts[0] == pytest.approx(np.array([0, 0, 1, 1, 2, 2]) * 1e-6, abs=5e-8)


@pytest.mark.parametrize("chip", ["vega64", "rx7900xtx"])
def test_a_mask_keeps_a_queue_to_its_cus(chip):
    gpu, kernels = small(chip, cus=8)
    job = computing(kernels, 64, 400)
    whole = timed(gpu, job).operations[0]
    with gpu.timeline():
        masked = job(gpu.queue(cus=[2, 3]))
    assert [cu for cu, load in enumerate(masked.result.by_cu) if load.waves] == [2, 3]
    assert masked.seconds == pytest.approx(4 * whole.seconds, rel=0.1)


def test_a_mask_may_leave_dies_out():
    gpu, kernels = small("mi300x", cus=8, dies=4, shader_engines=4)
    x = floats(10)
    with gpu.timeline():
        launch = gpu.queue(cus=[1, 5, 2]).launch(kernels["compute"], 10, 256, [x, 10])
    assert {load.die for load in launch.result.by_cu if load.waves} == {1, 2}
    assert (x == 2).all()
