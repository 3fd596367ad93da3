"""Counts conflicts between lanes that want the same bank, and remembers the patterns that it has seen."""

from wavelane.timing.memory.links import scramble
from wavelane.timing.native import native
from wavelane.timing.records.memory import PATTERNS, Banks, Memory, Pattern


@native
def add_unit(banks: Banks, unit: int) -> None:
    """Note one more word or line that is wanted."""
    banks.units[banks.count] = unit
    banks.count += 1


@native
def busiest_bank(banks: Banks, bank_count: int, broadcasts: bool) -> int:
    """The most units that fall into one bank, after which they are forgotten."""
    for index in range(banks.count):
        banks.latest[banks.units[index] & bank_count - 1] = -1
    most = 0
    for index in range(banks.count):
        unit = banks.units[index]
        bank = unit & bank_count - 1
        other, sharers = banks.latest[bank], 1
        while other >= 0 and not (broadcasts and banks.units[other] == unit):
            other = banks.earlier[other]
            sharers += 1
        if other < 0:
            banks.earlier[index], banks.latest[bank] = banks.latest[bank], index
            most = max(most, sharers)
    banks.count = 0
    return most


@native
def granule_shift(size: int) -> int:
    """A bank is as wide as the access, in dwords, rounded up to a power of two."""
    return 2 if size <= 4 else 3 if size <= 8 else 4


@native
def recall(memory: Memory, lanes: int, enabled: int, base: int, form: int) -> Pattern:
    """The pattern of `memory.addresses`. `form` stands for all else that decides its cost."""
    addresses, summary = memory.addresses, 0
    for lane in range(lanes):
        addresses[lane] = (addresses[lane] - base) & -(enabled >> lane & 1)
        summary += addresses[lane] << (lane & 15)
    pattern = memory.patterns[scramble(summary + scramble(enabled + form)) & PATTERNS - 1]
    offsets, differences = pattern.offsets, pattern.enabled ^ enabled | pattern.form ^ form
    for lane in range(lanes):
        differences |= offsets[lane] ^ addresses[lane]
    pattern.is_new = differences != 0
    if differences:
        pattern.enabled, pattern.form = enabled, form
        for lane in range(lanes):
            offsets[lane] = addresses[lane]
    return pattern
