"""Matrix and dot products. A distance may be given for each number of passes of the earlier one."""

from wavelane.checks.hazards.classes import MEMORY, NOT_MATRIX, VALU, accumulator, factors
from wavelane.checks.hazards.gaps import VECTOR_SLOTS, WAIT_STATES
from wavelane.checks.hazards.registers import AGPRS, EXEC, VECTORS, VGPRS, Step
from wavelane.checks.hazards.rule import Class, Encounter, Rule
from wavelane.checks.hazards.tables.generations import (
    CDNA1,
    CDNA2,
    CDNA3,
    CDNA4,
    CDNA5,
    FROM_CDNA1,
    FROM_CDNA2,
    FROM_CDNA3,
    FROM_RDNA3,
)

_MATRIX = "a matrix instruction"
_SINGLE_INPUTS = r"v_mfma_f32_.*[0-9_]f32$"

MFMA = Class(_MATRIX, r"v_s?mfma(?!_ld_)")
DGEMM = Class(_MATRIX, "v_mfma_f64")
NOT_DGEMM = Class(_MATRIX, r"v_s?mfma(?!_ld_|_f64)")
# From CDNA 3, products of singles take the way of doubles, and the matrix core proper (XDL) has the rest.
SGEMM = Class(_MATRIX, _SINGLE_INPUTS)
XDL = Class(_MATRIX, rf"(?!{_SINGLE_INPUTS}){NOT_DGEMM.pattern}")
NOT_XDL = Class(_MATRIX, f"{_SINGLE_INPUTS}|{DGEMM.pattern}")
DOT = Class("a dot product", "v_dot")
PLAIN = Class("a vector instruction", "(?!v_dot)", NOT_MATRIX.units)
DOUBLE_FMA = Class("a double-precision FMA", "v_fmac?_f64")
ACC_READ = Class("a `v_accvgpr_read`", "v_accvgpr_read")
ACC_WRITE = Class("a `v_accvgpr_write`", "v_accvgpr_write")

WMMA = Class(_MATRIX, r"v_s?wmma(?!_ld_)")
# CDNA 5 runs these beside the vector instructions that follow them.
DENSE_WMMA = Class(_MATRIX, r"v_wmma(?!_ld_|.*x4_f32)")
SPARSE_WMMA = Class(_MATRIX, "v_swmmac")
XDL_WMMA = Class(_MATRIX, f"{DENSE_WMMA.pattern}|{SPARSE_WMMA.pattern}")


def _same_registers(encounter: Encounter) -> bool:
    """A result is forwarded to an accumulator that has exactly its registers."""
    return encounter.earlier.destinations == accumulator(encounter.later)


def _other_registers(encounter: Encounter) -> bool:
    return not _same_registers(encounter)


def _same_opcode(encounter: Encounter) -> bool:
    return encounter.earlier.mnemonic == encounter.later.mnemonic


def _other_opcode(encounter: Encounter) -> bool:
    return not _same_opcode(encounter)


def _same_registers_and_opcode(encounter: Encounter) -> bool:
    return _same_registers(encounter) and _same_opcode(encounter)


def _across_dgemm(encounter: Encounter) -> bool:
    return any(map(DGEMM.holds, encounter.between))


def _across_acc_move(encounter: Encounter) -> bool:
    return any(ACC_READ.holds(step) or ACC_WRITE.holds(step) for step in encounter.between)


def _factors_and_scales(step: Step) -> int:
    return factors(step) | step.role("src3") | step.role("src4")


_AS_FACTOR = MFMA.reads(VECTORS, _factors_and_scales)
_AS_C = MFMA.reads(VECTORS, accumulator)
_AS_XDL_C = XDL.reads(VECTORS, accumulator)
_AS_OTHER_C = NOT_XDL.reads(VECTORS, accumulator)
_AS_DGEMM_C = DGEMM.reads(VECTORS, accumulator)
_VECTOR_READ = NOT_MATRIX.reads(VECTORS)
_VECTOR_WRITE = NOT_MATRIX.writes(VECTORS)
_MEMORY_READ = MEMORY.reads(VECTORS)
_EVERY_OTHER_USE = (_AS_FACTOR, _VECTOR_READ, _VECTOR_WRITE, _MEMORY_READ)
_AS_WMMA_FACTOR = XDL_WMMA.reads(VGPRS, factors)

_CDNA1 = (
    Rule(VALU.writes(EXEC), ACC_WRITE.reads(), 4, WAIT_STATES, CDNA1),
    Rule(VALU.writes(VGPRS), MFMA.reads(), 2, WAIT_STATES, CDNA1),
    Rule(VALU.writes(VGPRS), ACC_WRITE.reads(), 2, WAIT_STATES, CDNA1),
    Rule(VALU.writes(VGPRS), _MEMORY_READ, 2, WAIT_STATES, CDNA1, _across_acc_move),
    Rule(MFMA.writes(), _AS_C, 2, WAIT_STATES, CDNA1, _other_registers),
    Rule(MFMA.writes(), _AS_FACTOR, 4, WAIT_STATES, CDNA1),
    Rule(MFMA.writes(), ACC_READ.reads(), {2: 4, 8: 10, 16: 18}, WAIT_STATES, CDNA1),
    Rule(MFMA.writes(), ACC_WRITE.writes(), {2: 1, 8: 7, 16: 15}, WAIT_STATES, CDNA1),
    Rule(_AS_C, ACC_WRITE.writes(), {2: 0, 8: 5, 16: 13}, WAIT_STATES, CDNA1),
    Rule(ACC_WRITE.writes(AGPRS), _AS_C, 1, WAIT_STATES, CDNA1),
    Rule(ACC_WRITE.writes(AGPRS), _AS_FACTOR, 3, WAIT_STATES, CDNA1),
    Rule(ACC_WRITE.writes(AGPRS), ACC_READ.reads(), 3, WAIT_STATES, CDNA1),
    Rule(ACC_READ.writes(), _MEMORY_READ, 2, WAIT_STATES, CDNA1),
)

_BEFORE_MFMA = (
    Rule(VALU.writes(EXEC), MFMA.reads(), 4, WAIT_STATES, FROM_CDNA1),
    Rule(PLAIN.writes(VECTORS), MFMA.reads(), 2, WAIT_STATES, FROM_CDNA2),
)

_DOT_PRODUCTS = (
    Rule(DOT.writes(), DOT.reads(VECTORS, factors), 3, WAIT_STATES, FROM_CDNA2, _same_opcode),
    Rule(DOT.writes(), _VECTOR_READ, 3, WAIT_STATES, FROM_CDNA2, _other_opcode),
    Rule(DOT.writes(), _VECTOR_WRITE, 3, WAIT_STATES, FROM_CDNA2, _other_opcode),
    Rule(DOT.writes(), _MEMORY_READ, 3, WAIT_STATES, FROM_CDNA2),
)

_DOUBLES = (
    Rule(DGEMM.writes(), _AS_DGEMM_C, {4: 4, 8: 0}, WAIT_STATES, FROM_CDNA2, _same_registers_and_opcode),
    Rule(DGEMM.writes(), _AS_DGEMM_C, {4: 4, 8: 9}, WAIT_STATES, CDNA2, _other_registers),
    Rule(DGEMM.writes(), _AS_OTHER_C, {4: 4, 8: 9}, WAIT_STATES, CDNA3, _other_registers),
    Rule(DGEMM.writes(), _AS_OTHER_C, {4: 4, 8: 17}, WAIT_STATES, CDNA4, _other_registers),
    Rule(DGEMM.writes(), _AS_FACTOR, {4: 6, 8: 11}, WAIT_STATES, CDNA2 | CDNA3),
    Rule(DGEMM.writes(), _AS_FACTOR, {4: 6, 8: 19}, WAIT_STATES, CDNA4),
    Rule(DGEMM.writes(), _VECTOR_READ, {4: 6, 8: 11}, WAIT_STATES, CDNA2 | CDNA3),
    Rule(DGEMM.writes(), _VECTOR_READ, {4: 6, 8: 19}, WAIT_STATES, CDNA4),
    Rule(DGEMM.writes(), _VECTOR_WRITE, {4: 6, 8: 11}, WAIT_STATES, FROM_CDNA2),
    Rule(DGEMM.writes(), _MEMORY_READ, {4: 9, 8: 18}, WAIT_STATES, FROM_CDNA2),
    Rule(DGEMM.runs(), DOUBLE_FMA.runs(), 2, WAIT_STATES, FROM_CDNA2),
    Rule(NOT_MATRIX.writes(VECTORS), _MEMORY_READ, 2, WAIT_STATES, CDNA2, _across_dgemm),
)

_AS_NARROW_C = NOT_DGEMM.reads(VECTORS, accumulator)
_CDNA2 = (
    Rule(NOT_DGEMM.writes(), _AS_NARROW_C, {2: 2, 8: 8, 16: 16}, WAIT_STATES, CDNA2, _other_registers),
    Rule(NOT_DGEMM.writes(), _AS_DGEMM_C, {2: 3, 8: 9, 16: 17}, WAIT_STATES, CDNA2, _other_registers),
    *(Rule(NOT_DGEMM.writes(), use, {2: 5, 8: 11, 16: 19}, WAIT_STATES, CDNA2) for use in _EVERY_OTHER_USE),
    Rule(_AS_NARROW_C, _VECTOR_WRITE, {2: 1, 8: 7, 16: 15}, WAIT_STATES, CDNA2),
)

_CDNA3_AND_4 = (
    Rule(XDL.writes(), _AS_C, {2: 2, 4: 0, 8: 0, 16: 0}, WAIT_STATES, FROM_CDNA3, _same_registers),
    Rule(XDL.writes(), _AS_C, {2: 3, 4: 5, 8: 9, 16: 17}, WAIT_STATES, CDNA3, _other_registers),
    Rule(XDL.writes(), _AS_XDL_C, {2: 4, 4: 6, 8: 10, 16: 18}, WAIT_STATES, CDNA4, _other_registers),
    Rule(XDL.writes(), _AS_OTHER_C, {2: 3, 4: 6, 8: 10, 16: 18}, WAIT_STATES, CDNA4, _other_registers),
    *(Rule(XDL.writes(), use, {2: 5, 4: 7, 8: 11, 16: 19}, WAIT_STATES, CDNA3) for use in _EVERY_OTHER_USE),
    *(Rule(XDL.writes(), use, {2: 5, 4: 8, 8: 12, 16: 20}, WAIT_STATES, CDNA4) for use in _EVERY_OTHER_USE),
    Rule(_AS_XDL_C, _VECTOR_WRITE, {2: 1, 4: 3, 8: 7, 16: 15}, WAIT_STATES, FROM_CDNA3),
    Rule(SGEMM.writes(), _AS_OTHER_C, {2: 2, 8: 0, 16: 0}, WAIT_STATES, FROM_CDNA3, _same_registers),
    Rule(SGEMM.writes(), _AS_OTHER_C, {2: 2, 8: 8, 16: 16}, WAIT_STATES, FROM_CDNA3, _other_registers),
    *(Rule(SGEMM.writes(), use, {2: 4, 8: 10, 16: 18}, WAIT_STATES, FROM_CDNA3) for use in _EVERY_OTHER_USE),
)

_WMMA = (
    Rule(WMMA.writes(), WMMA.reads(VGPRS, factors), 1, VECTOR_SLOTS, FROM_RDNA3),
    Rule(DENSE_WMMA.writes(), _AS_WMMA_FACTOR, {1: 2, 2: 5, 4: 9}, VECTOR_SLOTS, CDNA5),
    Rule(DENSE_WMMA.writes(), _VECTOR_READ, {1: 1, 2: 4, 4: 8}, VECTOR_SLOTS, CDNA5),
    Rule(DENSE_WMMA.writes(), _VECTOR_WRITE, {1: 1, 2: 4, 4: 8}, VECTOR_SLOTS, CDNA5),
    Rule(DENSE_WMMA.reads(VGPRS, factors), _VECTOR_WRITE, {1: 1, 2: 4, 4: 8}, VECTOR_SLOTS, CDNA5),
    Rule(SPARSE_WMMA.writes(), _AS_WMMA_FACTOR, {2: 3, 4: 5}, VECTOR_SLOTS, CDNA5),
    Rule(SPARSE_WMMA.writes(), _VECTOR_READ, {2: 2, 4: 4}, VECTOR_SLOTS, CDNA5),
    Rule(SPARSE_WMMA.writes(), _VECTOR_WRITE, {2: 2, 4: 4}, VECTOR_SLOTS, CDNA5),
    Rule(SPARSE_WMMA.reads(VGPRS, factors), _VECTOR_WRITE, {2: 2, 4: 4}, VECTOR_SLOTS, CDNA5),
)

RULES = (*_CDNA1, *_BEFORE_MFMA, *_DOT_PRODUCTS, *_DOUBLES, *_CDNA2, *_CDNA3_AND_4, *_WMMA)
