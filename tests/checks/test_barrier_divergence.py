"""Waves that do not meet at the same barrier."""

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
    numbers,
    twins,
    zeros,
)

FILE, SPLIT, KIND = "barriers.hip", "split_barriers.S", "barrier-divergence"
OFFSETS = list(range(0, 256, 4))


@each_family
def test_a_barrier_on_each_side_of_a_branch(target):
    correct, planted = twins(target, FILE, "two_sides")
    low, high = zeros(), zeros()
    assert_clean(correct.check(1, ITEMS, [low, high]))
    assert (low + high).tolist() == [1] * 64 + [5] * 64

    finding = found(planted.check(1, ITEMS, [low, high]), KIND)
    assert_between(finding, "of the low half", "of the high half")
    assert finding.instruction.startswith("s_barrier")
    assert {site.wave * planted.wave_size // 64 for site in (finding, finding.related)} == {0, 1}


@each_family
def test_waves_that_leave_a_loop_at_different_turns(target):
    correct, planted = twins(target, FILE, "strided")
    out = zeros(192 + ITEMS)
    assert_clean(correct.check(1, ITEMS, [out, 192]))
    assert out.tolist() == [*range(1, 193), *[-1] * ITEMS]

    assert_between(found(planted.check(1, ITEMS, [out, 192]), KIND), "in the loop", "after the loop")


@each_family
def test_a_condition_may_differ_between_groups_but_not_between_waves(target):
    kernel, out = module(target, FILE)["conditional"], zeros(2 * ITEMS)
    wanted = np.repeat(np.int32([0, 1]), ITEMS)
    assert_clean(kernel.check(2, ITEMS, [wanted, out]))
    assert out.tolist() == (wanted + 1).tolist()

    wanted[-64:] = 0
    finding = found(kernel.check(2, ITEMS, [wanted, out]), KIND)
    assert_between(finding, "if wanted", "for all")
    assert finding.group == (1, 0, 0)


@each_family
@pytest.mark.parametrize(("first", "count"), [(0, 50), (64, 64), (20, 70)])
def test_waves_may_end_before_a_barrier(target, first, count):
    out = zeros(count)
    assert_clean(module(target, FILE)["leave_early"].check(1, ITEMS, [numbers(count), out, first, count]))
    assert out.tolist() == list(range(count, 0, -1))


@pytest.mark.parametrize("name", ["wait_without_signal", "two_signals", "two_waits", "signal_then_end"])
def test_signals_and_waits_must_alternate(name):
    correct, planted = twins(RDNA4, SPLIT, name)
    out = zeros(64)
    assert_clean(correct.check(1, 64, [None, out]))
    assert out.tolist() == OFFSETS

    finding = found(planted.check(1, 64, [None, out]), KIND)
    assert finding.instruction.startswith(("s_barrier", "s_endpgm"))


def test_a_deadlock_ends_the_launch_without_an_error():
    result = twins(RDNA4, SPLIT, "wait_without_signal").planted.check(1, 64, [None, zeros(64)])
    assert found(result, KIND).instruction.startswith("s_barrier_wait")
    assert not result.is_complete


def test_a_signal_alone_orders_nothing():
    correct, planted = twins(RDNA4, SPLIT, "apart")
    out = zeros(64)
    assert_clean(correct.check(1, 64, [None, out]))
    assert out.tolist() == OFFSETS[32:] + OFFSETS[:32]

    kinds = {finding.kind for finding in planted.check(1, 64, [None, out]).findings}
    assert kinds - {"uninitialized"} == {"lds-race"}
