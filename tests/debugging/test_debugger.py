"""The debugger's Python interface."""

import functools
import re

import numpy as np
import pytest

import wavelane as wl
from tests.checks.planted import GCN, RDNA, each_family
from tests.support.assembly import assemble, gpu_for

SOURCE = """\
#include <hip/hip_runtime.h>
__device__ __noinline__ int tripled(int value) {
    return 3 * value;  // callee
}
extern "C" __global__ void mirror(const int* in, int* out) {
    __shared__ int slice[128];
    const int item = blockIdx.x * 128 + threadIdx.x;
    slice[threadIdx.x] = tripled(in[item]);  // call
    __syncthreads();  // barrier
    out[item] = slice[127 - threadIdx.x];  // result
}
extern "C" __global__ void overrun(int* out) { out[threadIdx.x + 1] = 1; }
extern "C" __global__ void relay(int* turn, int* order) {
    if (threadIdx.x) return;
    while (atomicAdd(turn, 0) != gridDim.x - 1 - blockIdx.x) {}
    order[blockIdx.x] = atomicAdd(turn, 1);
}
extern "C" __global__ void greet(int* out) {
    printf("hello\\n");
    *out = 1;  // after greeting
}
extern "C" __global__ void copy(const int* in, int* out) { out[threadIdx.x] = in[threadIdx.x] + 1; }
"""
LINES = {
    found[1]: number
    for number, text in enumerate(SOURCE.splitlines(), 1)
    if (found := re.search("// (.*)", text))
}
COUNTING = """
    s_mov_b32 s4, 0
    v_mov_b32 v1, 0
  again:
    s_add_u32 s4, s4, 1
    v_add_f32 v1, 0.5, v1
    s_cmp_lt_u32 s4, 5
    s_cbranch_scc1 again
  done:
    v_cvt_f64_u32 v[2:3], v0
    v_mov_b32 v4, 0x3c00c000
    s_mov_b32 exec_lo, 5
    v_mov_b32 v1, 7
"""
GROUPS, ITEMS = 3, 128


@functools.cache
def kernels(target=GCN):
    return gpu_for(target).compile(source=SOURCE, language="hip")


@pytest.fixture
def arrays():
    return [np.arange(1, GROUPS * ITEMS + 1, dtype=np.int32), np.zeros(GROUPS * ITEMS, np.int32)]


def mirrored(values):
    return 3 * values.reshape(-1, ITEMS)[:, ::-1].ravel()


@pytest.fixture
def mirror(arrays):
    with kernels()["mirror"].debug(GROUPS, ITEMS, arrays) as debugger:
        yield debugger


@pytest.fixture
def counting():
    with assemble(GCN, COUNTING)["test"].debug(2, 128, []) as debugger:
        yield debugger


@each_family
def test_a_launch_that_is_stopped_everywhere_computes_what_it_should(target, arrays):
    kernel = kernels(target)["mirror"]
    with kernel.debug(GROUPS, ITEMS, arrays) as debugger:
        point, seen = debugger.break_at(LINES["result"]), set()
        while (stop := debugger.resume()).reason == "breakpoint":
            assert debugger.position.line == LINES["result"]
            seen.add((debugger.position.group[0], debugger.position.wave))
        assert (stop.reason, debugger.findings) == ("end", [])
        instructions = debugger.instructions
    np.testing.assert_array_equal(arrays[1], mirrored(arrays[0]))
    assert seen == {(group, wave) for group in range(GROUPS) for wave in range(ITEMS // kernel.wave_size)}
    assert point.hits == len(seen) * len(point.pcs)
    assert instructions == kernel.run(GROUPS, ITEMS, arrays).instructions


def test_a_label_stops_the_chosen_wave_on_every_pass(counting):
    counting.break_at("again", group=1, wave=1)
    for passes in range(5):
        assert counting.resume().reason == "breakpoint"
        assert (counting.position.group, counting.position.wave) == ((1, 0, 0), 1)
        assert counting.register("s4") == passes
        assert counting.register("v1", np.float32).tolist() == [passes / 2] * 64
    assert counting.resume().reason == "end"


def test_a_temporary_breakpoint_at_an_address_and_deleting(counting):
    done = counting.places.labels["done"]
    counting.break_at(hex(done), temporary=True)
    counting.delete(counting.break_at("again").number)
    assert (counting.resume().reason, counting.position.pc) == ("breakpoint", done)
    assert (counting.breakpoints, counting.resume().reason) == ({}, "end")


def test_registers_in_other_types_and_under_exec(counting):
    counting.select(0, 1)
    counting.break_at("done")
    counting.resume()
    counting.stepi(4)
    assert counting.register("v[2:3]", np.float64).tolist() == list(range(64, 128))
    assert counting.register("v4", np.float16).tolist() == [[-2, 1]] * 64
    assert counting.register("exec") == 0xFFFF_FFFF_0000_0005
    assert counting.position.lanes == (0, 2, *range(32, 64))
    assert counting.register("v1")[:3].tolist() == [7, np.float32(2.5).view(np.uint32), 7]


def test_stepping_moves_one_wave_until_it_needs_the_others(mirror, arrays):
    entry = mirror.position.pc
    mirror.stepi(3)
    assert [each.pc == entry for each in mirror.waves] == [False, True]
    while mirror.next().reason == "step":
        assert mirror.position.wave == 0
    assert mirror.position.state == "ended"
    np.testing.assert_array_equal(mirror.memory("out", 64), mirrored(arrays[0])[:64])
    np.testing.assert_array_equal(mirror.memory("lds", ITEMS, np.int32), 3 * arrays[0][:ITEMS])


@pytest.mark.parametrize(("action", "enters"), [("step", True), ("next", False)])
def test_step_enters_a_call_and_next_does_not(mirror, action, enters):
    lines = set()
    while getattr(mirror, action)().reason == "step":
        lines.add(mirror.position.line)
    assert {LINES["call"], LINES["result"]} <= lines
    assert (LINES["callee"] in lines) == enters


@pytest.mark.parametrize(
    ("location", "on", "culprit"),
    [("out[300]", "write", (2, 0, 44)), ("in[200]", "read", (1, 1, 8)), ("lds[70]", "write", (0, 1, 6))],
)
def test_a_watchpoint_names_the_lane(mirror, location, on, culprit):
    mirror.watch(location, on=on)
    stop = mirror.resume()
    group, wave, lane = culprit
    assert (stop.reason, stop.access.group[0], stop.access.wave, stop.access.lanes) == (
        "watchpoint",
        group,
        wave,
        (lane,),
    )
    assert (stop.old != stop.new) == (on == "write")
    assert mirror.resume().reason == "end"


def test_going_back_restores_registers_lds_and_memory(mirror):
    def state():
        """The other wave's half of the LDS is left out, as that wave runs in between."""
        registers = [mirror.register(name).tolist() for name in ("v[0:3]", "s[0:15]")]
        return mirror.position.pc, registers, [mirror.memory(name, 64).tolist() for name in ("lds", "out")]

    history = [state()]
    while mirror.stepi().reason == "step":
        history.append(state())
    assert history[-1][-1] != history[0][-1]
    for earlier in reversed(history):
        assert mirror.reverse_stepi().reason == "step"
        assert state() == earlier
    assert mirror.reverse_stepi().reason == "start"


def test_going_back_a_line_undoes_a_step(mirror):
    positions = [mirror.position]
    for _ in range(5):
        mirror.step()
        positions.append(mirror.position)
    for earlier in reversed(positions[:-1]):
        mirror.reverse_step()
        assert mirror.position == earlier


def test_starting_again_restores_the_arrays(mirror, arrays):
    mirror.resume()
    mirror.restart()
    assert not arrays[1].any()
    assert mirror.resume().reason == "end"
    np.testing.assert_array_equal(arrays[1], mirrored(arrays[0]))


def test_a_finding_stops_after_its_instruction_and_again_after_going_back():
    with kernels()["overrun"].debug(1, 64, [np.zeros(64, np.int32)]) as debugger:
        for _ in range(2):
            (finding,) = debugger.resume().findings
            assert (finding.kind, finding.lanes) == ("out-of-bounds", (63,))
            debugger.reverse_stepi()
            assert (debugger.position.pc, debugger.findings) == (finding.pc, [])


def test_unwritten_memory_is_unwritten_again_after_a_restart():
    gpu = gpu_for(GCN)
    buffer = gpu.alloc(64, np.int32)
    with kernels()["copy"].debug(1, 64, [buffer, buffer]) as debugger:
        for _ in range(2):
            assert [finding.kind for finding in debugger.resume().findings] == ["uninitialized"]
            debugger.restart()


def test_a_breakpoint_hides_no_finding():
    body = "v_add_f32 v1, v7, v7\nhere:\nv_cmp_lt_f32 vcc, 0, v1\ns_cbranch_vccz there\ns_nop 0\nthere:"
    with assemble(GCN, body)["test"].debug(1, 64, []) as debugger:
        debugger.break_at("here")
        assert debugger.resume().reason == "breakpoint"
        assert [finding.kind for finding in debugger.resume().findings] == ["uninitialized"]


def test_without_the_checker_a_fault_stops_before_its_instruction():
    out = np.zeros(64, np.int32)
    with kernels()["overrun"].debug(1, 64, [out], check=False) as debugger:
        stop = debugger.resume()
        assert isinstance(stop.error, wl.KernelFault)
        assert (stop.reason, debugger.position.pc) == ("fault", stop.error.pc)
        assert not out.any()


@pytest.mark.parametrize("action", ["resume", "step"])
def test_groups_that_wait_for_later_ones_make_progress(action):
    turn, order = np.zeros(1, np.int32), np.zeros(5, np.int32)
    with kernels()["relay"].debug(5, 64, [turn, order], max_instructions=100_000) as debugger:
        while getattr(debugger, action)().reason == "step":
            pass
        assert debugger.resume().reason == "end"
    assert order.tolist() == [4, 3, 2, 1, 0]


def test_an_endless_loop_stops_at_the_limit():
    with assemble(RDNA, "loop: s_branch loop")["test"].debug(1, 32, [], max_instructions=10_000) as debugger:
        assert (debugger.resume().reason, debugger.instructions) == ("hang", 10_000)


def test_printing_is_seen_as_it_happens_and_undone():
    with kernels()["greet"].debug(1, 1, [np.zeros(1, np.int32)]) as debugger:
        debugger.watch("out")
        debugger.resume()
        assert debugger.printed == "hello\n"
        debugger.restart()
        assert debugger.printed == ""


def test_a_trace_lists_each_instruction_with_its_results(counting):
    trace = list(counting.trace())
    assert len(trace) == 2 + 5 * 4 + 4 + 1
    assert [each.results for each in trace if each.instruction.startswith("s_add")] == [
        {"s4": count, "scc": 0} for count in range(1, 6)
    ]
    assert trace[-2].lanes == (0, 2, *range(32, 64))


@pytest.mark.parametrize(
    ("action", "message"),
    [
        (lambda debugger: debugger.break_at("mirrr"), "did you mean 'mirror'"),
        (lambda debugger: debugger.break_at("0x1"), "no instruction"),
        (lambda debugger: debugger.break_at(999), "no code at or after"),
        (lambda debugger: debugger.break_at(8, group=3), "no group 3"),
        (lambda debugger: debugger.select((0, 1)), "no group"),
        (lambda debugger: debugger.select(0, 2), "no wave 2"),
        (lambda debugger: debugger.register("v300"), "no v300"),
        (lambda debugger: debugger.register("v1", np.float64), "no whole number"),
        (lambda debugger: debugger.memory("out[383]", 2), "inside one allocation"),
        (lambda debugger: debugger.memory("lds[128]"), "512 bytes of LDS"),
        (lambda debugger: debugger.memory("out", 1, object), "Python objects"),
        (lambda debugger: debugger.delete(9), "no breakpoint 9"),
    ],
)
def test_bad_input(mirror, action, message):
    with pytest.raises(wl.InputError, match=message):
        action(mirror)


def test_a_closed_debugger_refuses(arrays):
    with kernels()["mirror"].debug(1, ITEMS, arrays) as debugger:
        pass
    for action in (debugger.resume, debugger.restart, debugger.stepi, lambda: debugger.memory("out")):
        with pytest.raises(wl.InputError, match="closed"):
            action()
