"""The tables against the names inside LLVM's library."""

from collections import defaultdict

import pytest

from tests.support.instructions import random_instructions
from tests.support.objdump import needs_llvm
from tools.isa_tables import llvm
from wavelane.isa import TARGETS, Decoder


def family(mnemonic: str) -> str:
    start = mnemonic.partition("_")[0]
    return {"exp": "export", "lds": "ds"}.get(start, start)


@needs_llvm
@pytest.mark.parametrize("name", TARGETS)
def test_names_that_the_table_lacks_are_aliases(name: str) -> None:
    """An alias, given suitable operands, assembles to something that decodes."""
    decoder = Decoder(TARGETS[name], TARGETS[name].default_wave_size)
    known = llvm.known_mnemonics(name)
    assert len(known) > 800
    lacking = known - decoder.mnemonics
    operand_lists = defaultdict(set)
    for sample in random_instructions(decoder, seed=0, plain=True, modified=False) if lacking else ():
        mnemonic, _, operands = sample.text.partition(" ")
        if not mnemonic.endswith(("_dpp", "_sdwa")) and not sample.parts:
            operand_lists[family(mnemonic)].add(operands)
    lines = [f"{alias} {operands}" for alias in lacking for operands in operand_lists[family(alias)]]
    for line, assembly in zip(lines, llvm.assemble(name, decoder.wave_size, lines), strict=True):
        if assembly and decoder.decode(assembly.encoded, 0, 0).is_valid:
            lacking.discard(line.partition(" ")[0])
    assert not lacking


@pytest.mark.parametrize("name", TARGETS)
def test_short_vector_instructions_have_a_long_form(name: str) -> None:
    forms = {(form.mnemonic, form.suffix) for _, form in Decoder(TARGETS[name], 64).forms()}
    short_only = {
        mnemonic for mnemonic, suffix in forms if suffix == "_e32" and (mnemonic, "_e64") not in forms
    }
    assert short_only == set()
