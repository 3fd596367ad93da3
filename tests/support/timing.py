"""Small assembly kernels, and what the cycle model makes of them."""

import functools
import math

import numpy as np

import wavelane as wl
from tests.support.assembly import assemble
from tests.support.matrices import Shape

KIB, MIB = 1 << 10, 1 << 20
# Long enough for the time that it takes to start a wave not to matter.
SLEEP = ".rept 4\n s_sleep 127\n .endr"
_LAPS = 16
_PROBES = 8
_PROBE_STRIDE = 128


@functools.cache
def whole(chip):
    return wl.Gpu(chip)


@functools.cache
def cut_down(chip, cus=None, simds=None):
    """One shader engine on one die, by default with one CU or one work-group processor."""
    overrides = {"cus": cus or whole(chip).chip.hardware.cu.per_wgp, "shader_engines": 1, "dies": 1}
    return wl.Gpu(chip, overrides=overrides | ({"cu.simds": simds} if simds else {}))


def wait(gpu):
    """For all loads."""
    if gpu.chip.target.name.startswith("gfx12"):
        return "s_wait_kmcnt 0\n s_wait_loadcnt 0"
    return "s_waitcnt vmcnt(0) lgkmcnt(0)"


def each(line, count=8):
    """A line for each of v8, v9 and so on, which it calls v{0}."""
    return "\n".join(line.format(8 + index) for index in range(count))


def loop(body, counter="s14", repeats=1):
    return f"""
        .p2align 6
        1:
        .rept {repeats}
        {body}
        .endr
        s_sub_u32 {counter}, {counter}, 1
        s_cmp_lg_u32 {counter}, 0
        s_cbranch_scc1 1b
    """


@functools.cache
def build(gpu, code, *, vgprs=24, agprs=0, wave_size=None, **directives):
    """The code finds a pointer in s[12:13], and two numbers in s14 and s15."""
    target = gpu.chip.target.name
    directives |= {"next_free_vgpr": vgprs, "next_free_sgpr": 24, "kernarg_size": 16}
    if target in ("gfx90a", "gfx942", "gfx950"):
        directives |= {"next_free_vgpr": vgprs + agprs, "accum_offset": vgprs}
    code = f"s_load_dwordx4 s[12:15], s[0:1], 0\n {wait(gpu)}\n {code}"
    return assemble(target, code, gpu=gpu, wave_size=wave_size, **directives)["test"]


def launch(kernel, first=1, second=1, *, groups=1, waves=1, data=None, **options):
    """`waves` is for each group."""
    data = np.zeros(KIB, np.uint32) if data is None else data
    args = [data, np.uint32(first), np.uint32(second)]
    return kernel.profile(groups, waves * kernel.wave_size, args, **options)


def cycles_of(gpu, body, *, groups=1, waves=1, setup="", repeats=4, laps=_LAPS, lds=0, **options):
    """The cycles in which every wave gets through `body` once more.

    Two loops differ only in how often they repeat it, so the launch and the loops' own work cancel.
    """
    kernel = build(gpu, setup + loop(body, "s14", repeats) + loop(body, "s15", 2 * repeats), **options)
    run = functools.partial(launch, kernel, groups=groups, waves=waves, lds=lds)
    run()  # fills the instruction cache
    return (run(1, 1 + laps).cycles - run(1 + laps, 1).cycles) / (laps * repeats)


def resident_waves(kernel, *, groups, waves=1, **options):
    """How many the chip holds at once, if all live equally long and `groups` is a multiple of what fits."""
    profile = launch(kernel, groups=groups, waves=waves, **options)
    return round(profile.wave_cycles / profile.cycles)


def rows(profile, mnemonic):
    return [row for row in profile.by_instruction if row.text.startswith(mnemonic)]


def read_lines(gpu, start=""):
    """Code in which a wave reads s14 stretches of 4 KiB, touching every 64 bytes. It leaves v1 at the end."""
    lanes = gpu.chip.target.default_wave_size
    step = f"""
        global_load_dword v2, v1, s[12:13]
        v_add{"_nc" if lanes == 32 else ""}_u32 v1, {64 * lanes}, v1
    """
    return f"v_lshlrev_b32 v1, 6, v0\n {start}\n {loop(step, repeats=64 // lanes)}\n {wait(gpu)}\n"


def counters_of_reading(gpu, size, *, groups, **options):
    """Every group reads the same bytes, which no cache has seen."""
    kernel = build(gpu, read_lines(gpu), **options)
    return launch(kernel, size // (4 * KIB), groups=groups, data=np.zeros(size, np.uint8)).counters


def front_end_misses(gpu, groups, **options):
    """Of the instruction caches and of the scalar caches, when all groups run and read the same."""
    reads = "\n".join(f"s_load_dword s16, s[12:13], {64 * line}" for line in range(4))
    fresh = wl.Gpu(gpu.chip.name, overrides={"cus": gpu.chip.cus, "shader_engines": 1, "dies": 1})
    counters = launch(build(fresh, f"{reads}\n {SLEEP}", **options), groups=groups).counters
    return np.array([counters["SQC_ICACHE_MISSES"], counters["SQC_DCACHE_MISSES"]])


def latencies(gpu, footprints):
    """For each footprint, in rising order, the latency of loads of what a wave read that many bytes ago."""
    size = max(footprints)
    probe = f"""
        s_add_u32 s16, s16, {_PROBE_STRIDE}
        v_mov_b32 v1, s16
        global_load_dword v2, v1, s[12:13]
        {wait(gpu)}
        s_mov_b32 s17, 0
    """
    # The first load of each series is not timed, as it may miss the TLB.
    series = [
        f"s_mov_b32 s16, {size - footprint}\n {probe}\n s_mov_b32 s15, {_PROBES}\n {loop(probe, 's15')}"
        for footprint in footprints
    ]
    kernel = build(gpu, read_lines(gpu) + "".join(series))
    profile = launch(kernel, size // (4 * KIB), data=np.zeros(size, np.uint8))
    waits = [row.cycles.get("vmcnt") or row.cycles.get("loadcnt") for row in rows(profile, "s_wait")]
    timed = [cycles for cycles in waits if cycles][-2 * len(footprints) :][1::2]
    return [cycles / _PROBES for cycles in timed]


def assert_latency_steps_at(gpu, capacities):
    """Latency is level up to each capacity, and higher beyond it."""
    footprints = [capacities[0] // 4]
    for capacity in capacities:
        footprints += [capacity * 3 // 4, capacity * 5 // 4]
    measured = latencies(gpu, footprints)
    assert len(measured) == len(footprints)
    for level in range(len(capacities)):
        small, large, beyond = measured[2 * level : 2 * level + 3]
        assert abs(large - small) < 0.05 * small, measured
        assert beyond > 1.15 * large, measured


class Product:
    """A matrix instruction, twice, on separate accumulators. It leaves v0 to v15 alone."""

    def __init__(self, gpu, mnemonic):
        self._shape = shape = Shape(gpu.chip.target.name, mnemonic)
        self.operations = 2 * (2 * shape.m * shape.n * shape.k * shape.blocks)
        self.registers = {"vgprs": 128, "agprs": 128}
        inputs = f"{self._operand('a', 'v', 16)}, {self._operand('b', 'v', 32)}"
        sums = [self._operand("d", "a" if shape.is_mfma else "v", first) for first in (64, 96)]
        self.lines = [f"{mnemonic} {own}, {inputs}, {'v48' if shape.is_sparse else own}" for own in sums]
        self.code = "\n".join(self.lines)

    def _operand(self, role, file, first):
        shape = self._shape
        copies = 2 if shape.is_rdna3 and role != "d" else 1
        count = copies * math.prod(shape.size(role)) * shape.item_bits(role) // (32 * shape.wave_size)
        return f"{file}[{first}:{first + count - 1}]"
