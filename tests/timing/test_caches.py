"""Tags, write policy, and the bits and instructions that control the caches."""

import collections
import random

import numpy as np
import pytest

from tests.support.profiles import Sweep, checked, load_wait, repeated, small_kernel, with_pointer

LOAD, STORE = "global_load_dword v2, v1, s[4:5]", "global_store_dword v1, v2, s[4:5]"
LINE, KIB = 64, 1024
SMALL_L2 = {"l2.size": "256KiB", "l2.line": 64, "l2.scatters": False}
# An upper bound on the kernel's code, in KiB, which is fetched too.
CODE = 0.5

# Each entry of the list is an offset. An odd one is stored to, and any other loaded.
WALK = """
    s_load_dword s6, s[4:5], s7
    s_add_u32 s7, s7, 4
    s_waitcnt lgkmcnt(0)
    v_mov_b32 v1, s6
    s_bitcmp1_b32 s6, 0
    s_cbranch_scc1 store
    global_load_dword v2, v1, s[4:5]
    s_branch next
    store: global_store_byte v1, v2, s[4:5]
    next:
"""
WALK_LENGTH = 3000


def least_recently_used_hits(offsets, sets, ways):
    """A store of part of a line drops it."""
    held, hits = collections.defaultdict(list), 0
    for offset in offsets:
        line, is_load = offset // LINE, offset % 2 == 0
        lines = held[line % sets]
        if line in lines:
            lines.remove(line)
            hits += is_load
        if is_load:
            lines.append(line)
            del lines[:-ways]
    return hits


@pytest.mark.parametrize(("sets", "ways"), [(8, 1), (4, 2), (3, 3), (2, 8), (5, 9), (1, 64), (1, 256)])
def test_the_vector_cache_replaces_the_least_recently_used_line(sets, ways):
    chip = {"vector_cache.size": sets * ways * LINE, "vector_cache.ways": ways, "vector_cache.line": LINE}
    kernel = small_kernel(
        "gfx900", with_pointer("gfx900", "s_mov_b32 s7, 0\n" + repeated(WALK, WALK_LENGTH)), chip
    )
    chance, data = random.Random(ways), np.zeros(1 << 18, np.uint32)
    lines = chance.sample(range(1000, 16_000), 2 * sets * ways)
    offsets = [LINE * chance.choice(lines) + (chance.random() < 0.1) for _ in range(WALK_LENGTH)]
    data[:WALK_LENGTH] = offsets
    # The second launch finds the cache emptied.
    for _ in range(2):
        counters = checked(kernel.profile(1, 1, [data])).counters
        assert counters["TCP_HIT"] == least_recently_used_hits(offsets, sets, ways) > WALK_LENGTH / 5
        assert counters["TCP_TOTAL_CACHE_ACCESSES"] == WALK_LENGTH


def test_reads_are_fetched_once_until_the_caches_are_flushed():
    sweep = Sweep("gfx900", LOAD, SMALL_L2)
    cold, warm = (sweep(step=256, count=256) for _ in range(2))
    assert 64 <= cold.counters["FETCH_SIZE"] <= 64 + CODE and cold.counters["WRITE_SIZE"] == 0
    assert warm.counters["FETCH_SIZE"] == 0 and warm.counters["TCC_HIT"] == 64 * KIB // LINE
    assert warm.cycles < cold.cycles
    sweep.gpu.flush_caches()
    assert sweep(step=256, count=256).counters == cold.counters


def test_a_sweep_through_twice_the_l2_never_hits():
    sweep = Sweep("gfx900", LOAD, SMALL_L2)
    sweep(step=256, count=2048)
    counters = sweep(step=256, count=2048).counters
    assert 512 <= counters["FETCH_SIZE"] <= 512 + CODE and counters["L2CacheHit"] < 0.1


def test_the_infinity_cache_serves_what_the_l2_cannot_hold():
    sweep = Sweep("gfx1100", LOAD, {"l2.size": "256KiB", "l2.scatters": False})
    cold, warm = (sweep(step=128, count=4096).counters for _ in range(2))
    assert cold["DRAM_READ_BYTES"] >= 512 * KIB and cold["MALL_HIT"] == 0
    assert warm["FETCH_SIZE"] >= 512 and warm["DRAM_READ_BYTES"] == warm["MALL_MISS"] == 0


@pytest.mark.parametrize(
    ("shape", "written"),
    [
        ({"step": 256, "count": 256}, 64),
        ({"step": 256, "count": 4096}, 1024),
        ({"step": 0, "count": 100}, 0.25),
        ({"lane_stride": 128}, 2),
    ],
    ids=["within the L2", "beyond the L2", "the same lines again", "one sector of each line"],
)
def test_stores_are_written_back_once_and_fetch_nothing(shape, written):
    counters = Sweep("gfx900", STORE, SMALL_L2)(**shape).counters
    assert counters["WRITE_SIZE"] == written == counters["DRAM_WRITE_BYTES"] / KIB
    assert counters["FETCH_SIZE"] <= CODE


def counters_after(target, lines, overrides=None):
    body = with_pointer(target, "".join(f"{line}\n{load_wait(target)}\n" for line in lines))
    return checked(small_kernel(target, body, overrides).profile(1, 1, [np.zeros(1024, np.uint8)])).counters


@pytest.mark.parametrize(
    ("target", "bits", "hits"),
    [
        ("gfx900", "", 1),
        ("gfx900", "glc", 0),
        ("gfx942", "sc0", 1),
        ("gfx942", "sc1", 0),
        ("gfx1100", "glc", 0),
        ("gfx1201", "scope:SCOPE_CU", 1),
        ("gfx1201", "scope:SCOPE_SE", 0),
    ],
)
def test_a_load_of_a_wider_scope_passes_the_vector_cache(target, bits, hits):
    assert counters_after(target, [LOAD, f"{LOAD} {bits}"])["TCP_HIT"] == hits


@pytest.mark.parametrize(("dies", "hits"), [(1, 1), (2, 0)])
def test_a_load_for_the_whole_device_passes_an_l2_that_only_one_die_has(dies, hits):
    once, twice = (counters_after("gfx942", [f"{LOAD} sc1"] * count, {"dies": dies}) for count in (1, 2))
    assert twice["TCC_HIT"] - once["TCC_HIT"] == hits
    assert twice["MALL_HIT"] - once["MALL_HIT"] == 1 - hits


@pytest.mark.parametrize(
    ("target", "instruction", "counter", "hits"),
    [
        ("gfx900", "buffer_wbinvl1", "TCP_HIT", 0),
        ("gfx942", "buffer_inv sc0", "TCP_HIT", 1),
        ("gfx942", "buffer_inv sc1", "TCP_HIT", 0),
        ("gfx1100", "buffer_gl1_inv", "TCP_HIT", 1),
        ("gfx1100", "buffer_gl0_inv", "TCP_HIT", 0),
        ("gfx1100", "buffer_gl0_inv\nbuffer_gl1_inv", "GL1C_HIT", 0),
        ("gfx1201", "global_inv scope:SCOPE_CU", "TCP_HIT", 1),
        ("gfx1201", "global_inv scope:SCOPE_DEV", "TCP_HIT", 0),
    ],
)
def test_invalidation(target, instruction, counter, hits):
    # Code passes through the array's cache too, where one line holds two of the instruction cache's.
    chip = {"instruction_cache.line": 128} if counter == "GL1C_HIT" else None
    assert counters_after(target, [LOAD, instruction, LOAD], chip)[counter] == hits


def test_invalidating_the_scalar_cache():
    load = "s_load_dword s6, s[4:5], 0"
    kept, dropped = (
        counters_after("gfx900", [load, between, load]) for between in ("s_nop 0", "s_dcache_inv")
    )
    assert (kept["SQC_DCACHE_HITS"], dropped["SQC_DCACHE_HITS"]) == (1, 0)


@pytest.mark.parametrize(
    ("dies", "bits", "write_backs"), [(2, "sc0", 1), (2, "sc1", 2), (1, "sc1", 1), (1, "sc0 sc1", 2)]
)
def test_the_l2_is_written_back_for_those_who_cannot_see_it(dies, bits, write_backs):
    counters = counters_after("gfx942", [STORE, f"buffer_wbl2 {bits}", STORE], {"dies": dies})
    assert counters["TCC_WRITEBACK"] == write_backs


@pytest.mark.parametrize(("target", "bits"), [("gfx942", "nt"), ("gfx1201", "th:TH_LOAD_NT")])
def test_non_temporal_loads_leave_other_lines_in_the_cache(target, bits):
    chip = {"vector_cache.size": 512, "vector_cache.line": 128, "vector_cache.ways": 4}
    for mark, hits in (("", 0), (bits, 1)):
        stream = [f"{LOAD} offset:{128 * line} {mark}" for line in range(1, 7)]
        assert counters_after(target, [LOAD, *stream, LOAD], chip)["TCP_HIT"] == hits


@pytest.mark.parametrize(("pages", "misses"), [(4, 4), (5, 10)])
def test_the_tlb_holds_so_many_fragments(pages, misses):
    sweep = Sweep("gfx900", LOAD, {"tlb.entries": 4, "tlb.fragment": 4096})
    laps = [sweep(step=4096, count=pages).counters for _ in range(2)]
    assert sum(lap["TCP_UTCL1_TRANSLATION_MISS"] for lap in laps) == misses
