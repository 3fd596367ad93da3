"""Random instructions drawn from the decoder's own tables."""

import random
from collections.abc import Container, Iterator

from wavelane.isa import Decoder, Instruction
from wavelane.isa.codes import ACCUMULATION_BIT, FIRST_VGPR, LITERAL, ZERO
from wavelane.isa.forms import Form, Slot, union
from wavelane.isa.operands import VCC

# Values whose text depends on the operand's type, and some that are ordinary for every type.
_LITERALS = (0, 1, 0x3C00, 0x3F80, 0xFFFF, 0x3F800000, 0x3FF00000, 0xFFFFFFFF, 0x4321, 0x1234_5678_9ABC)
_PLAIN_LITERAL = 0x1234_0000_4321
_DUAL_MOVE = 8
_MSAA = 6
_BITS = 256  # more than any instruction has
_TRIES = 50


def random_instructions(
    decoder: Decoder,
    seed: int,
    *,
    plain: bool = False,
    modified: bool = True,
    crowded: bool = False,
    mnemonics: Container[str] | None = None,
) -> Iterator[Instruction]:
    """A valid instruction of each form.

    `plain` ones have operands that an assembler will accept together. `crowded` ones share a few registers.
    """
    chance = random.Random(seed)
    for opcode, form in decoder.forms(mnemonics):
        for _ in range(_TRIES):
            word = _random_word(form, chance, plain=plain, crowded=crowded)
            word |= _random_modifiers(form, chance) if modified else _least_modifiers(form)
            word = _identified(word | _unprinted_ones(form), form, opcode, chance)
            if (instruction := decoder.decode(word.to_bytes(_BITS // 8, "little"), 0, 0)).is_valid:
                yield instruction
                break


def _random_word(form: Form, chance: random.Random, *, plain: bool, crowded: bool) -> int:
    encoding = form.encoding
    word = _move_as_partner(form)
    for position, slot in enumerate(form.slots, start=1):
        draw = _crowded_code if crowded and not slot.is_immediate else _random_code
        word = slot.field.write(word, _plain_code(slot, position) if plain else draw(slot, chance))
    if "addresses" in encoding.fields and not plain:
        word |= chance.getrandbits(_BITS) & encoding.fields["addresses"].mask
    if encoding.takes_literal:
        word |= (_PLAIN_LITERAL if plain else chance.choice(_LITERALS)) << 8 * encoding.size
    return word


def _random_modifiers(form: Form, chance: random.Random) -> int:
    choices = [slot.modifier_bits for slot in form.slots] + [modifier.bits for modifier in form.modifiers]
    return chance.getrandbits(_BITS) & union(bits for bits in choices if chance.random() < 0.4)


def _least_modifiers(form: Form) -> int:
    values = {"dmask": 3 if "cmpswap" in form.mnemonic else 1, "dim": _MSAA if "msaa" in form.mnemonic else 0}
    return union(
        modifier.bits if modifier.defaults_to_ones else modifier.field.write(0, values.get(modifier.name, 0))
        for modifier in form.modifiers
    )


def _unprinted_ones(form: Form) -> int:
    """Assemblers set the bits of op_sel_hi that the text does not show."""
    printed = union(modifier.bits for modifier in form.modifiers if modifier.is_printed)
    return union(modifier.bits for modifier in form.modifiers if modifier.name == "op_sel_hi") & ~printed


def _identified(word: int, form: Form, opcode: int, chance: random.Random) -> int:
    word = form.encoding.opcode.write(word, opcode) & ~form.fixed_mask | form.fixed_bits
    return word & ~form.encoding.mask | chance.choice(form.encoding.patterns)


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
    return _usable(
        slot, (vector, vector + ACCUMULATION_BIT, ZERO if slot.role.startswith("src") else 16, 16)
    )[0]


def _random_code(slot: Slot, chance: random.Random) -> int:
    if slot.is_immediate:
        return 0 if "hidden" in slot.flags else chance.getrandbits(chance.choice((2, 4, 8, 12, 16, 24)))
    vector = FIRST_VGPR + chance.randrange(256)
    scalars = (4 * chance.randrange(24), chance.randrange(100, 128), chance.randrange(128, 256), LITERAL)
    return chance.choice(_usable(slot, (vector, vector & ~1, vector + ACCUMULATION_BIT, *scalars)))


def _crowded_code(slot: Slot, chance: random.Random) -> int:
    vectors = (FIRST_VGPR + chance.randrange(6) & -min(slot.dwords or 1, 2) for _ in range(4))
    constants = (chance.randrange(ZERO, ZERO + 81), chance.randrange(240, 249), LITERAL)
    return chance.choice(_usable(slot, (*vectors, 2 * chance.randrange(3), VCC, *constants)))


def _usable(slot: Slot, codes: tuple[int, ...]) -> list[int]:
    return [code for code in codes if slot.field.holds(code) and slot.operand(code, slot.dwords or 1)] or [0]
