"""The opcodes that LLVM can emit for Cayman, under the names of its listings."""

from typing import NamedTuple


class Opcode(NamedTuple):
    name: str
    sources: int


def _runs(*runs: tuple[int, int, str]) -> dict[int, Opcode]:
    """Each is a first number, how many sources they take, and the names in order."""
    return {
        number: Opcode(name, sources)
        for first, sources, names in runs
        for number, name in enumerate(names.split(), first)
    }


TWO_SOURCES = _runs(
    (0x00, 2, "ADD MUL MUL_IEEE MAX MIN MAX_DX10 MIN_DX10"),
    (0x08, 2, "SETE SETGT SETGE SETNE SETE_DX10 SETGT_DX10 SETGE_DX10 SETNE_DX10"),
    (0x10, 1, "FRACT TRUNC CEIL RNDNE FLOOR"),
    (0x15, 2, "ASHR LSHR LSHL"),
    (0x19, 1, "MOV"),
    (0x20, 2, "PRED_SETE PRED_SETGT PRED_SETGE PRED_SETNE"),
    (0x30, 2, "AND_INT OR_INT XOR_INT"),
    (0x33, 1, "NOT_INT"),
    (0x34, 2, "ADD_INT SUB_INT MAX_INT MIN_INT MAX_UINT MIN_UINT"),
    (0x3A, 2, "SETE_INT SETGT_INT SETGE_INT SETNE_INT SETGT_UINT SETGE_UINT"),
    (0x42, 2, "PRED_SETE_INT PRED_SETGT_INT PRED_SETGE_INT PRED_SETNE_INT"),
    (0x50, 1, "FLT_TO_INT"),
    (0x52, 2, "ADDC_UINT SUBB_UINT"),
    (0x54, 0, "GROUP_BARRIER"),
    (0x5B, 2, "MUL_INT24 MULHI_INT24"),
    (0x81, 1, "EXP_IEEE LOG_CLAMPED LOG_IEEE RECIP_CLAMPED"),
    (0x86, 1, "RECIP_IEEE RECIPSQRT_CLAMPED"),
    (0x89, 1, "RECIPSQRT_IEEE"),
    (0x8D, 1, "SIN COS"),
    (0x8F, 2, "MULLO_INT MULHI_INT MULLO_UINT MULHI"),
    (0x9A, 1, "FLT_TO_UINT INT_TO_FLT UINT_TO_FLT"),
    (0xA0, 2, "BFM_INT"),
    (0xA2, 1, "FLT32_TO_FLT16 FLT16_TO_FLT32"),
    (0xAA, 1, "BCNT_INT FFBH_UINT FFBL_INT"),
    (0xB2, 2, "MULHI_UINT24"),
    (0xB5, 2, "MUL_UINT24"),
    (0xCC, 1, "MOVA_INT"),
)
THREE_SOURCES = _runs(
    (0x04, 3, "BFE_UINT BFE_INT BFI_INT FMA MULADD_INT24"),
    (0x0C, 3, "BIT_ALIGN_INT"),
    (0x10, 3, "MULADD_UINT24"),
    (0x14, 3, "MULADD"),
    (0x18, 3, "MULADD_IEEE CNDE CNDGT CNDGE CNDE_INT CNDGT_INT CNDGE_INT"),
)
LDS_ESCAPE = 0x11  # among those with three sources
LDS = _runs(
    (0x00, 2, "LDS_ADD LDS_SUB"),
    (0x05, 2, "LDS_MIN_INT LDS_MAX_INT LDS_MIN_UINT LDS_MAX_UINT LDS_AND LDS_OR LDS_XOR"),
    (0x0D, 2, "LDS_WRITE"),
    (0x10, 3, "LDS_CMPST"),
    (0x12, 2, "LDS_BYTE_WRITE LDS_SHORT_WRITE"),
    (0x20, 2, "LDS_ADD_RET LDS_SUB_RET"),
    (0x25, 2, "LDS_MIN_INT_RET LDS_MAX_INT_RET LDS_MIN_UINT_RET LDS_MAX_UINT_RET"),
    (0x29, 2, "LDS_AND_RET LDS_OR_RET LDS_XOR_RET"),
    (0x2D, 2, "LDS_WRXCHG_RET"),
    (0x30, 3, "LDS_CMPST_RET"),
    (0x32, 1, "LDS_READ_RET"),
    (0x36, 1, "LDS_BYTE_READ_RET LDS_UBYTE_READ_RET LDS_SHORT_READ_RET LDS_USHORT_READ_RET"),
)

CONTROL = {
    1: "TEX",
    2: "VTX",
    5: "END_LOOP",
    6: "LOOP_START_DX10",
    8: "CONTINUE",
    9: "LOOP_BREAK",
    10: "JUMP",
    11: "PUSH",
    13: "ELSE",
    14: "POP",
    32: "CF_END",
    0x56: "MEM_RAT",
    0x57: "MEM_RAT_CACHELESS",
}
ALU_CLAUSES = {8: "ALU", 9: "ALU_PUSH_BEFORE", 10: "ALU_POP_AFTER"}

# By the format of the data.
FETCH_BITS = {0x01: 8, 0x05: 16, 0x0D: 32, 0x1D: 64, 0x22: 128}

STORE_DWORD, MASKED_OR = 0x14, 0x11
ATOMIC_RETURNS = 0x20  # into a buffer of its own, which LLVM never reads
ATOMICS = {
    number: f"ATOMIC_{opcode.name}"
    for number, opcode in _runs(
        (0x02, 1, "XCHG_INT"),
        (0x04, 2, "CMPXCHG_INT"),
        (0x07, 1, "ADD SUB RSUB MIN_INT MIN_UINT MAX_INT MAX_UINT AND OR XOR"),
        (0x12, 1, "INC_UINT DEC_UINT"),
    ).items()
}
