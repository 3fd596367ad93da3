"""The work-group's barrier, whole and split, and named barriers."""

import contextlib

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import assemble
from tests.support.lockstep import lockstep, targets_with
from wavelane.isa.operands import M0

NAMED = {"named_barrier_count": 1}  # in fours


class Group:
    """Waves that a test takes through a kernel in an order of its choosing."""

    def __init__(self, stepper):
        self._stepper, self.waves = stepper, stepper.group.waves

    def advance(self, index, count=1):
        """Whether the wave got past that many instructions, or the barrier among them."""
        wave = self.waves[index]
        for _ in range(count):
            before = wave.state.pc
            if wave.can_run:
                self._stepper.step(wave)
            if wave.state.pc == before:
                return False
        return wave.can_run


@contextlib.contextmanager
def group_of(target, waves, body, **directives):
    kernel = assemble(target, body + "\ns_nop 0", next_free_vgpr=256, **directives)["test"]
    with kernel.stepping(1, waves * kernel.wave_size, [], observe=False) as stepper:
        yield Group(stepper)


def barrier_state(members, signals, allocated=0):
    return 1 | members << 4 | signals << 16 | allocated // 4 << 24


@pytest.mark.parametrize("target", targets_with("s_barrier"))
def test_no_wave_passes_until_the_others_have_arrived_or_ended(target):
    with group_of(target, 3, "s_barrier\ns_cbranch_scc1 1\ns_barrier") as group:
        assert [group.advance(0), group.advance(2), group.advance(1)] == [False, False, True]
        group.waves[1].state.scc = 1
        assert [group.advance(0, 2), group.advance(2, 2)] == [False, False]
        group.advance(1, 3)
        assert [wave.can_run for wave in group.waves] == [True, False, True]


@pytest.mark.parametrize("target", targets_with("s_barrier_wait"))
def test_a_split_barrier_waits_for_signals_alone(target):
    body = "s_barrier_signal_isfirst -1\ns_get_barrier_state s4, -1\ns_barrier_wait -1\n"
    with group_of(target, 3, body + "s_barrier_signal -1\ns_barrier_wait -1") as group:
        assert [group.advance(1, 3), group.advance(0, 2), group.advance(2, 2)] == [False, True, True]
        assert [wave.state.scc for wave in group.waves] == [0, 1, 0]
        assert [wave.sgprs[4] for wave in group.waves] == [barrier_state(3, signals) for signals in (2, 1, 0)]
        assert [group.advance(1, 2), group.advance(0, 3), group.advance(2, 3)] == [False, False, True]


@pytest.mark.parametrize("target", targets_with("s_barrier_wait"))
def test_barriers_that_a_wave_does_not_have_do_nothing(target):
    """It is alone in its group, in no cluster and in no trap handler."""
    lines = [
        f"s_barrier_{verb} {number}" for verb in ("wait", "signal_isfirst") for number in (-1, -2, -3, 0, 1)
    ]
    lines += ["s_barrier_init m0", "s_barrier_join m0", "s_barrier_leave"]
    with lockstep(target, lines) as bench:
        for line in lines:
            state = bench.random_state()
            state.scc = 0
            state.set_s(M0, 2 << 16 | 1)
            with bench.executing(line, state):
                pass


def test_a_named_barrier_completes_with_as_many_signals_as_it_has_members():
    body = """
        s_mov_b32 m0, 0x20003
        s_barrier_init m0
        s_barrier_join 3
        s_barrier_signal_isfirst 3
        s_get_barrier_state s4, m0
        s_barrier_wait 1
        s_barrier_wait 1
    """
    with group_of("gfx1250", 4, body, **NAMED) as group:
        assert [group.advance(index, 3) for index in (0, 1, 2)] == [True] * 3
        assert [group.advance(0, 3), group.advance(2, 3), group.advance(0)] == [False, True, True]
        assert [(group.waves[index].state.scc, group.waves[index].sgprs[4]) for index in (0, 2)] == [
            (1, barrier_state(2, 1, allocated=4)),
            (0, barrier_state(2, 0, allocated=4)),
        ]
        assert not group.advance(0), "a completion serves one wait"
        assert group.advance(1, 3), "a wave hears of a completion that it had no part in"


def test_leaving_a_named_barrier_can_complete_it():
    body = """
        s_mov_b32 m0, 0x20001
        s_barrier_join m0
        s_cbranch_scc1 leave
        s_barrier_signal m0
        s_barrier_wait 1
        leave: s_barrier_leave
    """
    with group_of("gfx1250", 2, body, **NAMED) as group:
        group.waves[1].state.scc = 1
        assert [group.advance(0, 5), group.advance(1, 4), group.advance(0, 2)] == [False, True, True]
        assert [wave.state.scc for wave in group.waves] == [1, 0]


def test_named_barriers_start_afresh_in_each_group():
    body = """
        s_load_b64 s[0:1], s[0:1], 0
        s_get_barrier_state s4, 2
        s_barrier_signal -1
        s_barrier_wait -1
        s_barrier_signal 2
        v_mov_b32 v0, ttmp9
        v_mov_b32 v1, s4
        global_store_b32 v0, v1, s[0:1] scale_offset
    """
    states = np.zeros(5, np.uint32)
    assemble("gfx1250", body, kernarg_size=8, **NAMED)["test"].run(5, 64, [states])
    assert states.tolist() == [barrier_state(0, 0, allocated=4)] * 5


def test_waiting_for_a_signal_that_never_comes_is_a_hang():
    kernel = assemble(
        "gfx1250", "s_mov_b32 m0, 0x30001\ns_barrier_join m0\ns_barrier_signal m0\ns_barrier_wait 1", **NAMED
    )
    with pytest.raises(wl.Hang, match=r"deadlocked(.|\n)*s_barrier_wait"):
        kernel["test"].run(1, 64, [])
