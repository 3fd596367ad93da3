"""MODE, the other hardware registers, clocks and messages."""

from collections.abc import Callable
from typing import NamedTuple

from wavelane.errors import Unsupported
from wavelane.isa.dialect import load_dialect
from wavelane.isa.features import Feature
from wavelane.isa.operands import VCC
from wavelane.semantics import mode
from wavelane.semantics.apply.operands import uniform, write_uniform
from wavelane.semantics.language import U32, U64, Bool, when
from wavelane.semantics.registry import instruction
from wavelane.semantics.wave import (
    PRIVATE_APERTURE,
    SCRATCH_ADDRESS,
    SHARED_APERTURE,
    Step,
    Stop,
    Wave,
    require,
)

_NOT_REAL_TIME = "counts instructions, not the chip's cycles"
_LDS_ALLOCATION_UNIT = 256
_MOST_VGPR_BLOCKS = 8


class _Field(NamedTuple):
    register: str
    start: int
    length: int

    @classmethod
    def of(cls, wave: Wave, step: Step) -> "_Field":
        immediate = int(step["simm16"].constant)
        start, length = immediate >> 6 & 31, (immediate >> 11 & 31) + 1
        return cls(_name(wave, "hwreg", immediate & 63), start, min(length, 32 - start))


def _name(wave: Wave, record: str, number: int) -> str:
    """Generations number their registers and messages differently."""
    return load_dialect(wave.target.name).names(record).get(number, str(number))


def _flags(bits: dict[int, Bool]) -> U32:
    value = U32(0)
    for position, flag in bits.items():
        value |= flag.to(U32) << position
    return value


def _status(wave: Wave) -> U32:
    trap_enabled = valid = Bool(True)
    execz, vccz, in_group = wave.exec == 0, wave.read_mask(VCC) == 0, wave.allocation.group_waves > 1
    return _flags({6: trap_enabled, 9: execz, 10: vccz, 11: in_group, 16: valid})


def _wave_status(wave: Wave) -> U32:
    return _status(wave) | _flags({29: Bool(wave.size == 64), 30: wave.allocation.vgpr_block != 0})


def _lds_allocation(wave: Wave) -> U32:
    return (wave.allocation.lds_size // _LDS_ALLOCATION_UNIT) << 12


# Each group runs as if it were alone on the first CU, with no memory access pending and in no cluster.
_READERS: dict[str, Callable[[Wave], U32]] = {
    "MODE WAVE_MODE": lambda wave: wave.mode_register,
    "STATUS": lambda wave: _status(wave) | wave.scc.to(U32),
    "WAVE_STATUS": _wave_status,
    "WAVE_STATE_PRIV": lambda wave: (wave.joined_barrier << 4) | (wave.scc.to(U32) << 9),
    "HW_ID": lambda wave: (wave.index_in_group >> 2) | (wave.index_in_group.field(0, 2) << 4),
    "HW_ID1 WAVE_HW_ID1": lambda wave: (wave.index_in_group >> 2) | (wave.index_in_group.field(0, 2) << 8),
    "HW_ID2 WAVE_HW_ID2 XCC_ID IB_STS IB_STS2": lambda wave: U32(0),
    "LDS_ALLOC": _lds_allocation,
    "SH_MEM_BASES": lambda wave: U32(SHARED_APERTURE >> 48 << 16 | PRIVATE_APERTURE >> 48),
    "FLAT_SCR_LO WAVE_SCRATCH_BASE_LO": lambda wave: U32(SCRATCH_ADDRESS),
    "FLAT_SCR_HI WAVE_SCRATCH_BASE_HI": lambda wave: U32(SCRATCH_ADDRESS >> 32),
    "SHADER_CYCLES": lambda wave: wave.clock.to(U32).field(0, 20),
    "SHADER_CYCLES_LO": lambda wave: wave.clock.to(U32),
    "SHADER_CYCLES_HI": lambda wave: (wave.clock >> 32).to(U32),
}
_READER_OF = {name: read for names, read in _READERS.items() for name in names.split()}
# These tune timing or record exceptions. Since they cannot be read back, writing them changes nothing.
_WRITE_ONLY = ("WAVE_SCHED_MODE", "TRAPSTS", "WAVE_EXCP_FLAG_USER")


@instruction(fixes_immediates=True)
def s_getreg_b32(wave: Wave, step: Step) -> None:
    field = _Field.of(wave, step)
    if field.register not in _READER_OF:
        raise Unsupported(f"reading the hardware register {field.register}")
    write_uniform(wave, step["sdst"], _READER_OF[field.register](wave).field(field.start, field.length))


@instruction("s_setreg_b32 s_setreg_imm32_b32", fixes_immediates=True, falls_through=False)
def set_register(wave: Wave, step: Step) -> None:
    field, value = _Field.of(wave, step), uniform(wave, step["src0"], U32)
    if field.register in ("MODE", "WAVE_MODE"):
        wave.set_mode(wave.mode_register.with_field(field.start, field.length, value))
    elif field.register.startswith("FLAT_SCR") and wave.target.has(Feature.SCRATCH_BASE_IN_HWREG):
        # A prolog passes on the address that we gave it, which private accesses use in any case.
        ours = _READER_OF[field.register](wave)
        require(wave, ours.with_field(field.start, field.length, value) == ours, value)
    elif field.register not in _WRITE_ONLY:
        raise Unsupported(f"writing the hardware register {field.register}")


@instruction("s_round_mode s_denorm_mode", falls_through=False)
def set_float_mode(wave: Wave, step: Step) -> None:
    start = mode.ROUNDING_SHIFT if step.mnemonic == "s_round_mode" else mode.DENORMALS_SHIFT
    wave.set_mode(wave.mode_register.with_field(start, 4, step["simm16"].number))


@instruction(falls_through=False)
def s_setvskip(wave: Wave, step: Step) -> None:
    skips = uniform(wave, step["src0"], U32) >> uniform(wave, step["src1"], U32)
    wave.set_mode(wave.mode_register.with_field(mode.SKIP_VECTOR_BIT, 1, skips))


@instruction()
def s_alloc_vgpr(wave: Wave, step: Step) -> None:
    """A wave has all its registers from the start, so only a request beyond the limit fails."""
    block = wave.allocation.vgpr_block
    with when(block != 0):
        wave.scc = uniform(wave, step["src0"], U32).field(0, 9) <= block * _MOST_VGPR_BLOCKS


@instruction()
def s_get_waveid_in_workgroup(wave: Wave, step: Step) -> None:
    write_uniform(wave, step["sdst"], wave.index_in_group)


@instruction("s_memtime s_memrealtime s_get_shader_cycles_u64", inexact=_NOT_REAL_TIME)
def read_clock(wave: Wave, step: Step) -> None:
    write_uniform(wave, step["sdst"], wave.clock)


@instruction(fixes_immediates=True)
def s_sendmsg(wave: Wave, step: Step) -> None:
    message = _name(wave, "messages", int(step["simm16"].constant))
    if message == "INTERRUPT":
        wave.interrupt_host()
    elif message != "DEALLOC_VGPRS":
        raise Unsupported(f"the message {message}")


@instruction(falls_through=False)
def s_sendmsghalt(wave: Wave, step: Step) -> None:
    wave.stop(Stop.HALT)


@instruction("s_sendmsg_rtn_b32 s_sendmsg_rtn_b64", fixes_immediates=True, inexact=_NOT_REAL_TIME)
def ask(wave: Wave, step: Step) -> None:
    message = _name(wave, "messages", int(step.sources[0].constant))
    if message == "RTN_GET_REALTIME":
        answer = wave.clock
    elif message in ("RTN_GET_DOORBELL", "RTN_GET_SE_AID_ID", "RTN_GET_CLUSTER_BARRIER_STATE"):
        answer = U64(0)
    else:
        raise Unsupported(f"the message {message}")
    write_uniform(wave, step["sdst"], answer if step["sdst"].dwords == 2 else answer.to(U32))
