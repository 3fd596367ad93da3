"""Instructions in which a lane depends on other lanes, or on its own position."""

from collections.abc import Callable

from wavelane.isa.features import Feature
from wavelane.isa.operands import Kind
from wavelane.semantics.apply.lanewise import vector
from wavelane.semantics.apply.operands import AnyLane, LaneIndex, dwords_of, uniform, write_uniform
from wavelane.semantics.language import (
    U32,
    LaneArray,
    Lanes,
    each_set_bit,
    for_lanes,
    join,
    select,
)
from wavelane.semantics.registry import instruction
from wavelane.semantics.wave import Place, Step, Wave

_ROW = 16
_HALF_WAVE = 32


def lanes_of(wave: Wave, place: Place) -> LaneArray:
    if place.kind is Kind.VGPR:
        return wave.vgpr(place.number)
    value = uniform(wave, place, U32)
    return LaneArray.computed(wave.size, lambda _: value)


def _chosen_lane(wave: Wave, place: Place) -> Lanes:
    return Lanes(uniform(wave, place, U32) & (wave.size - 1))


@instruction()
def v_readlane_b32(wave: Wave, step: Step) -> None:
    write_uniform(wave, step["sdst"], lanes_of(wave, step["src0"]).read(_chosen_lane(wave, step["src1"])))


@instruction()
def v_readfirstlane_b32(wave: Wave, step: Step) -> None:
    """With no lane active it reads lane 0."""
    first = Lanes(wave.exec.trailing_zeros().to(U32) & (wave.size - 1))
    write_uniform(wave, step["sdst"], lanes_of(wave, step["src0"]).read(first))


@instruction()
def v_writelane_b32(wave: Wave, step: Step) -> None:
    wave.vgpr(step["vdst"].number).write(_chosen_lane(wave, step["src1"]), uniform(wave, step["src0"], U32))


@vector()
def v_mbcnt_lo_u32_b32(mask: U32, addend: U32, lane: LaneIndex) -> U32:
    return select(lane.value < 32, mask & ((U32(1) << lane.value) - 1), mask).count_ones() + addend


@vector()
def v_mbcnt_hi_u32_b32(mask: U32, addend: U32, lane: LaneIndex) -> U32:
    return select(lane.value >= 32, mask & ((U32(1) << lane.value) - 1), 0).count_ones() + addend


def pull(
    wave: Wave,
    step: Step,
    data: Place,
    source_of: Callable[[Lanes], U32],
    *,
    reads_inactive: bool = False,
    zero_if_inactive: bool = True,
) -> None:
    """Each active lane takes the data of the lane that `source_of` names."""
    values, destination, active = lanes_of(wave, data), wave.vgpr(step["vdst"].number), wave.exec

    def pulled(lanes: Lanes) -> U32:
        source = source_of(lanes) & (wave.size - 1)
        is_valid = select(source < 32, active.to(U32), (active >> 32).to(U32)).bit(source) | reads_inactive
        return select(
            is_valid, values.gather(source), U32(0) if zero_if_inactive else destination.read(lanes)
        )

    _copy_to_active(wave, LaneArray.computed(wave.size, pulled), destination)


def _copy_to_active(wave: Wave, source: LaneArray, destination: LaneArray) -> None:
    for_lanes(wave.size, wave.exec, lambda lanes: destination.write(lanes, source.read(lanes)))


@instruction(
    "v_permlane16_b32 v_permlanex16_b32 v_permlane16_var_b32 v_permlanex16_var_b32", modifiers="op_sel"
)
def permute_rows(wave: Wave, step: Step) -> None:
    """Here op_sel holds `fi` and `bound_ctrl`."""
    other_row = _ROW if "permlanex" in step.mnemonic else 0
    selectors = [dwords_of(wave, place) for place in step.sources[1:]]

    def source_of(lanes: Lanes) -> U32:
        chosen, *upper = (read(lanes)[0] for read in selectors)
        if upper:
            chosen = (join(chosen, upper[0]) >> lanes.index * 4).to(U32)
        return (lanes.index ^ other_row).with_field(0, 4, chosen)

    flags = step.modifier("op_sel")
    pull(
        wave, step, step["src0"], source_of, reads_inactive=bool(flags & 1), zero_if_inactive=bool(flags & 2)
    )


@instruction()
def v_permlane64_b32(wave: Wave, step: Step) -> None:
    if wave.size > _HALF_WAVE:
        pull(wave, step, step["src0"], lambda lanes: lanes.index ^ _HALF_WAVE, reads_inactive=True)


@instruction("v_permlane16_swap_b32 v_permlane32_swap_b32", modifiers="op_sel fi bound_ctrl")
def swap_rows(wave: Wave, step: Step) -> None:
    """The upper rows of the destination change places with the lower rows of the source.

    The manuals have it read inactive lanes, whatever its modifiers say.
    """
    distance = _ROW if "permlane16" in step.mnemonic else _HALF_WAVE
    partners = [lane ^ distance for lane in range(wave.size)]
    upper_rows = sum(1 << lane for lane in range(wave.size) if lane & distance)
    first, second = wave.vgpr(step["vdst"].number), wave.vgpr(step["src0"].number)
    from_first, from_second = first.permuted(partners), second.permuted(partners)
    for_lanes(wave.size, wave.exec & upper_rows, lambda lanes: first.write(lanes, from_second.read(lanes)))
    for_lanes(wave.size, wave.exec & ~upper_rows, lambda lanes: second.write(lanes, from_first.read(lanes)))


def _in_own_group(lane: LaneIndex, member: U32, width: U32) -> U32:
    """Groups are `width` lanes each, a power of two."""
    return (lane.value & -width) + (member & (width - 1))


@vector()
def v_permlane_bcast_b32(data: AnyLane, member: U32, width: U32, lane: LaneIndex) -> U32:
    return data.of(_in_own_group(lane, member, width))


@vector()
def v_permlane_up_b32(data: AnyLane, distance: U32, width: U32, lane: LaneIndex) -> U32:
    return data.of(lane.value - select(distance <= lane.value & (width - 1), distance, 0))


@vector()
def v_permlane_down_b32(data: AnyLane, distance: U32, width: U32, lane: LaneIndex) -> U32:
    return data.of(lane.value + select(distance <= ~lane.value & (width - 1), distance, 0))


@vector()
def v_permlane_xor_b32(data: AnyLane, mask: U32, width: U32, lane: LaneIndex) -> U32:
    """A lane may reach into earlier groups, but not later ones."""
    partner = lane.value ^ mask
    return data.of(select(partner <= lane.value | (width - 1), partner, lane.value))


@vector()
def v_permlane_idx_gen_b32(member: U32, width: U32, lane: LaneIndex) -> U32:
    return _in_own_group(lane, member & 63, width) * 4


def _addressed_lane(wave: Wave, step: Step, lanes: Lanes) -> U32:
    reach = _HALF_WAVE if wave.target.has(Feature.PERMUTE_WITHIN_32_LANES) else wave.size
    address = wave.vgpr(step["vaddr"].number).read(lanes) + step.offsets["offset"].to(U32)
    return (lanes.index & -reach) | ((address >> 2) & (reach - 1))


@instruction("ds_bpermute_b32 ds_bpermute_fi_b32", offsets=("offset",))
def permute_backward(wave: Wave, step: Step) -> None:
    reads_inactive = "_fi_" in step.mnemonic
    pull(
        wave,
        step,
        step["vdata"],
        lambda lanes: _addressed_lane(wave, step, lanes),
        reads_inactive=reads_inactive,
    )


@instruction(offsets=("offset",))
def ds_permute_b32(wave: Wave, step: Step) -> None:
    """Lanes push their data; where two collide, the higher one wins."""
    received = LaneArray.computed(wave.size, lambda _: U32(0))
    with each_set_bit(wave.exec) as lane:
        value = wave.vgpr(step["vdata"].number).read(Lanes(lane))
        received.write(Lanes(_addressed_lane(wave, step, Lanes(lane))), value)
    _copy_to_active(wave, received, wave.vgpr(step["vdst"].number))


def _swizzled(pattern: int, lane: U32, *, has_extra_modes: bool) -> U32:
    mask = pattern & 31
    if has_extra_modes and pattern >= 0xE000:  # the bit reversal of an FFT
        return (lane.reversed_bits() >> 27 >> mask.bit_count()) | (lane & mask)
    if has_extra_modes and pattern >= 0xC000:
        distance = (pattern >> 5 & 31) * (-1 if pattern >> 10 & 1 else 1)
        return (lane & mask) | ((lane + distance) & ~mask)
    if pattern >= 0x8000:  # any order within each four lanes
        return lane.with_field(0, 2, U32(pattern) >> (lane & 3) * 2)
    return ((lane & mask) | (pattern >> 5 & 31)) ^ (pattern >> 10 & 31)


@instruction(modifiers="offset")
def ds_swizzle_b32(wave: Wave, step: Step) -> None:
    has_extra_modes = wave.target.has(Feature.SWIZZLE_ROTATES)

    def source_of(lanes: Lanes) -> U32:
        swizzled = _swizzled(step.modifier("offset"), lanes.index & 31, has_extra_modes=has_extra_modes)
        return lanes.index.with_field(0, 5, swizzled)

    pull(wave, step, step.get("vaddr") or step["vdata"], source_of)
