"""A share of the mutation test. `python -m tools.mutation` is all of it."""

from tests.checks.planted import CDNA, GCN, RDNA, RDNA4, on
from tools.mutation.__main__ import main


def assert_all_caught(target, examples, capsys):
    status = main(["--gpu", target, "--filter", examples])
    report = capsys.readouterr().out
    assert status == 0, report
    assert "MISSED" not in report
    _, mutants, matter, caught = report.splitlines()[-1].split()
    assert int(mutants) // 2 < int(matter) == int(caught)


@on(CDNA, thorough=[GCN, RDNA, RDNA4])
def test_the_mutants_of_the_transpose_are_caught(target, capsys):
    assert_all_caught(target, "^transpose", capsys)


@on(exhaustive=[CDNA, RDNA4])
def test_the_mutants_of_shuffles_and_atomics_are_caught(target, capsys):
    assert_all_caught(target, "scan|histogram", capsys)
