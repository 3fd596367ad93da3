"""Lanes with unrelated addresses take their own way through the checker, and must be blamed as exactly."""

import functools

import numpy as np
import pytest

from tests.checks.planted import (
    CDNA,
    ITEMS,
    RDNA,
    assert_at_item,
    assert_clean,
    found,
    module,
    numbers,
    on,
    zeros,
)

pytestmark = [on(CDNA, RDNA), pytest.mark.parametrize("item", [0, 37, ITEMS - 1])]


@functools.cache
def kernel(target, name):
    return module(target, "scattered.hip")[name]


def shuffled():
    return np.random.default_rng(1).permutation(ITEMS).astype(np.int32)


@pytest.mark.parametrize("name", ["through_memory", "through_lds"])
def test_one_lane_writes_where_another_wave_does(target, item, name):
    places = shuffled()
    assert_clean(kernel(target, name).check(1, ITEMS, [places, shuffled(), zeros(), zeros()]))
    places[item] = places[(item + ITEMS // 2) % ITEMS]
    result = kernel(target, name).check(1, ITEMS, [places, places.copy(), zeros(), zeros()])
    race = found(result, "global-race" if name == "through_memory" else "lds-race")
    assert race.offset == 4 * places[item]


def test_one_lane_reads_what_no_lane_wrote(target, item):
    writes, reads = shuffled(), shuffled()[::-1].copy()
    reads[item] = ITEMS
    result = kernel(target, "through_lds").check(1, ITEMS, [writes, reads, zeros(), zeros()])
    assert_at_item(found(result, "uninitialized"), kernel(target, "through_lds"), item)


@pytest.mark.parametrize("place", [-1, ITEMS])
def test_one_lane_reads_outside(target, item, place):
    reads = shuffled()
    reads[item] = place
    result = kernel(target, "through_memory").check(1, ITEMS, [shuffled(), reads, numbers(), zeros()])
    assert_at_item(found(result, "out-of-bounds"), kernel(target, "through_memory"), item)
