"""Values that were never set: where they are reported, and where they are harmless."""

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
from tests.support.assembly import gpu_for

FILE, KIND = "uninitialized.hip", "uninitialized"
RECORD = np.dtype(
    {"names": ["tag", "key", "count"], "formats": ["i1", "i4", "i4"], "offsets": [0, 4, 8], "itemsize": 16}
)
pytestmark = each_family


@pytest.mark.parametrize(
    ("name", "expected", "use"),
    [
        ("accumulator", 2 * numbers(32), "global_store"),
        ("scalar_condition", [1] * 32, "s_cbranch"),
        ("address", numbers(32), "global_load"),
        ("one_side_of_a_branch", [1, 1, 1, 2] + [1] * 28, "global_store"),
        ("lane_read", [7] * 32, "global_store"),
        ("shifted_out", [9 << 16] * 32, "global_store"),
    ],
)
def test_a_register(target, name, expected, use):
    correct, planted = twins(target, "registers.S", name)
    out = zeros(32)
    assert_clean(correct.check(1, 32, [numbers(32), out]))
    assert out.tolist() == list(expected)

    finding = found(planted.check(1, 32, [numbers(32), out]), KIND)
    assert finding.instruction.startswith(use)


def test_only_the_lanes_that_were_left_out_are_named(target):
    planted = twins(target, "registers.S", "one_side_of_a_branch").planted
    assert_at_item(found(planted.check(1, 32, [None, zeros(32)]), KIND), planted, 3)


def test_lds_that_is_counted_into_without_being_cleared(target):
    correct, planted = twins(target, FILE, "histogram")
    values, counts = numbers() % 10, zeros()
    assert_clean(correct.check(1, ITEMS, [values, counts]))
    assert counts.tolist() == np.bincount(values, minlength=ITEMS).tolist()

    finding = found(planted.check(1, ITEMS, [values, counts]), KIND)
    assert "counts[threadIdx.x] = bins" in source_of(finding)


@pytest.mark.parametrize(
    ("name", "expected", "use"),
    [
        ("copy", numbers(), "out[threadIdx.x] = value"),
        ("compute", (1.5 * numbers() + 2).astype(np.int32) ^ 1, "(int)scaled"),
        ("gather", numbers(), "in[index]"),
    ],
)
def test_an_entry_of_lds_is_followed_to_its_use(target, name, expected, use):
    kernel, out = module(target, FILE)[name], zeros()
    assert_clean(kernel.check(1, ITEMS, [numbers(), out, ITEMS]))
    assert out.tolist() == expected.tolist()

    finding = found(kernel.check(1, ITEMS, [numbers(), out, ITEMS - 1]), KIND)
    assert use in source_of(finding)
    assert "return opaque(tile[" in source_of(finding.related)
    assert_at_item(finding, kernel, ITEMS - 1)


def test_an_entry_of_lds_decides_a_branch(target):
    kernel, out = module(target, FILE)["branch"], zeros()
    assert_clean(kernel.check(1, ITEMS, [numbers(), out, ITEMS]))
    assert out.tolist() == [0, 1] * (ITEMS // 2)

    finding = found(kernel.check(1, ITEMS, [numbers(), out, ITEMS - 1]), KIND)
    assert "value % 2 == 0" in source_of(finding)
    assert "return opaque(tile[" in source_of(finding.related)


def test_a_value_that_is_never_used_is_harmless(target):
    out = zeros()
    assert_clean(module(target, FILE)["unused"].check(1, ITEMS, [numbers(), out, 100]))
    assert out.tolist() == numbers().tolist()


@pytest.mark.parametrize(("name", "otherwise"), [("choose", -1), ("mask", 0)])
def test_a_value_is_harmless_where_it_is_not_selected_or_is_masked_away(target, name, otherwise):
    correct, planted = twins(target, FILE, name)
    out = zeros()
    assert_clean(correct.check(1, ITEMS, [numbers(), out, 100]))
    assert out.tolist() == [*range(1, 101), *[otherwise] * 28]

    finding = found(planted.check(1, ITEMS, [numbers(), out, 100]), KIND)
    assert "out[i] =" in source_of(finding)
    assert_at_item(finding, planted, 100)


def test_shuffles_carry_it_from_lane_to_lane(target):
    correct, planted = twins(target, FILE, "shuffle_sum")
    out = zeros(1)
    assert_clean(correct.check(1, ITEMS, [numbers(), out, 16]))
    assert out[0] == sum(range(17))

    finding = found(planted.check(1, ITEMS, [numbers(), out, 16]), KIND)
    assert "*out = sum" in source_of(finding)
    assert_at_item(finding, planted, 0)


def test_the_bytes_of_a_dword_are_told_apart(target):
    correct, planted = twins(target, FILE, "low_byte")
    out = zeros()
    assert_clean(correct.check(1, ITEMS, [numbers(), out]))
    assert out.tolist() == numbers().tolist()

    assert "word &" in source_of(found(planted.check(1, ITEMS, [numbers(), out]), KIND))


def test_a_group_does_not_inherit_lds(target):
    correct, planted = twins(target, FILE, "first_group_sets")
    out = zeros(2 * ITEMS)
    assert_clean(correct.check(2, ITEMS, [out]))
    assert set(out) == {7}

    assert found(planted.check(2, ITEMS, [out]), KIND).group == (1, 0, 0)


def test_the_last_entry_of_a_private_array(target):
    correct, planted = twins(target, FILE, "private_table")
    keys, out = ITEMS - numbers(), zeros()
    assert_clean(correct.check(1, ITEMS, [keys, out]))
    assert out.tolist() == (3 * keys).tolist()

    finding = found(planted.check(1, ITEMS, [keys, out]), KIND)
    assert "out[threadIdx.x] = value" in source_of(finding)
    assert "table[keys" in source_of(finding.related)
    assert_at_item(finding, planted, 0)


@pytest.mark.parametrize("setter", ["write", "run", "check"])
def test_allocated_memory_is_set_by_the_host_or_by_a_kernel(target, setter):
    kernels, sums = module(target, FILE), gpu_for(target).alloc(ITEMS, np.int32)
    if setter == "write":
        sums.write([10] * ITEMS)
    else:
        getattr(kernels["set_first"], setter)(1, ITEMS, [sums, ITEMS])
    assert_clean(kernels["accumulate"].check(1, ITEMS, [numbers(), sums]))
    assert sums.numpy().tolist() == (numbers() + 10).tolist()


def test_allocated_memory_that_an_earlier_launch_left_out(target):
    kernels, sums = module(target, FILE), gpu_for(target).alloc(ITEMS, np.int32)
    assert_clean(kernels["set_first"].check(1, ITEMS, [sums, ITEMS - 1]))

    finding = found(kernels["accumulate"].check(1, ITEMS, [numbers(), sums]), KIND)
    assert "sums[threadIdx.x] = before" in source_of(finding)
    assert "const int before" in source_of(finding.related)
    assert names_buffer(finding, "sums")
    assert finding.offset == 4 * (ITEMS - 1)
    assert_at_item(finding, kernels["accumulate"], ITEMS - 1)


def test_padding_may_be_copied_but_not_used(target):
    kernels, hashes = module(target, FILE), zeros()
    records, mirrored = (gpu_for(target).alloc(ITEMS, RECORD) for _ in range(2))
    correct, planted = twins(target, FILE, "hash_records")
    assert_clean(kernels["make_records"].check(1, ITEMS, [records]))
    assert_clean(kernels["reverse_records"].check(1, ITEMS, [records, mirrored]))
    assert_clean(correct.check(1, ITEMS, [mirrored, hashes]))
    assert hashes.tolist() == (ITEMS - numbers() + 3).tolist()

    finding = found(planted.check(1, ITEMS, [mirrored, hashes]), KIND)
    assert "hashes[threadIdx.x] =" in source_of(finding)
