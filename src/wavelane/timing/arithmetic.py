"""Counts a launch's floating-point and matrix operations, and gives the chip's peak for each kind."""

import collections
import re
from collections.abc import Iterator

from wavelane.chips import Chip
from wavelane.isa import Feature, Instruction, Unit
from wavelane.isa.terascale.registers import CHANNELS
from wavelane.profiles.parts import Arithmetic
from wavelane.semantics.matrix.operation import parse
from wavelane.timing.operations.rates import input_kind
from wavelane.timing.readings import Readings

_FLOAT = re.compile(
    r"v_(dual_)?(?P<packed>pk_)?((?P<fused>fma|fmac|fmaak|fmamk|mad|mac|madak|madmk|div_fmas)|(?P<dot>dot2)(acc|c)?"
    r"|add|sub|subrev|mul|rcp|rsq|sqrt|log|exp|sin|cos|tanh)_(?!.*[iu](8|16|32)).*f(?P<bits>16|32|64)$"
)
_SLOT_OPERATIONS = {"ADD": 1, "MUL": 1, "MUL_IEEE": 1, "MULADD": 2, "MULADD_IEEE": 2, "FMA": 2}
_MIXED = ("v_fma_mix", "v_mad_mix")


def arithmetic_of(readings: Readings) -> Iterator[Arithmetic]:
    chip, totals = readings.machine.chip, collections.Counter[str]()
    for reading in readings.instructions:
        instruction = reading.instruction
        product = parse(instruction.mnemonic, chip.target) if instruction.unit is Unit.MATRIX else None
        if product:
            operations = 2 * product.m * product.n * product.stored_k * product.blocks
            totals[f"matrix {input_kind(instruction, product)}"] += operations * reading.issues
        for name, each in _lane_operations(instruction):
            totals[name] += each * reading.lanes
    for name, operations in totals.most_common():
        yield Arithmetic(name, operations, _peak(chip, name) * chip.cus * chip.clock_mhz * 1e6)


def _lane_operations(instruction: Instruction) -> Iterator[tuple[str, int]]:
    for part in instruction.parts or [instruction]:
        if part.mnemonic.startswith(_MIXED):
            yield "FP32", 2
        elif part.mnemonic in _SLOT_OPERATIONS:
            yield "FP32", _SLOT_OPERATIONS[part.mnemonic]
        elif found := _FLOAT.match(part.mnemonic):
            yield (
                f"FP{found['bits']}",
                4 if found["dot"] else (2 if found["fused"] else 1) * (2 if found["packed"] else 1),
            )


def _peak(chip: Chip, name: str) -> float:
    """Of one CU, in a cycle."""
    hardware = chip.hardware
    if name.startswith("matrix "):
        return float(getattr(hardware.matrix, name.removeprefix("matrix ")))
    single = 2 * hardware.cu.simds * hardware.simd.lanes
    if chip.target.has(Feature.CLAUSES):
        return single * len(CHANNELS)
    if name == "FP64":
        return single / hardware.slowdown.fma64
    if hardware.partition.single_issue:
        single = 2 * hardware.cu.simds * hardware.partition.float_lanes
    dual = 2 if hardware.simd.dual_issue else 1
    if name == "FP32":
        return single * max(
            dual, 2 / hardware.slowdown.packed32 if chip.target.has(Feature.PACKED_SINGLES) else 1
        )
    pairs_dots = dual if chip.target.has(Feature.DELAY_HINTS) else 1
    return single * pairs_dots * (2 if chip.target.has(Feature.PACKED_HALVES) else 1)
