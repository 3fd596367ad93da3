"""Branches, calls, the end of a wave, and instructions that must change nothing."""

import itertools

import pytest

import wavelane as wl
from tests.support.assembly import one_wave
from tests.support.lockstep import lockstep, mnemonics, targets_with
from wavelane.engine.state import Status
from wavelane.isa import TARGETS
from wavelane.isa.operands import EXEC, VCC

CONDITIONS = {
    "s_branch": lambda state: True,
    "s_cbranch_scc0": lambda state: not state.scc,
    "s_cbranch_scc1": lambda state: state.scc,
    "s_cbranch_vccz": lambda state: not state.s(VCC, state.lanes // 32),
    "s_cbranch_vccnz": lambda state: state.s(VCC, state.lanes // 32),
    "s_cbranch_execz": lambda state: not state.exec,
    "s_cbranch_execnz": lambda state: state.exec,
    "s_cbranch_cdbg.*": lambda state: False,  # no debugger is attached
}
# Mnemonics, and operands for them.
WITHOUT_EFFECT = {
    """v_nop ds_nop v_pipeflush v_clrexcp s_wakeup s_wait_idle s_icache_inv s_ttracedata s_dcache_(inv|wb).*
    s_gl1_inv buffer_(wb|inv|gl).* global_(inv|wb|wbinv)""": "",
    """s_nop s_clause s_delay_alu s_version s_setprio.* s_waitcnt s_waitcnt_depctr s_wait_(?!idle).* s_sleep
    s_monitor_sleep s_inst_prefetch s_set_inst_prefetch_distance s_(in|de)cperflevel s_ttracedata_imm
    s_wakeup_barrier""": "1",
    "s_sethalt s_setkill": "0",
    "s_trap": "3",
    "s_sleep_var": "s4",
    "s_waitcnt_.*cnt": "null, 0",
    "s_dcache_discard.*": "s[4:5], 64",
    "s_atc_probe": "7, s[4:5], 64",
    "s_atc_probe_buffer": "7, s[4:7], 64",
    "s_prefetch_(data|inst)": "s[4:5], 64, s8, 7",
    "s_prefetch_.*_pc_rel": "64, s8, 7",
    "s_buffer_prefetch_data": "s[4:7], 64, s8, 7",
    "flat_prefetch_b8": "v[2:3]",
    "global_prefetch_b8": "v[2:3], off offset:64",
}
DEPTH_SHIFT = 29


@pytest.mark.parametrize(("target", "wave_size"), [*((target, None) for target in TARGETS), ("gfx1030", 64)])
def test_branches(target, wave_size):
    cases = {
        f"{mnemonic} {distance}": (is_taken, distance)
        for pattern, is_taken in CONDITIONS.items()
        for mnemonic in mnemonics(target, pattern)
        for distance in (1, -1)
    }
    with lockstep(target, cases, wave_size=wave_size) as bench:
        state = bench.random_state()
        for line, (is_taken, distance) in cases.items():
            for scc, vcc, active in ((0, 0, 1), (1, 1 << 31, 0), (0, 1 << 63, 1 << 32), (1, 0, 0)):
                state.scc = scc
                state.set_s(VCC, vcc, 2)
                state.set_s(EXEC, active, 2)
                with bench.executing(line, state):
                    state.pc += 4 * distance * bool(is_taken(state))


@pytest.mark.parametrize("target", TARGETS)
def test_jumps_and_calls(target):
    operands = {
        "s_get_?pc_.64": "s[8:9]",
        "s_set_?pc_.64": "s[8:9]",
        "s_swap_?pc_.64": "s[8:9], s[8:9]",
        "s_call_.64": "s[8:9], -2",
    }
    lines = [f"{name} {text}" for pattern, text in operands.items() for name in mnemonics(target, pattern)]
    with lockstep(target, lines) as bench:
        for line in lines:
            state, callee = bench.random_state(), bench.address_of[lines[0]] + 4
            state.set_s(8, callee, 2)
            with bench.executing(line, state):
                state.set_s(8, callee if "set" in line else state.pc, 2)
                state.pc = state.pc - 8 if "call" in line else state.pc if "get" in line else callee


def test_adding_to_the_program_counter():
    distances = {"s[8:9]": -12, "-4": -4, "0x1000": 0x1000, "-400": -400, "0x100000000": 1 << 32}
    with lockstep("gfx1250", [f"s_add_pc_i64 {operand}" for operand in distances]) as bench:
        for operand, distance in distances.items():
            state = bench.random_state()
            state.set_s(8, -12, 2)
            with bench.executing(f"s_add_pc_i64 {operand}", state):
                state.pc += distance


@pytest.mark.parametrize("target", TARGETS)
def test_waits_hints_and_cache_controls_change_nothing(target):
    lines = [
        f"{mnemonic} {operands}"
        for patterns, operands in WITHOUT_EFFECT.items()
        for mnemonic in mnemonics(target, "|".join(patterns.split()))
    ]
    with lockstep(target, lines) as bench:
        state = bench.random_state()
        for line in lines:
            with bench.executing(line, state):
                pass


@pytest.mark.parametrize("target", TARGETS)
def test_the_end_of_a_wave(target):
    lines = mnemonics(target, "s_endpgm.*")
    with lockstep(target, lines) as bench:
        for line in lines:
            state = bench.random_state()
            with bench.executing(line, state) as wave:
                state.pc = bench.address_of[line]
                assert wave.wave.status is Status.DONE


@pytest.mark.parametrize("target", TARGETS)
def test_traps_and_halts_are_faults(target):
    causes = {"s_trap 2": "trapped", "s_sethalt 1": "halted", "s_sendmsghalt 1": "halted"}
    causes |= dict.fromkeys(mnemonics(target, "s_code_end|v_illegal"), "illegal")
    with lockstep(target, causes) as bench:
        for line, cause in causes.items():
            bench.refuses(line, bench.random_state(), wl.KernelFault, cause)


@pytest.mark.parametrize("line", ["s_rfe_b64 s[8:9]", "ds_gws_sema_v gds", "ds_ordered_count v1, v2 gds"])
def test_what_kernels_have_no_use_for_is_unsupported(line):
    with lockstep("gfx900", [line]) as bench:
        bench.refuses(line, bench.random_state(), wl.Unsupported, line.split()[0])


@pytest.mark.parametrize("target", targets_with("s_cbranch_join"))
def test_a_fork_runs_its_smaller_side_first_and_a_join_the_other(target):
    forks, join = (
        ["s_cbranch_i_fork s[40:41], 1", "s_cbranch_g_fork s[40:41], s[42:43]"],
        "s_cbranch_join s44",
    )
    with lockstep(target, [*forks, join]) as bench:
        for fork, passing in itertools.product(forks, (0, 0x3, 0xF0, 0x7F, 0xFF)):
            state, taken = bench.random_state(), bench.address_of[fork] + 8
            state.exec, outer = 0xFF, state.mode | 2 << DEPTH_SHIFT
            state.mode = outer
            state.set_s(40, passing | 1 << 40 | taken << 64 | 2 << 128, 5)
            sides = [(passing, taken), (0xFF & ~passing, taken - 4)]
            sides = sorted((side for side in sides if side[0]), key=lambda side: side[0].bit_count())
            with bench.executing(fork, state, passing):
                state.exec, state.pc = sides[0]
                if len(sides) == 2:
                    state.set_s(8, sides[1][0] | sides[1][1] << 64, 4)
                    state.mode += 1 << DEPTH_SHIFT
            for side in sides[1:]:
                with bench.executing(join, state, "the first time"):
                    (state.exec, state.pc), state.mode = side, outer
            with bench.executing(join, state, "the last time"):
                pass


@pytest.mark.parametrize("target", targets_with("s_subvector_loop_begin"))
def test_a_subvector_loop_runs_once_for_each_half_with_active_lanes(target):
    body = """
        s_subvector_loop_begin s4, done
        again: s_mov_b64 s[10:11], s[8:9]
        s_mov_b64 s[8:9], exec
        s_subvector_loop_end s4, again
        done:
    """
    for active, passes in {0: [], 5: [5], 6 << 32: [6 << 32], 6 << 32 | 5: [6 << 32, 5]}.items():
        with one_wave(target, body, wave_size=64) as wave:
            wave.sgprs[8:12], wave.sgprs[EXEC : EXEC + 2] = 0, divmod(active, 1 << 32)[::-1]
            wave.finish()
            assert wave.sgprs[8:12].view("u8").tolist() == [*passes, 0, 0][:2]
            assert wave.wave.exec == active
