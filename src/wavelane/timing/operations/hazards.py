"""Which earlier results an instruction waits for, and which it leaves for later ones to wait for."""

from collections.abc import Iterable
from typing import NamedTuple

from wavelane.chips import Chip
from wavelane.engine.shape import bank_of
from wavelane.isa import Instruction, Register
from wavelane.isa import Kind as File
from wavelane.isa.operands import EXEC, SCC
from wavelane.timing.records.operation import (
    FIRST_VGPR_ENTRY,
    LANE_MASKS,
    SCALAR_RESULTS,
    SCALAR_VIEW,
    SCC_ENTRY,
    VECTOR_RESULTS,
    Kind,
)

VGPR_BANK_SIZE = 256
# The fields of s_wait_alu, each of which waits when it is zero.
_ALU_WAITS = {0xF000: VECTOR_RESULTS, 0x0E00: LANE_MASKS, 0x0002: LANE_MASKS, 0x0001: SCALAR_RESULTS}
ALU_WAIT_MNEMONICS = ("s_wait_alu", "s_waitcnt_depctr")


class Hazards(NamedTuple):
    awaits: int = 0
    produces: int = 0
    reads: list[int] = []  # noqa: RUF012
    writes: list[int] = []  # noqa: RUF012
    late_writes: list[int] = []  # noqa: RUF012


def tracks_vgprs(chip: Chip) -> bool:
    """On GCN a result is ready by the wave's next turn."""
    hardware = chip.hardware
    return hardware.simd.side_pipes or hardware.latency.vector > hardware.simd.issue_interval


def hazards_of(instruction: Instruction, kind: Kind, chip: Chip, banks: int) -> Hazards:
    reads, writes = _scalars(instruction.reads), _scalars(instruction.writes)
    if kind is Kind.SCALAR:
        return Hazards(
            0, SCALAR_RESULTS * bool(writes), _seen_by_scalars(reads), writes + _seen_by_scalars(writes)
        )
    if kind is Kind.VECTOR:
        produces, late_writes = VECTOR_RESULTS | LANE_MASKS * bool(writes), _seen_by_scalars(writes)
        if not tracks_vgprs(chip):
            return Hazards(0, produces & LANE_MASKS, [], [], late_writes)
        # The lanes see a new EXEC at once.
        reads = [entry for entry in reads if entry not in (EXEC, EXEC + 1)]
        reads += _vectors(instruction, banks, is_written=False)
        return Hazards(
            0, produces, reads, writes + _vectors(instruction, banks, is_written=True), late_writes
        )
    if instruction.mnemonic in ALU_WAIT_MNEMONICS:
        fields = int(instruction.operands[-1].value)
        return Hazards(sum({results for mask, results in _ALU_WAITS.items() if not fields & mask}))
    if kind in (Kind.LDS, Kind.VECTOR_MEMORY):
        return Hazards(VECTOR_RESULTS | SCALAR_RESULTS)
    if kind in (Kind.BRANCH, Kind.SCALAR_MEMORY) and reads:
        return Hazards(SCALAR_RESULTS, reads=_seen_by_scalars(reads))
    return Hazards()


def _scalars(registers: Iterable[Register]) -> list[int]:
    return [
        SCC_ENTRY if each == SCC else int(each.number)
        for each in registers
        if each.kind is File.SGPR or each == SCC
    ]


def _seen_by_scalars(entries: list[int]) -> list[int]:
    return [SCALAR_VIEW + entry for entry in entries]


def _vectors(instruction: Instruction, banks: int, *, is_written: bool) -> list[int]:
    entries = set()
    for part in instruction.parts or [instruction]:
        used = part.writes if is_written else part.reads
        for operand in part.operands:
            if operand.kind is File.VGPR and (operand.role == "vdst" or not is_written):
                first = FIRST_VGPR_ENTRY + VGPR_BANK_SIZE * bank_of(part, operand, banks)
                numbers = range(int(operand.value), int(operand.value) + operand.dwords)
                entries |= {first + number for number in numbers if Register(File.VGPR, number) in used}
    return sorted(entries)
