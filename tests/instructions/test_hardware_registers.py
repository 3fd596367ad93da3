"""MODE, the other hardware registers, clocks and messages."""

import pytest

import wavelane as wl
from tests.support.assembly import assemble, one_wave
from tests.support.lockstep import (
    LDS_BYTES,
    PRIVATE_BASE,
    SHARED_BASE,
    generation,
    lockstep,
    mnemonics,
    targets_with,
)
from wavelane.isa import TARGETS
from wavelane.isa.operands import VCC

MODE, STATUS, LDS_ALLOC = 1, 2, 6


def with_field(word, start, length, value):
    mask = (1 << length) - 1 << start
    return word & ~mask | value << start & mask


@pytest.mark.parametrize("target", TARGETS)
def test_fields_of_mode(target):
    writes = {
        f"s_setreg_b32 hwreg({MODE}, 2, 4), s4": (2, 4, 0x35),
        f"s_setreg_imm32_b32 hwreg({MODE}, 23, 1), 3": (23, 1, 3),
    }
    if generation(target) >= 10:
        writes |= {"s_round_mode 0x19": (0, 4, 9), "s_denorm_mode 0x16": (4, 4, 6)}
    reads = {
        f"s_getreg_b32 s5, hwreg({MODE}, {start}, {length})": (start, length)
        for start, length in ((0, 32), (3, 3))
    }
    with lockstep(target, [*writes, *reads]) as bench:
        for write, field in writes.items():
            state = bench.random_state()
            state.set_s(4, 0x35)
            with bench.executing(write, state):
                state.mode = with_field(state.mode, *field)
            for read, (start, length) in reads.items():
                with bench.executing(read, state):
                    state.set_s(5, state.mode >> start & (1 << length) - 1)


@pytest.mark.parametrize("target", ["gfx600", "gfx942", "gfx1100", "gfx1201"])
def test_status_follows_the_wave(target):
    line, has_trap_handler, is_valid = f"s_getreg_b32 s5, hwreg({STATUS})", 1 << 6, 1 << 16
    with lockstep(target, [line]) as bench:
        for scc, vcc, active in ((0, 0, 1), (1, 4, 0)):
            state = bench.random_state()
            state.scc, state.exec = scc, active
            state.set_s(VCC, vcc, 2)
            with bench.executing(line, state):
                flags = scc * (generation(target) < 12) | (not active) << 9 | (not vcc) << 10
                state.set_s(5, flags | has_trap_handler | is_valid)


@pytest.mark.parametrize(
    ("target", "field", "value"),
    [
        ("gfx900", "15, 0, 16", PRIVATE_BASE >> 48),
        ("gfx900", "15, 16, 16", SHARED_BASE >> 48),
        ("gfx942", f"{LDS_ALLOC}, 12, 9", LDS_BYTES // 256),
        ("gfx942", "7", 0),  # IB_STS: no access is pending
        ("gfx1250", "28, 6, 4", 0),  # IB_STS2: in no cluster
    ],
)
def test_constant_registers(target, field, value):
    line = f"s_getreg_b32 s5, hwreg({field})"
    with lockstep(target, [line]) as bench:
        state = bench.random_state()
        with bench.executing(line, state):
            state.set_s(5, value)


@pytest.mark.parametrize(
    ("target", "line"),
    [
        ("gfx900", "s_getreg_b32 s5, hwreg(HW_REG_TBA_LO)"),
        ("gfx1010", "s_getreg_b32 s5, hwreg(HW_REG_TRAPSTS)"),
        ("gfx1010", "s_setreg_imm32_b32 hwreg(HW_REG_FLAT_SCR_HI), 1"),
        ("gfx1201", "s_getreg_b32 s5, hwreg(15)"),
        ("gfx900", "s_sendmsg 3"),
    ],
)
def test_what_is_not_modelled_is_unsupported(target, line):
    with lockstep(target, [line]) as bench:
        bench.refuses(line, bench.random_state(), wl.Unsupported)


def test_the_scheduling_mode_changes_no_result():
    line = "s_setreg_imm32_b32 hwreg(26, 0, 2), 2"
    with lockstep("gfx1250", [line]) as bench, bench.executing(line, bench.random_state()):
        pass


@pytest.mark.parametrize(
    ("target", "line", "is_index"),
    [
        ("gfx1010", "s_get_waveid_in_workgroup s5", True),
        ("gfx900", "s_getreg_b32 s5, hwreg(4)", False),
        ("gfx1201", "s_getreg_b32 s5, hwreg(23)", False),
    ],
)
def test_the_waves_of_a_group_have_different_numbers(target, line, is_index):
    kernel = assemble(target, line, next_free_vgpr=8)["test"]
    with kernel.stepping(1, 6 * kernel.wave_size, [], observe=False) as stepper:
        for wave in stepper.group.waves:
            stepper.step(wave)
        numbers = [int(wave.sgprs[5]) for wave in stepper.group.waves]
    assert numbers == list(range(6)) if is_index else len(set(numbers)) == 6


@pytest.mark.parametrize("target", TARGETS)
def test_clocks_advance(target):
    readers = [
        f"{name} s[{{0}}:{{0}}+1]" for name in mnemonics(target, "s_mem(real)?time|s_get_shader_cycles_u64")
    ]
    readers += ["s_getreg_b32 s[{0}], hwreg(29)"] * (
        target in ("gfx1030", "gfx1100", "gfx1151", "gfx1201", "gfx1250")
    )
    if generation(target) >= 11:
        readers += ["s_sendmsg_rtn_b32 s[{0}], 131", "s_sendmsg_rtn_b64 s[{0}:{0}+1], 131"]
    body = "\n".join(
        reader.format(8 + 4 * index + later) for index, reader in enumerate(readers) for later in (0, 2)
    )
    with one_wave(target, body) as wave:
        wave.finish()
        times = wave.sgprs[8 : 8 + 4 * len(readers)].view("u8").reshape(-1, 2)
        assert (times[:, 0] < times[:, 1]).all()


@pytest.mark.parametrize("target", TARGETS)
def test_messages_leave_the_wave_as_it_was(target):
    lines = ["s_sendmsg sendmsg(MSG_INTERRUPT)", *["s_sendmsg 3"] * (generation(target) >= 11)]
    with lockstep(target, lines) as bench:
        for line in lines:
            with bench.executing(line, bench.random_state()):
                pass


@pytest.mark.parametrize("target", targets_with("s_setvskip"))
def test_vskip_passes_over_vector_instructions_alone(target):
    switch, skipped, scalar = (
        "s_setvskip s4, 35",
        ["v_mov_b32 v1, 0", "ds_write_b32 v2, v3"],
        "s_mov_b32 s5, 7",
    )
    with lockstep(target, [switch, *skipped, scalar]) as bench:
        state = bench.random_state()
        state.fill_v(2, [0] * 64)
        state.set_s(4, 1 << 3)
        with bench.executing(switch, state):
            state.mode |= 1 << 28
        for line in skipped:
            with bench.executing(line, state):
                pass
        with bench.executing(scalar, state):
            state.set_s(5, 7)
        state.set_s(4, ~(1 << 3))
        with bench.executing(switch, state):
            state.mode &= ~(1 << 28)
        with bench.executing(skipped[0], state):
            state.fill_v(1, [0] * 64)


@pytest.mark.parametrize("target", targets_with("s_alloc_vgpr"))
@pytest.mark.parametrize(
    ("block", "count", "before", "after"),
    [(16, 128, 0, 1), (16, 129, 1, 0), (32, 0x200 + 256, 0, 1), (0, 16, 0, 0), (0, 500, 1, 1)],
)
def test_a_wave_can_allocate_eight_blocks_of_registers_if_it_was_launched_so(
    target, block, count, before, after
):
    with one_wave(target, "s_alloc_vgpr s4") as wave:
        wave.state.vgpr_block, wave.sgprs[4], wave.state.scc = block, count, before
        wave.finish()
        assert wave.state.scc == after
