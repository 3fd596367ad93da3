"""Registers and LDS that are used before the wait that guarantees them."""

import numpy as np
import pytest

from tests.checks.planted import CDNA, GCN, ITEMS, RDNA, RDNA4, assert_clean, found, numbers, on, twins, zeros
from tests.support.assembly import assemble

FILE, KIND = "waits.S", "missing-wait"
LANES = 32
COPY, FIRST = numbers(LANES).tolist(), [1] * LANES
each_generation = on(GCN, CDNA, RDNA, RDNA4)


def assert_right(kernel, expected, items=LANES):
    out = zeros(items)
    assert_clean(kernel.check(1, items, [numbers(items), out]))
    assert out.tolist() == expected


def finding_of(kernel, items=LANES):
    return found(kernel.check(1, items, [numbers(items), zeros(items)]), KIND)


def assert_used_early(kernel, load):
    finding = finding_of(kernel)
    assert finding.instruction.startswith("v_mov_b32_e32 v9,")
    mnemonic, destination, *_ = finding.related.instruction.split()
    assert mnemonic.startswith(load)
    assert destination in ("v1,", "s8,")


@each_generation
@pytest.mark.parametrize(
    ("name", "load", "expected"),
    [
        ("vector_load", "global_load", COPY),
        ("scalar_load", "s_load", FIRST),
        ("lds_load", "ds_", COPY),
        ("shuffle", "ds_bpermute", COPY),
        ("returning_atomic", "global_atomic", COPY),
        ("loads_in_order", "global_load", COPY),
        ("lds_in_order", "ds_", COPY),
        ("scalars_out_of_order", "s_load", FIRST),
        ("lds_before_scalar", "ds_", COPY),
        ("flat_from_lds", "flat_load", COPY),
        ("prefetching_loop", "global_load", COPY),
        ("wait_jumped_over", "global_load", COPY),
    ],
)
def test_a_result_is_used_too_early(target, name, load, expected):
    correct, planted = twins(target, FILE, name)
    assert_right(correct, expected)
    assert_used_early(planted, load)


@each_generation
def test_stores_count_with_loads_only_before_rdna(target):
    correct, planted = twins(target, FILE, "store_after_load")
    assert_right(correct, COPY)
    if target in (GCN, CDNA):
        assert_right(planted, COPY)
    else:
        assert_used_early(planted, "global_load")


@on(GCN, CDNA)
def test_a_flat_load_from_lds_may_overtake_a_global_one(target):
    correct, planted = twins(target, FILE, "flat_out_of_order")
    assert_right(correct, COPY)
    assert_used_early(planted, "global_load")


@each_generation
def test_a_pending_destination_is_overwritten(target):
    correct, planted = twins(target, FILE, "overwrite")
    assert_right(correct, COPY)

    finding = finding_of(planted)
    assert finding.instruction == "v_mov_b32_e32 v1, v2"
    assert finding.related.instruction.endswith("v1, v0, s[6:7]")


@each_generation
def test_a_wave_reads_its_own_lds_write_without_a_wait(target):
    assert_right(twins(target, FILE, "own_write").correct, COPY)


@each_generation
def test_a_barrier_with_an_lds_write_in_flight(target):
    correct, planted = twins(target, FILE, "barrier_after_write")
    assert_right(correct, list(range(ITEMS, 0, -1)), ITEMS)

    finding = finding_of(planted, ITEMS)
    assert finding.instruction.startswith("s_barrier")
    assert finding.related.instruction.startswith(("ds_write", "ds_store"))


@on(GCN, CDNA)
def test_a_load_into_lds_is_waited_for_as_a_vector_load(target):
    correct, planted = twins(target, FILE, "direct_to_lds")
    assert_right(correct, COPY)

    finding = finding_of(planted)
    assert finding.instruction == "ds_read_b32 v1, v0"
    assert finding.related.instruction.startswith("global_load")


@on(GCN, CDNA)
def test_a_load_into_lds_must_be_complete_at_the_barrier_after_which_others_read(target):
    correct, planted = twins(target, FILE, "direct_to_lds_for_others")
    assert_right(correct, 2 * numbers(64).tolist(), ITEMS)

    finding = found(planted.check(1, ITEMS, [numbers(), zeros()]), KIND, "lds-race")
    assert any(site.instruction.startswith("global_load") for site in (finding, finding.related))


def test_gcn1_holds_the_data_of_a_store_under_the_export_counter():
    def check(wait):
        body = f"""
            s_load_dwordx2 s[4:5], s[0:1], 0
            s_mov_b32 s6, -1
            s_mov_b32 s7, 0xf000
            v_lshlrev_b32 v0, 2, v0
            v_mov_b32 v1, 7
            s_waitcnt lgkmcnt(0)
            buffer_store_dword v1, v0, s[4:7], 0 offen
            {wait}
            v_mov_b32 v1, 8
        """
        return assemble("gfx600", body, kernarg_size=8)["test"].check(1, 64, [out])

    out = np.zeros(64, np.int32)
    assert_clean(check("s_waitcnt expcnt(0)"))
    assert set(out) == {7}

    finding = found(check(""), KIND)
    assert finding.instruction == "v_mov_b32_e32 v1, 8"
    assert finding.related.instruction.startswith("buffer_store_dword v1")
