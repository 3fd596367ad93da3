"""What a decoded instruction says. Bytes come from LLVM's assembler, expectations from the manuals."""

from functools import cache

import pytest

from tests.support.assembler import assemble_lines
from wavelane.errors import InputError
from wavelane.isa import TARGETS, Counter, Decoder, Instruction, Kind, Operand, Register, Unit
from wavelane.isa.operands import EXEC, FLAT_SCRATCH, M0, TTMP0, VCC

V, A, S, NUMBER = Kind.VGPR, Kind.AGPR, Kind.SGPR, Kind.INTEGER

OPERANDS = [
    (
        "gfx900",
        "v_add_co_u32 v1, vcc, -3, v2",
        [("vdst", V, 1), ("sdst", S, VCC, 2), ("src0", NUMBER, -3), ("src1", V, 2)],
    ),
    (
        "gfx900",
        "v_madmk_f32 v1, 0.5, 0x4321, v2",
        [("vdst", V, 1), ("src0", Kind.FLOAT, 0.5), ("src1", Kind.LITERAL, 0x4321), ("src2", V, 2)],
    ),
    (
        "gfx900",
        "v_add_f32_e64 v1, -v2, |s3|",
        [("vdst", V, 1), Operand("src0", V, 2, neg=True), Operand("src1", S, 3, abs=True)],
    ),
    ("gfx900", "s_movk_i32 s1, 0xfffe", [("sdst", S, 1), ("simm16", NUMBER, -2)]),
    ("gfx900", "s_cmpk_eq_u32 s1, 0xfffe", [("src0", S, 1), ("simm16", NUMBER, 0xFFFE)]),
    ("gfx900", "s_setreg_imm32_b32 hwreg(1, 0, 1), 3", [("src0", Kind.LITERAL, 3), ("simm16", NUMBER, 1)]),
    ("gfx900", "s_barrier", [("simm16", NUMBER, 0)]),
    ("gfx900", "global_load_dword v1, v2, s[4:5]", [("vdst", V, 1), ("vaddr", V, 2), ("saddr", S, 4, 2)]),
    (
        "gfx900",
        "global_atomic_add v1, v[2:3], v4, off glc",
        [("vdst", V, 1), ("vaddr", V, 2, 2), ("vdata", V, 4)],
    ),
    (
        "gfx900",
        "buffer_load_dword v1, v[2:3], s[4:7], 0 idxen offen",
        [("vdst", V, 1), ("vaddr", V, 2, 2), ("srsrc", S, 4, 4), ("soffset", NUMBER, 0)],
    ),
    ("gfx803", "s_mov_b32 ttmp0, m0", [("sdst", S, TTMP0), ("src0", S, M0)]),
    ("gfx702", "s_mov_b64 flat_scratch, exec", [("sdst", S, FLAT_SCRATCH, 2), ("src0", S, EXEC, 2)]),
    ("gfx942", "ds_read_b64 a[2:3], v1", [("vdst", A, 2, 2), ("vaddr", V, 1)]),
    ("gfx1100", "s_mov_b32 m0, null", [("sdst", S, M0), ("src0", Kind.NULL, 0)]),
    ("gfx1100", "v_cmp_eq_u32 vcc_lo, s1, v2", [("sdst", S, VCC), ("src0", S, 1), ("src1", V, 2)]),
    ("gfx1100", "v_mov_b16 v1.l, v2.h", [("vdst", V, 1), Operand("src0", V, 2, high_half=True)]),
    (
        "gfx1250",
        "s_mov_b64 s[0:1], 0x123456789",
        [("sdst", S, 0, 2), ("src0", Kind.LITERAL64, 0x123456789, 2)],
    ),
]
MODIFIERS = [
    ("gfx600", "s_load_dword s0, s[2:3], 0x3", {"offset": 12}),
    ("gfx702", "s_load_dword s0, s[2:3], 0x1000", {"offset": 0x4000}),
    ("gfx900", "global_store_dword v[0:1], v2, off offset:-8 slc", {"offset": -8, "slc": 1}),
    ("gfx900", "v_pk_add_f16 v0, v1, v2 neg_hi:[0,1]", {"op_sel_hi": 3, "neg_hi": 2}),
    ("gfx906", "v_fma_mix_f32 v0, -v1, |v2|, v3", {"neg_lo": 1, "neg_hi": 2}),
    (
        "gfx900",
        "v_cmp_eq_u32_sdwa vcc, v1, v2 src0_sel:BYTE_0 src1_sel:WORD_1",
        {"sdwa": 1, "dst_sel": 6, "src1_sel": 5},
    ),
    (
        "gfx900",
        "v_mov_b32 v0, v1 row_shr:1",
        {"dpp16": 1, "dpp_ctrl": 0x111, "row_mask": 15, "bank_mask": 15},
    ),
    ("gfx1100", "v_mov_b32 v0, v1 dpp8:[1,2,0,0,0,0,0,0] fi:1", {"dpp8": 1, "lane_selects": 0o21, "fi": 1}),
    ("gfx942", "v_mfma_f32_4x4x1_16b_f32 a[0:3], v0, v1, 0 cbsz:1 blgp:2", {"cbsz": 1, "blgp": 2}),
    ("gfx1201", "global_load_b32 v0, v[2:3], off th:TH_LOAD_NT scope:SCOPE_SYS", {"th": 1, "scope": 3}),
]
ACCESSES = [
    ("gfx900", "v_mac_f32 v0, s1, v2", "v0 s1 v2 exec mode", "v0"),
    ("gfx900", "v_cmpx_eq_u32 vcc, v0, v1", "v0 v1 exec", "vcc exec"),
    ("gfx900", "v_div_fmas_f32 v0, v1, v1, v1", "v1 vcc exec mode", "v0"),
    ("gfx900", "v_readlane_b32 s0, v1, 3", "v1", "s0"),
    ("gfx900", "s_addk_i32 s0, 1", "s0", "s0 scc"),
    ("gfx900", "s_addc_u32 s0, s1, 0", "s1 scc", "s0 scc"),
    ("gfx900", "s_mul_i32 s0, s1, s2", "s1 s2", "s0"),
    ("gfx900", "s_and_saveexec_b64 s[0:1], vcc", "vcc exec", "s0 s1 exec scc"),
    ("gfx900", "s_cbranch_vccz 1", "vcc", ""),
    ("gfx900", "s_setreg_b32 hwreg(HW_REG_MODE, 0, 4), s0", "s0 mode", "mode"),
    ("gfx900", "ds_read_u16_d16 v0, v1", "v0 v1 exec", "v0"),
    ("gfx942", "ds_read_u16_d16 v0, v1", "v1 exec", "v0"),
    ("gfx803", "ds_write_b32 v0, v1", "v0 v1 m0 exec", ""),
    ("gfx900", "scratch_load_dword v0, v1, off", "v1 s102 s103 exec", "v0"),
    ("gfx900", "buffer_atomic_cmpswap v[0:1], off, s[0:3], 0 glc", "v0 v1 s0 s1 s2 s3 exec", "v0"),
    ("gfx1100", "v_cmpx_eq_u32 v0, v1", "v0 v1 exec_lo", "exec_lo"),
    ("gfx1100", "scratch_store_b32 off, v0, off", "v0 flat_scratch exec_lo", ""),
    ("gfx1100", "v_dual_mov_b32 v0, v2 :: v_dual_cndmask_b32 v1, v3, v4", "v2 v3 v4 vcc_lo exec_lo", "v0 v1"),
]
UNITS_AND_COUNTERS = [
    ("gfx600", "buffer_store_dword v0, off, s[0:3], 0", Unit.VMEM, "VM EXP"),
    ("gfx900", "flat_store_dword v[0:1], v2", Unit.VMEM, "VM LGKM"),
    ("gfx900", "s_memtime s[0:1]", Unit.SMEM, "LGKM"),
    ("gfx900", "v_rcp_f32 v0, v1", Unit.TRANSCENDENTAL, ""),
    ("gfx900", "s_setpc_b64 s[0:1]", Unit.BRANCH, ""),
    ("gfx1030", "global_atomic_add v[0:1], v2, off", Unit.VMEM, "VS"),
    ("gfx1030", "global_atomic_add v3, v[0:1], v2, off glc", Unit.VMEM, "VM"),
    ("gfx1201", "ds_load_b32 v0, v1", Unit.LDS, "DS"),
    ("gfx1201", "s_load_b32 s0, s[0:1], 0x0", Unit.SMEM, "KM"),
    ("gfx1250", "global_load_async_to_lds_b32 v0, v[2:3], off", Unit.VMEM, "ASYNC X"),
]
WAITS = [
    ("gfx803", "s_waitcnt vmcnt(3) lgkmcnt(0)", {Counter.VM: 3, Counter.LGKM: 0}),
    ("gfx900", "s_waitcnt vmcnt(40)", {Counter.VM: 40}),
    ("gfx1030", "s_waitcnt lgkmcnt(33)", {Counter.LGKM: 33}),
    ("gfx1030", "s_waitcnt_vscnt null, 2", {Counter.VS: 2}),
    ("gfx1100", "s_waitcnt vmcnt(1) expcnt(2)", {Counter.VM: 1, Counter.EXP: 2}),
    ("gfx1201", "s_wait_loadcnt_dscnt 0x102", {Counter.LOAD: 1, Counter.DS: 2}),
    ("gfx1201", "s_wait_alu 0", {}),
]
INVALID = [
    ("gfx900", "ffffffff", "no such encoding"),
    ("gfx900", "ff0080be", "its literal is cut off"),
    ("gfx900", "d10080be", "operand 209 is reserved"),
    ("gfx900", "010180be", "a pair of SGPRs starts at s1"),
    ("gfx900", "0121fe7f", "a pair of VGPRs starts at v255"),
    ("gfx900", "0105007f", "v_readfirstlane_b32 writes to a constant"),
    ("gfx900", "02030076", "v_fmac_f32 came with gfx906"),
    ("gfx900", "000001d1ff020200", "VOP3 has no literal before gfx10"),
    ("gfx900", "000113d101030200", "v_and_b32 takes no abs"),
    ("gfx900", "fa02007e010001ff", "dpp_ctrl 0x100 is reserved"),
    ("gfx942", "0121027e", "a pair of VGPRs starts at v1"),
]


def decoder_for(name: str) -> Decoder:
    return Decoder(TARGETS[name], TARGETS[name].default_wave_size)


@cache
def assembled(name: str) -> dict[str, bytes]:
    cases = [*OPERANDS, *MODIFIERS, *ACCESSES, *UNITS_AND_COUNTERS, *WAITS]
    lines = [line for target_name, line, *_ in cases if target_name == name]
    return {
        line: encoded for line, _, encoded in assemble_lines(name, TARGETS[name].default_wave_size, lines)
    }


def decode(name: str, line: str) -> Instruction:
    return decoder_for(name).decode(assembled(name)[line], 0, 0)


def registers(names: str) -> set[Register]:
    scalars = {
        "exec": [EXEC, EXEC + 1],
        "vcc": [VCC, VCC + 1],
        "exec_lo": [EXEC],
        "vcc_lo": [VCC],
        "m0": [M0],
    }
    found = set()
    for name in names.split():
        if name in scalars:
            found |= {Register(S, number) for number in scalars[name]}
        elif name[1:].isdigit():
            found.add(Register(V if name[0] == "v" else S, int(name[1:])))
        else:
            found.add(Register(Kind.SPECIAL, name))
    return found


@pytest.mark.parametrize(("name", "line", "operands"), OPERANDS)
def test_operands(name: str, line: str, operands: list[tuple]) -> None:
    assert decode(name, line).operands == tuple(Operand(*operand) for operand in operands)


@pytest.mark.parametrize(("name", "line", "modifiers"), MODIFIERS)
def test_modifiers(name: str, line: str, modifiers: dict[str, int]) -> None:
    assert decode(name, line).modifiers == modifiers


@pytest.mark.parametrize(("name", "line", "reads", "writes"), ACCESSES)
def test_reads_and_writes(name: str, line: str, reads: str, writes: str) -> None:
    instruction = decode(name, line)
    assert (instruction.reads, instruction.writes) == (registers(reads), registers(writes))


@pytest.mark.parametrize(("name", "line", "unit", "counters"), UNITS_AND_COUNTERS)
def test_unit_and_counters(name: str, line: str, unit: Unit, counters: str) -> None:
    instruction = decode(name, line)
    assert (instruction.unit, instruction.counters) == (
        unit,
        {Counter[counter] for counter in counters.split()},
    )


@pytest.mark.parametrize(("name", "line", "waits"), WAITS)
def test_waits(name: str, line: str, waits: dict[Counter, int]) -> None:
    assert decode(name, line).waits == waits


@pytest.mark.parametrize(("name", "code", "why"), INVALID)
def test_invalid_encodings(name: str, code: str, why: str) -> None:
    instruction = decoder_for(name).decode(bytes.fromhex(code), 0, 0)
    assert not instruction.is_valid, why
    assert instruction.encoded == bytes.fromhex(code)[:4]
    assert instruction.text == f".long 0x{bytes.fromhex(code)[3::-1].hex()}"


def test_a_write_back_decodes_with_the_scope_bits_that_clang_sets() -> None:
    instruction = decoder_for("gfx90a").decode(bytes.fromhex("00c0a0e0" + "00000000"), 0, 0)
    assert (instruction.text, instruction.size) == ("buffer_wbl2", 8)


def test_branches_count_dwords_from_the_next_instruction() -> None:
    code = bytes.fromhex("000080bf" + "feff82bf" + "020084bf")  # s_nop; s_branch -2; s_cbranch_scc0 2
    targets = [instruction.branch_target for instruction in decoder_for("gfx900").decode_all(code, 0x100)]
    assert targets == [None, 0x100, 0x114]


def test_a_target_without_wave32_refuses_it() -> None:
    with pytest.raises(InputError, match="gfx900 has no waves of 32 lanes"):
        Decoder(TARGETS["gfx900"], 32)
