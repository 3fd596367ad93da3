"""The registers of an instruction, and how it uses each."""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from wavelane.checks.records.steps import (
    EVERY_LANE,
    FIRST_VGPR_ENTRY,
    INDEXED_DESTINATION,
    SCC_ENTRY,
    WHOLE_DWORD,
)
from wavelane.engine.shape import RegisterFile, bank_of
from wavelane.isa import Instruction, Kind, Operand, Register, Unit
from wavelane.isa.instruction import ACCESS_UNITS
from wavelane.isa.operands import EXEC, FLAT_SCRATCH, M0, SCC

_BANK_SIZE = 256
_LOW_HALF, _HIGH_HALF = 0xFFFF, 0xFFFF_0000
_POSITIONS = {"src0": 1, "src1": 2, "src2": 4, "vdst": INDEXED_DESTINATION, "sdst": INDEXED_DESTINATION}
_ADDRESSES = ("vaddr", "saddr", "sbase", "soffset", "srsrc", "ssamp", "vlds")
LANE_EXCHANGE = re.compile(r"ds_(swizzle|b?permute)")
_OTHER_LANES = re.compile(
    rf"{LANE_EXCHANGE.pattern}|v_(read|write|perm|readfirst)lane|v_(mfma|smfmac|s?wm?mac?)"
)
_SIXTEEN_BITS = re.compile(r"v_(?!pk_|dual_|dot|mfma|smfmac|s?wm?ma).*(_b?[fiub]16|mix)")
_HALF_LOAD = re.compile(r".*_(load|read).*_d16(?!.*_xy)")
_KEEPS_DESTINATION = re.compile(r".*_d16|.*_load_block|v_perm|v_cvt_.*(fp8|bf8|fp4)_")
# Their results can be the same for a value and for its flipped twin, though they depend on it.
_HIDES_FLIPS = re.compile(r"[sv]_cmp|v_(min|max|med3)(?!.*_(bf16|pk))|v_cvt_(\w+_)?[iu]\d+_f(16|32|64)$")
_ORDERS_INTEGERS = re.compile(r"(?!.*_cmp.*_(eq|ne|lg)_).*_[iu]\d+$")


class Use(NamedTuple):
    """The fields of `records.Use`, in their order."""

    entry: int
    also_lanes: int
    bits: int = WHOLE_DWORD
    spreads: int = 0
    is_address: bool = False
    is_kept: bool = False
    position: int = 0


class Uses(NamedTuple):
    reads: list[Use]
    writes: list[Use]


class _Traits(NamedTuple):
    reads_other_lanes: bool
    has_halves: bool
    loads_half: bool
    keeps_destination: bool
    hides_flips: bool
    orders_integers: bool


@functools.cache
def _traits(mnemonic: str) -> _Traits:
    patterns = (_OTHER_LANES, _SIXTEEN_BITS, _HALF_LOAD, _KEEPS_DESTINATION, _HIDES_FLIPS, _ORDERS_INTEGERS)
    return _Traits(*(bool(pattern.match(mnemonic)) for pattern in patterns))


def spreads_doubt(instruction: Instruction) -> bool:
    rearranges = not {"sdwa", "dpp16", "dpp8"}.isdisjoint(instruction.modifiers)
    is_packed = instruction.mnemonic.startswith("v_cvt_pk")
    return _traits(instruction.mnemonic).hides_flips and not rearranges and not is_packed


def uses_of(instruction: Instruction, registers: RegisterFile, banks: int) -> Uses:
    """A kept destination comes after the true sources, so that those explain an undefined result first."""
    reads, writes = list[Use](), list[Use]()
    for part in instruction.parts or [instruction]:
        for uses in (*_vector_uses(part, registers, banks), _scalar_uses(part)):
            reads += uses.reads
            writes += uses.writes
    return Uses(sorted(reads, key=lambda use: use.is_kept), writes)


def _is_address(instruction: Instruction, operand: Operand) -> bool:
    """A read with 16-bit coordinates may leave a half unset. Its twin tells whether that matters."""
    has_halves = "a16" in instruction.modifiers or instruction.mnemonic.endswith("g16")
    is_read = instruction.operands[0].role == "vdst"
    return operand.role.startswith(_ADDRESSES) and not (has_halves and is_read and operand.kind is Kind.VGPR)


def _bits(instruction: Instruction, operand: Operand) -> int:
    traits, mnemonic = _traits(instruction.mnemonic), instruction.mnemonic
    if operand.dwords == 1 and traits.loads_half and operand.role == "vdst":
        return _HIGH_HALF if "_hi" in mnemonic else _LOW_HALF
    if operand.role == "vdata" and re.search(r"_(store|write)_(d16_hi_)?(b8|b16|byte|short)", mnemonic):
        return _HIGH_HALF if "_hi" in mnemonic else _LOW_HALF
    if operand.dwords == 1 and traits.has_halves and operand.role in _POSITIONS:
        is_high = operand.high_half or instruction.modifiers.get("op_sel", 0) & _POSITIONS[operand.role]
        return _HIGH_HALF if is_high else _LOW_HALF
    return WHOLE_DWORD


def _spreading_bits(instruction: Instruction, operand: Operand, dword: int) -> int:
    """Compilers leave the low bits of an integer undefined where only its order matters."""
    if not spreads_doubt(instruction):
        return 0
    bits = _bits(instruction, operand)
    if operand.role == "vdst" or not _traits(instruction.mnemonic).orders_integers:
        return bits
    return 1 << bits.bit_length() - 1 if dword == operand.dwords - 1 else 0


def _vector_uses(instruction: Instruction, registers: RegisterFile, banks: int) -> Iterator[Uses]:
    traits, modifiers = _traits(instruction.mnemonic), instruction.modifiers
    moves_lanes = "dpp16" in modifiers or "dpp8" in modifiers
    operands = [operand for operand in instruction.operands if operand.kind in (Kind.VGPR, Kind.AGPR)]
    sources = _named_by(operand for operand in operands if operand.role != "vdst")
    has_destination = (
        any(operand.role == "vdst" for operand in operands) and "swap_" not in instruction.mnemonic
    )
    is_memory = instruction.unit in ACCESS_UNITS and not traits.reads_other_lanes
    for operand in operands:
        first = FIRST_VGPR_ENTRY + int(operand.value) + _BANK_SIZE * bank_of(instruction, operand, banks)
        first += registers.first_agpr * (operand.kind is Kind.AGPR)
        for dword in range(min(operand.dwords, FIRST_VGPR_ENTRY + registers.vgprs - first)):
            register = Register(operand.kind, int(operand.value) + dword)
            use = Use(
                entry=first + dword,
                also_lanes=EVERY_LANE if traits.reads_other_lanes or moves_lanes else 0,
                bits=_bits(instruction, operand),
                spreads=_spreading_bits(instruction, operand, dword),
                is_address=is_memory and _is_address(instruction, operand),
                position=_POSITIONS.get(operand.role, 0),
            )
            written = use._replace(
                also_lanes=EVERY_LANE * (instruction.unit is Unit.MATRIX), is_address=False
            )
            if operand.role != "vdst":
                is_written = register in instruction.writes and not (has_destination or use.is_address)
                is_written |= "_bvh" in instruction.mnemonic and register in instruction.writes
                yield Uses([use], [written] * is_written)
            elif register in instruction.reads and register not in sources and not is_memory:
                yield Uses([use._replace(spreads=0)], [written])
            else:
                is_kept = traits.has_halves or traits.keeps_destination or moves_lanes or "sdwa" in modifiers
                yield Uses([use._replace(spreads=0, is_kept=True)] * is_kept, [written])


def _named_by(operands: Iterable[Operand]) -> dict[Register, tuple[Operand, int]]:
    return {
        Register(operand.kind, int(operand.value) + dword): (operand, dword)
        for operand in operands
        for dword in range(operand.dwords)
    }


def _entries(registers: Iterable[Register]) -> list[int]:
    scalars = (each for each in registers if each.kind is Kind.SGPR or each == SCC)
    return sorted(SCC_ENTRY if each == SCC else int(each.number) for each in scalars)


def _scalar_uses(instruction: Instruction) -> Uses:
    operands = [operand for operand in instruction.operands if operand.kind is Kind.SGPR]
    sources = _named_by(operand for operand in operands if operand.role != "sdst")
    is_memory = instruction.unit in ACCESS_UNITS and not LANE_EXCHANGE.match(instruction.mnemonic)
    # EXEC is always defined. Flat instructions need the other two only for some addresses.
    ignored = {EXEC, EXEC + 1} | (
        {FLAT_SCRATCH, FLAT_SCRATCH + 1, M0} if "flat_" in instruction.mnemonic else set()
    )
    reads = []
    for entry in _entries(instruction.reads) if instruction.unit is not Unit.INTERNAL else ():
        if named := sources.get(Register(Kind.SGPR, entry)):
            operand, dword = named
            is_address = is_memory and _is_address(instruction, operand)
            spreads, position = _spreading_bits(instruction, operand, dword), _POSITIONS.get(operand.role, 0)
            position *= instruction.unit is Unit.SALU
            reads.append(Use(entry, EVERY_LANE, spreads=spreads, is_address=is_address, position=position))
        elif entry not in ignored and entry not in (FLAT_SCRATCH, FLAT_SCRATCH + 1):
            reads.append(Use(entry, EVERY_LANE, is_address=is_memory and entry == M0))
    is_comparison, is_indexed = instruction.mnemonic.startswith("v_cmp"), "s_movrel" in instruction.mnemonic
    masks = {int(operand.value) + 1 for operand in operands if operand.role == "sdst" and operand.dwords > 1}
    writes = [
        Use(
            entry,
            EVERY_LANE,
            spreads=is_comparison * WHOLE_DWORD << 32 * (entry in masks or entry == EXEC + 1),
            position=INDEXED_DESTINATION * is_indexed,
        )
        for entry in _entries(instruction.writes)
    ]
    return Uses(reads, writes)


def merged(run: Iterable[Uses]) -> Uses:
    """Of instructions in a row under one EXEC: what they need from before, and all that they write."""
    reads, writes = dict[int, int](), dict[int, int]()
    for uses in run:
        for use in uses.reads:
            if use.entry not in writes or use.also_lanes & ~writes[use.entry]:
                reads[use.entry] = use.also_lanes | reads.get(use.entry, 0)
        for use in uses.writes:
            writes[use.entry] = use.also_lanes | writes.get(use.entry, 0)
    return Uses([Use(*item) for item in reads.items()], [Use(*item) for item in writes.items()])
