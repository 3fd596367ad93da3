"""Waves and groups that share global memory with and without something to order them."""

import numpy as np
import pytest

from tests.checks.planted import (
    ITEMS,
    RDNA4,
    assert_between,
    assert_clean,
    each_family,
    found,
    module,
    names_buffer,
    numbers,
    twins,
    zeros,
)
from tests.support.assembly import gpu_for

FILE, KIND = "global_races.hip", "global-race"


def groups_of(finding):
    return {finding.group[0], finding.related.group[0]}


@each_family
def test_two_groups_write_the_same_elements(target):
    correct, planted = twins(target, FILE, "fill")
    out = zeros(2 * ITEMS)
    for _ in range(2):  # launches do not race with each other
        assert_clean(correct.check(2, ITEMS, [out]))
    assert out.tolist() == numbers(2 * ITEMS).tolist()

    finding = found(planted.check(2, ITEMS, [out]), KIND)
    assert_between(finding, "out[PLANTED", "out[PLANTED")
    assert names_buffer(finding, "out")
    assert groups_of(finding) == {0, 1}
    assert finding.offset == 4 * (finding.wave * planted.wave_size + finding.lanes[0])


@each_family
@pytest.mark.parametrize("items", [(3, 100), (100, 3)])
def test_a_barrier_orders_the_waves_of_a_group(target, items):
    correct, planted = twins(target, FILE, "hand_over")
    out = zeros(1)
    assert_clean(correct.check(1, ITEMS, [zeros(), out, *items]))
    assert out[0] == 42

    finding = found(planted.check(1, ITEMS, [zeros(), out, *items]), KIND)
    assert_between(finding, "i == writer", "const int seen")
    assert names_buffer(finding, "data")
    assert finding.offset == 20
    assert {finding.wave, finding.related.wave} == {item // planted.wave_size for item in items}


@each_family
@pytest.mark.parametrize("items", [(3, 40 * ITEMS), (40 * ITEMS, 3)])
def test_a_barrier_does_not_order_groups_however_far_apart_they_run(target, items):
    with_barrier = twins(target, FILE, "hand_over").correct
    finding = found(with_barrier.check(41, ITEMS, [zeros(), zeros(1), *items]), KIND)
    assert_between(finding, "i == writer", "const int seen")
    assert groups_of(finding) == {0, 40}


@each_family
def test_a_stencil_in_place_races_at_the_edge_of_a_group(target):
    correct, planted = twins(target, FILE, "smooth")
    count = 2 * ITEMS
    out = zeros(count)
    assert_clean(correct.check(2, ITEMS, [numbers(count), out, count]))
    assert out.tolist() == [*range(3, 2 * count, 2), 2 * count]
    assert_clean(planted.check(1, ITEMS, [numbers(), None, ITEMS]))

    finding = found(planted.check(2, ITEMS, [numbers(count), None, count]), KIND)
    assert_between(finding, "const int sum", "[i] = sum")
    assert finding.offset == 4 * ITEMS


@each_family
def test_a_count_needs_an_atomic(target):
    correct, planted = twins(target, FILE, "count")
    total = zeros(1)
    assert_clean(correct.check(5, ITEMS, [total]))
    assert total[0] == 5

    finding = found(planted.check(5, ITEMS, [total]), KIND)
    assert_between(finding, "+= 1", "+= 1")
    assert names_buffer(finding, "total")


@each_family
def test_an_atomic_races_with_a_plain_write(target):
    correct, planted = twins(target, FILE, "clear_then_count")
    total = zeros(1)
    assert_clean(correct.check(3, ITEMS, [total]))
    assert total[0] == 3 * ITEMS

    assert_between(found(planted.check(3, ITEMS, [total]), KIND), "*total = 0", "atomicAdd(total, 1)")


@pytest.mark.thorough
def test_an_atomic_with_too_narrow_a_scope():
    """Before RDNA 4, the two scopes give the same machine code."""
    correct, planted = twins(RDNA4, FILE, "count_in_scope")
    total = zeros(1)
    assert_clean(correct.check(3, ITEMS, [total]))
    assert_clean(planted.check(1, ITEMS, [total]))
    assert total[0] == 4 * ITEMS

    finding = found(planted.check(3, ITEMS, [total]), KIND, "stale-read")
    assert_between(finding, "atomicAdd_block", "atomicAdd_block")


@each_family
def test_a_lock_of_group_scope_serves_one_group_only(target):
    correct, planted = twins(target, FILE, "scoped_lock")
    total = zeros(1)
    assert_clean(correct.check(3, ITEMS, [zeros(1), total]))
    assert_clean(planted.check(1, ITEMS, [zeros(1), total]))
    assert total[0] == 6 + 2

    # In machine code, a narrow scope is a lack of waits and of cache control at once.
    result = planted.check(3, ITEMS, [zeros(1), total])
    found(result, KIND, "stale-read")
    assert any(names_buffer(finding, "total") for finding in result.findings)


@each_family
def test_a_write_after_the_lock_is_given_up(target):
    correct, planted = twins(target, FILE, "fenced_lock")
    total = zeros(1)
    assert_clean(correct.check(4, ITEMS, [zeros(1), total]))
    assert total[0] == 4

    finding = found(planted.check(4, ITEMS, [zeros(1), total]), KIND)
    assert names_buffer(finding, "total")
    assert_between(finding, "if (PLANTED) total[0]", "total[")


@each_family
@pytest.mark.parametrize("writer", [0, 1])
def test_a_flag_speaks_for_other_waves_only_after_a_barrier(target, writer):
    correct, planted = twins(target, FILE, "group_message")
    out = zeros()
    assert_clean(correct.check(2, ITEMS, [zeros(), zeros(1), out, writer]))
    assert out.tolist() == numbers().tolist()

    finding = found(planted.check(2, ITEMS, [zeros(), zeros(1), out, writer]), KIND)
    assert_between(finding, "data[i] = i + 1", "out[i] = data[i]")
    assert finding.offset >= 4 * planted.wave_size


@each_family
def test_order_passes_along_a_chain_of_flags(target):
    correct, planted = twins(target, FILE, "relay")
    out = zeros(3)
    assert_clean(correct.check(3, 32, [zeros(1), zeros(4), out]))
    assert out.tolist() == [0, 42, 42]

    raised_by_the_host = np.array([0, 0, 0, 1], np.int32)
    finding = found(planted.check(3, 32, [zeros(1), raised_by_the_host, out]), KIND)
    assert_between(finding, "data[0] = 42", "out[group] = data")
    assert groups_of(finding) == {0, 2}


@each_family
def test_different_bytes_of_a_dword_do_not_race(target):
    correct, planted = twins(target, FILE, "interleave")
    out = np.zeros(2 * ITEMS, np.uint8)
    assert_clean(correct.check(2, ITEMS, [out]))
    assert out.tolist() == [1, 2] * ITEMS

    assert found(planted.check(2, ITEMS, [out]), KIND).offset % 2 == 1


@each_family
def test_lanes_are_in_lockstep_only_within_the_wave(target):
    kernel, out = module(target, FILE)["exchange"], zeros()
    assert_clean(kernel.check(1, ITEMS, [zeros(), out, 1]))
    assert out.tolist() == ((np.arange(ITEMS) ^ 1) + 1).tolist()

    finding = found(kernel.check(1, ITEMS, [zeros(), out, kernel.wave_size]), KIND)
    assert_between(finding, "= threadIdx.x + 1", "^ distance")


@pytest.mark.parametrize("writer", [0, 1])
@each_family
def test_a_read_counts_only_if_its_wave_ever_writes(target, writer):
    source = """extern "C" __global__ void update(int* x, int writer, bool all_report) {
        const int lane = threadIdx.x % 32, value = x[lane];
        if (threadIdx.x / 64 == writer && threadIdx.x % 64 < 32) x[lane] = value + 1;
        if (all_report) x[32 + threadIdx.x] = value;
    }"""
    kernel = gpu_for(target).compile(source=source, language="hip")["update"]
    assert_clean(kernel.check(1, 128, [zeros(160), writer, False]))
    assert found(kernel.check(1, 128, [zeros(160), writer, True]), KIND).related
