"""MODE, the other hardware registers, clocks and messages."""

from enum import IntEnum
from typing import NamedTuple

from wavelane.errors import Unsupported
from wavelane.isa.features import Feature
from wavelane.semantics import mode
from wavelane.semantics.apply.operands import uniform, write_uniform
from wavelane.semantics.language import U32, U64
from wavelane.semantics.registry import instruction
from wavelane.semantics.wave import PRIVATE_APERTURE, SHARED_APERTURE, Step, Wave

_NOT_REAL_TIME = "counts instructions, not the chip's cycles"


class _Register(IntEnum):
    MODE = 1
    MEMORY_BASES = 15
    FLAT_SCRATCH_LO = 20
    FLAT_SCRATCH_HI = 21
    SHADER_CYCLES = 29
    SHADER_CYCLES_HI = 30


class _Message(IntEnum):
    INTERRUPT = 1
    DEALLOCATE_VGPRS = 3
    GET_DOORBELL = 128
    GET_REAL_TIME = 131


class _Field(NamedTuple):
    register: int
    start: int
    length: int

    @classmethod
    def of(cls, step: Step) -> "_Field":
        immediate = int(step["simm16"].constant)
        start = immediate >> 6 & 31
        return cls(immediate & 63, start, min((immediate >> 11 & 31) + 1, 32 - start))


def _is_scratch_base(wave: Wave, register: int) -> bool:
    """A prolog sets this to the address that we gave it, which private accesses use in any case."""
    is_half = register in (_Register.FLAT_SCRATCH_LO, _Register.FLAT_SCRATCH_HI)
    return is_half and wave.target.has(Feature.SCRATCH_BASE_IN_HWREG)


def _read(wave: Wave, register: int) -> U32:
    match register:
        case _Register.MODE:
            return wave.mode_register
        case _Register.MEMORY_BASES:
            return U32(SHARED_APERTURE >> 48 << 16 | PRIVATE_APERTURE >> 48)
        case _Register.SHADER_CYCLES:
            return wave.clock.to(U32)
        case _Register.SHADER_CYCLES_HI:
            return (wave.clock >> 32).to(U32)
    raise Unsupported(f"reading hardware register {register}")


@instruction(fixes_immediates=True)
def s_getreg_b32(wave: Wave, step: Step) -> None:
    field = _Field.of(step)
    write_uniform(wave, step["sdst"], _read(wave, field.register).field(field.start, field.length))


@instruction("s_setreg_b32 s_setreg_imm32_b32", fixes_immediates=True, falls_through=False)
def set_register(wave: Wave, step: Step) -> None:
    field, value = _Field.of(step), uniform(wave, step["src0"], U32)
    if field.register == _Register.MODE:
        wave.set_mode(wave.mode_register.with_field(field.start, field.length, value))
    elif not _is_scratch_base(wave, field.register):
        raise Unsupported(f"writing hardware register {field.register}")


@instruction("s_round_mode s_denorm_mode", falls_through=False)
def set_float_mode(wave: Wave, step: Step) -> None:
    start = mode.ROUNDING_SHIFT if step.mnemonic == "s_round_mode" else mode.DENORMALS_SHIFT
    wave.set_mode(wave.mode_register.with_field(start, 4, step["simm16"].number))


@instruction("s_memtime s_memrealtime s_get_shader_cycles_u64", inexact=_NOT_REAL_TIME)
def read_clock(wave: Wave, step: Step) -> None:
    write_uniform(wave, step["sdst"], wave.clock)


@instruction(fixes_immediates=True)
def s_sendmsg(wave: Wave, step: Step) -> None:
    message = int(step["simm16"].constant)
    if message not in (_Message.INTERRUPT, _Message.DEALLOCATE_VGPRS):
        raise Unsupported(f"message {message:#x}")
    if message == _Message.INTERRUPT:
        wave.interrupt_host()


@instruction("s_sendmsg_rtn_b32 s_sendmsg_rtn_b64", fixes_immediates=True, inexact=_NOT_REAL_TIME)
def ask(wave: Wave, step: Step) -> None:
    message = int(step.sources[0].constant)
    if message not in (_Message.GET_DOORBELL, _Message.GET_REAL_TIME):
        raise Unsupported(f"message {message:#x}")
    answer = wave.clock if message == _Message.GET_REAL_TIME else U64(0)
    write_uniform(wave, step["sdst"], answer if step["sdst"].dwords == 2 else answer.to(U32))
