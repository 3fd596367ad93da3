"""Every row of the tables, against LLVM's assembler and disassembler."""

import re
from collections.abc import Iterator
from pathlib import Path

import pytest

from tests.support.assembler import assemble_lines
from tests.support.instructions import random_instructions
from tests.support.objdump import llvm_objdump, needs_llvm
from tools.isa_tables import llvm
from wavelane.isa import TARGETS, Decoder, Instruction

WAVES = [(name, target.default_wave_size) for name, target in TARGETS.items()]
WAVES += [("gfx1010", 64), ("gfx1030", 64), ("gfx1100", 64), ("gfx1151", 64), ("gfx1201", 64)]
DISASSEMBLED_WAVES = [(name, size) for name, size in WAVES if name not in ("gfx600", "gfx702")]
DEPENDS_ON_WAVE_SIZE = re.compile(r"cmp_(eq|class)|_co_|cndmask|div_scale|mad_[iu]64|wmma")
# The assembler accepts only null as the register of these, so they get more samples.
FUSSY = re.compile(r"s_waitcnt_\w+cnt")
# LLVM's disassembler misplaces the DPP controls of some mix instructions, and on gfx1250 a bar of |src1|.
MISPRINTED = re.compile(r"v_fma_mix(lo|hi)_b?f16_e64_dpp|v_cndmask_b32_dpp .*\|, vcc")


def mnemonics_to_test(decoder: Decoder) -> set[str]:
    mnemonics = {
        form.mnemonic
        for _, form in decoder.forms(set(filter(DEPENDS_ON_WAVE_SIZE.search, decoder.mnemonics)))
    }
    return set(decoder.mnemonics) if decoder.wave_size == decoder.target.default_wave_size else mnemonics


def plain_samples(decoder: Decoder, mnemonics: set[str]) -> Iterator[Instruction]:
    yield from random_instructions(decoder, 0, plain=True, modified=False, mnemonics=mnemonics)
    fussy = set(filter(FUSSY.match, mnemonics))
    for seed in range(100 if fussy else 0):
        yield from random_instructions(decoder, seed, mnemonics=fussy)


@pytest.mark.parametrize(("name", "wave_size"), WAVES)
def test_every_mnemonic_assembles_back(name: str, wave_size: int) -> None:
    decoder = Decoder(TARGETS[name], wave_size)
    left = mnemonics_to_test(decoder)
    samples = {sample.text: sample for sample in plain_samples(decoder, left)}
    for line, _, encoded in assemble_lines(name, wave_size, list(samples)):
        again = decoder.decode(encoded, 0, 0)
        assert (again.text, again.size, again.operands) == (line, len(encoded), samples[line].operands)
        left -= {part.mnemonic for part in (again, *again.parts)}
    assert not left


@needs_llvm
@pytest.mark.parametrize(("name", "wave_size"), DISASSEMBLED_WAVES)
def test_random_operands_and_modifiers_read_as_in_llvm(name: str, wave_size: int) -> None:
    """The two may differ only on instructions that LLVM itself will not assemble."""
    decoder = Decoder(TARGETS[name], wave_size)
    samples = list(random_instructions(decoder, 1, mnemonics=mnemonics_to_test(decoder)))
    answers = llvm.disassemble(
        name, wave_size, [int.from_bytes(sample.encoded, "little") for sample in samples]
    )
    others = [
        (sample, answer)
        for sample, answer in zip(samples, answers, strict=True)
        if answer != (sample.size, sample.text) and not MISPRINTED.match(sample.text)
    ]
    assert len(others) < len(samples) / 10
    disputed = [(sample.text, answer.text) for sample, answer in others if answer and "/*" not in answer.text]
    assemblies = llvm.assemble(name, wave_size, [theirs for _, theirs in disputed])
    assert [texts for texts, assembly in zip(disputed, assemblies, strict=True) if assembly] == []


@needs_llvm
@pytest.mark.parametrize("name", ["gfx942", "gfx1100", "gfx1250"])
def test_assembled_instructions_read_as_in_objdump(name: str, tmp_path: Path) -> None:
    decoder = Decoder(TARGETS[name], TARGETS[name].default_wave_size)
    lines = [sample.text for sample in random_instructions(decoder, 2, plain=True)]
    lines = [line for line in lines if not MISPRINTED.match(line)]
    accepted = assemble_lines(name, decoder.wave_size, lines, tmp_path / "samples.o")
    assert len(accepted) > len(lines) / 2
    expected = llvm_objdump(tmp_path / "samples.o", name, decoder.wave_size)
    texts = [
        (decoder.decode(encoded, 0, address).text, expected.get(address)) for _, address, encoded in accepted
    ]
    assert [(ours, theirs) for ours, theirs in texts if ours != theirs] == []
