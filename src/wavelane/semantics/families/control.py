"""Branches, calls, and the instructions that change only timing."""

from collections.abc import Callable

from wavelane.isa.operands import VCC
from wavelane.semantics.apply.operands import uniform, write_uniform
from wavelane.semantics.language import I64, U64, Bool, when
from wavelane.semantics.registry import instruction
from wavelane.semantics.wave import Step, Stop, Wave

_DEBUG_TRAP = 3

_CONDITIONS: dict[str, Callable[[Wave], Bool]] = {
    "s_branch": lambda wave: Bool(True),
    "s_cbranch_scc0": lambda wave: ~wave.scc,
    "s_cbranch_scc1": lambda wave: wave.scc,
    "s_cbranch_vccz": lambda wave: wave.read_mask(VCC) == 0,
    "s_cbranch_vccnz": lambda wave: wave.read_mask(VCC) != 0,
    "s_cbranch_execz": lambda wave: wave.exec == 0,
    "s_cbranch_execnz": lambda wave: wave.exec != 0,
}


@instruction(" ".join(_CONDITIONS))
def branch(wave: Wave, step: Step) -> None:
    with when(_CONDITIONS[step.mnemonic](wave)):
        wave.branch()


@instruction("s_getpc_b64 s_get_pc_i64")
def get_address(wave: Wave, step: Step) -> None:
    write_uniform(wave, step["sdst"], wave.next_address)


@instruction("s_setpc_b64 s_set_pc_i64", falls_through=False)
def jump(wave: Wave, step: Step) -> None:
    wave.jump(uniform(wave, step["src0"], U64))


@instruction(falls_through=False)
def s_add_pc_i64(wave: Wave, step: Step) -> None:
    wave.jump(wave.next_address + uniform(wave, step["src0"], I64).to(U64))


@instruction("s_swappc_b64 s_swap_pc_i64")
def call_indirect(wave: Wave, step: Step) -> None:
    callee = uniform(wave, step["src0"], U64)
    get_address(wave, step)
    wave.jump(callee)


@instruction("s_call_b64 s_call_i64")
def call(wave: Wave, step: Step) -> None:
    get_address(wave, step)
    wave.branch()


@instruction("s_endpgm s_endpgm_saved s_endpgm_ordered_ps_done", falls_through=False)
def end(wave: Wave, step: Step) -> None:
    wave.end()


@instruction(fixes_immediates=True)
def s_trap(wave: Wave, step: Step) -> None:
    """With no debugger attached, a debug trap returns at once."""
    trap = int(step["simm16"].constant) & 0xFF
    if trap != _DEBUG_TRAP:
        wave.stop(Stop.TRAP, trap)


@instruction("s_sethalt s_setkill", fixes_immediates=True)
def halt(wave: Wave, step: Step) -> None:
    if int(step["simm16"].constant) & 1:
        wave.stop(Stop.HALT)


@instruction("s_code_end v_illegal", falls_through=False)
def illegal(wave: Wave, step: Step) -> None:
    wave.stop(Stop.ILLEGAL_INSTRUCTION)


@instruction("s_sleep s_sleep_var s_monitor_sleep")
def sleep(wave: Wave, step: Step) -> None:
    wave.give_way()


# Each instruction completes before the next begins, so waits, hints and priorities have nothing to do here.
# No debugger is attached, so the branches on its flags are never taken.
@instruction(
    """s_nop v_nop ds_nop v_pipeflush v_clrexcp s_clause s_delay_alu s_version s_wakeup s_setprio
    s_setprio_inc_wg s_waitcnt s_waitcnt_depctr s_waitcnt_expcnt s_waitcnt_lgkmcnt s_waitcnt_vmcnt
    s_waitcnt_vscnt s_wait_alu s_wait_idle s_wait_event s_wait_bvhcnt s_wait_dscnt s_wait_expcnt s_wait_kmcnt
    s_wait_loadcnt s_wait_loadcnt_dscnt s_wait_samplecnt s_wait_storecnt s_wait_storecnt_dscnt s_wait_xcnt
    s_wait_asynccnt s_wait_tensorcnt s_icache_inv s_inst_prefetch s_set_inst_prefetch_distance s_incperflevel
    s_decperflevel s_ttracedata s_ttracedata_imm s_wakeup_barrier
    s_cbranch_cdbgsys s_cbranch_cdbguser s_cbranch_cdbgsys_or_user s_cbranch_cdbgsys_and_user"""
)
def no_effect(wave: Wave, step: Step) -> None:
    pass
