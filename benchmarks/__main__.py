"""Prints the speed of the engine and of the cycle model, start-up times and memory use."""

import argparse
import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np

import wavelane as wl
from benchmarks.checker import checker
from benchmarks.cycle_model import cycle_model, report
from benchmarks.launches import launches
from benchmarks.processes import memory, start_up
from benchmarks.real_sizes import real_sizes
from benchmarks.rounds import best_times, timed_rounds
from benchmarks.tiers import tiers
from benchmarks.workloads import KERNELS, LONGER_WORKLOADS, WORKLOADS, build_host_code

EXAMPLES = Path(__file__).parent.parent / "examples"
MATRIX_EXAMPLES = {
    **dict.fromkeys(("mi210", "mi300x", "mi355x"), ("gemm_cdna", 256)),
    **dict.fromkeys(("rx7900xtx", "rx9070xt"), ("gemm_rdna", 128)),
}


def slowdown(chip: str, engine: str, folder: Path) -> None:
    host, module = build_host_code(folder), wl.Gpu(chip, threads=1, engine=engine).compile(KERNELS)
    ratios = []
    print(f"Slowdown on {chip}: CPU time on one thread, over that of the same work in C")
    for workload in WORKLOADS:
        ours, theirs = workload.arguments(), workload.arguments()
        instructions = workload.launch(module, ours).instructions
        workload.run_on_host(host, theirs)
        np.testing.assert_array_equal(ours[workload.output], theirs[workload.output])
        # Each is run twice in a row, so that its best time has its own data in the host's caches.
        launch, on_host = partial(workload.launch, module, ours), partial(workload.run_on_host, host, theirs)
        _, simulated, _, native = best_times(time.process_time, launch, launch, on_host, on_host)
        ratios.append(simulated / native)
        rate = instructions / simulated / 1e6
        print(f"  {workload.name:7}{ratios[-1]:6.1f}  {rate:5.0f} M wave-instructions/s")
    print(f"  {'mean':7}{statistics.geometric_mean(ratios):6.1f}")


def scaling(chip: str, engine: str, folder: Path) -> None:
    modules = [wl.Gpu(chip, threads=threads, engine=engine).compile(KERNELS) for threads in (1, 2)]
    print("Speed on two threads, over that on one")
    for workload in WORKLOADS + LONGER_WORKLOADS:
        arguments = workload.arguments()
        launches = (partial(workload.launch, each, arguments) for each in modules)
        # Not the best times: on a shared host, one core is fast by luck more often than two at once.
        rounds = timed_rounds(time.perf_counter, *launches)
        gain, shortest = statistics.median(one / two for one, two in rounds), min(one for one, _ in rounds)
        print(f"  {workload.name:7}{gain:6.2f}  ({shortest * 1e3:.1f} ms on one)")


def matrix(chip: str, engine: str, folder: Path) -> None:
    side, tile = 512, 64
    a, b = np.random.default_rng(1).random((2, side, side)).astype(np.float16)
    arguments = [a, b, np.zeros((side, side), np.float32), side, side, side]
    print(f"The examples' {side}^3 f16 GEMM on matrix cores, on one thread")
    for each, (name, group_size) in MATRIX_EXAMPLES.items():
        kernel = wl.Gpu(each, threads=1, engine=engine).compile(EXAMPLES / f"{name}.hip")[name]
        launch = partial(kernel.run, (side // tile,) * 2, group_size, arguments)
        (seconds,) = best_times(time.process_time, launch)
        print(f"  {each:10}{side**3 / seconds / 1e9:5.1f} billion multiply-adds/s")


def images(chip: str, engine: str, folder: Path) -> None:
    side, gpu = 1024, wl.Gpu(chip, threads=1, engine=engine)
    picture = gpu.image(np.random.default_rng(1).integers(0, 256, (side, side, 4), np.uint8))
    arguments = [picture, wl.Sampler("linear"), gpu.alloc_image(picture.shape, np.uint8), 30.0]
    kernel = gpu.compile(EXAMPLES / "rotate.cl")["rotate_picture"]
    (seconds,) = best_times(time.process_time, partial(kernel.run, (side // 8,) * 2, (8, 8), arguments))
    print(f"A bilinear rotation of {side} x {side} texels on {chip}, on one thread: {seconds:.3f} s")


def main() -> None:
    measurements = {
        each.__name__: each
        for each in (
            slowdown,
            tiers,
            real_sizes,
            scaling,
            matrix,
            images,
            launches,
            checker,
            cycle_model,
            report,
            start_up,
            memory,
        )
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", choices=measurements, action="append")
    parser.add_argument("--gpu", default="vega64")
    parser.add_argument("--engine", default="auto")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for name in options.only or measurements:
            measurements[name](options.gpu, options.engine, Path(folder))


if __name__ == "__main__":
    main()
