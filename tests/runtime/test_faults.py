"""Kernels that go wrong."""

import functools

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import FIRST_TARGETS, assemble, gpu_for

SOURCE = """#define KERNEL extern "C" __global__ void
KERNEL write_at(int, int*, int* data, long index) {
    if (blockIdx.x == 2 && threadIdx.x == 70) data[index] = 1;
}
KERNEL read_at(const int* data, int* out, long index) { out[threadIdx.x] = data[index + threadIdx.x]; }
KERNEL write_const(const int* data) { *(volatile int*)data = 1; }
KERNEL private_at(int* out, int index) { volatile int mine[4] = {}; mine[index] = 1; *out = mine[0]; }
KERNEL atomic_at(char* data, int offset) { atomicAdd((int*)(data + offset), 1); }
KERNEL call(void (*function)()) { function(); }
KERNEL trap() { __builtin_trap(); }
"""

on_first_targets = pytest.mark.parametrize("target", FIRST_TARGETS)


@functools.cache
def module(target):
    return gpu_for(target).compile(source=SOURCE, language="hip")


def ints(count):
    return np.arange(1, count + 1, dtype=np.int32)


@on_first_targets
def test_a_fault_names_everything_and_the_gpu_stays_usable(target):
    kernel, data = module(target)["write_at"], ints(10)
    with pytest.raises(wl.KernelFault) as caught:
        kernel.run(4, 128, [0, None, data, 11])
    wave, lane = divmod(70, kernel.wave_size)
    (store,) = [each for each in module(target).disassemble() if each.address == caught.value.pc]
    message = str(caught.value)
    assert "store" in store.text and store.text in message
    for part in (
        "write_at",
        "4 bytes past the end of argument 2",
        f"group (2, 0, 0), wave {wave}, lane {lane}",
        ":3)",
    ):
        assert part in message
    assert np.array_equal(data, ints(10))
    kernel.run(4, 128, [0, None, data, 9])
    assert data[9] == 1


@pytest.mark.parametrize(
    ("index", "whereabouts"),
    [
        (10, "the first 4 bytes past the end of argument 2"),
        (-3, "12 bytes before the start of argument 2"),
        (1 << 28, "1,073,741,784 bytes past the end of argument 2"),
    ],
)
def test_a_wild_write_names_the_nearest_buffer(index, whereabouts):
    with pytest.raises(wl.KernelFault, match=whereabouts):
        module("gfx942")["write_at"].run(4, 128, [0, ints(10), ints(10), index])


def test_a_null_pointer_is_called_that():
    with pytest.raises(wl.KernelFault, match="8 bytes from a null pointer"):
        module("gfx942")["write_at"].run(4, 128, [0, None, None, 2])


@on_first_targets
def test_reading_a_little_past_the_end_gives_zeros_and_a_warning(target):
    kernel, out = module(target)["read_at"], ints(8)
    (warning,) = kernel.run(1, 8, [ints(10), out, 5]).warnings
    assert list(out) == [6, 7, 8, 9, 10, 0, 0, 0]
    assert "past the end of argument 0" in warning and "3 in all" in warning and "lane 5" in warning
    assert kernel.run(1, 8, [ints(10), out, 1016]).warnings
    for index in (1017, -1):
        with pytest.raises(wl.KernelFault, match="argument 0"):
            kernel.run(1, 8, [ints(10), out, index])


@on_first_targets
def test_a_read_only_view_is_not_written_even_through_a_cast(target):
    data = ints(4)
    view = data[:]
    view.flags.writeable = False
    with pytest.raises(wl.KernelFault, match="read-only"):
        module(target)["write_const"].run(1, 1, [view])
    module(target)["write_const"].run(1, 1, [data[1:]])
    assert list(data) == [1, 1, 3, 4]


@on_first_targets
@pytest.mark.parametrize(
    ("kernel", "arguments", "message"),
    [
        ("private_at", [ints(1), 1000], "private address"),
        ("atomic_at", [ints(4), 2], "not aligned"),
        ("atomic_at", [ints(4), 16], "atomically updated .* past the end"),
        ("call", [0x1234], "no instruction"),
        ("trap", [], "trapped"),
    ],
)
def test_other_faults(target, kernel, arguments, message):
    with pytest.raises(wl.KernelFault, match=message):
        module(target)[kernel].run(1, 1, arguments)


@on_first_targets
def test_an_illegal_instruction_faults_only_when_reached_and_shows_its_bytes(target):
    assemble(target, "s_branch over\n .long 0xffffffff\n over:")["test"].run(1, 1, [])
    faulty = assemble(target, "s_nop 0\n .long 0xfffffffe")
    with pytest.raises(wl.KernelFault, match="illegal instruction fe ff ff ff") as caught:
        faulty["test"].run(1, 1, [])
    assert caught.value.pc == faulty.disassemble()[1].address


def test_an_unsupported_instruction_is_listed_and_raises_when_reached():
    body = "s_cmp_eq_u32 s2, 1\n s_cbranch_scc0 over\n exp mrt0 v0, v0, v0, v0\n over:"
    with_export = assemble("gfx900", body)
    assert with_export.unsupported() == ["exp"]
    with_export["test"].run(1, 1, [])
    with pytest.raises(wl.Unsupported, match=r"0x[0-9a-f]+: exp mrt0"):
        with_export["test"].run(2, 1, [])


@pytest.mark.parametrize(
    ("target", "body", "message"),
    [
        ("gfx900", "v_mov_b32 v8, 0", "uses v8, but its descriptor allocates only 8"),
        ("gfx900", "s_set_gpr_idx_on 7, gpr_idx(DST)\n v_mov_b32 v1, 0", "indexed register 8"),
        ("gfx1100", "s_mov_b32 m0, -2\n v_movreld_b32 v1, 0", "indexed register"),
        ("gfx1100", "s_mov_b32 m0, 200\n s_movreld_b32 s1, 0", "indexed register 201"),
        ("gfx900", "s_branch 20000", "no instruction"),
    ],
)
def test_a_kernel_cannot_reach_past_its_registers_or_code(target, body, message):
    with pytest.raises(wl.KernelFault, match=message):
        assemble(target, body, next_free_vgpr=8)["test"].run(1, 1, [])


def test_an_instruction_with_an_unsupported_operand_is_listed_too():
    assert assemble("gfx900", "s_sendmsg sendmsg(MSG_GS_DONE, GS_OP_NOP)").unsupported() == ["s_sendmsg"]
    assert assemble("gfx900", "s_sendmsg sendmsg(MSG_INTERRUPT)").unsupported() == []
