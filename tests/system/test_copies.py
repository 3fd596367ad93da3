"""Behaviour 23: DMA engines and the link to the host."""

import numpy as np
import pytest

import wavelane as wl
from tests.support.system import MIB, small, streaming, timed

PCIE_GB_PER_S = {"vega64": 15.75, "rx6900xt": 31.5, "mi300x": 63.0}  # x16 of generations 3, 4 and 5


def upload(gpu, size):
    return lambda queue: queue.copy(gpu.alloc(size, np.uint8), np.zeros(size, np.uint8))


def download(gpu, size):
    return lambda queue: queue.copy(np.zeros(size, np.uint8), gpu.alloc(size, np.uint8))


@pytest.mark.parametrize(("chip", "peak"), PCIE_GB_PER_S.items())
def test_a_large_copy_comes_near_the_link_s_rate_in_both_directions_at_once(chip, peak):
    gpu, size = wl.Gpu(chip), 32 * MIB
    alone = timed(gpu, upload(gpu, size)).seconds
    assert 0.8 * peak < size / alone / 1e9 < peak
    assert timed(gpu, upload(gpu, size), download(gpu, size)).seconds == pytest.approx(alone, rel=0.03)
    assert timed(gpu, upload(gpu, size), upload(gpu, size)).seconds == pytest.approx(2 * alone, rel=0.03)


def test_copies_wait_for_an_engine():
    gpu, _ = small(dma__engines=1)
    first, second = timed(gpu, upload(gpu, MIB), download(gpu, MIB)).operations
    assert second.start == pytest.approx(first.end)


def test_a_double_buffered_pipeline_hides_its_copies():
    def pipeline(depth):
        gpu, kernels = small()
        data = np.zeros((12, 256 * 256), np.float32)
        stages = [(gpu.queue(), gpu.alloc(data.shape[1], np.float32)) for _ in range(depth)]
        with gpu.timeline() as timeline:
            for index, chunk in enumerate(data):
                queue, buffer = stages[index % depth]
                queue.copy(buffer, chunk)
                queue.launch(kernels["compute"], 256, 256, [buffer, 24])
                queue.copy(chunk, buffer)
        assert (data == 2).all()
        return timeline.seconds, sum(each.seconds for each in timeline.operations if each.kind == "launch")

    (serial, in_kernels), (overlapped, _) = pipeline(1), pipeline(2)
    assert serial > 1.4 * in_kernels
    assert overlapped < 1.15 * in_kernels


def test_a_copy_takes_dram_bandwidth_from_a_kernel():
    gpu, kernels = small(cus=16, memory__gb_per_s=40, l2__size="256KiB")
    alone = timed(gpu, streaming(kernels, 2 * MIB)).operations[0].seconds
    kernel, _ = timed(gpu, streaming(kernels, 2 * MIB), upload(gpu, 4 * MIB)).operations
    assert kernel.seconds > 1.15 * alone


def test_a_copy_replaces_what_the_l2_holds():
    gpu, kernels = small()
    source, to = gpu.alloc(MIB // 4, np.uint8), np.zeros(MIB // 4, np.uint8)
    job = streaming(kernels, MIB // 4, to, source)
    with gpu.timeline():
        queue = gpu.queue()
        _, warm, _, after = job(queue), job(queue), queue.copy(source, to), job(queue)
    assert warm.result.counters["FETCH_SIZE"] < 8
    assert after.result.counters["FETCH_SIZE"] == pytest.approx(256, abs=8)


@pytest.mark.parametrize(("chip", "is_slow"), [("mi300x", True), ("mi300a", False)])
def test_a_kernel_reads_pinned_memory_across_the_link_unless_memory_is_shared(chip, is_slow):
    gpu, kernels = small(chip, cus=32)
    values, out = np.arange(MIB, dtype=np.uint32), np.zeros(MIB, np.uint32)
    near, far = (
        kernels["stream"].profile(1024, 256, [out, gpu.upload(values, memory=memory)])
        for memory in ("device", "pinned")
    )
    assert (out == values).all()
    if is_slow:
        assert 0.6 * 63 < values.nbytes / far.kernel_seconds / 1e9 < 63
        assert (far.bottleneck, far.counters["PCIE_READ_BYTES"]) == ("PCIe", values.nbytes)
    else:
        assert far.seconds == pytest.approx(near.seconds, rel=0.15)


def test_copies_of_parts():
    gpu = wl.Gpu("vega64")
    queue, buffer, out = gpu.queue(), gpu.upload(np.zeros(10, np.int16)), np.full(4, -1, np.int16)
    queue.copy(buffer, np.arange(8, dtype=np.int16)[2:], to_offset=5, source_offset=1, count=4)
    queue.copy(buffer, buffer, to_offset=4, source_offset=5, count=4)
    queue.copy(out[1:], buffer, source_offset=7)
    queue.copy(out[:0], buffer, count=0)
    queue.wait()
    assert buffer.numpy().tolist() == [0, 0, 0, 0, 3, 4, 5, 6, 6, 0]
    assert out.tolist() == [-1, 6, 6, 0]


@pytest.mark.parametrize(
    ("other", "options", "message"),
    [
        (np.zeros(9, np.int32), {}, "room for 8 elements, and the source has 9"),
        (np.zeros(8, np.float32), {}, "cannot convert float32 to int32"),
        (np.zeros(8, np.int32), {"count": 9}, "only 8 elements"),
        (np.zeros(8, np.int32), {"to_offset": 9}, "past its end"),
        (np.zeros(16, np.int32)[::2], {}, "not contiguous"),
        ([0] * 8, {}, "not list"),
    ],
)
def test_a_wrong_copy_is_refused_at_once(other, options, message):
    gpu = wl.Gpu("vega64")
    with pytest.raises(wl.InputError, match=message):
        gpu.queue().copy(gpu.alloc(8, np.int32), other, **options)
