"""Operands that take a step of their own: constants, and registers that each lane indexes."""

from wavelane.isa.terascale.registers import CHANNELS, FIRST_GPR, GPRS
from wavelane.semantics.apply.operands import uniform, write_uniform
from wavelane.semantics.language import I32, U32, U64, Bool, Lanes, each_set_bit, select, when
from wavelane.semantics.registry import instruction
from wavelane.semantics.wave import Scope, Step, Wave

_INDEX_LIMIT = 256


@instruction("READ_CONSTANT", offsets=("offset",))
def read_constant(wave: Wave, step: Step) -> None:
    """The clause has locked it in the constant cache, so this is no access of its own."""
    address = uniform(wave, step["sbase"], U32).to(U64) + step.offsets["offset"].to(U64)
    (value,) = wave.load_uniform(address, 4, Scope.CU, is_probe=True)
    write_uniform(wave, step["sdst"], value)


def _indexed(wave: Wave, step: Step, lane: Lanes) -> tuple[U32, Bool]:
    """A register, and whether the wave has it."""
    index = wave.vgpr(step["vaddr"].number).read(lane).to(I32).clamp(-_INDEX_LIMIT, _INDEX_LIMIT - 1)
    number = (step.offsets["first"] + index * len(CHANNELS)).to(U32)
    return number, (number >= FIRST_GPR) & (number < wave.allocation.vgpr_count.min(FIRST_GPR + 4 * GPRS))


@instruction("READ_RELATIVE", offsets=("first",))
def read_relative(wave: Wave, step: Step) -> None:
    """Compilers index ahead of the test that guards it, and the chip then gives the first register."""
    with each_set_bit(wave.exec) as index:
        lane = Lanes(index)
        number, exists = _indexed(wave, step, lane)
        wave.vgpr(step["vdst"].number).write(lane, wave.vgpr(select(exists, number, FIRST_GPR)).read(lane))


@instruction("WRITE_RELATIVE", offsets=("first",))
def write_relative(wave: Wave, step: Step) -> None:
    with each_set_bit(wave.exec) as index:
        lane = Lanes(index)
        number, exists = _indexed(wave, step, lane)
        with when(exists):
            wave.vgpr(number).write(lane, wave.vgpr(step["src0"].number).read(lane))
