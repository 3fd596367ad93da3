"""Counts conflicts between lanes that want the same bank, and remembers the patterns that it has seen."""

from wavelane.engine.state import MOST_LANES, LoggedPiece
from wavelane.native import native
from wavelane.timing.records.memory import PATTERNS, Banks, Memory, Pattern

_ENABLED_FACTOR, _FORM_FACTOR = 0x5851_F42D_4C95_7F2D, 0x1405_7B7E_F767_814F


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
def recall(memory: Memory, piece: LoggedPiece, enabled: int, base: int, form: int) -> Pattern:
    """The pattern of some lanes' addresses, known by 64 bits. `form` is all else that decides its cost."""
    addresses, factors, lanes = piece.addresses, memory.lane_factors, MOST_LANES if enabled >> 32 else 32
    fingerprint = enabled * _ENABLED_FACTOR + form * _FORM_FACTOR
    for lane in range(lanes):
        fingerprint += (addresses[lane] - base & -(enabled >> lane & 1)) * factors[lane]
    pattern = memory.patterns[fingerprint >> 40 & PATTERNS - 1]
    pattern.is_new = pattern.fingerprint != fingerprint
    if pattern.is_new:
        pattern.fingerprint, pattern.enabled = fingerprint, enabled
        for lane in range(lanes):
            pattern.offsets[lane] = addresses[lane] - base
    return pattern
