"""Accesses outside a buffer, LDS or scratch memory, after a free, and to constants."""

import numpy as np
import pytest

from tests.checks.planted import (
    ITEMS,
    assert_at_item,
    assert_clean,
    each_family,
    found,
    module,
    names_buffer,
    numbers,
    source_of,
    twins,
    zeros,
)
from tests.support.assembly import assemble, gpu_for

FILE, KIND = "bounds.hip", "out-of-bounds"
pytestmark = each_family


def test_a_store_one_element_past_the_end(target):
    correct, planted = twins(target, FILE, "fill")
    out = zeros(228)
    assert_clean(correct.check(2, ITEMS, [out, 228]))
    assert out.tolist() == numbers(228).tolist()

    finding = found(planted.check(2, ITEMS, [out, 228]), KIND)
    assert "out[i] = i + 1" in source_of(finding)
    assert finding.kernel.startswith("fill")
    assert names_buffer(finding, "out")
    assert (finding.offset, finding.group, finding.count) == (4 * 228, (1, 0, 0), 1)
    assert_at_item(finding, planted, 100)
    instructions = {each.address: each.text for each in module(target, FILE).disassemble()}
    assert instructions[finding.pc] == finding.instruction
    assert finding.instruction.startswith("global_store")


def test_a_load_one_element_past_the_end(target):
    correct, planted = twins(target, FILE, "differences")
    out = zeros(100)
    assert_clean(correct.check(1, ITEMS, [numbers(100), out, 100]))
    assert out.tolist() == [1] * 99 + [0]

    finding = found(planted.check(1, ITEMS, [numbers(100), out, 100]), KIND)
    assert "in[i + 1]" in source_of(finding)
    assert names_buffer(finding, "in")
    assert finding.offset == 400
    assert_at_item(finding, planted, 99)


def test_a_load_before_the_start(target):
    correct, planted = twins(target, FILE, "shift_right")
    out = zeros()
    assert_clean(correct.check(1, ITEMS, [numbers(), out]))
    assert out.tolist() == list(range(ITEMS))

    finding = found(planted.check(1, ITEMS, [numbers(), out]), KIND)
    assert "in[i - 1]" in source_of(finding)
    assert names_buffer(finding, "in")
    assert finding.offset == -4
    assert_at_item(finding, planted, 0)


def test_one_byte_past_the_end(target):
    correct, planted = twins(target, FILE, "terminate")
    text = np.ones(13, np.int8)
    assert_clean(correct.check(1, 1, [text, 13]))
    assert text.tolist() == [1] * 12 + [0]

    finding = found(planted.check(1, 1, [text, 13]), KIND)
    assert names_buffer(finding, "text")
    assert finding.offset == 13


def test_a_dword_whose_last_byte_is_outside(target):
    kernel = module(target, FILE)["clear_by_words"]
    whole = np.ones(40, np.int8)
    assert_clean(kernel.check(1, ITEMS, [whole, 40]))
    assert not whole.any()

    finding = found(kernel.check(1, ITEMS, [np.ones(39, np.int8), 39]), KIND)
    assert finding.offset in (36, 39), "the access, or its first byte outside"
    assert_at_item(finding, kernel, 9)


def test_an_atomic_is_blamed_on_the_caller_and_repeats_are_folded(target):
    correct, planted = twins(target, FILE, "count_values")
    values, counts = np.full(ITEMS, 99, np.int32), zeros(8)
    assert_clean(correct.check(3, ITEMS, [values, counts, 8]))
    assert counts.tolist() == [0] * 7 + [3 * ITEMS]

    result = planted.check(3, ITEMS, [values, counts, 8])
    finding = found(result, KIND)
    assert "atomicAdd(&counts[bin], 1)" in source_of(finding)
    assert (finding.offset, finding.lanes) == (32, tuple(range(planted.wave_size)))
    assert [each.count for each in result.findings] == [3 * ITEMS // planted.wave_size]


def test_lds_ends_before_its_allocation_granule_does(target):
    correct, planted = twins(target, FILE, "reverse_in_lds")
    out = zeros(100)
    assert_clean(correct.check(1, ITEMS, [numbers(), out, 100]))
    assert out.tolist() == list(range(100, 0, -1))

    finding = found(planted.check(1, ITEMS, [numbers(), out, 100]), KIND)
    assert "tile[i] = in[i]" in source_of(finding)
    assert finding.offset == 400
    assert_at_item(finding, planted, 100)


def test_dynamic_lds_ends_where_the_launch_says(target):
    correct, planted = twins(target, FILE, "reverse_in_dynamic_lds")
    out = zeros(100)
    assert_clean(correct.check(1, ITEMS, [numbers(), out, 100], lds=400))
    assert out.tolist() == list(range(100, 0, -1))

    finding = found(planted.check(1, ITEMS, [numbers(), out, 100], lds=400), KIND)
    assert "staged[PLANTED" in source_of(finding)
    assert finding.offset == 400
    assert_at_item(finding, planted, 0)


def test_an_index_beyond_a_private_array(target):
    correct, planted = twins(target, FILE, "private_table")
    keys, out = numbers() % 80, zeros()
    keys[70] = 100
    assert_clean(correct.check(1, ITEMS, [keys, out]))
    assert out.tolist() == (3 * (keys % 80)).tolist()

    finding = found(planted.check(1, ITEMS, [keys, out]), KIND)
    assert "table[PLANTED" in source_of(finding)
    assert_at_item(finding, planted, 70)


@pytest.mark.parametrize("mistake", ["freed", "null"])
def test_a_pointer_to_nothing(target, mistake):
    kernel, row, out = module(target, FILE)["read_through_table"], gpu_for(target).upload(numbers()), zeros()
    rows = np.array([row.address], np.uint64)
    assert_clean(kernel.check(1, ITEMS, [rows, out]))
    assert out.tolist() == numbers().tolist()

    row.free()
    finding = found(kernel.check(1, ITEMS, [rows if mistake == "freed" else rows * 0, out]), KIND)
    assert "row[threadIdx.x]" in source_of(finding)
    assert mistake in str(finding)


def test_a_store_to_a_constant(target):
    correct, planted = twins(target, FILE, "double_table")
    out = zeros(4)
    assert_clean(correct.check(1, 4, [out]))
    assert out.tolist() == [4, 6, 10, 14]

    finding = found(planted.check(1, 4, [out]), KIND)
    assert "table[threadIdx.x] = doubled" in source_of(finding)
    assert finding.lanes == (0, 1, 2, 3)


def test_a_store_to_a_read_only_array(target):
    kernel, values = module(target, FILE)["negate_in_place"], numbers()
    assert_clean(kernel.check(1, ITEMS, [values]))
    assert values.tolist() == (-numbers()).tolist()

    constants = numbers()
    constants.flags.writeable = False
    finding = found(kernel.check(1, ITEMS, [constants]), KIND)
    assert names_buffer(finding, "in")
    assert "store" in finding.instruction
    assert constants.tolist() == numbers().tolist()


def test_a_range_check_is_a_feature_unless_its_range_is_too_long(target):
    correct, planted = twins(target, FILE, "ranged_increment")
    data, seen = numbers(100), zeros()
    assert_clean(correct.check(1, ITEMS, [data, seen, 100]))
    assert data.tolist() == list(range(2, 102))
    assert seen.tolist() == [*range(1, 101), *[0] * 28]

    finding = found(planted.check(1, ITEMS, [data, seen, 100]), KIND)
    assert finding.instruction.startswith("buffer_")
    assert names_buffer(finding, "data")
    assert finding.offset == 400
    assert_at_item(finding, planted, 100)


@pytest.mark.parametrize(
    ("name", "dtype"), [("widened_scalar_load", np.int32), ("widened_byte_load", np.uint8)]
)
def test_a_widened_load_is_a_bug_only_if_its_extra_bytes_are_used(target, name, dtype):
    correct, planted = twins(target, "registers.S", name)
    three, out = np.array([5, 6, 7], dtype), zeros(32)
    assert_clean(correct.check(1, 32, [three, out]))
    assert out.tolist() == [7] * 32

    finding = found(planted.check(1, 32, [three, out]), KIND)
    load = finding if finding.instruction.startswith("s_load") else finding.related
    assert load.instruction.startswith("s_load")
    assert "s[4:5]" in load.instruction


def test_triton_s_address_for_masked_lds_writes_is_no_finding(target):
    def launch(address):
        body = f"v_mov_b32 v1, {address}\ns_mov_b32 m0, -1\nds_write_b32 v1, v0 offset:64"
        return assemble(target, body, group_segment_fixed_size=256)["test"]

    assert_clean(launch(0x7FFF_FFFF).check(1, 64, []))
    assert not launch(0x7FFF_FFFF).run(1, 64, []).warnings
    found(launch(0x4000_0000).check(1, 64, []), "out-of-bounds")
