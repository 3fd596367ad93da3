"""Kernels with planted bugs, their correct twins, and what tests ask of the findings."""

import functools
import linecache
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import gpu_for

KERNELS = Path(__file__).with_name("kernels")
GCN, CDNA, RDNA, RDNA4 = "gfx900", "gfx942", "gfx1100", "gfx1201"
ITEMS = 128  # in a group: two waves of 64 lanes, or four of 32


def on(*targets, thorough=(), exhaustive=()):
    slow = [pytest.param(target, marks=pytest.mark.thorough) for target in thorough]
    slowest = [pytest.param(target, marks=pytest.mark.exhaustive) for target in exhaustive]
    return pytest.mark.parametrize("target", [*targets, *slow, *slowest])


each_family = on(CDNA, thorough=[GCN, RDNA, RDNA4])


class Twins(NamedTuple):
    correct: wl.Kernel
    planted: wl.Kernel


@functools.cache
def module(target, file, *options):
    return gpu_for(target).compile(KERNELS / file, options=options)


def twins(target, file, name):
    """HIP has both as instances of a template, and assembly is built twice."""
    if file.endswith(".S"):
        return Twins(*(module(target, file, f"-DPLANTED={planted}")[name] for planted in (0, 1)))
    return Twins(*(module(target, file)[f"{name}<{planted}>"] for planted in ("false", "true")))


def zeros(count=ITEMS):
    return np.zeros(count, np.int32)


def numbers(count=ITEMS):
    """From one up."""
    return np.arange(1, count + 1, dtype=np.int32)


def assert_clean(result):
    assert not result.findings, "\n".join(map(str, result.findings))
    assert result.is_complete


def found(result, *kinds):
    """The first finding. There must be one, and none of another kind."""
    assert result.findings, f"found no {' or '.join(kinds)}"
    assert {each.kind for each in result.findings} <= set(kinds), "\n".join(map(str, result.findings))
    assert all(each.message and each.cure for each in result.findings)
    return result.findings[0]


def source_of(site):
    assert site.file and site.line, f"{site.code} has no source line"
    return linecache.getline(str(KERNELS / Path(site.file).name), site.line)


def names_buffer(finding, name):
    return bool(re.search(rf"\b{name}\b", finding.buffer or ""))


def assert_between(finding, one, other):
    """The finding and its related site are on lines with these two texts, in either order."""
    here, there = source_of(finding), source_of(finding.related)
    assert (one in here and other in there) or (other in here and one in there), str(finding)


def assert_at_item(finding, kernel, item):
    """The finding blames that work-item of its group, and no other."""
    wave, lane = divmod(item, kernel.wave_size)
    assert (finding.wave, finding.lanes) == (wave, (lane,)), str(finding)
