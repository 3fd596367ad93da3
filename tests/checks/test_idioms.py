"""Correct kernels, written as people write them, must have no findings."""

import re

import pytest

from tests.checks.planted import CDNA, GCN, KERNELS, RDNA, RDNA4, assert_clean, module, numbers, on, zeros

FILE = "idioms.hip"
NAMES = re.findall(r"^KERNEL\((\w+)\)", (KERNELS / FILE).read_text(), re.MULTILINE)
GROUPS, GROUP_SIZE = 4, 128
COUNT = GROUPS * GROUP_SIZE


def assert_sums_cleanly(kernel):
    total = zeros(1)
    assert_clean(kernel.check(GROUPS, GROUP_SIZE, [numbers(COUNT), zeros(8192), total]))
    assert total[0] == COUNT * (COUNT + 1) // 2


@on(
    CDNA,
    thorough=[GCN, RDNA, RDNA4],
    exhaustive=["gfx803", "gfx90a", "gfx950", "gfx1010", "gfx1030", "gfx1250"],
)
@pytest.mark.parametrize("name", NAMES)
def test_an_idiom(target, name):
    assert_sums_cleanly(module(target, FILE)[name])


@on(thorough=[CDNA], exhaustive=[GCN, RDNA4])
@pytest.mark.parametrize("name", NAMES)
def test_an_idiom_without_optimisation(target, name, request):
    if (target, name) == (GCN, "flag_in_lds"):
        reason = "GCN does not mark a group's atomic loads, and this loop is too long to be seen as polling"
        request.applymarker(pytest.mark.xfail(reason=reason, strict=True))
    assert_sums_cleanly(module(target, FILE, "-O0")[name])
