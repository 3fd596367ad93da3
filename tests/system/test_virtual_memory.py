"""Behaviour 24: TLBs, managed memory and partly resident buffers."""

import numpy as np
import pytest

import wavelane as wl
from tests.support.system import KIB, MIB, small, timed

PAGE = 2 * MIB


def test_a_walk_over_pages_shows_the_reach_of_each_tlb():
    gpu, kernels = small(tlb__fragment="64KiB", tlb__shared_entries=256)
    data, stride = np.zeros(1024 * 64 * KIB // 4 + 64 * KIB, np.int32), (64 * KIB + 64) // 4

    def cycles_a_load(pages):
        args = [data, stride, pages, np.zeros(1, np.int32)]
        kernels["walk"].profile(1, 1, args)
        (load,) = (
            each
            for each in kernels["walk"].profile(1, 1, args).by_instruction
            if each.issues == pages and "load" in each.text
        )
        return load.latency / pages

    near, within, beyond, shared_end, walked = map(cycles_a_load, (9, 31, 41, 201, 1001))
    tlb = gpu.chip.hardware.tlb
    assert within == pytest.approx(near, abs=10)
    assert [beyond - within, shared_end - within] == pytest.approx([tlb.miss_latency] * 2, abs=10)
    assert walked - shared_end == pytest.approx(tlb.walk_ns * gpu.chip.clock_mhz / 1000, rel=0.05)


def touch(kernels, buffer, **options):
    """Reads a dword of every page."""
    pages = -(-buffer.nbytes // PAGE)
    return kernels["walk"].profile(1, 1, [buffer, PAGE // 4, pages, np.zeros(1, np.int32)], **options)


def managed(gpu, pages):
    return gpu.upload(np.zeros(pages * PAGE // 4, np.int32), memory="managed")


def test_the_first_touch_of_managed_memory_is_slow_and_a_prefetch_cures_it():
    gpu, kernels = small("mi210")
    buffer = managed(gpu, 4)
    first, second = touch(kernels, buffer), touch(kernels, buffer)
    assert (first.counters["PAGE_FAULTS"], second.counters["PAGE_FAULTS"]) == (4, 0)
    assert first.bottleneck == "page faults"
    assert first.kernel_seconds == pytest.approx(4 * (40e-6 + PAGE / 28.4e9), rel=0.05)
    assert first.seconds > 30 * second.seconds
    assert buffer.resident_bytes == buffer.nbytes
    buffer.numpy()
    assert buffer.resident_bytes == 0
    gpu.queue().prefetch(buffer).wait()
    assert touch(kernels, buffer).seconds < 1.5 * second.seconds


def test_a_prefetch_is_quicker_than_faults_and_they_show_in_a_timeline():
    gpu, kernels = small("mi210")

    def job(prefetches):
        buffer = managed(gpu, 4)
        args = [buffer, PAGE // 4, 4, np.zeros(1, np.int32)]
        steps = [lambda queue: queue.prefetch(buffer)] * prefetches
        steps += [lambda queue: queue.launch(kernels["walk"], 1, 1, args)]
        return buffer, timed(gpu, lambda queue: [step(queue) for step in steps])

    (buffer, faulting), (_, prefetched) = job(False), job(True)
    assert [fault.address - buffer.address for fault in faulting.faults] == [0, PAGE, 2 * PAGE, 3 * PAGE]
    assert not prefetched.faults
    assert faulting.seconds - prefetched.seconds == pytest.approx(4 * 40e-6, rel=0.05)


def test_a_scalar_load_faults_too():
    gpu, kernels = small("mi210")
    profile = kernels["get"].profile(1, 1, [np.zeros(1, np.int32), managed(gpu, 1), 0])
    assert profile.counters["SQ_INSTS_VMEM_RD"] == 0
    assert profile.kernel_seconds > 40e-6


def test_managed_memory_that_does_not_fit_is_evicted_and_faults_again():
    gpu, kernels = small("mi210", memory__capacity="16MiB")
    fitting, larger = managed(gpu, 8), managed(gpu, 10)
    assert [touch(kernels, fitting).counters["PAGE_FAULTS"] for _ in range(2)] == [8, 0]
    touch(kernels, larger)
    again = touch(kernels, larger)
    assert (again.counters["PAGE_FAULTS"], again.counters["PAGE_EVICTIONS"]) == (10, 10)
    assert again.counters["PCIE_WRITE_BYTES"] == 10 * PAGE
    assert (fitting.resident_bytes, larger.resident_bytes) == (0, 8 * PAGE)
    gpu.queue().prefetch(fitting, count=3 * PAGE // 4).wait()
    assert (fitting.resident_bytes, larger.resident_bytes) == (3 * PAGE, 5 * PAGE)


def test_device_memory_pushes_managed_pages_out():
    gpu, kernels = small("mi210", memory__capacity="8MiB")
    buffer = managed(gpu, 2)
    touch(kernels, buffer)
    filling = gpu.alloc(8 * MIB, np.uint8)
    assert touch(kernels, buffer).counters["PCIE_READ_BYTES"] < KIB  # read where it is
    assert buffer.resident_bytes == 0
    with pytest.raises(wl.InputError, match="cannot allocate 1 bytes: the chip has 0 free"):
        gpu.alloc(1, np.uint8)
    del filling


@pytest.mark.parametrize(("chip", "crosses"), [("rx7900xtx", True), ("mi300a", False)])
def test_chips_that_do_not_migrate(chip, crosses):
    gpu, kernels = small(chip)
    counters = touch(kernels, managed(gpu, 2)).counters
    assert (counters["PAGE_FAULTS"], counters["PCIE_READ_BYTES"] > 0) == (0, crosses)


def test_experiments_and_samples_see_the_same_faults():
    gpu, kernels = small("mi210")
    profile = touch(kernels, buffer := managed(gpu, 2), what_if=True, sample=True)
    assert profile.sampling is None
    assert all(each.speed_up < 1.1 for each in profile.what_if)
    assert buffer.resident_bytes == buffer.nbytes


def test_a_partly_resident_buffer():
    gpu, kernels = small(memory__capacity="1MiB")
    sparse, out = gpu.reserve(1 << 34, np.int32), np.zeros(1, np.int32)
    words = sparse.page_bytes // 4
    sparse.map(1000, 2)
    kernels["put"].run(1, 64, [sparse, 1001 * words - 32, 7])  # across both pages
    sparse.map(999, 2)
    kernels["get"].profile(1, 1, [out, sparse, 1001 * words - 1])
    assert (out[0], sparse.resident_bytes) == (7, 3 * sparse.page_bytes)
    sparse.unmap(1000)
    for launch in (kernels["get"].run, kernels["get"].profile):
        with pytest.raises(wl.KernelFault, match=r"in a page of .* that is not mapped"):
            launch(1, 1, [out, sparse, 1000 * words + 5])
    assert [each.kind for each in kernels["put"].check(1, 1, [sparse, 0, 1]).findings] == ["out-of-bounds"]
    sparse.map(1000)
    gpu.queue().copy(both := np.ones(2, np.int32), sparse, source_offset=1001 * words - 1, count=2).wait()
    assert both.tolist() == [0, 7]
    with pytest.raises(wl.InputError, match="page 1,002 of the buffer is not mapped"):
        gpu.queue().copy(both, sparse, source_offset=1002 * words - 1, count=2)
    with pytest.raises(wl.InputError, match=r"cannot allocate .*: the chip has 851,968 free"):
        sparse.map(0, 14)
    with pytest.raises(wl.InputError, match="no page 1,048,576"):
        sparse.map(sparse.pages)
    sparse.free()
    assert gpu.alloc(MIB, np.uint8).nbytes == MIB


def test_a_partly_resident_buffer_reads_back_with_zeros_in_its_gaps():
    gpu, kernels = small()
    sparse = gpu.reserve((3, 16 * KIB), np.int32)
    sparse.map(1)
    gpu.queue().launch(kernels["put"], 64, 256, [sparse, 16 * KIB, 5])
    assert (sparse.numpy() == [[0], [5], [0]]).all()
