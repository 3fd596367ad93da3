"""A wave's registers, by the names that its disassembly uses."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from wavelane.engine.groups import WaveView
from wavelane.engine.shape import RegisterFile, bank_of
from wavelane.errors import InputError
from wavelane.isa import Instruction, Kind, Register
from wavelane.isa.operands import EXEC, M0, SCC, TTMP0, VCC

_NUMBERED = re.compile(r"(v|a|s|ttmp)(?:(\d{1,4})|\[(\d{1,4})(?::(\d{1,4}))?\])")
_SINGLES = {"m0": M0, "vcc_lo": VCC, "vcc_hi": VCC + 1, "exec_lo": EXEC, "exec_hi": EXEC + 1}
_MASKS = {"exec": EXEC, "vcc": VCC}
_BANK_SIZE = 256
NAMES = (*_MASKS, *_SINGLES, "scc", "mode")


def is_register(name: str) -> bool:
    return name in NAMES or bool(_NUMBERED.fullmatch(name))


def dwords_of(name: str, wave: WaveView, file: RegisterFile) -> NDArray[np.uint32]:
    """A copy: [lane, dword] for vector registers, and [dword] for the others."""
    if name in _MASKS:
        return wave.sgprs[_MASKS[name] :][: wave.state.lanes // 32].copy()
    if name in _SINGLES:
        return wave.sgprs[[_SINGLES[name]]]
    if name in NAMES:
        return np.array([getattr(wave.state, name)], np.uint32)
    numbered = _NUMBERED.fullmatch(name)
    if not numbered:
        raise InputError(f"{name!r} is no register; they are written v3, v[4:5], a0, s7, {', '.join(NAMES)}")
    letter, first = numbered[1], int(numbered[2] or numbered[3])
    last = int(numbered[4] or first)
    registers = {
        "v": wave.vgprs[: file.first_agpr],
        "a": wave.vgprs[file.first_agpr :],
        "s": wave.sgprs[:VCC],
        "ttmp": wave.sgprs[TTMP0:M0],
    }[letter]
    if not first <= last < len(registers):
        owned = f"{letter}0 to {letter}{len(registers) - 1}" if len(registers) else f"no {letter} registers"
        raise InputError(f"there is no {name}: the wave has {owned}")
    return registers[first : last + 1].T.copy()


def written_by(instruction: Instruction, banks: int) -> Iterator[str]:
    """`banks` has the high bits of VGPR numbers, as MODE does."""
    extended = {
        Register(Kind.VGPR, int(operand.value) + dword): bank_of(part, operand, banks)
        for part in instruction.parts or [instruction]
        for operand in reversed(part.operands)
        if operand.kind is Kind.VGPR
        for dword in range(operand.dwords)
    }
    singles = {number: name for name, number in _SINGLES.items()}
    numbered = (each for each in instruction.writes if each.kind is not Kind.SPECIAL)
    for register in sorted(numbered, key=lambda each: (each.kind.value, each.number)):
        number = int(register.number)
        if register.kind is Kind.SGPR:
            yield singles.get(number, f"s{number}" if number < VCC else f"ttmp{number - TTMP0}")
        else:
            yield f"{register.kind.name[0].lower()}{number + _BANK_SIZE * extended.get(register, 0)}"
    if SCC in instruction.writes:
        yield "scc"
