"""The second tier: whatever it guesses, results, counts, limits and faults are those of the handlers."""

import types

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import FIRST_TARGETS, assemble, one_wave
from wavelane.engine.regions import emit, tiering, traits
from wavelane.engine.regions.table import RegionTable

KERNELS = """
#define KERNEL extern "C" __global__ void
#define ITEM (blockIdx.x * blockDim.x + threadIdx.x)

KERNEL collatz(unsigned* steps) {
    unsigned count = 0;
    for (unsigned n = ITEM + 1; n != 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
    steps[ITEM] = count;
}
template <class T> __device__ void move(const T* in, T* out, const unsigned* from, const unsigned* to) {
    if (to[ITEM] != ~0u) out[to[ITEM]] = in[from[ITEM]];
}
#define MOVE(size, T) KERNEL move##size(T* a, T* b, unsigned* from, unsigned* to) { move(a, b, from, to); }
MOVE(1, unsigned char) MOVE(2, unsigned short) MOVE(4, unsigned) MOVE(8, uint2) MOVE(16, uint4)

KERNEL through_lds(unsigned* data, const unsigned* from) {
    __shared__ unsigned tile[512];
    tile[threadIdx.x] = data[ITEM];
    tile[threadIdx.x + 256] = ~data[ITEM];
    __syncthreads();
    data[ITEM] = tile[from[ITEM] % 256] + 3 * tile[from[ITEM] % 256 + 256];
}
KERNEL count_then_move(unsigned* counts, const unsigned* in, const unsigned* from) {
    counts[ITEM] += 1;
    __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "wavefront");
    counts[ITEM] += 16 * in[from[ITEM]];
}
KERNEL tally(unsigned* total, unsigned laps) {
    unsigned value = ITEM;
    #pragma unroll 1
    for (unsigned lap = 0; lap < laps; lap++) value = value * 5 + 1;
    atomicAdd(total, value);
}
KERNEL rarely_inexact(float* data, unsigned which) {
    if (blockIdx.x == which) data[ITEM] = __builtin_amdgcn_exp2f(data[ITEM]);
    else data[ITEM] += 1;
}
"""
GROUPS, SIZE = 8, 256
ITEMS = np.arange(GROUPS * SIZE, dtype=np.uint32)
PATTERNS = {
    "consecutive": ITEMS,
    "runs of 16": ITEMS ^ 48,
    "runs of 8": ITEMS ^ 8,
    "broadcast": ITEMS // 64,
    "broadcast in eights": ITEMS // 8,
    "scattered": np.random.default_rng(1).permutation(ITEMS),
    "all but one": np.where(ITEMS == 1000, 5, ITEMS).astype(np.uint32),
}


def compiled(target, engine):
    return wl.Gpu(target, engine=engine, threads=1).compile(source=KERNELS, language="hip")


@pytest.fixture
def installed(monkeypatch):
    """The traces that become regions."""
    traces, install = [], RegionTable.install
    monkeypatch.setattr(RegionTable, "install", lambda table, new: traces.extend(new) or install(table, new))
    return traces


def steps_of(number):
    return 0 if number == 1 else 1 + steps_of(3 * number + 1 if number % 2 else number // 2)


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_a_divergent_loop_gives_the_results_and_counts_of_handlers(target, installed):
    results = []
    for engine in ("handlers", "regions"):
        steps = np.zeros(800, np.uint32)
        results.append(compiled(target, engine)["collatz"].run(8, 100, [steps]))
        assert list(steps) == [steps_of(number) for number in range(1, 801)]
    assert (results[0].instructions, results[0].mnemonics) == (results[1].instructions, results[1].mnemonics)
    assert any(trace.repeats for trace in installed)


def check_moves(kernel, size, patterns):
    source = np.random.default_rng(2).integers(256, size=(len(ITEMS), size), dtype=np.uint8)
    for pattern in patterns:
        is_distinct = len(set(pattern)) == len(pattern)
        for to in (
            pattern if is_distinct else ITEMS,
            np.where(ITEMS % 7, ITEMS, 0xFFFFFFFF).astype(np.uint32),
        ):
            out, expected, moved = np.zeros_like(source), np.zeros_like(source), to != 0xFFFFFFFF
            expected[to[moved]] = source[pattern[moved]]
            kernel.run(GROUPS, SIZE, [source, out, pattern, to])
            np.testing.assert_array_equal(out, expected)


@pytest.mark.parametrize("target", ["gfx900", "gfx1100"])
@pytest.mark.parametrize(("size", "first"), list(zip([1, 2, 4, 8, 16, 4], PATTERNS, strict=False)))
def test_a_region_for_one_pattern_of_addresses_is_right_for_all(target, size, first, installed):
    check_moves(compiled(target, "regions")[f"move{size}"], size, [PATTERNS[first], *PATTERNS.values()])
    hints = {(hint.run, hint.is_broadcast) for trace in installed for hint in trace.hints}
    assert {"runs of 16": (16, False), "broadcast in eights": (8, True)}.get(first, (0, False)) in hints


@pytest.mark.parametrize("first", ["runs of 8", "broadcast in eights", "scattered"])
def test_a_host_with_vectors_of_the_other_width_gets_the_same(first, monkeypatch, tmp_path):
    features = {"avx512bw": emit.host_lanes() == 8}
    monkeypatch.setenv("WAVELANE_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(emit, "binding", types.SimpleNamespace(get_host_cpu_features=lambda: features))
    emit.host_lanes.cache_clear()
    try:
        check_moves(compiled("gfx900", "regions")["move8"], 8, [PATTERNS[first], *PATTERNS.values()])
    finally:
        emit.host_lanes.cache_clear()
        traits.traits_of.cache_clear()


@pytest.mark.parametrize("target", ["gfx803", "gfx942", "gfx1201"])
def test_lds_accesses_share_their_checks(target):
    kernel = compiled(target, "regions")["through_lds"]
    for pattern in [PATTERNS["runs of 16"], *PATTERNS.values()]:
        data = ITEMS * 7
        chosen = data[ITEMS // 256 * 256 + pattern % 256]
        kernel.run(GROUPS, SIZE, [data, pattern])
        np.testing.assert_array_equal(data, chosen + 3 * ~chosen)


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_a_miss_after_a_store_does_not_store_again(target):
    kernel = compiled(target, "regions")["count_then_move"]
    for pattern in PATTERNS.values():
        counts = np.zeros_like(ITEMS)
        kernel.run(GROUPS, SIZE, [counts, ITEMS, pattern])
        np.testing.assert_array_equal(counts, 1 + 16 * pattern)


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_faults_are_those_of_handlers(target):
    messages = []
    for engine in ("handlers", "regions"):
        kernel, out = compiled(target, engine)["move4"], np.zeros(len(ITEMS) - 1, np.uint32)
        with pytest.raises(wl.KernelFault) as fault:
            kernel.run(GROUPS, SIZE, [ITEMS, out, ITEMS, ITEMS])
        messages.append(str(fault.value))
        assert out[-65] and not out[-31:].any()
    assert messages[0] == messages[1]


def test_the_limit_on_instructions_is_exact():
    kernel, arguments = compiled("gfx942", "regions")["tally"], [np.zeros(1, np.uint32), 5000]
    needed = compiled("gfx942", "handlers")["tally"].run(2, 128, arguments).instructions
    assert kernel.run(2, 128, arguments, max_instructions=needed).instructions == needed
    with pytest.raises(wl.Hang):
        kernel.run(2, 128, arguments, max_instructions=needed - 1)


def test_instructions_on_a_path_that_a_launch_does_not_take_are_not_named():
    kernel, data = compiled("gfx942", "regions")["rarely_inexact"], np.zeros(len(ITEMS), np.float32)
    assert [bool(kernel.run(GROUPS, SIZE, [data, which]).inexact) for which in (0, 99, 3)] == [
        True,
        False,
        True,
    ]


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_stepping_goes_an_instruction_at_a_time(target):
    body = "v_mul_u32_u24 v1, 3, v0\n v_xor_b32 v2, 5, v1"
    with one_wave(target, body, gpu=wl.Gpu(target, engine="regions")) as wave:
        lanes = wave.vgprs[0].copy()
        wave.step(1)
        assert np.array_equal(wave.vgprs[1], 3 * lanes) and not wave.vgprs[2].any()


def tally(kernel, groups, laps):
    total = np.zeros(1, np.uint32)
    kernel.run(groups, SIZE, [total, laps])
    count, power = groups * SIZE, pow(5, laps, 1 << 40)
    assert total == (power * (count * (count - 1) // 2) + count * ((power - 1) // 4)) % (1 << 32)


def test_only_hot_code_is_compiled_and_a_later_process_loads_it(installed, monkeypatch):
    plans = {}
    monkeypatch.setattr(tiering._PLANS, "get", plans.get)
    monkeypatch.setattr(tiering._PLANS, "put", plans.__setitem__)
    tally(compiled("gfx942", "auto")["tally"], 16, 1000)
    assert not installed
    tally(compiled("gfx942", "auto")["tally"], 64, 200_000)
    (loop,) = installed
    assert loop.repeats
    tally(compiled("gfx942", "auto")["tally"], 16, 1000)
    assert installed == [loop, loop]


def test_a_region_that_keeps_missing_is_replaced(installed):
    kernel, items = compiled("gfx942", "regions")["move4"], np.arange(1 << 20, dtype=np.uint32)
    for pattern in (items, items[::-1].copy(), items[::-1].copy()):
        out = np.zeros_like(items)
        kernel.run(len(items) // SIZE, SIZE, [items, out, pattern, items])
        np.testing.assert_array_equal(out, pattern)
    first, *_, last = (sum(bool(hint.run) for hint in trace.hints) for trace in installed)
    assert last == first - 1


LANES = np.arange(64)


@pytest.mark.parametrize(
    ("reader", "expected"),
    [
        ("s_mov_b64 exec, -1\n v_mov_b32 v2, v1", np.where(LANES < 8, 7, LANES + 100)),
        ("s_or_saveexec_b64 s[8:9], -1\n v_mov_b32 v2, v1", np.where(LANES < 8, 7, LANES + 100)),
        ("s_and_saveexec_b64 s[8:9], 15\n v_mov_b32 v2, v1", np.where(LANES < 4, 7, 0)),
        ("v_readlane_b32 s8, v1, 40\n v_mov_b32 v2, s8", np.where(LANES < 8, 140, 0)),
        (
            "s_lshl_b64 exec, exec, 8\n v_readfirstlane_b32 s8, v1\n v_mov_b32 v2, s8",
            np.where(LANES // 8 == 1, 108, 0),
        ),
    ],
)
@pytest.mark.parametrize("between", ["", "s_barrier"], ids=["in one region", "in the next"])
def test_a_masked_write_leaves_the_other_lanes_to_whoever_can_read_them(reader, expected, between):
    body = f"""
        s_load_dwordx4 s[4:7], s[0:1], 0
        v_mov_b32 v2, 0
        v_add_u32 v1, 100, v0
        s_waitcnt lgkmcnt(0)
        s_mov_b32 s7, 0
        s_mov_b64 exec, s[6:7]
        {between}
        v_mov_b32 v1, 7
        {reader}
        s_mov_b64 exec, -1
        v_lshlrev_b32 v0, 2, v0
        global_store_dword v0, v2, s[4:5]
    """
    out, gpu = np.zeros(64, np.uint32), wl.Gpu("gfx900", engine="regions")
    assemble("gfx900", body, gpu=gpu, kernarg_size=16)["test"].run(1, 64, [out, np.uint64(0xFF)])
    assert list(out) == list(expected)


def test_a_masked_copy_of_a_sign_into_its_own_register():
    """LLVM 22 miscompiles this for AVX-512."""
    body = """
        s_load_dwordx4 s[4:7], s[0:1], 0
        v_lshlrev_b32 v1, 31, v0
        v_add_u32 v2, 100, v0
        v_lshlrev_b32 v0, 2, v0
        s_waitcnt lgkmcnt(0)
        s_mov_b64 exec, s[6:7]
        s_barrier
        s_brev_b32 s2, -2
        v_bfi_b32 v1, s2, v2, v1
        global_store_dword v0, v1, s[4:5]
    """
    out, gpu = np.zeros(64, np.uint32), wl.Gpu("gfx900", engine="regions")
    assemble("gfx900", body, gpu=gpu, kernarg_size=16)["test"].run(1, 64, [out, np.uint64(0xFF)])
    assert list(out) == list(np.where(LANES < 8, LANES % 2 << 31 | LANES + 100, 0))
