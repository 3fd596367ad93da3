"""What the addresses of a wave's lanes cost in the LDS and in the coalescer."""

import collections
import functools

import numpy as np
import pytest

from tests.support.profiles import checked, rows, small_kernel, with_pointer

LDS = {"lds.banks": 32, "lds.pairs_quads": False, "lds.bus_bytes_per_cycle": 4096}
LDS_BYTES = 16384
LANES = np.arange(64)
READS = {4: "ds_read_b32 v4, v2", 8: "ds_read_b64 v[4:5], v2", 16: "ds_read_b128 v[4:7], v2"}
LOADS = {4: "global_load_dword v4, v2, s[4:5]", 16: "global_load_dwordx4 v[4:7], v2, s[4:5]"}


@functools.cache
def at_offsets(access, target="gfx900", line=64):
    """A function that profiles one access. Each lane has its offset in v2; a negative one turns it off."""
    body = f"""
        v_lshlrev_b32 v1, 2, v0
        global_load_dword v2, v1, s[4:5]
        s_waitcnt vmcnt(0)
        v_cmpx_le_i32 {"vcc, " * (target == "gfx900")}0, v2
        {access}
    """
    chip = LDS | {"vector_cache.line": line, "l2.line": 128}
    kernel = small_kernel(target, with_pointer(target, body), chip, group_segment_fixed_size=LDS_BYTES)

    def profile(offsets):
        data = np.zeros(LDS_BYTES, np.int32)
        data[: len(offsets)] = offsets
        return checked(kernel.profile(1, len(offsets), [data]))

    return profile


def bank_cycles(offsets, size):
    """For each 128 bytes' worth of lanes, the most distinct dwords that one bank is asked for."""
    for together in np.reshape(offsets, (-1, 128 // size)):
        dwords = {offset // 4 + part for offset in together if offset >= 0 for part in range(size // 4)}
        if dwords:
            yield max(collections.Counter(dword % 32 for dword in dwords).values())


@pytest.mark.parametrize(
    ("size", "stride", "cycles", "conflicts"),
    [
        (4, 0, 2, 0),
        (4, 4, 2, 0),
        (4, 8, 4, 2),
        (4, 128, 64, 62),
        (4, 132, 2, 0),
        (8, 8, 4, 0),
        (8, 16, 8, 4),
        (16, 16, 8, 0),
        (16, 128, 64, 56),
    ],
)
def test_strides_in_the_lds(size, stride, cycles, conflicts):
    counters = at_offsets(READS[size])(LANES * stride).counters
    assert (counters["SQ_LDS_IDX_ACTIVE"], counters["SQ_LDS_BANK_CONFLICT"]) == (cycles, conflicts)


@pytest.mark.parametrize("size", READS)
def test_random_addresses_in_the_lds(size):
    chance = np.random.default_rng(size)
    for span in (4, 40, 1000) * 5:
        offsets = np.where(chance.random(64) < 0.8, size * chance.integers(0, span, 64), -1)
        expected, counters = list(bank_cycles(offsets, size)), at_offsets(READS[size])(offsets).counters
        assert counters["SQ_LDS_IDX_ACTIVE"] == sum(expected)
        assert counters["SQ_LDS_BANK_CONFLICT"] == sum(expected) - len(expected)


def test_a_wave32_takes_one_cycle_without_conflicts():
    profile = at_offsets(READS[4], "gfx1100")
    assert [profile(LANES[:32] * stride).counters["SQ_LDS_IDX_ACTIVE"] for stride in (4, 128)] == [1, 32]


def test_lds_atomics_on_one_address_take_turns():
    profile = at_offsets("ds_add_u32 v2, v0")
    assert [profile(LANES * stride).counters["SQ_LDS_IDX_ACTIVE"] for stride in (4, 0)] == [2, 64]


def test_conflicts_delay_the_answer():
    profile = at_offsets(READS[4] + "\ns_waitcnt lgkmcnt(0)")
    quick, slow = (rows(profile(LANES * stride), "s_waitcnt")[-1].cycles["lgkmcnt"] for stride in (4, 128))
    assert slow - quick == pytest.approx(62, abs=3)


@pytest.mark.parametrize("line", [64, 128])
@pytest.mark.parametrize("size", LOADS)
def test_a_load_asks_for_each_line_that_it_touches_once(size, line):
    chance = np.random.default_rng(size + line)
    patterns = [LANES * stride + start for stride in (0, size, 2 * size, 256) for start in (0, 60)]
    patterns += [
        np.where(chance.random(64) < 0.7, 4 * chance.integers(0, span, 64), -1) for span in (99, 9999)
    ]
    for offsets in patterns:
        touched = {(offset + byte) // line for offset in offsets if offset >= 0 for byte in range(size)}
        load = rows(at_offsets(LOADS[size], line=line)(offsets), "global_load")[-1]
        assert (load.cache_lines, load.active_lanes) == (len(touched), sum(offsets >= 0))


def test_every_lane_can_straddle_two_lines():
    assert rows(at_offsets(LOADS[16])(LANES * 256 + 60), "global_load")[-1].cache_lines == 128


@pytest.mark.parametrize("access", [READS[4], LOADS[4]])
def test_an_access_without_lanes_touches_nothing(access):
    row = at_offsets(access)(np.full(64, -1)).by_instruction[-2]
    assert (row.issues, row.active_lanes, row.cache_lines, row.lds_conflicts) == (1, 0, 0, 0)
