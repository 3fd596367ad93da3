"""Start-up time and peak memory, of whole processes."""

import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import wavelane as wl
from benchmarks.rounds import best_times
from benchmarks.workloads import GROUP_SIZE, KERNELS

# Every wave slot and register of an MI300X is in use.
_FULL_CHIP = """
kernel void fill(global float* data, unsigned steps) {
    local float tile[2048];
    __asm volatile("" ::: "v63");
    float sum = 0;
    for (unsigned step = 0; step < steps; step++) sum += data[(get_global_id(0) + step * 1048576) % 67108864];
    tile[get_local_id(0) * 8] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    data[get_global_id(0)] = tile[(get_local_id(0) ^ 1) * 8];
}
"""
_FULL_CHIP_BYTES = 4 << 26


def _command(job: str, file: Path, options: str) -> list[str]:
    return [sys.executable, "-m", "wavelane", job, str(file), *options.split()]


def _saxpy_command(job: str, chip: str, folder: Path, groups: int) -> list[str]:
    build = wl.Gpu(chip).compile(KERNELS).build
    assert build is not None
    (folder / "kernels.hsaco").write_bytes(build.code_object)
    launch = f"--kernel saxpy --groups {groups} --group-size {GROUP_SIZE}"
    arguments = "--arg ones:f32:1024 --arg zeros:f32:1024 --arg 2.5 --arg 1024"
    return _command(job, folder / "kernels.hsaco", f"{launch} {arguments}")


def _peak_mib(command: list[str]) -> float:
    """A child begins with the peak of its parent, so it is started from a small one."""
    waiter = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    return int(subprocess.check_output([sys.executable, "-c", waiter, *command])) / 1024


def start_up(chip: str, engine: str, folder: Path) -> None:
    # The first run has to compile Python's byte code, too.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"WAVELANE_CACHE_DIR": str(folder / "cache"), "PYTHONPYCACHEPREFIX": str(folder / "pyc")}
    for job, gpu in (("run", chip), ("profile", "mi300x")):
        command = _saxpy_command(job, gpu, folder, groups=4)
        run = partial(subprocess.run, command, env=environment, check=True, capture_output=True)
        start = time.perf_counter()
        run()
        first = time.perf_counter() - start
        (warm,) = best_times(time.perf_counter, run, repeats=5)
        print(
            f"`wavelane {job}` of a small code object: {first:.2f} s the first time ever, {warm:.2f} s warm"
        )


def memory(chip: str, engine: str, folder: Path) -> None:
    print("Peak memory of `wavelane run` with the same small buffers")
    for groups in (1 << 10, 1 << 22):
        print(f"  {groups:9,} groups {_peak_mib(_saxpy_command('run', chip, folder, groups)):6.0f} MiB")
    print("Peak memory of `wavelane profile` on a full MI300X, beyond the buffer")
    (folder / "fill.cl").write_text(_FULL_CHIP)
    for groups, steps in ((4096, 16), (32768, 64)):
        arguments = f"--arg ones:f32:{_FULL_CHIP_BYTES // 4} --arg {steps}"
        launch = f"--gpu mi300x --groups {groups} --group-size 256 {arguments}"
        peak = _peak_mib(_command("profile", folder / "fill.cl", launch)) - (_FULL_CHIP_BYTES >> 20)
        print(f"  {groups:9,} groups {peak:6.0f} MiB")
