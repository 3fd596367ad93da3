"""A timed launch fails as `run` does, and leaves the Gpu usable.

WAVELANE_FUZZ=N tries N times as many mutants.
"""

import os
import random
import signal

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import FIRST_TARGETS, assemble
from tests.support.profiles import checked, repeated, small_gpu, small_kernel, with_pointer

SCALE = int(os.environ.get("WAVELANE_FUZZ", "1"))
# Far more than it takes to recognise a deadlock, so that missing one fails a test instead of hanging it.
PATIENCE = 20_000_000
GUARD = 4096

POLL = """
    again: global_load_dword v2, v1, s[4:5] glc
    s_waitcnt vmcnt(0)
    v_readfirstlane_b32 s6, v2
    s_cmp_lg_u32 s6, 1
    s_cbranch_scc1 again
"""
FAILURES = {
    "wild load": ("v_mov_b32 v1, 0x100000\nglobal_load_dword v2, v1, s[4:5]", wl.KernelFault),
    "wild store": ("global_store_dword v1, v2, s[4:5] offset:4", wl.KernelFault),
    "misaligned atomic": ("global_atomic_add v1, v2, s[4:5] offset:1", wl.KernelFault),
    "trap": ("s_nop 0\ns_trap 2", wl.KernelFault),
    "illegal word": ("s_nop 0\n.long 0xffffffff", wl.KernelFault),
    "jump to data": ("s_setpc_b64 s[4:5]", wl.KernelFault),
    "jump between words": ("s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, 2\ns_setpc_b64 s[4:5]", wl.KernelFault),
    "branch out of the code": ("s_branch 20000", wl.KernelFault),
    "register beyond the descriptor": ("v_mov_b32 v200, 0", wl.KernelFault),
    "image that reports missing pages": ("image_load v[2:3], v1, s[8:15] dmask:1 tfe", wl.Unsupported),
    "branch to itself": ("again: s_branch again", wl.Hang),
}


def word():
    return np.zeros(1, np.uint32)


def message_of(error, launch, *args, **options):
    with pytest.raises(error) as raised:
        launch(*args, **options)
    return str(raised.value)


def check_like_new(gpu):
    used, new = (small_kernel("gfx900", "s_barrier", gpu=each) for each in (gpu, small_gpu("gfx900")))
    assert used.profile(50, 256, []).to_dict() == new.profile(50, 256, []).to_dict()


@pytest.mark.parametrize("name", FAILURES)
def test_errors_are_those_of_run(name):
    (body, error), gpu = FAILURES[name], small_gpu("gfx900")
    kernel, launch = small_kernel("gfx900", with_pointer("gfx900", body), gpu=gpu), (1, 64, [word()])
    timed = message_of(error, kernel.profile, *launch, max_instructions=PATIENCE)
    assert timed == message_of(error, kernel.run, *launch)
    check_like_new(gpu)


def test_tolerated_accesses_give_the_warnings_of_run():
    body = "global_load_dword v2, v1, s[4:5] offset:4\nds_read_b32 v2, v1 offset:4096"
    kernel, data = small_kernel("gfx900", with_pointer("gfx900", body)), word()
    warnings = checked(kernel.profile(1, 64, [data])).warnings
    assert len(warnings) == 2 and warnings == kernel.run(1, 64, [data]).warnings


def test_the_instruction_limit_is_exact():
    kernel = small_kernel("gfx900", "s_nop 0\n" * 9)
    assert kernel.profile(500, 128, [], max_instructions=10_000).instructions == 10_000
    for limit in (0, 4, 9_999):
        with pytest.raises(wl.Hang, match=f"limit of {limit:,} instructions"):
            kernel.profile(500, 128, [], max_instructions=limit)


def test_a_split_barrier_that_nobody_signals():
    kernel = small_kernel("gfx1201", "s_barrier_wait -1")
    timed = message_of(wl.Hang, kernel.profile, 1, 64, [])
    assert "barrier that can never complete" in timed and timed == message_of(wl.Hang, kernel.run, 1, 64, [])


def test_a_named_barrier_with_too_few_members():
    body = "s_mov_b32 m0, 0x30001\ns_barrier_join m0\ns_barrier_signal m0\ns_barrier_wait 1"
    with pytest.raises(wl.Hang, match=r"deadlocked(.|\n)*s_barrier_wait"):
        small_kernel("gfx1250", body, named_barrier_count=1).profile(1, 64, [], max_instructions=PATIENCE)


def test_polling_for_ever_says_how_many_groups_have_not_started():
    kernel = small_kernel("gfx900", with_pointer("gfx900", POLL))
    groups = kernel.occupancy(256).groups + 3
    with pytest.raises(wl.Hang, match=r"deadlocked.*3 more groups do not fit"):
        kernel.profile(groups, 256, [word()], max_instructions=PATIENCE)


def test_a_deadlock_of_many_groups_is_found_in_few_laps():
    """The limit leaves each wave 300 laps."""
    kernel = small_kernel("gfx900", with_pointer("gfx900", POLL), {"cus": 32})
    with pytest.raises(wl.Hang, match="deadlocked"):
        kernel.profile(1280, 64, [word()], max_instructions=1280 * 5 * 300)


def test_one_wave_spins_while_the_others_wait_at_a_barrier():
    body = f"v_readfirstlane_b32 s6, v0\ns_cmp_lg_u32 s6, 0\ns_cbranch_scc1 meet\n{POLL}\nmeet: s_barrier"
    kernel = small_kernel("gfx900", with_pointer("gfx900", body))
    with pytest.raises(wl.Hang, match=r"deadlocked(.|\n)*at the barrier"):
        kernel.profile(2, 256, [word()], max_instructions=PATIENCE)


@pytest.mark.parametrize("target", ["gfx900", "gfx1100"])
def test_a_deadlock_in_which_the_oldest_waves_take_every_turn(target):
    kernel = small_kernel(target, "again:\n" + "v_mov_b32 v1, 0\n" * 30 + "s_branch again")
    with pytest.raises(wl.Hang, match="deadlocked"):
        kernel.profile(100, 256, [], max_instructions=PATIENCE)


def test_waves_that_saturate_the_lds_with_polls_let_the_youngest_release_them():
    body = """
        v_lshlrev_b32 v1, 7, v0
        v_and_b32 v1, 0x1fff, v1
        v_readfirstlane_b32 s4, v0
        s_cmp_lg_u32 s4, 960
        s_cbranch_scc1 again
        s_sleep 20
        v_mov_b32 v2, 77
        ds_write_b32 v1, v2
        again: ds_read_b32 v2, v1
        ds_read_b32 v3, v1
        ds_read_b32 v4, v1
        s_waitcnt lgkmcnt(0)
        v_readfirstlane_b32 s4, v2
        s_cmp_lg_u32 s4, 77
        s_cbranch_scc1 again
    """
    kernel = small_kernel("gfx900", body, group_segment_fixed_size=8192)
    assert checked(kernel.profile(1, 1024, [], max_instructions=PATIENCE)).counters["SQ_WAVES"] == 16


def test_groups_that_spin_while_another_counts_are_not_stuck():
    body = f"""
        s_cmp_lg_u32 s2, 2
        s_cbranch_scc1 poll
        {repeated("", 400_000).replace("again", "count")}
        v_mov_b32 v2, 1
        global_store_dword v1, v2, s[4:5]
        poll: {POLL}
    """
    flag = word()
    profile = checked(small_kernel("gfx900", with_pointer("gfx900", body)).profile(5, 64, [flag]))
    assert flag[0] == 1 and profile.instructions > 1_200_000


@pytest.mark.parametrize(
    ("load", "store"),
    [
        ("ds_read_b32 v2, v1", "ds_write_b32 v1, v2"),
        ("global_load_dword v2, v1, s[4:5]", "global_store_dword v1, v2, s[4:5]"),
    ],
    ids=["LDS", "global"],
)
def test_a_loop_that_counts_in_memory_alone_is_not_stuck(load, store):
    body = f"""
        v_mov_b32 v2, 0
        {store}
        again: {load}
        s_waitcnt 0
        v_add_u32 v2, 1, v2
        {store}
        v_cmp_ne_u32 vcc, 100000, v2
        v_mov_b32 v2, 0
        s_cbranch_vccnz again
    """
    kernel = small_kernel("gfx900", with_pointer("gfx900", body), group_segment_fixed_size=4)
    assert kernel.profile(1, 64, [word()]).instructions == 3 + 2 + 7 * 100_000 + 1


def test_a_wait_for_the_clock_is_not_stuck_although_its_registers_repeat():
    body = """
        s_memtime s[6:7]
        s_waitcnt lgkmcnt(0)
        again: s_memtime s[4:5]
        s_waitcnt lgkmcnt(0)
        s_sub_u32 s4, s4, s6
        s_lshr_b32 s4, s4, 23
        s_cbranch_scc0 again
    """
    assert small_kernel("gfx900", body).profile(1, 64, []).cycles > 1 << 23


def test_a_matrix_instruction_without_a_rate_names_the_parameter():
    body = "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[8:15], v[0:7]"
    with pytest.raises(wl.Unsupported, match=r"set matrix\.f16"):
        small_kernel("gfx1100", body, {"matrix.f16": 0}).profile(1, 32, [])


def test_progress_counts_up_to_the_whole_grid():
    reports = []
    small_kernel("gfx900", "s_barrier").profile(50_000, 64, [], progress=reports.append)
    finished = [report.finished_groups for report in reports]
    assert len(set(finished)) > 2 and finished == sorted(finished)
    assert reports[-1] == (50_000, 50_000, 100_000)


def test_an_interrupt_stops_an_endless_kernel():
    gpu = small_gpu("gfx900")
    kernel = small_kernel("gfx900", "again: s_add_u32 s4, s4, 1\ns_branch again", gpu=gpu)

    def interrupt(progress):
        if progress.instructions > 100_000:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(KeyboardInterrupt):
        kernel.profile(100, 64, [], max_instructions=PATIENCE, progress=interrupt)
    check_like_new(gpu)


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_mutated_instruction_words(target):
    body = """
        v_lshlrev_b32 v1, 2, v0
        global_load_dword v2, v1, s[4:5]
        s_waitcnt vmcnt(0)
        ds_write_b32 v1, v2
        s_barrier
        s_sleep 1
        global_store_dword v1, v2, s[4:5]
    """
    gpu, chance, outcomes = small_gpu(target), random.Random(target), set()
    body = with_pointer(target, repeated(body, 2))
    module = assemble(target, body, gpu=gpu, group_segment_fixed_size=512)
    original = module.build.code_object
    code = b"".join(instruction.encoded for instruction in module.disassemble()[:15])
    for _ in range(25 * SCALE):
        mutant, memory = bytearray(original), bytearray(b"\xa5" * (512 + 2 * GUARD))
        mutant[original.index(code) + chance.randrange(len(code))] ^= 1 << chance.randrange(8)
        data = np.frombuffer(memory, np.uint8, 512, GUARD)
        try:
            checked(gpu.load(bytes(mutant))["test"].profile(3, 128, [data], max_instructions=20_000))
            outcomes.add(wl.Profile)
        except wl.Error as error:
            outcomes.add(type(error))
        assert memory[:GUARD] == memory[-GUARD:] == b"\xa5" * GUARD
    assert {wl.Profile, wl.KernelFault} <= outcomes
