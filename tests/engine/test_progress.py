"""Waves that wait for each other, limits, threads and interrupts."""

import functools
import os
import signal
import threading
import tracemalloc

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import FIRST_TARGETS, assemble

SOURCE = """
#define KERNEL extern "C" __global__ void
#define LOAD(p) __hip_atomic_load(p, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT)
#define STORE(p, v) __hip_atomic_store(p, v, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT)

KERNEL grid_barrier(unsigned* arrived, unsigned* seen, unsigned rounds) {
    for (unsigned round = 1; round <= rounds; round++) {
        if (threadIdx.x == 0) {
            atomicAdd(arrived, 1u);
            while (LOAD(arrived) < round * gridDim.x) {}
            seen[blockIdx.x] += 1;
        }
        __syncthreads();
    }
}
KERNEL wait_for_next(unsigned* done, unsigned* spins) {
    unsigned count = 0;
    if (blockIdx.x + 1 < gridDim.x) while (!LOAD(done + blockIdx.x + 1)) count++;
    spins[blockIdx.x] = count;
    STORE(done + blockIdx.x, 1u);
}
KERNEL locked_increment(unsigned* lock, unsigned* total) {
    if (threadIdx.x % warpSize) return;
    while (atomicCAS(lock, 0u, 1u)) {}
    __threadfence();
    *(volatile unsigned*)total = *(volatile unsigned*)total + 1;
    STORE(lock, 0u);
}
KERNEL first_wave_waits(unsigned* out) {
    __shared__ volatile unsigned flag;
    if (threadIdx.x == 0) flag = 0;
    __syncthreads();
    if (threadIdx.x == 255) flag = 42;
    if (threadIdx.x == 0) { while (!flag) {} *out = flag; }
}
KERNEL count(unsigned* narrow, unsigned long long* wide, float* real) {
    atomicAdd(narrow, 1u); atomicAdd(wide, 1ull << 32); atomicAdd(real, 1.0f);
}
KERNEL never(unsigned* flag) {
    while (!LOAD(flag)) __syncthreads();
}
KERNEL endless(unsigned* counter) { for (;;) atomicAdd(counter, 1u); }
KERNEL nothing() {}
"""

on_first_targets = pytest.mark.parametrize("target", FIRST_TARGETS)
on_one_and_three_threads = pytest.mark.parametrize("threads", [1, 3])


@functools.cache
def kernels(target, threads, level="-O2"):
    gpu = wl.Gpu(target, threads=threads, overrides={"cus": 8, "dies": 1, "shader_engines": 1})
    return gpu.compile(source=SOURCE, language="hip", options=[level])


def zeros(count=1):
    return np.zeros(count, np.uint32)


@on_first_targets
@on_one_and_three_threads
def test_everything_that_is_resident_passes_a_grid_barrier_and_one_more_group_deadlocks(target, threads):
    kernel = kernels(target, threads)["grid_barrier"]
    resident = kernel.occupancy(256).groups
    seen = zeros(resident + 1)
    kernel.run(resident, 256, [zeros(), seen, 5])
    assert list(seen) == [5] * resident + [0]
    with pytest.raises(wl.Hang, match="1 more groups do not fit"):
        kernel.run(resident + 1, 256, [zeros(), seen, 1])


@on_first_targets
@on_one_and_three_threads
def test_a_group_can_wait_for_a_later_one_while_counting_its_spins(target, threads):
    done = zeros(40)
    kernels(target, threads)["wait_for_next"].run(40, 1, [done, zeros(40)])
    assert done.all()


@on_first_targets
@on_one_and_three_threads
def test_a_spin_lock_excludes(target, threads):
    kernel, total = kernels(target, threads)["locked_increment"], zeros()
    kernel.run(3000, 128, [zeros(), total])
    assert total[0] == 3000 * 128 // kernel.wave_size


@on_first_targets
def test_a_wave_can_wait_for_another_of_its_group(target):
    out = zeros()
    kernels(target, 1)["first_wave_waits"].run(1, 256, [out])
    assert out[0] == 42


@on_first_targets
def test_atomics_are_atomic_across_host_threads(target):
    narrow, wide, real = zeros(), np.zeros(1, np.uint64), np.zeros(1, np.float32)
    kernels(target, 4)["count"].run(2000, 64, [narrow, wide, real])
    assert (narrow[0], wide[0] >> 32, real[0]) == (128_000,) * 3


@on_first_targets
@on_one_and_three_threads
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_deadlock_is_a_hang_that_says_where_the_waves_stand(target, threads, level):
    module = kernels(target, threads, level)
    with pytest.raises(
        wl.Hang, match=r"never is deadlocked(.|\n)*group \(\d, 0, 0\), wave \d.* 0x[0-9a-f]+: \w+"
    ):
        module["never"].run(3, 256, [zeros()])
    module["never"].run(3, 256, [np.ones(1, np.uint32)])


def test_a_branch_to_itself_is_a_hang():
    with pytest.raises(wl.Hang, match="s_branch"):
        assemble("gfx900", "again: s_branch again")["test"].run(1, 64, [])


@on_one_and_three_threads
def test_the_instruction_limit_is_exact(threads):
    kernel = assemble("gfx900", "s_nop 0\n" * 9, gpu=wl.Gpu("gfx900", threads=threads))["test"]
    total = 50_000 * 2 * 10
    assert kernel.run(50_000, 128, [], max_instructions=total).instructions == total
    with pytest.raises(wl.Hang, match=f"limit of {total - 1:,} instructions"):
        kernel.run(50_000, 128, [], max_instructions=total - 1)


@on_one_and_three_threads
def test_an_interrupt_stops_every_thread_and_leaves_the_gpu_usable(threads):
    module, counter = kernels("gfx900", threads), zeros()
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    started = threading.Event()

    def start_timer(progress):
        if not started.is_set():
            started.set()
            timer.start()

    with pytest.raises(KeyboardInterrupt):
        module["endless"].run(100, 64, [counter], max_instructions=2_000_000_000, progress=start_timer)
    count_at_interrupt = counter[0]
    timer.join()
    assert module["nothing"].run(100_000, 64, []).instructions == 100_000
    assert counter[0] == count_at_interrupt > 0


def test_progress_counts_up_to_the_whole_grid():
    reports = []
    kernels("gfx900", 1)["nothing"].run(1_000_000, 64, [], progress=reports.append)
    finished = [report.finished_groups for report in reports]
    assert len(set(finished)) > 2 and finished == sorted(finished)
    assert reports[-1] == (1_000_000, 1_000_000, 1_000_000)


def test_a_larger_grid_takes_no_more_memory(monkeypatch):
    from wavelane.engine import groups
    from wavelane.engine.regions.tiering import Tiering

    kernel, blocks = kernels("gfx900", 2)["nothing"], []
    kernel.run(100_000, 64, [])
    monkeypatch.setattr(Tiering, "is_due", lambda *_: False)  # a scout has a group of its own for a while
    monkeypatch.setattr(groups, "Block", lambda size, make=groups.Block: blocks.append(size) or make(size))
    tracemalloc.start()
    kernel.run(5_000_000, 64, [])
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(blocks) == 1 and peak < 200_000  # the second thread's; the first keeps its own


def test_python_threads_can_share_a_gpu():
    kernel, totals = kernels("gfx900", 2)["count"], [zeros() for _ in range(4)]
    launches = [
        threading.Thread(
            target=kernel.run, args=(500, 64, [total, np.zeros(1, np.uint64), np.zeros(1, np.float32)])
        )
        for total in totals
    ]
    for launch in launches:
        launch.start()
    for launch in launches:
        launch.join()
    assert [total[0] for total in totals] == [32_000] * 4
