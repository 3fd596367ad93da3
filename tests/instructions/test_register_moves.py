"""Moves that exchange registers, or choose them at run time."""

import pytest

import wavelane as wl
from tests.support.lockstep import lockstep, mnemonics, registers, targets_with
from tests.support.memory_model import Pattern
from wavelane.isa import TARGETS
from wavelane.isa.operands import M0

DESTINATION, SOURCE = 20, 8
# For each form, a value of M0 and how far that moves the destination and the source.
FORMS = {
    "movrels": (6, 0, 6),
    "movreld": (6, 6, 0),
    "movrelsd": (6, 6, 6),
    "movrelsd_2": (0xFC04_FC06, 4, 6),
    "swaprel": (0xFC04_FC06, 4, 6),
    "swap": (6, 0, 0),
}
INDEXING = 1 << 27


@pytest.mark.parametrize("target", TARGETS)
def test_relative_moves_and_swaps(target):
    cases = {}
    for form, effect in FORMS.items():
        for mnemonic in mnemonics(target, f"[sv]_{form}_b(32|64)"):
            file, dwords = mnemonic[0], int(mnemonic[-2:]) // 32
            cases[f"{mnemonic} {registers(file, DESTINATION, dwords)}, {registers(file, SOURCE, dwords)}"] = (
                dwords,
                *effect,
            )
    with lockstep(target, cases) as bench:
        for line, (dwords, m0, to_destination, to_source) in cases.items():
            state = Pattern("consecutive", "some").state(bench)
            state.set_s(M0, m0)
            destination, source = DESTINATION + to_destination, SOURCE + to_source
            with bench.executing(line, state):
                if line.startswith("s_"):
                    state.set_s(destination, state.s(source, dwords), dwords)
                for lane in state.active * line.startswith("v_"):
                    old = state.v(destination, lane)
                    state.set_v(destination, lane, state.v(source, lane))
                    if "swap" in line:
                        state.set_v(source, lane, old)


@pytest.mark.parametrize(
    "line", ["v_movrels_b32 v20, v8", "v_movreld_b32 v20, v8", "s_movreld_b64 s[20:21], s[8:9]"]
)
def test_an_index_beyond_the_registers_faults(line):
    with lockstep("gfx803", [line]) as bench:
        for m0 in (248, 1 << 31):
            state = bench.random_state()
            state.set_s(M0, m0)
            bench.refuses(line, state, wl.KernelFault, "indexed register")


@pytest.mark.parametrize("target", targets_with("v_swap_b16"))
def test_swapping_halves(target):
    # As words, since not every assembler takes the names of halves. Bit 7 of a register picks the high one.
    pairs = [((1, 0), (2, 1)), ((1, 1), (2, 1)), ((3, 1), (3, 0))]
    cases = {f".long {0x7E00_CD00 | (a[0] | a[1] << 7) << 17 | b[0] | b[1] << 7}": (a, b) for a, b in pairs}
    with lockstep(target, cases) as bench:
        for line, places in cases.items():
            state = Pattern("consecutive", "some").state(bench)
            with bench.executing(line, state):
                for lane in state.active:
                    values = [state.v(register, lane) >> 16 * half & 0xFFFF for register, half in places]
                    for (register, half), value in zip(places, values[::-1], strict=True):
                        state.set_v(
                            register,
                            lane,
                            state.v(register, lane) & 0xFFFF_0000 >> 16 * half | value << 16 * half,
                        )


@pytest.mark.parametrize("target", targets_with("s_set_gpr_idx_on"))
def test_indexing_mode_shifts_the_operands_that_m0_enables(target):
    xor = f"v_xor_b32 v{DESTINATION}, v{SOURCE}, v2"
    # What each line makes of M0 and of the mode, and then the shifts of the destination and the two sources.
    steps = {
        "s_set_gpr_idx_on s4, gpr_idx(SRC0)": (0xFFFF_1F05, INDEXING, 0, 5, 0),
        "s_set_gpr_idx_idx 3": (0xFFFF_1F03, INDEXING, 0, 3, 0),
        "s_set_gpr_idx_mode gpr_idx(SRC1,DST)": (0xFFFF_AF03, INDEXING, 3, 0, 3),
        "s_set_gpr_idx_off": (0xFFFF_AF03, 0, 0, 0, 0),
    }
    with lockstep(target, [xor, *steps]) as bench:
        state = bench.random_state()
        state.set_s(M0, -1)
        state.set_s(4, 0x105)
        for line, (m0, mode, destination, first, second) in steps.items():
            with bench.executing(line, state):
                state.set_s(M0, m0)
                state.mode = state.mode & ~INDEXING | mode
            with bench.executing(xor, state, f"after {line}"):
                values = [state.v(SOURCE + first, lane) ^ state.v(2 + second, lane) for lane in range(64)]
                state.fill_v(DESTINATION + destination, values)
