"""What a shape amounts to in a region, found by emitting it alone and watching what it does."""

import contextlib
import functools
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from wavelane.engine.regions.emit import Leg, emit_region, host_lanes
from wavelane.engine.regions.masks import is_within
from wavelane.engine.regions.trace import Hint, UnfitError
from wavelane.engine.regions.wave import RegionWave
from wavelane.engine.shape import Shape, Site, Variant
from wavelane.engine.state import OP_FIELDS
from wavelane.errors import Unsupported
from wavelane.semantics.language import U64
from wavelane.semantics.language.emission import emitted_so_far

# Beyond this many operations a pass, a handler's own overhead is small, and unrolling is dear.
_LARGEST_PASS = 150
_FIELD_SPACING = 12  # between the made-up register numbers
_OVERHEAD = 30  # the operations of a region that is empty

Found = TypeVar("Found")


class Traits(NamedTuple):
    size: int  # in operations of LLVM
    overwritten: frozenset[tuple[int, int]]  # the VGPRs that it sets in all active lanes: a field and a dword
    writes_exec: bool  # without naming it


class Masking(NamedTuple):
    """What it does when some lanes are inactive."""

    reads_inactive_lanes: bool
    only_narrows_exec: bool


class _NothingFollows:
    def ends_wave(self, distance: int) -> bool:
        return True

    def live_among(self, distance: int, is_full: bool, vgprs: set[int]) -> set[int]:
        return vgprs


@functools.cache
def traits_of(variant: Variant, shape: Shape) -> Traits | None:
    """None if it is unfit."""

    def inspect(wave: RegionWave) -> Traits:
        registers = wave.registers
        vgprs = registers.vgprs_among(registers.written) - registers.vgprs_among(registers.fetched)
        overwritten = frozenset(divmod(number, _FIELD_SPACING) for number in vgprs if wave.is_certain)
        return Traits(max(1, emitted_so_far() - _OVERHEAD), overwritten, registers.has_written_exec)

    traits = _emitted_alone(variant, shape, Hint(is_full=True, run=variant.wave_size), inspect)
    largest = _LARGEST_PASS * variant.wave_size // host_lanes() + 100
    return traits if traits and traits.size <= largest else None


@functools.cache
def masking_of(variant: Variant, shape: Shape) -> Masking | None:
    def inspect(wave: RegionWave) -> Masking:
        def is_active(mask: U64 | None) -> bool:
            return mask is not None and is_within(mask, wave.exec_before, wave.size)

        return Masking(not all(map(is_active, wave.read_under)), is_active(wave.exec))

    return _emitted_alone(variant, shape, Hint(), inspect)


def _emitted_alone(
    variant: Variant, shape: Shape, hint: Hint, inspect: Callable[[RegionWave], Found]
) -> Found | None:
    found: list[Found] = []
    legs = [Leg(Site(shape, tuple(range(0, OP_FIELDS * _FIELD_SPACING, _FIELD_SPACING))), hint, 0, 0)]
    with contextlib.suppress(UnfitError, Unsupported):
        emit_region(
            variant, legs, _NothingFollows(), repeats=False, inspect=lambda wave: found.append(inspect(wave))
        )
        return found[0]
    return None
