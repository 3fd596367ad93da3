"""Random instructions drawn from the decoder's own tables."""

import random
from collections.abc import Iterator

from wavelane.isa import Decoder, Instruction
from wavelane.isa.decoder import LONGEST_INSTRUCTION
from wavelane.isa.forms import Form, Slot

_LITERALS = (
    0x12345678,
    0xFFFF,
    1,
    0,
    0x3C00,
    0x3F80,
    0x3F800000,
    0x3FF00000,
    0xFFFFFFFF,
    0x4321,
    0x1234_0000_0001,
)
_PLAIN_LITERAL = 0x4321
_DUAL_MOVE = 8
_TRIES = 40


def random_instructions(decoder: Decoder, seed: int, per_form: int = 1) -> Iterator[Instruction]:
    """Valid instructions of every form, with random operands and modifiers."""
    chance = random.Random(seed)
    for opcode, form in decoder.forms():
        for _ in range(per_form):
            attempts = (random_word(form, opcode, chance) for _ in range(_TRIES))
            decoded = (
                decoder.decode(word.to_bytes(LONGEST_INSTRUCTION + 8, "little"), 0, 0) for word in attempts
            )
            if instruction := next((instruction for instruction in decoded if instruction.is_valid), None):
                yield instruction


def random_word(form: Form, opcode: int, chance: random.Random) -> int:
    encoding = form.encoding
    word = _partner(form)
    for slot in form.slots:
        word = slot.field.write(word, _random_code(slot, chance))
        word |= chance.getrandbits(128) & chance.getrandbits(128) & slot.modifier_bits
    for modifier in form.modifiers:
        if chance.random() < 0.5:
            word |= chance.getrandbits(128) & modifier.bits
    if "addresses" in encoding.fields:
        word |= chance.getrandbits(160) & encoding.fields["addresses"].mask
    elif encoding.takes_literal:
        word |= chance.choice(_LITERALS) << 8 * encoding.size
    return encoding.opcode.write(word, opcode) & ~encoding.mask | chance.choice(encoding.patterns)


def _partner(form: Form) -> int:
    """A move as the other half of a pair."""
    name = form.encoding.name
    if not name.startswith("VOPD"):
        return 0
    other = form.dialect.encoding(name[:-1] + ("Y" if name.endswith("X") else "X"))
    return other.opcode.write(0, _DUAL_MOVE)


def _random_code(slot: Slot, chance: random.Random) -> int:
    if slot.is_immediate:
        return 0 if "hidden" in slot.flags else chance.getrandbits(chance.choice((2, 4, 8, 12, 16, 24)))
    scalar, vector = 4 * chance.randrange(24), chance.randrange(256, 512)
    codes = (
        scalar,
        vector,
        vector,
        vector + 512,
        chance.randrange(100, 128),
        chance.randrange(128, 256),
        255,
    )
    usable = [code for code in codes if slot.field.holds(code) and slot.operand(code, slot.dwords or 1)]
    return chance.choice(usable or codes)
