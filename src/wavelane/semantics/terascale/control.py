"""The control-flow program: clauses, branches and loops."""

from wavelane.isa.operands import EXEC
from wavelane.semantics.apply.operands import lane_mask
from wavelane.semantics.language import U32, U64, when
from wavelane.semantics.registry import alias, instruction
from wavelane.semantics.wave import Step, Wave, require

alias("CF_END", "s_endpgm")
alias("GROUP_BARRIER", "s_barrier")


@instruction("ALU ALU_PUSH_BEFORE ALU_POP_AFTER TEX VTX", falls_through=False)
def enter_clause(wave: Wave, step: Step) -> None:
    """Its last instruction does what comes after."""
    if entry := step.get("sdst"):
        wave.write_mask(entry.number, wave.exec)
    wave.branch()


@instruction("PUSH")
def push(wave: Wave, step: Step) -> None:
    """Without an active lane the chip would pop instead."""
    require(wave, wave.exec != 0, U32(0))
    wave.write_mask(step["entry"].number, wave.exec)


@instruction("POP")
def pop(wave: Wave, step: Step) -> None:
    wave.write_mask(EXEC, lane_mask(wave, step["src0"]) & lane_mask(wave, step["src1"]))


@instruction("JUMP")
def skip_if_idle(wave: Wave, step: Step) -> None:
    with when(wave.exec == 0):
        pop(wave, step)
        wave.branch()


@instruction("ELSE")
def take_other_lanes(wave: Wave, step: Step) -> None:
    wave.write_mask(EXEC, lane_mask(wave, step["src2"]) & lane_mask(wave, step["src1"]) & ~wave.exec)
    skip_if_idle(wave, step)


def _loop(step: Step) -> tuple[U32, U32, U32]:
    """The masks of the lanes that entered it, that are still in it, and that are in this lap."""
    first = step["entry"].number
    return first, first + 2, first + 4


@instruction("LOOP_START_DX10")
def start_loop(wave: Wave, step: Step) -> None:
    for lanes in _loop(step):
        wave.write_mask(lanes, wave.exec)
    with when(wave.exec == 0):
        wave.branch()


@instruction("LOOP_BREAK CONTINUE")
def leave_lap(wave: Wave, step: Step) -> None:
    _, staying, in_lap = _loop(step)
    for lanes in (in_lap, staying) if step.mnemonic == "LOOP_BREAK" else (in_lap,):
        wave.write_mask(lanes, wave.read_mask(lanes) & ~wave.exec)
    wave.write_mask(EXEC, U64(0))
    with when(wave.read_mask(in_lap) == 0):
        wave.branch()


@instruction("END_LOOP")
def end_lap(wave: Wave, step: Step) -> None:
    entered, staying, in_lap = _loop(step)
    with when(wave.read_mask(staying) != 0):
        wave.write_mask(in_lap, wave.read_mask(staying))
        wave.write_mask(EXEC, wave.read_mask(staying))
        wave.branch()
    wave.write_mask(EXEC, wave.read_mask(entered))
