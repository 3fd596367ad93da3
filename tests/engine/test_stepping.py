"""What the cycle model, the checker and the debugger need from the engine."""

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import FIRST_TARGETS, assemble, gpu_for, one_wave
from wavelane.engine.state import Direction, Status
from wavelane.isa import Counter, Kind, Register, Unit
from wavelane.isa.operands import EXEC, M0, SCC, VCC
from wavelane.semantics.wave import Scope, Space

REVERSE = """
extern "C" __global__ void reverse(const int* in, int* out) {
    __shared__ int staged[128];
    staged[threadIdx.x] = in[threadIdx.x] * 3;
    __syncthreads();
    out[threadIdx.x] = staged[127 - threadIdx.x];
}
"""

on_first_targets = pytest.mark.parametrize("target", FIRST_TARGETS)


def step_each_in_turn(stepper, most_steps=None):
    """Yields each wave's number, the address of its instruction, and what that accessed."""
    steps = 0
    while runnable := [wave for wave in stepper.group.waves if wave.can_run]:
        for wave in runnable:
            if steps == most_steps:
                return
            steps += 1
            yield wave.state.index, stepper.pc(wave), stepper.step(wave)


@pytest.fixture
def arrays():
    return np.arange(128, dtype=np.int32), np.zeros(128, np.int32)


@on_first_targets
def test_single_steps_follow_the_disassembly_and_give_the_result(target, arrays):
    module = gpu_for(target).compile(source=REVERSE, language="hip")
    with module["reverse"].stepping(1, 128, list(arrays)) as stepper:
        trace = [(wave, pc) for wave, pc, _ in step_each_in_turn(stepper)]
    listing = [instruction for instruction in module.disassemble() if instruction.address >= trace[0][1]]
    length = [instruction.mnemonic for instruction in listing].index("s_endpgm") + 1
    assert [pc for wave, pc in trace if wave == 1] == [
        instruction.address for instruction in listing[:length]
    ]
    assert np.array_equal(arrays[1], 3 * arrays[0][::-1])
    assert module["reverse"].run(1, 128, list(arrays)).instructions == len(trace)


@on_first_targets
def test_a_snapshot_from_any_instruction_replays_in_another_group(target, arrays):
    kernel = gpu_for(target).compile(source=REVERSE, language="hip")["reverse"]
    source, result = arrays
    with kernel.stepping(1, 128, [source, result]) as first:
        snapshots = [first.group.snapshot() for _ in step_each_in_turn(first)]
        assert len(set(snapshots)) == len(snapshots) > 20
        # The arguments of the first launch stay mapped, which is all that a snapshot refers to.
        with kernel.stepping(1, 128, [source, result]) as second:
            for snapshot in snapshots[: len(snapshots) // 2]:
                result[:] = 0
                second.group.restore(snapshot)
                list(step_each_in_turn(second))
                assert np.array_equal(result, 3 * source[::-1])


@on_first_targets
def test_observed_accesses_name_space_lanes_addresses_and_size(target, arrays):
    gpu = gpu_for(target)
    kernel = gpu.compile(source=REVERSE, language="hip")["reverse"]
    with kernel.stepping(1, 128, list(arrays)) as stepper:
        accesses = [access for wave, _, made in step_each_in_turn(stepper) if wave == 1 for access in made]
    items = kernel.wave_size + np.arange(kernel.wave_size)
    vector_accesses = [access for access in accesses if len(access.lanes) == kernel.wave_size]
    expected = [
        (Direction.LOAD, Space.GLOBAL, gpu.address(arrays[0]) + 4 * items),
        (Direction.STORE, Space.LDS, 4 * items),
        (Direction.LOAD, Space.LDS, 4 * (127 - items)),
        (Direction.STORE, Space.GLOBAL, gpu.address(arrays[1]) + 4 * items),
    ]
    for access, (direction, space, addresses) in zip(vector_accesses, expected, strict=True):
        assert (access.direction, access.space, access.size) == (direction, space, 4)
        assert np.array_equal(access.addresses, addresses)


@pytest.mark.parametrize(
    ("target", "load", "scope"),
    [
        ("gfx900", "global_load_dwordx2 v[4:5], v1, s[2:3]", Scope.CU),
        ("gfx900", "global_load_dwordx2 v[4:5], v1, s[2:3] glc", Scope.DEVICE),
        ("gfx942", "global_load_dwordx2 v[4:5], v1, s[2:3] sc0", Scope.GROUP),
        ("gfx942", "global_load_dwordx2 v[4:5], v1, s[2:3] sc0 sc1", Scope.SYSTEM),
        ("gfx1100", "global_load_b64 v[4:5], v1, s[2:3] glc", Scope.DEVICE),
    ],
)
def test_an_observed_access_has_its_scope_and_only_the_active_lanes(target, load, scope):
    data = np.zeros(256, np.uint64)
    with one_wave(target, load, [data], observe=True) as wave:
        address = gpu_for(target).address(data)
        wave.sgprs[2:4] = address & 0xFFFF_FFFF, address >> 32
        wave.sgprs[EXEC : EXEC + 2] = 0b1010, 0
        wave.vgprs[1] = 16 * np.arange(wave.vgprs.shape[1])
        (access,) = wave.step()
    assert (access.scope, access.size, list(access.lanes)) == (scope, 8, [1, 3])
    assert list(access.addresses) == [address + 16, address + 48]


@on_first_targets
@pytest.mark.parametrize(
    "text",
    [
        "global_load_dwordx2 v[2:3], v[2:3], off",
        "global_store_dwordx2 v[2:3], v[4:5], off",
        "flat_store_dword v[2:3], v4",
        "global_atomic_add v[2:3], v4, off",
    ],
)
def test_an_instruction_that_faults_changes_nothing_and_can_be_tried_again(target, text):
    data = np.full(128, 7, np.uint32)
    with one_wave(target, text, [data]) as wave:
        addresses = gpu_for(target).address(data) + 8 * np.arange(wave.vgprs.shape[1], dtype=np.uint64)
        wave.vgprs[2], wave.vgprs[3], wave.vgprs[4:6] = addresses & 0xFFFF_FFFF, addresses >> 32, 9
        wave.vgprs[2, -1] += 1 << 20
        registers, pc = wave.vgprs.copy(), wave.state.pc
        with pytest.raises(wl.KernelFault, match=f"lane {len(addresses) - 1}"):
            wave.step()
        assert np.array_equal(wave.vgprs, registers) and wave.state.pc == pc and np.all(data == 7)

        wave.vgprs[2, -1] -= 1 << 20
        wave.finish()
        assert wave.wave.status is Status.DONE
        assert np.all(wave.vgprs[2:4] == 7) if "load" in text else data[0] == (16 if "atomic" in text else 9)


def test_a_load_into_the_lds_is_observed_as_a_load_and_a_store():
    data, text = np.zeros(64, np.uint32), "global_load_lds_dword v1, s[2:3]"
    with one_wave("gfx942", text, [data], observe=True, group_segment_fixed_size=512) as wave:
        address, offsets = gpu_for("gfx942").address(data), 4 * np.arange(64)
        wave.sgprs[2:4], wave.sgprs[M0], wave.vgprs[1] = (address & 0xFFFF_FFFF, address >> 32), 256, offsets
        load, store = wave.step()
    assert (load.direction, load.space, list(load.addresses)) == (
        Direction.LOAD,
        Space.GLOBAL,
        list(address + offsets),
    )
    assert (store.direction, store.space, list(store.addresses)) == (
        Direction.STORE,
        Space.LDS,
        list(256 + offsets),
    )


def test_mode_is_state_of_the_wave():
    """The same instruction, at the same address, flushes or keeps a denormal as MODE says at the time."""
    with one_wave("gfx900", "v_add_f32 v1, v0, v0") as wave:
        wave.vgprs[0] = 1
        start = wave.group.snapshot()
        for denormal_bits, expected in ((0x30, 2), (0x00, 0), (0x30, 2)):
            wave.group.restore(start)
            wave.state.mode = wave.state.mode & ~0x30 | denormal_bits
            wave.step()
            assert np.all(wave.vgprs[1] == expected)


def test_register_indexing_is_state_of_the_wave():
    body = "s_set_gpr_idx_on s4, gpr_idx(SRC0)\n v_mov_b32 v1, v10\n s_set_gpr_idx_off\n v_mov_b32 v2, v10"
    with one_wave("gfx900", body) as wave:
        wave.vgprs[10:20] = np.arange(100, 110)[:, None]
        start = wave.group.snapshot()
        for index in (3, 8):
            wave.group.restore(start)
            wave.sgprs[4] = index
            wave.finish()
            assert (wave.vgprs[1, 0], wave.vgprs[2, 0]) == (100 + index, 100)


def test_an_instruction_lists_its_registers_unit_and_counter():
    body = "v_div_fmas_f32 v1, v2, v3, v4\n s_addc_u32 s1, s2, s3\n ds_read_b64 v[4:5], v6"
    fmas, add, read = assemble("gfx900", body).disassemble()[:3]
    assert {Register(Kind.SGPR, VCC), Register(Kind.SGPR, EXEC), Register(Kind.VGPR, 4)} <= fmas.reads
    assert add.writes == {Register(Kind.SGPR, 1), SCC} and SCC in add.reads
    assert (read.unit, read.counters) == (Unit.LDS, {Counter.LGKM})
    assert read.writes == {Register(Kind.VGPR, 4), Register(Kind.VGPR, 5)}


def test_a_stepper_refuses_to_run_once_its_launch_is_over():
    with one_wave("gfx900", "s_nop 0") as wave:
        pass
    with pytest.raises(wl.InputError, match="over"):
        wave.step()
