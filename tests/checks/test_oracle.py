"""The mutation test's own parts: its mutants, and the oracle that says which of them matter."""

from dataclasses import replace

import pytest

from tests.checks.planted import CDNA, GCN, ITEMS, RDNA, RDNA4, module, numbers, on, zeros
from tools.mutation.launches import EXAMPLES, examples_for, small_launch
from tools.mutation.mutants import ORIGINAL, mutants_of
from tools.mutation.trial import Trial
from wavelane.isa import TARGETS, Decoder

EARLY_USES = (
    "vector_load scalar_load lds_load shuffle returning_atomic loads_in_order lds_in_order "
    "scalars_out_of_order lds_before_scalar wait_jumped_over overwrite barrier_after_write"
)


def test_every_launch_file_has_a_small_launch():
    files = {file.relative_to(EXAMPLES).with_suffix("").as_posix() for file in EXAMPLES.rglob("*.toml")}
    correct = {name for name in files if not name.startswith("bugs/")}
    assert {name for target in TARGETS for name in examples_for(target)} == correct


@pytest.mark.parametrize(
    ("target", "word", "expected"),
    [
        (GCN, 0xBF8C_0072, {"s_waitcnt vmcnt(3) lgkmcnt(0)", "s_waitcnt vmcnt(2) lgkmcnt(1)"}),
        (RDNA, 0xBF89_0807, {"s_waitcnt vmcnt(3) lgkmcnt(0)", "s_waitcnt vmcnt(2) lgkmcnt(1)"}),
        (RDNA4, 0xBFC8_0200, {"s_wait_loadcnt_dscnt 0x300", "s_wait_loadcnt_dscnt 0x201"}),
    ],
)
def test_a_wait_is_removed_and_each_of_its_counts_is_raised(target, word, expected):
    decoder = Decoder(TARGETS[target], 64)
    wait = decoder.decode(word.to_bytes(4, "little"), 0, 0)
    changed = {each.text for mutant in mutants_of([wait], decoder) for each in mutant.replacements}
    assert changed == {"s_nop 0", *expected}


@on(CDNA, thorough=[GCN, RDNA, RDNA4])
def test_the_planted_waits_matter_and_their_twins_do_not(target):
    launch = replace(
        small_launch("saxpy", target), groups=(1,), group_size=(ITEMS,), args=[numbers(), zeros()]
    )

    def matters(name, planted):
        kernels = module(target, "waits.S", f"-DPLANTED={planted}")
        return Trial(replace(launch, module=kernels, kernel=kernels[name])).matters(ORIGINAL)

    names = EARLY_USES.split()
    assert [name for name in names if matters(name, planted=0)] == []
    assert [name for name in names if not matters(name, planted=1)] == []


@pytest.mark.parametrize(("group_size", "matters"), [((32, 8), True), ((32, 2), False)])
def test_a_barrier_matters_only_among_several_waves(group_size, matters):
    trial = Trial(replace(small_launch("transpose", CDNA), group_size=group_size))
    (removal,) = (mutant for mutant in trial.mutants if "s_barrier" in mutant.description)
    assert trial.matters(removal) == matters
