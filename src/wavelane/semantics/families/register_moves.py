"""Moves that exchange registers, or choose them by M0."""

from dataclasses import replace

from wavelane.errors import Unsupported
from wavelane.isa.operands import M0, Kind
from wavelane.semantics import mode
from wavelane.semantics.apply import dpp, sdwa
from wavelane.semantics.apply.indexing import ENABLES_SHIFT
from wavelane.semantics.apply.operands import uniform, write_uniform
from wavelane.semantics.language import U32, UNSIGNED, Lanes, for_lanes
from wavelane.semantics.registry import delegate, instruction
from wavelane.semantics.wave import Place, Step, Wave


def _by_m0(wave: Wave, step: Step, destination_role: str) -> tuple[Place, Place]:
    """The destination and the source, each moved as the end of the mnemonic says."""
    m0, destination, source = wave.read_sgpr(M0, U32), step[destination_role], step["src0"]
    form = step.mnemonic.partition("rel")[2].rpartition("_")[0]
    if form in ("sd_2", ""):
        return wave.indexed(destination, m0.field(16, 10)), wave.indexed(source, m0.field(0, 10))
    return (
        wave.indexed(destination, m0) if "d" in form else destination,
        wave.indexed(source, m0) if "s" in form else source,
    )


@instruction("s_movrels_b32 s_movrels_b64 s_movreld_b32 s_movreld_b64 s_movrelsd_2_b32")
def move_scalar(wave: Wave, step: Step) -> None:
    destination, source = _by_m0(wave, step, "sdst")
    write_uniform(wave, destination, uniform(wave, source, UNSIGNED[32 * destination.dwords]))


@instruction(
    "v_movrels_b32 v_movreld_b32 v_movrelsd_b32 v_movrelsd_2_b32",
    modifiers=" ".join(dpp.MODIFIERS | sdwa.MODIFIERS),
)
def move_vector(wave: Wave, step: Step) -> None:
    delegate("v_mov_b32", wave, replace(step, places=_by_m0(wave, step, "vdst")))


@instruction("v_swap_b16 v_swap_b32 v_swaprel_b32")
def swap(wave: Wave, step: Step) -> None:
    places = _by_m0(wave, step, "vdst") if "rel" in step.mnemonic else (step["vdst"], step["src0"])
    if any(place.kind is not Kind.VGPR for place in places):
        raise Unsupported("swapping a scalar")
    count = 16 if step.mnemonic == "v_swap_b16" else 32

    def body(lanes: Lanes) -> None:
        values = [wave.vgpr(place.number).read(lanes) >> 16 * place.high_half for place in places]
        for place, value in zip(places, reversed(values), strict=True):
            register = wave.vgpr(place.number)
            register.write(lanes, register.read(lanes).with_field(16 * place.high_half, count, value))

    for_lanes(wave.size, wave.exec, body)


def _set_m0_field(wave: Wave, start: int, count: int, place: Place) -> None:
    wave.write_sgpr(M0, wave.read_sgpr(M0, U32).with_field(start, count, uniform(wave, place, U32)))


@instruction()
def s_set_gpr_idx_idx(wave: Wave, step: Step) -> None:
    _set_m0_field(wave, 0, 8, step.sources[0])


@instruction()
def s_set_gpr_idx_mode(wave: Wave, step: Step) -> None:
    _set_m0_field(wave, ENABLES_SHIFT, 4, step.sources[-1])


@instruction(falls_through=False)
def s_set_gpr_idx_on(wave: Wave, step: Step) -> None:
    s_set_gpr_idx_idx(wave, step)
    s_set_gpr_idx_mode(wave, step)
    wave.set_mode(wave.mode_register.with_field(mode.GPR_INDEX_BIT, 1, 1))


@instruction(falls_through=False)
def s_set_gpr_idx_off(wave: Wave, step: Step) -> None:
    wave.set_mode(wave.mode_register.with_field(mode.GPR_INDEX_BIT, 1, 0))


@instruction(falls_through=False)
def s_set_vgpr_msb(wave: Wave, step: Step) -> None:
    """The immediate lists the three sources and then the destination; MODE puts the destination first."""
    banks = step["simm16"].number
    wave.set_mode(wave.mode_register.with_field(mode.VGPR_MSB_SHIFT, 8, (banks << 2) | banks.field(6, 2)))
