"""What a shape amounts to in a region, found by emitting it alone and watching what it does."""

import functools
from typing import NamedTuple

from wavelane.engine.regions.emit import Leg, emit_region, host_lanes
from wavelane.engine.regions.trace import Hint, UnfitError
from wavelane.engine.regions.wave import RegionWave
from wavelane.engine.shape import Shape, Site, Variant
from wavelane.engine.state import OP_FIELDS
from wavelane.errors import Unsupported
from wavelane.semantics.language.emission import emitted_so_far

# Beyond this many operations a pass, a handler's own overhead is small, and unrolling is dear.
_LARGEST_PASS = 150
_FIELD_SPACING = 12  # between the made-up register numbers
_OVERHEAD = 30  # the operations of a region that is empty


class Traits(NamedTuple):
    size: int  # in operations of LLVM
    overwritten: frozenset[tuple[int, int]]  # the VGPRs that it sets in all active lanes: a field and a dword
    writes_exec: bool  # without naming it


class _NothingFollows:
    def ends_wave(self, distance: int) -> bool:
        return True

    def live_among(self, distance: int, is_full: bool, vgprs: set[int]) -> set[int]:
        return vgprs


@functools.cache
def traits_of(variant: Variant, shape: Shape) -> Traits | None:
    """None if it is unfit."""
    found = []

    def inspect(wave: RegionWave) -> None:
        registers = wave.registers
        vgprs = registers.vgprs_among(registers.written) - registers.vgprs_among(registers.fetched)
        overwritten = frozenset(divmod(number, _FIELD_SPACING) for number in vgprs if wave.is_certain)
        found.append(Traits(max(1, emitted_so_far() - _OVERHEAD), overwritten, registers.has_written_exec))

    site = Site(shape, tuple(range(0, OP_FIELDS * _FIELD_SPACING, _FIELD_SPACING)))
    hint = Hint(is_full=True, run=variant.wave_size)
    try:
        emit_region(variant, [Leg(site, hint, 0, 0)], _NothingFollows(), repeats=False, inspect=inspect)
    except (UnfitError, Unsupported):
        return None
    return found[0] if found[0].size <= _LARGEST_PASS * variant.wave_size // host_lanes() + 100 else None
