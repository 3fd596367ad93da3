"""A quick set of random programs gives the host's results, and keeps reaching every feature."""

import multiprocessing
import re
import sys
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import wavelane as wl
from tests.checks.planted import on
from tests.support.objdump import needs_llvm
from tools.random_programs.__main__ import main
from tools.random_programs.dialects import FAMILIES, Build, Flush
from tools.random_programs.disassembly import compare_with_objdump
from tools.random_programs.host import run_on_host
from tools.random_programs.layout import Shape
from tools.random_programs.miscompilations import Miscompilation, known_miscompilations
from tools.random_programs.program import Program, generate
from tools.random_programs.sweep import Outcome, sweep
from wavelane.isa.targets import ALL_TARGETS, TARGETS

pytestmark = [
    pytest.mark.thorough,
    pytest.mark.skipif(sys.platform != "linux", reason="the host's side is built as an ELF library"),
]

CHIPS = ("vega64", "mi300x", "rx7900xtx")
SEEDS = range(50)
OTHER_TARGETS = [name for name in TARGETS if name not in ("gfx900", "gfx942", "gfx1100")]
FEW_SEEDS = (0, 2, 10, 14)  # of only two builds, since each build starts the compiler again
WAVE64 = FAMILIES["gfx900"].dialect()

# Each word is a pattern that the text of some instruction must start with.
ON_EVERY_CHIP = {
    "carries": r"v_add_co_u32 v_(addc_co|add_co_ci)_u32 v_(subb_co|sub_co_ci)_u32 s_addc_u32",
    "multiplication": r"v_mul_lo_u32 v_mul_hi_u32 v_mul_hi_i32 v_mad_u64_u32 "
    r"v_m.._[iu]32_[iu]24 v_mul_lo_u16",
    "integer division": r"v_rcp_iflag_f32",
    "shifts and rotates": r"v_lshlrev_b16 v_ashrrev_i32 v_lshrrev_b64 v_alignbit_b32",
    "bit fields and counts": r"v_bfe_u32 v_bfe_i32 v_bfi_b32 v_bcnt v_bfrev v_(ffbh|clz) "
    r"v_(ffbl|ctz) v_perm_b32",
    "saturation": r"v_(add|sub)\w*_[iu]16.*clamp v_(add|sub)\w+32.*clamp",
    "min, max and median": r"v_min_[iu] v_max_[iu] v_(min|max)3_[iu] v_med3_[iu] "
    r"v_m(in|ax)_f(16|32) v_m(in|ax)_f64",
    "float arithmetic": r"v_add_f16 v_add_f32 v_add_f64 v_mul_f16 v_mul_f32 v_mul_f64 v_fma\w*_f16 v_fma_f32",
    "exact division": r"v_div_fixup_f16 v_div_scale_f32 v_div_fmas_f32 v_div_scale_f64 v_div_fmas_f64",
    "exact square root": r"v_sqrt_f16 v_(sqrt|rsq)_f32 v_rsq_f64",
    "rounding and exponents": r"v_floor v_ceil v_trunc v_rndne v_ldexp v_frexp_mant v_frexp_exp",
    "comparisons": r"v_cmp_class v_cmp_.._f16 v_cmp_n.._f32 v_cmp_.._f64 v_cmp_.._[iu]16 v_cmp_.._i64",
    "conversions": r"v_cvt_f16_f32 v_cvt_f32_f64 v_cvt_f64_f32 v_cvt_f64_[iu]32 "
    r"v_cvt_[iu]32_f32 v_cvt_f16_[iu]16",
    "packed math": r"v_pk_\w+_f16 v_pk_\w+_u16 v_pk_\w+_i16 v_pk_.*op_sel",
    "denormal modes": r"s_(setreg|denorm_mode)",
    "scalar unit": r"s_mul_hi s_bfe s_lshl_b64 s_m(in|ax) s_cselect s_cmp_lt s_load_(dwordx8|b256)",
    "control flow": r"s_and_saveexec s_cbranch_execz s_cbranch_execnz s_cbranch_scc s_cbranch_vcc",
    "calls": r"s_getpc_b64 s_swappc_b64 s_setpc_b64 v_writelane_b32",
    "register indexing": r"s_set_gpr_idx_on|v_movrel",
    "scratch": r"scratch_store|buffer_store.*s\[0:3\] scratch_load|buffer_load.*s\[0:3\]",
    "flat": r"flat_load flat_store flat_atomic s_mov.*src_shared_base s_mov.*src_private_base",
    "widths": r"global_load_(sbyte|i8) global_load_(ushort|u16) global_store_(byte|b8) "
    r"global_load_(dwordx4|b128)",
    "raw buffers": r"buffer_load_(dwordx[234]|b64|b96|b128) buffer_store_(dwordx[234]|b64|b96|b128)",
    "LDS": r"s_barrier ds_(read|load)_.8 ds_(write|store)_b16 ds_(write|store)_b128 ds_(read2|load_2addr)",
    "LDS atomics": r"ds_(add|sub|and|or|xor|min|max)_[bui]32 ds_\w+_rtn_.32 "
    r"ds_\w+_rtn_.64 ds_cmpst ds_add\w*_f32",
    "global atomics": r"global_atomic_add global_atomic_\w+(x2|64) global_atomic_cmpswap "
    r"global_atomic.*(glc|sc0)",
    "lanes": r"v_mov_b32_dpp v_(add|sub|and|or|xor)\w+_dpp ds_bpermute ds_swizzle "
    r"v_readlane v_readfirstlane v_mbcnt",
}
ON_SOME_CHIPS = {
    "vega64": {"SDWA": r"v_\w+_sdwa", "unfused multiply-add": r"v_ma[cd]_f32", "d16": r"\w+_d16_hi"},
    "mi300x": {
        "SDWA": r"v_\w+_sdwa",
        "packed floats": r"v_pk_\w+_f32",
        "float atomics": r"global_atomic_add_f",
        "spills": r"v_accvgpr_write",
    },
    "rx7900xtx": {"VOPD": r"v_dual_", "row permutes": r"v_permlanex?16 v_mov.*dpp8", "cmpx": r"v_cmpx"},
}
IN_THE_SOURCE = {
    "hidden arguments": r"=\sGROUP_COUNT =\sGROUP_SIZE =\sGRID_SIZE",
    "control flow": r"switch continue; break; return;",
    "calls": r"depth\s-\s1 _functions\d+\[ FUNCTION\sRecord",
    "program-scope data": r"_table\d+\[\( _variable\d+\[2\s\*",
    "arguments": r"=\srecord\. =\sarg_ dynamic_lds",
    "cross-lane steps": r"BALLOT READ_LANE READ_FIRST_LANE",
}


@pytest.fixture(scope="module")
def outcomes() -> dict[str, list[Outcome]]:
    gpus = {chip: wl.Gpu(chip) for chip in CHIPS}
    everything = list(sweep(list(gpus.values()), SEEDS))
    return {chip: [outcome for outcome in everything if outcome.gpu is gpu] for chip, gpu in gpus.items()}


@pytest.fixture(scope="module")
def few_outcomes(request) -> list[Outcome]:
    """On the targets whose tests were selected."""
    tests = [each for each in request.session.items if "few_outcomes" in each.fixturenames]
    return list(sweep([wl.Gpu(each.callspec.params["target"]) for each in tests], FEW_SEEDS))


def assert_all_agree(outcomes: list[Outcome], seeds: Iterable[int], folder: Path) -> None:
    assert sorted(outcome.program.seed for outcome in outcomes) == list(seeds)
    reports = [outcome.report(folder) for outcome in outcomes if outcome.failure]
    assert not reports, "\n\n".join(reports)


def missing_from(text: str, features: dict[str, str], prefix: str = "") -> list[str]:
    return [
        f"{feature}: {pattern}"
        for feature, patterns in features.items()
        for pattern in patterns.split()
        if not re.search(f"{prefix}({pattern})", text, re.MULTILINE)
    ]


def written_by_hand(*statements: str) -> Program:
    lines = [
        "KERNEL(seed0, ) {",
        "const u32 item = GROUP_ID(x) * 256 + LOCAL_ID(x);",
        "VAR(GLOBAL u64 *, trace); VAR(f64, v0); VAR(f16, v1); VAR(f32, v2); VAR(f32, v3);",
        f"BEGIN trace = traces + item * {len(statements)};",
        *statements,
        "END }",
    ]
    return Program(0, "seed0", Build(2, Flush.NONE), WAVE64, Shape((2,), (256,)), len(statements), lines)


@pytest.mark.parametrize("chip", CHIPS)
def test_the_gpu_agrees_with_the_host(outcomes, chip, tmp_path):
    assert_all_agree(outcomes[chip], SEEDS, tmp_path)


@pytest.mark.parametrize("target", OTHER_TARGETS)
def test_every_other_target_agrees_with_the_host(few_outcomes, target, tmp_path):
    assert_all_agree([each for each in few_outcomes if each.unit.target == target], FEW_SEEDS, tmp_path)


def test_cayman_agrees_with_the_host(tmp_path):
    assert_all_agree(list(sweep([wl.Gpu("hd6970")], range(12))), range(12), tmp_path)


@on("gfx900", exhaustive=["gfx942", "gfx1100"])
def test_regions_agree_with_the_host(target):
    assert main(["--gpu", target, "--count", "2", "--engine", "regions"]) == 0


@pytest.mark.parametrize("chip", CHIPS)
def test_the_quick_set_reaches_every_kind_of_instruction(outcomes, chip):
    reached = frozenset().union(*(outcome.mnemonics for outcome in outcomes[chip]))
    binaries = {outcome.binary for outcome in outcomes[chip] if outcome.binary}
    texts = {each.text for binary in binaries for each in binary.instructions if each.mnemonic in reached}
    assert not missing_from("\n".join(texts), ON_EVERY_CHIP | ON_SOME_CHIPS[chip], prefix="^")


@needs_llvm
@pytest.mark.parametrize("chip", CHIPS)
def test_the_disassembly_agrees_with_llvm(outcomes, chip):
    binaries = {outcome.binary for outcome in outcomes[chip]}
    assert not [complaint for binary in binaries if (complaint := compare_with_objdump(binary))]


def test_the_quick_set_has_what_no_mnemonic_shows():
    programs = [generate(seed, WAVE64) for seed in SEEDS]
    assert not missing_from("".join(program.text for program in programs), IN_THE_SOURCE)
    assert {program.build for program in programs} == {Build(n, flush) for n in range(4) for flush in Flush}
    assert {len(program.shape.groups) for program in programs} == {1, 2, 3}
    assert {program.shape.group_items % 64 == 0 for program in programs} == {True, False}


def test_every_target_has_a_dialect():
    assert FAMILIES.keys() == ALL_TARGETS.keys()


def test_programs_have_no_undefined_behaviour():
    programs = [generate(seed, WAVE64) for seed in SEEDS if Build.for_seed(seed).flush is Flush.NONE][:8]
    sanitised = ["-O1", "-fsanitize=undefined,float-cast-overflow", "-fsanitize-trap=all"]
    # A finding is a trap, so it gets a process of its own.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        checked = pool.submit(run_on_host, programs, sanitised)
        for plain, other in zip(run_on_host(programs), checked.result(), strict=True):
            np.testing.assert_array_equal(plain.after.traces, other.after.traces)


def test_the_host_converts_halves_as_numpy_does():
    program = written_by_hand(
        "v1 = canonical_f16(in->f64s[item]); TRACE(u16, v1);",
        "v1 = canonical_f16(in->f32s[item]); TRACE(u16, v1);",
        "v2 = canonical_f32(in->f16s[item]); TRACE(u32, v2);",
    )
    (run,) = run_on_host([program])
    for entry, (pool, result) in enumerate((("f64s", "2"), ("f32s", "2"), ("f16s", "4"))):
        given = run.before.inputs[pool][0, : program.shape.items]
        with np.errstate(over="ignore", invalid="ignore"):
            wanted = given.astype(f"f{result}").view(f"u{result}")
        np.testing.assert_array_equal(run.after.traces[~np.isnan(given), entry], wanted[~np.isnan(given)])


@pytest.fixture
def guilty(monkeypatch) -> str:
    """A statement on which the two sides disagree. Every seed gives a program that holds it."""
    statement = "v3 = item == 70 ? WRONG_ON_THE_GPU(v2) : v2; TRACE(u32, v3);"
    program = written_by_hand("v2 = item; TRACE(u32, v2);", statement, "v0 = v3; TRACE(u64, v0);")
    definition = [
        "#ifdef __cplusplus",
        "#define WRONG_ON_THE_GPU +",
        "#else",
        "#define WRONG_ON_THE_GPU -",
        "#endif",
    ]
    program = replace(program, lines=[*definition, *program.lines])
    monkeypatch.setattr("tools.random_programs.sweep.generate", lambda seed, dialect: program)
    return statement


def test_a_mismatch_names_its_statement_and_keeps_the_source(guilty, tmp_path, capsys):
    assert main(["--gpu", "vega64", "--count", "1", "--keep", str(tmp_path)]) == 1

    report = capsys.readouterr().out
    assert "seed 0 on gfx900" in report
    assert "work-item 70 (group 0, wave 1, lane 6)" in report
    assert "gpu:  0xc28c0000 (f32 -70.0)\n  host: 0x428c0000 (f32 70.0)\n  v2 = 0x428c0000" in report
    line = int(re.search(r"line (\d+): v3 =", report)[1])
    assert (tmp_path / "seed0-gfx900-wave64.cl").read_text().splitlines()[line - 1] == guilty


@pytest.mark.parametrize(
    ("target", "symptom", "tally"),
    [
        ("gfx900", "v3 = item", "0 agree, 0 failed, 1 known miscompiled [0]"),
        ("gfx900", "v2 = item", "0 agree, 1 failed [0]"),
        ("gfx906", "v3 = item", "0 agree, 1 failed [0]"),
    ],
)
@pytest.mark.usefixtures("guilty")
def test_a_known_miscompilation_excuses_only_itself(target, symptom, tally, monkeypatch, tmp_path, capsys):
    known = [Miscompilation(0, [target], 64, symptom, "it negates")]
    monkeypatch.setattr("tools.random_programs.miscompilations.known_miscompilations", lambda: known)
    status = main(["--gpu", "vega64", "--count", "1", "--keep", str(tmp_path)])
    assert f"gfx900: {tally}" in capsys.readouterr().out
    assert status == ("1 failed" in tally)


def test_the_known_miscompilations_name_real_targets():
    for known in known_miscompilations():
        assert all(known.wave_size in FAMILIES[target].wave_sizes for target in known.targets)
