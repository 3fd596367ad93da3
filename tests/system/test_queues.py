"""What queues compute, and what they do when something is wrong: timed and untimed alike."""

import contextlib
import gc
import random
import weakref

import numpy as np
import pytest

import wavelane as wl
from tests.support.system import MIB, computing, small


@pytest.fixture(params=["untimed", "timed"])
def block(request):
    """Makes the `with` block in which to queue work."""
    return lambda gpu: gpu.timeline() if request.param == "timed" else contextlib.nullcontext()


def random_work(gpu, kernels, block, seed, queue_count):
    """Launches and copies among a few buffers, each after the last that used one of its own."""
    rng, priorities = random.Random(seed), ("low", "normal", "high")
    expected = [np.arange(2048, dtype=np.uint32) * index for index in range(6)]
    buffers, last, operations = [gpu.upload(each) for each in expected], {}, []
    queues = [gpu.queue(priorities[index % 3]) for index in range(queue_count)]
    with block(gpu):
        for salt in range(40):
            (to, source), size = rng.sample(range(6), 2), rng.choice([64, 128, 256])
            queue, is_copy = queues[rng.randrange(1 << 20) % queue_count], rng.random() < 0.2
            after = [last[each] for each in (to, source) if each in last]
            if is_copy:
                operation = queue.copy(buffers[to], buffers[source], after=after)
                expected[to] = expected[source].copy()
            else:
                args = [buffers[to], buffers[source], salt]
                operation = queue.launch(kernels["mix"], 2048 // size, size, args, after=after)
                expected[to] = expected[to] * 31 + expected[source].reshape(-1, size)[:, ::-1].ravel() + salt
            last[to] = last[source] = operation
            operations.append(operation)
        gpu.wait()
    assert all((buffer.numpy() == each).all() for buffer, each in zip(buffers, expected, strict=True))
    return [(each.start, each.end) for each in operations]


@pytest.mark.parametrize(
    ("chip", "queue_count"), [("vega64", 1), ("vega64", 50), ("rx9070xt", 3), ("mi300x", 7)]
)
def test_any_number_of_queues_computes_the_serial_result_in_the_same_time(block, chip, queue_count):
    first, second = (random_work(*small(chip), block, queue_count, queue_count) for _ in range(2))
    assert first == second


def test_a_launch_does_not_wait_and_the_host_s_own_accesses_do(block):
    gpu, kernels = small()
    array, buffer = np.zeros(1, np.int32), gpu.upload(np.zeros(1, np.int32))
    with block(gpu):
        queue = gpu.queue()
        launch = queue.launch(kernels["put"], 1, 1, [array, 0, 5])
        queue.launch(kernels["put"], 1, 1, [buffer, 0, 6])
        assert (array[0], launch.is_done) == (0, False)
        assert buffer.numpy()[0] == 6
        queue.launch(kernels["put"], 1, 1, [buffer, 0, 7])
        kernels["get"].run(1, 1, [array, buffer, 0])
        assert array[0] == 7
        assert queue.launch(kernels["speak"], 1, 1, [12]).wait().printed == "12\n"


def test_work_that_is_queued_after_a_wait_starts_after_it():
    gpu, kernels = small()
    with gpu.timeline():
        long, queue = computing(kernels, 1, 2000)(gpu.queue()), gpu.queue()
        short = computing(kernels, 1, 10)(queue)
        queue.wait()
        assert not long.is_done
        later = computing(kernels, 1, 10)(gpu.queue())
    assert short.end < later.start < later.end < long.end


def test_an_event_can_be_awaited_before_it_is_recorded(block):
    gpu, kernels = small()
    producer, consumer, event = gpu.queue(), gpu.queue(), gpu.event()
    data, out = np.zeros(1, np.int32), np.zeros(1, np.int32)
    with block(gpu):
        consumer.wait_for(event)
        consumer.launch(kernels["get"], 1, 1, [out, data, 0])
        producer.launch(kernels["put"], 1, 1, [data, 0, 9])
        producer.record(event)
        consumer.wait()
    assert (out[0], event.is_done) == (9, True)
    with pytest.raises(wl.InputError, match="already recorded"):
        producer.record(event)


def test_kernels_of_two_queues_can_wait_for_each_other_through_memory(block):
    gpu, kernels = small()
    odd, even = np.zeros(1, np.int32), np.zeros(1, np.int32)
    with block(gpu):
        first = gpu.queue().launch(kernels["answer"], 1, 1, [even, odd, 2, 8])
        gpu.queue().launch(kernels["answer"], 1, 1, [odd, even, 1, 7])
        first.wait()
    assert (odd[0], even[0]) == (7, 8)


def test_a_kernel_that_waits_in_vain_hangs_alone(block):
    gpu, kernels = small()
    flags, out = np.zeros(2, np.int32), np.zeros(1, np.int32)
    with block(gpu):
        stuck, other = gpu.queue(), gpu.queue()
        stuck.launch(kernels["answer"], 1, 1, [flags, flags[1:], 2, 2])
        other.launch(kernels["put"], 1, 1, [out, 0, 3])
        with pytest.raises(wl.Hang, match="answer is deadlocked"):
            stuck.wait()
        other.wait()
    assert out[0] == 3


def test_a_cycle_of_dependencies_names_the_queues(block):
    gpu, kernels = small()
    left, right, out = gpu.queue(name="left"), gpu.queue(name="right"), np.zeros(1, np.int32)
    events = gpu.event(), gpu.event()
    with block(gpu):
        for queue, (awaited, recorded) in ((left, events), (right, events[::-1])):
            queue.wait_for(awaited)
            queue.record(recorded)
        with pytest.raises(wl.Hang, match=r"left waits for an event in right\n  right waits for .* in left"):
            gpu.wait()
    left.launch(kernels["put"], 1, 1, [out, 0, 1]).wait()
    assert out[0] == 1


def test_an_event_that_nobody_records():
    gpu = wl.Gpu("vega64")
    (queue := gpu.queue()).wait_for(gpu.event())
    with pytest.raises(wl.Hang, match="queue 0 waits for an event that no queue has recorded"):
        queue.wait()


@pytest.mark.parametrize("chip", ["vega64", "rx7900xtx"])
def test_a_fault_belongs_to_its_queue_and_to_what_waits_for_it(block, chip):
    gpu, kernels = small(chip)
    bad, good, dependent = gpu.queue(), gpu.queue(), gpu.queue()
    short, x, out = np.zeros(256 * 30, np.uint32), np.zeros(256 * 200, np.float32), np.zeros(2, np.int32)
    with block(gpu):
        good.launch(kernels["compute"], 200, 256, [x, 30])
        failing = bad.launch(kernels["mix"], 100, 256, [short, short, 1])
        dropped = bad.launch(kernels["put"], 1, 1, [out, 0, 1])
        dependent.launch(kernels["put"], 1, 1, [out, 1, 1], after=dropped)
        good.wait()
        for queue in (bad, dependent):
            with pytest.raises(wl.KernelFault, match=r"mix .* past the end"):
                queue.wait()
            queue.wait()
        assert (x == 2).all()
        assert (out.tolist(), dropped.error is failing.error) == ([0, 0], True)
        again = bad.launch(kernels["mix"], 30, 256, [short, short, 1], lds=60_000)
    assert again.wait().instructions > 0


def test_a_failed_launch_leaves_the_chip_as_roomy_as_before():
    gpu, kernels = small()
    job, short = computing(kernels, 40, 100), np.zeros(256 * 30, np.uint32)
    with gpu.timeline():
        before = job(queue := gpu.queue())
        queue.launch(kernels["mix"], 100, 256, [short, short, 1])
        with pytest.raises(wl.KernelFault):
            queue.wait()
        after = job(queue)
    assert after.seconds == pytest.approx(before.seconds, rel=0.05)


def test_a_timeline_raises_what_no_wait_has_reported_and_keeps_its_times():
    gpu, kernels = small()
    with pytest.raises(wl.Hang, match="limit of 100 instructions"), gpu.timeline() as timeline:
        gpu.queue().launch(kernels["compute"], 4, 256, [np.zeros(1024, np.float32), 99], max_instructions=100)
    assert "compute (failed)" in str(timeline)


def test_a_buffer_can_be_freed_while_queued_work_needs_it(block):
    gpu, kernels = small(memory__capacity="1MiB")
    buffer, out = gpu.upload(np.full(MIB // 4, 8, np.int32)), np.zeros(2, np.int32)
    with block(gpu):
        queue, address = gpu.queue(), buffer.address
        queue.launch(kernels["get"], 1, 1, [out, address, 5])
        queue.copy(out[1:], buffer, count=1)
        buffer.free()
        del buffer
        gc.collect()
        queue.launch(kernels["get"], 1, 1, [out, address, 5])
        assert gpu.alloc(MIB, np.uint8).nbytes == MIB
        with pytest.raises(wl.KernelFault, match="has been freed"):
            queue.wait()
    assert out.tolist() == [8, 8]


def test_what_is_read_only_to_one_launch_is_not_to_another(block):
    gpu, kernels = small()
    data, out = np.zeros(2, np.int32), np.zeros(1, np.int32)
    view = data[:]
    view.flags.writeable = False
    with block(gpu):
        gpu.queue().launch(kernels["walk"], 1, 1, [view, 0, 50, out])
        gpu.queue().launch(kernels["put"], 1, 1, [data, 1, 4])
        gpu.wait()
    kernels["put"].run(1, 1, [gpu.address(data), 0, 3])
    assert data.tolist() == [3, 4]


def test_an_interrupt_drops_the_work_and_leaves_the_gpu_usable():
    gpu, kernels = small()

    def interrupt(seconds):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), gpu.timeline(progress=interrupt) as timeline:
        computing(kernels, 100, 1000)(queue := gpu.queue())
    with pytest.raises(wl.InputError, match="run to the end"):
        _ = timeline.seconds
    with pytest.raises(wl.Hang, match="interrupted"):
        queue.wait()
    with gpu.timeline() as timeline:
        computing(kernels, 1, 1)(queue)
    assert timeline.seconds > 0


def test_mistakes_are_refused_before_anything_is_queued():
    (gpu, kernels), (other, foreign) = small("rx7900xtx"), small()
    queue, x = gpu.queue(), np.zeros(256, np.float32)
    mistakes = {
        "unknown priority 'hihg'": lambda: gpu.queue("hihg"),
        "no CU 4": lambda: gpu.queue(cus=range(1 << 60)),
        "at least one CU": lambda: gpu.queue(cus=[]),
        "such as range": lambda: gpu.queue(cus=3),
        "both CUs of a WGP": lambda: gpu.queue(cus=[1, 2]).launch(kernels["compute"], 1, 256, [x, 1]),
        "loaded on another Gpu": lambda: queue.launch(foreign["compute"], 1, 256, [x, 1]),
        "takes 2 arguments": lambda: queue.launch(kernels["compute"], 1, 256, [x]),
        "LDS": lambda: queue.launch(kernels["compute"], 1, 256, [x, 1], lds=MIB),
        "expected a kernel": lambda: queue.launch("compute", 1, 256, [x, 1]),
        "belongs to another Gpu": lambda: queue.wait_for(other.event()),
        "not for Queue": lambda: queue.wait_for(queue),
        "unknown kind of memory": lambda: gpu.alloc(1, np.uint8, memory="host"),
        "can be prefetched": lambda: queue.prefetch(gpu.alloc(1, np.uint8)),
        "not open": lambda: gpu.timeline().sleep(1),
    }
    for message, mistake in mistakes.items():
        with pytest.raises(wl.InputError, match=message):
            mistake()
    with gpu.timeline() as timeline, pytest.raises(wl.InputError, match="one timeline"), gpu.timeline():
        pass
    assert (timeline.seconds, timeline.operations) == (0, [])


def test_a_chip_s_model_is_not_kept_by_a_timeline_that_has_ended():
    gpu, kernels = small()
    with gpu.timeline() as timeline:
        computing(kernels, 1, 1)(gpu.queue())
    gc.collect()
    gc.disable()
    try:
        machine = weakref.ref(gpu._device.profiler._machine)
        gpu.flush_caches()
        assert (machine(), timeline.seconds > 0) == (None, True)
    finally:
        gc.enable()
