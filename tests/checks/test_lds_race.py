"""Waves of a group that share LDS with and without something to order them."""

import numpy as np
import pytest

from tests.checks.planted import (
    ITEMS,
    assert_between,
    assert_clean,
    each_family,
    found,
    module,
    numbers,
    twins,
    zeros,
)

FILE, KIND = "lds_races.hip", "lds-race"
pytestmark = each_family
either_first = pytest.mark.parametrize("items", [(3, 100), (100, 3)])


def places_of(items, kernel):
    return {(item // kernel.wave_size, (item % kernel.wave_size,)) for item in items}


@either_first
def test_a_read_and_a_write(target, items):
    correct, planted = twins(target, FILE, "hand_over")
    out = zeros(1)
    assert_clean(correct.check(1, ITEMS, [out, *items]))
    assert out[0] == 42

    finding = found(planted.check(1, ITEMS, [out, *items]), KIND)
    assert_between(finding, "i == writer", "i == reader")
    assert finding.offset == 20
    assert {finding.wave, finding.related.wave} == {item // planted.wave_size for item in items}
    assert (finding.wave, finding.lanes) in places_of(items, planted)


@either_first
def test_two_writes(target, items):
    correct, planted = twins(target, FILE, "overwrite")
    out = zeros()
    assert_clean(correct.check(1, ITEMS, [out, *items]))
    assert set(out) == {2}

    finding = found(planted.check(1, ITEMS, [out, *items]), KIND)
    assert_between(finding, "i == first", "i == second")
    assert finding.offset == 20


def test_a_forgotten_barrier_is_a_race_though_the_reader_comes_first_to_unset_memory(target):
    correct, planted = twins(target, FILE, "reverse")
    out = zeros()
    assert_clean(correct.check(1, ITEMS, [numbers(), out]))
    assert out.tolist() == list(range(ITEMS, 0, -1))

    findings = planted.check(1, ITEMS, [numbers(), out]).findings
    races = [each for each in findings if each.kind == KIND]
    assert races, "found no lds-race"
    assert_between(races[0], "tile[threadIdx.x] = in", "= tile[ITEMS - 1")


def test_a_loop_needs_a_second_barrier_or_a_second_tile(target):
    correct, planted = twins(target, FILE, "sum_tiles")
    values = numbers(3 * ITEMS)
    for kernel in (correct, module(target, FILE)["double_buffered"]):
        out = zeros()
        assert_clean(kernel.check(1, ITEMS, [values, out, 3]))
        assert out.tolist() == values.reshape(3, -1).sum(axis=0)[::-1].tolist()
    assert_clean(planted.check(1, ITEMS, [values, out, 1]))

    finding = found(planted.check(1, ITEMS, [values, out, 3]), KIND)
    assert_between(finding, "tile[threadIdx.x] = in", "sum += tile")


@pytest.mark.parametrize("name", ["count", "locked"])
def test_a_count_needs_an_atomic_or_one_lock(target, name):
    correct, planted = twins(target, FILE, name)
    out = zeros()
    assert_clean(correct.check(1, ITEMS, [out]))
    assert set(out) == {2}

    assert_between(found(planted.check(1, ITEMS, [out]), KIND), "total += 1", "total += 1")


def test_an_atomic_races_with_a_plain_write(target):
    correct, planted = twins(target, FILE, "clear_then_count")
    out = zeros()
    assert_clean(correct.check(1, ITEMS, [out]))
    assert set(out) == {ITEMS}

    assert_between(found(planted.check(1, ITEMS, [out]), KIND), "total = 0", "atomicAdd(&total, 1)")


@either_first
def test_a_flag_orders_only_what_comes_before_it(target, items):
    correct, planted = twins(target, FILE, "flagged")
    out = zeros(1)
    assert_clean(correct.check(1, ITEMS, [out, *items]))
    assert out[0] == 42

    assert_between(found(planted.check(1, ITEMS, [out, *items]), KIND), "message = 43", "*out = message")


def test_lanes_are_in_lockstep_only_within_the_wave(target):
    kernel, out = module(target, FILE)["exchange"], zeros()
    within = kernel.wave_size // 2
    assert_clean(kernel.check(1, ITEMS, [numbers(), out, within]))
    assert out.tolist() == ((np.arange(ITEMS) ^ within) + 1).tolist()

    finding = found(kernel.check(1, ITEMS, [numbers(), out, kernel.wave_size]), KIND)
    assert_between(finding, "= in[threadIdx.x]", "^ distance")


def test_different_bytes_of_a_dword_do_not_race(target):
    correct, planted = twins(target, FILE, "interleave")
    out = zeros()
    assert_clean(correct.check(1, ITEMS, [out]))
    assert out.tolist() == np.arange(ITEMS).reshape(2, -1).T.ravel().tolist()

    finding = found(planted.check(1, ITEMS, [out]), KIND)
    assert_between(finding, "i % 64 * 2", "i % 64 * 2")
    assert finding.offset % 2 == 1
