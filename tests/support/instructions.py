"""Random instructions drawn from the decoder's own tables."""

import random
from collections.abc import Container, Iterator

from wavelane.isa import Decoder, Instruction
from wavelane.isa.codes import ACCUMULATION_BIT, FIRST_VGPR, LITERAL
from wavelane.isa.forms import Form, Slot

# Values whose text depends on the operand's type, and some that are ordinary for every type.
_LITERALS = (0, 1, 0x3C00, 0x3F80, 0xFFFF, 0x3F800000, 0x3FF00000, 0xFFFFFFFF, 0x4321, 0x1234_5678_9ABC)
_PLAIN_LITERAL = 0x1234_0000_4321
_DUAL_MOVE = 8
_BITS = 256  # more than any instruction has
_TRIES = 50


def random_instructions(
    decoder: Decoder, seed: int, *, plain: bool = False, mnemonics: Container[str] | None = None
) -> Iterator[Instruction]:
    """A valid instruction of each form. `plain` ones have operands that an assembler will accept together."""
    chance = random.Random(seed)
    for opcode, form in decoder.forms():
        if mnemonics is None or form.mnemonic in mnemonics:
            for _ in range(_TRIES):
                word = _random_word(form, opcode, chance, plain=plain)
                if (instruction := decoder.decode(word.to_bytes(_BITS // 8, "little"), 0, 0)).is_valid:
                    yield instruction
                    break


def _random_word(form: Form, opcode: int, chance: random.Random, *, plain: bool) -> int:
    encoding = form.encoding
    word = _move_as_partner(form)
    for position, slot in enumerate(form.slots, start=1):
        word = slot.field.write(word, _plain_code(slot, position) if plain else _random_code(slot, chance))
        word |= chance.getrandbits(_BITS) & chance.getrandbits(_BITS) & slot.modifier_bits
    for modifier in form.modifiers:
        if chance.random() < 0.4:
            word |= chance.getrandbits(_BITS) & modifier.bits
    if "addresses" in encoding.fields and not plain:
        word |= chance.getrandbits(_BITS) & encoding.fields["addresses"].mask
    if encoding.takes_literal:
        word |= (_PLAIN_LITERAL if plain else chance.choice(_LITERALS)) << 8 * encoding.size
    word = encoding.opcode.write(word, opcode) & ~form.fixed_mask | form.fixed_bits
    return word & ~encoding.mask | chance.choice(encoding.patterns)


def _move_as_partner(form: Form) -> int:
    name = form.encoding.name
    if not name.startswith("VOPD"):
        return 0
    partner = form.dialect.encoding(name[:-1] + ("Y" if name.endswith("X") else "X"))
    return partner.opcode.write(0, _DUAL_MOVE)


def _plain_code(slot: Slot, position: int) -> int:
    if slot.is_immediate:
        return 0 if "hidden" in slot.flags else 1
    vector = FIRST_VGPR + 32 * position
    return _usable(slot, (vector, vector + ACCUMULATION_BIT, 16))[0]


def _random_code(slot: Slot, chance: random.Random) -> int:
    if slot.is_immediate:
        return 0 if "hidden" in slot.flags else chance.getrandbits(chance.choice((2, 4, 8, 12, 16, 24)))
    vector = FIRST_VGPR + chance.randrange(256)
    scalars = (4 * chance.randrange(24), chance.randrange(100, 128), chance.randrange(128, 256), LITERAL)
    return chance.choice(_usable(slot, (vector, vector & ~1, vector + ACCUMULATION_BIT, *scalars)))


def _usable(slot: Slot, codes: tuple[int, ...]) -> list[int]:
    return [code for code in codes if slot.field.holds(code) and slot.operand(code, slot.dwords or 1)] or [0]
