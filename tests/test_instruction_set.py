"""How much of each target's instruction set is there."""

import pytest

from tools.coverage import page
from tools.coverage.census import census
from wavelane.isa import TARGETS


@pytest.mark.parametrize("target", TARGETS.values(), ids=TARGETS)
def test_few_compute_instructions_are_unsupported_and_each_has_a_reason(target):
    counted = census(target)
    assert [mnemonic for mnemonic, reason in counted.unsupported.items() if reason is None] == []
    assert len(counted.unsupported) < 0.02 * len(counted.compute)


def test_the_page_of_instructions_is_up_to_date():
    assert page.PATH.read_text() == page.page(), "run `python -m tools.coverage page`"
