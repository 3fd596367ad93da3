"""No bytes make the decoder raise."""

import random

import pytest

from tests.support.instructions import random_instructions
from wavelane.isa import TARGETS, Decoder, Instruction


def examine(instruction: Instruction) -> None:
    assert instruction.size % 4 == 0
    assert instruction.text.startswith(instruction.mnemonic)
    assert all(
        isinstance(number, str) or number < 256 for _, number in instruction.reads | instruction.writes
    )
    assert instruction.is_valid or not (instruction.counters or instruction.waits)


@pytest.mark.parametrize("name", TARGETS)
def test_random_words(name: str) -> None:
    code = random.Random(name).randbytes(8003)
    instructions = list(Decoder(TARGETS[name], 64).decode_all(code, 0))
    assert b"".join(instruction.encoded for instruction in instructions) == code + b"\0"
    for instruction in instructions:
        examine(instruction)


@pytest.mark.parametrize("name", TARGETS)
def test_damaged_and_truncated_instructions(name: str) -> None:
    decoder = Decoder(TARGETS[name], TARGETS[name].default_wave_size)
    chance = random.Random(name)
    chosen = set(chance.sample(sorted(decoder.mnemonics), 150))
    for sample in random_instructions(decoder, seed=2, mnemonics=chosen):
        assert not decoder.decode(sample.encoded[:-1], 0, 0).is_valid
        damaged = bytearray(sample.encoded + chance.randbytes(12))
        damaged[chance.randrange(sample.size)] ^= 1 << chance.randrange(8)
        examine(decoder.decode(bytes(damaged), 0, 0))


@pytest.mark.parametrize("offset", [-4, 4, 100])
def test_offsets_outside_the_code(offset: int) -> None:
    assert not Decoder(TARGETS["gfx900"], 64).decode(bytes.fromhex("000080bf"), offset, 0).is_valid
