"""Data passed between groups. What each chip needs is what LLVM emits for a release and an acquire of agent
scope, as the memory model in AMDGPUUsage gives it."""

import pytest

from tests.checks.planted import (
    CDNA,
    GCN,
    ITEMS,
    RDNA,
    RDNA4,
    assert_between,
    assert_clean,
    found,
    module,
    names_buffer,
    numbers,
    on,
    source_of,
    twins,
    zeros,
)
from tests.support.assembly import gpu_for
from tools.mutation.mutants import NOP, patched

FILE, KIND = "messages.hip", "stale-read"
CDNA2 = "gfx90a"
LANES, GROUPS = 32, 12
each_hierarchy = on(CDNA, RDNA, thorough=[GCN, CDNA2, RDNA4])


@pytest.fixture(params=[0, 1], ids=["writer-first", "reader-first"])
def send(request):
    def check(kernel):
        out = zeros(LANES)
        result = kernel.check(2, LANES, [zeros(LANES), zeros(1), out, request.param])
        assert out.tolist() == numbers(LANES).tolist()
        return result

    return check


def assert_stale_data(result):
    finding = found(result, KIND)
    assert "out[threadIdx.x] =" in source_of(finding)
    assert "threadIdx.x + 1" in source_of(finding.related)
    assert names_buffer(finding, "data")
    assert (finding.offset, finding.lanes) == (0, tuple(range(LANES)))
    assert {finding.group, finding.related.group} == {(0, 0, 0), (1, 0, 0)}


@each_hierarchy
def test_the_compilers_release_and_acquire_are_enough(target, send):
    assert_clean(send(module(target, FILE)["fenced"]))


@pytest.mark.parametrize(
    ("target", "mnemonic"),
    [
        (CDNA, "buffer_wbl2"),
        (CDNA, "buffer_inv"),
        (RDNA, "buffer_gl0_inv"),
        (RDNA, "buffer_gl1_inv"),
        pytest.param(GCN, "buffer_wbinvl1_vol", marks=pytest.mark.thorough),
        pytest.param(CDNA2, "buffer_wbinvl1_vol", marks=pytest.mark.thorough),
        pytest.param(RDNA4, "global_inv", marks=pytest.mark.thorough),
    ],
)
def test_each_of_their_cache_instructions_is_needed(target, mnemonic, send):
    whole = module(target, FILE)
    removed = {
        each.address: NOP * (each.size // 4) for each in whole.disassemble() if each.mnemonic == mnemonic
    }
    assert removed
    assert_stale_data(send(gpu_for(target).load(patched(whole.build.code_object, removed))["fenced"]))


@each_hierarchy
@pytest.mark.parametrize("name", ["waits_only", "early_release"])
def test_waiting_for_the_stores_is_a_release_until_there_are_several_l2s(target, name, send):
    result = send(module(target, FILE)[name])
    if target == CDNA:
        assert_stale_data(result)
    else:
        assert_clean(result)


@each_hierarchy
def test_a_flag_may_overtake_stores_that_were_not_waited_for(target, send):
    result = send(module(target, FILE)["no_release"])
    finding = found(result, KIND, "global-race", "missing-wait")
    assert "data[threadIdx.x] = threadIdx.x + 1" in source_of(finding) + source_of(finding.related)


@each_hierarchy
@pytest.mark.parametrize("name", ["narrow_acquire", "early_acquire"])
def test_an_invalidate_must_be_wide_enough_and_follow_the_flag(target, name, send):
    assert_stale_data(send(module(target, FILE)[name]))


@each_hierarchy
def test_scope_bits_serve_in_place_of_cache_instructions(target, send):
    correct, planted = twins(target, FILE, "scoped_data")
    assert_clean(send(correct))
    assert_stale_data(send(planted))


@each_hierarchy
def test_a_flag_must_be_polled_past_the_cache(target, send):
    correct, planted = twins(target, FILE, "polling")
    assert_clean(send(correct))

    result = send(planted)
    found(result, KIND, "global-race")
    assert any(
        "flag[opaque(0)]" in source_of(site) for each in result.findings for site in (each, each.related)
    )


def reduce(target, name):
    total = zeros(1)
    result = module(target, FILE)[name].check(GROUPS, ITEMS, [zeros(GROUPS), zeros(1), total])
    assert total[0] == numbers(GROUPS).sum()
    return result


@each_hierarchy
@pytest.mark.parametrize("name", ["last_with_fences", "last_with_leader_fences", "last_with_volatile_reads"])
def test_the_last_group_sums_up(target, name):
    assert_clean(reduce(target, name))


@each_hierarchy
def test_the_last_group_lacks_its_fence(target):
    finding = found(reduce(target, "last_without_reader_fence"), KIND)
    assert "atomicAdd(total, partial[group])" in source_of(finding)
    assert "partial[blockIdx.x] =" in source_of(finding.related)
    assert names_buffer(finding, "partial")


@each_hierarchy
def test_the_other_groups_lack_their_fence(target):
    finding = found(reduce(target, "last_without_writer_fence"), KIND, "global-race")
    assert_between(finding, "partial[blockIdx.x] =", "atomicAdd(total, partial[group])")
