"""Data-parallel primitives: each lane takes its first source from another lane."""

from collections.abc import Iterable
from typing import NamedTuple

from wavelane.errors import Unsupported
from wavelane.semantics.apply.operands import ReadDwords
from wavelane.semantics.language import U32, U64, LaneArray, select
from wavelane.semantics.wave import Place, Step, Wave

MODIFIERS = frozenset(
    {"dpp16", "dpp_ctrl", "row_mask", "bank_mask", "bound_ctrl", "fi", "dpp8", "lane_selects"}
)
ROW = 16


class Moved(NamedTuple):
    read: ReadDwords
    enabled: U64  # the lanes that write a result


def applies_to(step: Step) -> bool:
    return bool(step.modifier("dpp16") or step.modifier("dpp8"))


def _source_lane(control: int, lane: int, wave_size: int) -> int | None:
    """None where the pattern reaches outside the row or the wave."""
    row, column = lane - lane % ROW, lane % ROW
    amount = control & 0xF
    if control <= 0xFF:  # quad_perm
        return lane & ~3 | control >> 2 * (lane & 3) & 3
    within_row = {
        0x100: column + amount,  # row_shl
        0x110: column - amount,  # row_shr
        0x120: (column - amount) % ROW,  # row_ror
        0x150: amount,  # row_share, row_newbcast
        0x160: column ^ amount,  # row_xmask
    }.get(control - amount)
    if within_row is not None:
        return row + within_row if 0 <= within_row < ROW else None
    source = {
        0x130: lane + 1,  # wave_shl
        0x134: (lane + 1) % wave_size,  # wave_rol
        0x138: lane - 1,  # wave_shr
        0x13C: (lane - 1) % wave_size,  # wave_ror
        0x140: lane ^ 15,  # row_mirror
        0x141: lane ^ 7,  # row_half_mirror
        0x142: row - 1,  # row_bcast:15
        0x143: 31 if lane >= 32 else -1,  # row_bcast:31
    }.get(control)
    if source is None:
        raise Unsupported(f"dpp_ctrl {control:#x}")
    return source if 0 <= source < wave_size else None


def _mask(flags: Iterable[object]) -> int:
    return sum(1 << lane for lane, flag in enumerate(flags) if flag)


def move(wave: Wave, step: Step, place: Place) -> Moved:
    every_lane = range(wave.size)
    sources: list[int | None]
    if step.modifier("dpp8"):
        sources = [lane & ~7 | step.modifier("lane_selects") >> 3 * (lane & 7) & 7 for lane in every_lane]
        writing, zero_if_invalid = _mask(True for _ in every_lane), True
    else:
        sources = [_source_lane(step.modifier("dpp_ctrl"), lane, wave.size) for lane in every_lane]
        rows, banks = step.modifier("row_mask"), step.modifier("bank_mask")
        writing = _mask(rows >> lane // ROW & banks >> lane % ROW // 4 & 1 for lane in every_lane)
        zero_if_invalid = bool(step.modifier("bound_ctrl"))

    order = [source or 0 for source in sources]
    valid = U64(_mask(source is not None for source in sources))
    if not step.modifier("fi"):
        valid &= _permuted_mask(wave.exec, order)
    moved: list[LaneArray] = [
        wave.vgpr(place.number + dword).permuted(order) for dword in range(place.dwords)
    ]
    if not zero_if_invalid:
        return Moved(lambda lanes: [array.read(lanes) for array in moved], wave.exec & writing & valid)
    return Moved(
        lambda lanes: [select(lanes.bits_of(valid), array.read(lanes), U32(0)) for array in moved],
        wave.exec & writing,
    )


def _permuted_mask(mask: U64, order: list[int]) -> U64:
    """Lanes that look the same distance away move together, in one shift."""
    result = U64(0)
    for distance in sorted({source - lane for lane, source in enumerate(order)}):
        shifted = mask >> distance if distance >= 0 else mask << -distance
        result |= shifted & _mask(source - lane == distance for lane, source in enumerate(order))
    return result
