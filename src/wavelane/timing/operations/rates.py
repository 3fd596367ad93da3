"""How long an arithmetic instruction holds a SIMD's pipes."""

import collections
import re
from typing import NamedTuple

from wavelane.chips import Chip
from wavelane.errors import Unsupported
from wavelane.isa import Instruction, Kind
from wavelane.semantics.matrix.operation import Family, Operation, parse
from wavelane.timing.records.operation import Resource

# The first pattern that matches decides which of the chip's slowdowns applies, and which side pipe.
_CLASSES = (
    (r"v_(s_)?(rcp|rsq|sqrt)_.*f64", "transcendental64", Resource.DOUBLE_PIPE),
    (r"v_(s_)?(rcp|rsq|sqrt|log|exp|sin|cos|tanh)_", "transcendental", Resource.TRANSCENDENTAL_PIPE),
    (r"v_(dual_)?(fma|fmac|fmaak|fmamk|mul|div_fmas|trig_preop)_f64", "fma64", Resource.DOUBLE_PIPE),
    (r".*f64", "add64", Resource.DOUBLE_PIPE),
    (r"v_(mul_(lo|hi)_[iu]32|mad_(co_|nc_)?[iu]64_|mul_u64|m?qsad|mad_u32$)", "int_multiply", Resource.NONE),
    (r"v_pk_(fma|mul|add|mov)_[bf]32", "packed32", Resource.NONE),
    (r".*_[biu]64", "int64", Resource.NONE),
    (r"v_(fma|div_fmas|div_scale|div_fixup)_f32", "fma32", Resource.NONE),
)
# What a SIMD's second set of lanes can do, so that a wave64 needs half the passes.
_DUAL = re.compile(
    r"v_((fma|fmac|fmaak|fmamk|mul|mul_dx9_zero|add|sub|subrev|min|max|min_num|max_num)_f32"
    r"|(mov|cndmask|and|lshlrev)_b32|add_nc_u32|dot2acc_f32_b?f16)$"
)
_PAIRED_ROLES = ("src0", "src1")

_MATRIX_RATES = {"i8": "int8", "iu8": "int8", "iu4": "int4", "bf8": "fp8", "f4": "fp4"}
_FIRST_NARROW_FORMAT = 2  # of an f8f6f4 instruction: before it are the two of eight bits
_SHORTEST_MATRIX = 8
_SHORTEST_DOUBLE_MATRIX = 16
_MFMA_RESULTS_A_CYCLE = 32
_LEGACY_BF16_K = 2  # values that a lane supplies to CDNA 1's bfloat instructions


class Rate(NamedTuple):
    """The cycles are for each pass."""

    pipe: Resource
    port_cycles: int
    pipe_cycles: int
    wave_cycles: int
    passes: int
    latency: int


def vector_rate(instruction: Instruction, chip: Chip, wave_size: int) -> Rate:
    hardware = chip.hardware
    simd, latency = hardware.simd, hardware.latency
    slowdown, pipe = max(_class_of(part.mnemonic, chip) for part in instruction.parts or [instruction])
    passes = 1 if instruction.mnemonic.startswith("v_s_") else max(1, wave_size // simd.lanes)
    if instruction.parts:
        passes *= 1 if simd.dual_issue and not _halves_collide(instruction, simd.vgpr_banks) else 2
    elif simd.dual_issue and _DUAL.match(instruction.mnemonic) and not _is_modified(instruction):
        passes = max(1, passes // 2)
    extra = (slowdown - 1) * simd.issue_interval
    if pipe and simd.side_pipes:
        return Rate(pipe, 1, slowdown, 1, passes, latency.side_pipe + extra)
    cycles = max(slowdown, -(-_busiest_bank(instruction, simd.vgpr_banks) // simd.bank_ports))
    return Rate(Resource.NONE, cycles, 0, cycles, passes, latency.vector + extra)


def slowdown_of(instruction: Instruction, chip: Chip) -> int:
    return max(_class_of(part.mnemonic, chip)[0] for part in instruction.parts or [instruction])


def _class_of(mnemonic: str, chip: Chip) -> tuple[int, Resource]:
    for pattern, name, pipe in _CLASSES:
        if re.match(pattern, mnemonic):
            return getattr(chip.hardware.slowdown, name), pipe
    return 1, Resource.NONE


def _is_modified(instruction: Instruction) -> bool:
    return any(name in instruction.modifiers for name in ("dpp16", "dpp8", "sdwa"))


def _busiest_bank(instruction: Instruction, banks: int) -> int:
    registers = (register for register in instruction.reads if register.kind is Kind.VGPR)
    return max(collections.Counter(int(each.number) % banks for each in registers).values(), default=0)


def _halves_collide(pair: Instruction, banks: int) -> bool:
    """Each bank has one port for first sources and one for second ones."""
    for role in _PAIRED_ROLES:
        operands = (each for part in pair.parts for each in part.operands if each.role == role)
        registers = {int(each.value) for each in operands if each.kind is Kind.VGPR}
        if len({register % banks for register in registers}) < len(registers):
            return True
    return False


def matrix_rate(instruction: Instruction, chip: Chip) -> Rate:
    hardware, product = chip.hardware, parse(instruction.mnemonic, chip.target)
    if product is None:  # it only loads the scales for the next
        return Rate(Resource.NONE, 1, 0, 1, 1, 1)
    kind, matrix = input_kind(instruction, product), hardware.matrix
    rate = getattr(matrix, kind)
    if not rate:
        raise Unsupported(f"{chip.name} has no rate for {instruction.mnemonic}: set matrix.{kind}")
    results = product.m * product.n * product.blocks
    cycles = max(_SHORTEST_MATRIX, -(-2 * results * product.stored_k * hardware.cu.simds // rate))
    if product.family is Family.MFMA:
        cycles = max(cycles, _shortest_mfma(product, chip))
    overlaps = matrix.overlaps and kind != "f64" and (kind != "f32" or matrix.overlaps_f32)
    held = min(cycles, matrix.issue_cycles * (2 if product.is_sparse else 1)) if overlaps else cycles
    return Rate(Resource.MATRIX_PIPE, held, cycles, hardware.simd.issue_interval, 1, cycles)


def input_kind(instruction: Instruction, product: Operation) -> str:
    if product.a_type != "f8f6f4":
        return _MATRIX_RATES.get(product.a_type, product.a_type)
    names = ("cbsz", "blgp") if product.family is Family.MFMA else ("matrix_a_fmt", "matrix_b_fmt")
    is_narrow = all(instruction.modifiers.get(name, 0) >= _FIRST_NARROW_FORMAT for name in names)
    return "fp4" if is_narrow else "fp8"


def _shortest_mfma(product: Operation, chip: Chip) -> int:
    """Instructions that a chip has kept from its predecessors are no faster than they were there."""
    if product.a_type == "f64":
        return _SHORTEST_DOUBLE_MATRIX
    results = product.m * product.n * product.blocks
    k_per_lane = product.m * product.k * product.blocks // chip.target.default_wave_size
    if product.a_type == "bf16" and k_per_lane == _LEGACY_BF16_K:
        return max(2 * product.m, results // _MFMA_RESULTS_A_CYCLE)
    return max(product.m, results // _MFMA_RESULTS_A_CYCLE)
