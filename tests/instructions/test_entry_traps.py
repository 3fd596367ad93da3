"""The state in which a wave begins, and how operands name registers, where emulators often go wrong."""

import contextlib
import struct

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import assemble, gpu_for, kernel_source, one_wave
from tests.support.lockstep import generation
from wavelane.isa import TARGETS
from wavelane.isa.operands import M0, TTMP0

ALL_GROUP_IDS = {"system_sgpr_workgroup_id_y": 1, "system_sgpr_workgroup_id_z": 1}
PACKED_IDS = ("gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1151", "gfx1201", "gfx1250")


@contextlib.contextmanager
def finished(kernel, groups, group_size, args=(), **options):
    """The waves of one group, each run to its end in turn."""
    with kernel.stepping(groups, group_size, list(args), observe=False, **options) as stepper:
        for wave in stepper.group.waves:
            while wave.can_run:
                stepper.step(wave, 1000)
        yield stepper.group.waves


def test_initial_sgprs_have_no_fixed_numbers():
    body = "s_load_dwordx2 s[20:21], s[4:5], 0\ns_load_dword s22, s[0:1], 4"
    items = {"user_sgpr_dispatch_ptr": 1, "user_sgpr_queue_ptr": 1, "user_sgpr_private_segment_size": 1}
    ids = {"system_sgpr_workgroup_id_z": 1, "system_sgpr_workgroup_info": 1, "user_sgpr_count": 9}
    kernel = assemble("gfx900", body, kernarg_size=8, private_segment_fixed_size=48, **items, **ids)["test"]
    with finished(kernel, (3, 4, 5), (64, 2), [np.uint64(77)], group=2 + 3 * 1 + 12 * 4) as waves:
        sgprs = waves[0].sgprs.tolist()
    assert sgprs[20:23] == [77, 0, 2 << 16 | 64]
    assert sgprs[6] == 48
    assert sgprs[9:12] == [2, 4, 1 << 31 | 2]


@pytest.mark.parametrize("target", ["gfx1201", "gfx1250"])
@pytest.mark.parametrize("uses_z", [True, False])
def test_gfx12_passes_work_group_ids_in_trap_temporaries(target, uses_z):
    kernel = assemble(target, "", **ALL_GROUP_IDS | {"system_sgpr_workgroup_id_z": int(uses_z)})["test"]
    with finished(kernel, (3, 4, 5), 96, group=2 + 3 * 1 + 12 * 4) as waves:
        for index, wave in enumerate(waves):
            clusters, yz, info, x = wave.sgprs[TTMP0 + 6 : TTMP0 + 10].tolist()
            assert (clusters, yz, info >> 25 & 31, x) == (0, 4 * uses_z << 16 | 1, index, 2)


@pytest.mark.parametrize("target", TARGETS)
def test_work_item_ids_share_v0_on_newer_targets(target):
    z, y, x = np.indices((2, 3, 5)).reshape(3, -1)
    for dimensions in (3, 2):
        kernel = assemble(target, "", system_vgpr_workitem_id=dimensions - 1)["test"]
        with finished(kernel, 1, (5, 3, 2)) as (wave,):
            ids = (
                [x | y << 10 | z * (dimensions == 3) << 20]
                if target in PACKED_IDS
                else [x, y, z][:dimensions]
            )
            np.testing.assert_array_equal(wave.vgprs[: len(ids), :30], ids)
            assert wave.exec == 2**30 - 1


def test_kernarg_preload_moves_the_entry_point():
    preload = {"user_sgpr_kernarg_preload_length": 2, "user_sgpr_kernarg_preload_offset": 1}
    body = "s_trap 2\n.p2align 8\ns_mov_b64 s[8:9], s[2:3]"
    with one_wave("gfx942", body, map(np.uint32, (10, 11, 12, 13)), kernarg_size=16, **preload) as wave:
        wave.finish()
        assert wave.sgprs[8:10].tolist() == [11, 12]


def test_hidden_block_counts_are_in_groups_and_the_packet_in_work_items():
    source = """
        kernel void test(global uint *out) {
            constant uint *hidden = (constant uint *)__builtin_amdgcn_implicitarg_ptr();
            constant uint *packet = (constant uint *)__builtin_amdgcn_dispatch_ptr();
            for (int i = 0; i < 6; i++) out[i] = hidden[i];
            for (int i = 0; i < 3; i++) out[6 + i] = packet[3 + i];
        }
    """
    out = np.zeros(9, np.uint32)
    gpu_for("gfx900").compile(source=source, language="opencl")["test"].run((3, 2), (8, 4), [out])
    counts, sizes, remainders, grid = (3, 2, 1), (8, 4, 1), (0, 0, 0), (24, 8, 1)
    assert struct.unpack("<3I6H3I", out) == (*counts, *sizes, *remainders, *grid)


@pytest.mark.parametrize("descriptor_comes_first", [True, False])
def test_the_entry_offset_is_signed_and_relative_to_the_descriptor(descriptor_comes_first):
    source = kernel_source("gfx900", "s_mov_b32 s8, 42")
    source = source if descriptor_comes_first else source.replace(".rodata", "")
    kernel = gpu_for("gfx900").compile(source=source, language="asm")["test"]
    with finished(kernel, 1, 64) as (wave,):
        assert wave.sgprs[8] == 42


@pytest.mark.parametrize(
    ("target", "unit"),
    [("gfx600", 256), ("gfx900", 512), ("gfx950", 1280), ("gfx1030", 1024), ("gfx1250", 2048)],
)
def test_the_lds_size_includes_dynamic_lds_and_is_rounded_up(target, unit):
    kernel = assemble(target, "", group_segment_fixed_size=2 * unit - 100)["test"]
    with kernel.stepping(1, 1, [], lds=104) as stepper:
        assert stepper.group.lds.size == 3 * unit


@pytest.mark.parametrize("target", ["gfx702", "gfx803", "gfx900", "gfx1030", "gfx942", "gfx1100", "gfx1250"])
def test_flat_scratch_is_set_up_in_three_ways(target):
    """The compiler writes each prolog. The store is a flat one, and the load a private one."""
    source = """
        define amdgpu_kernel void @test(ptr addrspace(1) %out) {
            %slots = alloca [4 x i32], addrspace(5)
            %pointer = alloca ptr, addrspace(5)
            %slot = getelementptr i32, ptr addrspace(5) %slots, i32 2
            %flat = addrspacecast ptr addrspace(5) %slot to ptr
            store volatile ptr %flat, ptr addrspace(5) %pointer
            %opaque = load volatile ptr, ptr addrspace(5) %pointer
            %lane = call i32 @llvm.amdgcn.workitem.id.x()
            store volatile i32 %lane, ptr %opaque
            %value = load volatile i32, ptr addrspace(5) %slot
            %place = getelementptr i32, ptr addrspace(1) %out, i32 %lane
            store i32 %value, ptr addrspace(1) %place
            ret void
        }
    """
    out = np.zeros(128, np.uint32)
    gpu_for(target).compile(source=source, language="llvm")["test"].run(2, 128, [out])
    assert out.tolist() == list(range(128))


@pytest.mark.parametrize(
    ("target", "wave_size", "unit"),
    [
        ("gfx900", None, 4),
        ("gfx1030", 64, 4),
        ("gfx1030", None, 8),
        ("gfx1100", None, 8),
        ("gfx1250", None, 16),
    ],
)
def test_the_vgpr_unit_of_the_descriptor_depends_on_the_target(target, wave_size, unit):
    body = f"v_mov_b32 v{3 * unit - 1}, 1\nv_mov_b32 v{3 * unit}, 1"
    with one_wave(target, body, wave_size=wave_size, next_free_vgpr=2 * unit + 1) as wave:
        wave.step()
        with pytest.raises(wl.KernelFault, match=f"allocates only {3 * unit}"):
            wave.step()


@pytest.mark.parametrize("target", ["gfx90a", "gfx942"])
def test_accumulation_registers_share_the_vgpr_file(target):
    with one_wave(target, "v_accvgpr_write_b32 a3, 9", next_free_vgpr=24, accum_offset=12) as wave:
        wave.finish()
        assert len(wave.vgprs) == 24
        assert wave.vgprs[15].tolist() == [9] * 64


@pytest.mark.parametrize(
    ("target", "code", "register"),
    [
        ("gfx1030", 124, M0),
        ("gfx1030", 125, None),
        ("gfx1100", 125, M0),
        ("gfx1100", 124, None),
        ("gfx803", 112, TTMP0),
        ("gfx900", 108, TTMP0),
    ],
)
def test_special_operand_numbers_move(target, code, register):
    move = 0xBE80_0300 if generation(target) == 10 else 0xBE80_0000
    with one_wave(target, f".long {move | 8 << 16 | code}") as wave:
        wave.sgprs[TTMP0 : M0 + 1], wave.sgprs[8] = range(TTMP0, M0 + 1), 1
        wave.finish()
        assert wave.sgprs[8] == (register or 0)


def select_banks(src0=0, src1=0, src2=0, dst=0):
    return f"s_set_vgpr_msb {src0 | src1 << 2 | src2 << 4 | dst << 6}"


def run_with_1024_registers(body):
    """The registers before and after. They hold small, aligned numbers, which serve as LDS addresses too."""
    with one_wave("gfx1250", body, next_free_vgpr=1024, group_segment_fixed_size=8192) as wave:
        wave.vgprs[:] = (
            8 * np.random.default_rng(40).permuted(np.tile(np.arange(1, 1000), (1024, 1)), axis=1)[:, :32]
        )
        before = wave.vgprs.copy()
        wave.finish()
        return before, wave.vgprs.copy(), wave.sgprs.copy()


def test_on_gfx1250_the_bits_of_an_instruction_do_not_fully_name_its_vgprs():
    before, after, sgprs = run_with_1024_registers(f"""
        v_mov_b32 v9, v1
        {select_banks(src0=1, src1=2, src2=3, dst=2)}
        v_mad_u32_u24 v10, v1, v1, v1
        v_mov_b32_dpp v11, v1 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0xf
        v_fmac_f32 v12, 0, v1
        s_getreg_b32 s8, hwreg(1, 12, 8)
        ds_store_b32 v2, v3
        ds_load_b32 v13, v2
        s_mov_b32 s9, 3
        s_setreg_b32 hwreg(1, 12, 8), s9
        v_mov_b32 v14, v1
    """)
    before[9] = before[1]
    before[512 + 10] = before[256 + 1] * before[512 + 1] + before[768 + 1]
    before[512 + 11] = before[256 + 1][np.arange(32) ^ 1]
    before[512 + 13] = before[512 + 3]
    before[768 + 14] = before[1]
    np.testing.assert_array_equal(after, before)
    assert sgprs[8] == 2 | 1 << 2 | 2 << 4 | 3 << 6


def test_on_gfx1250_asynchronous_transfers_take_their_lds_address_from_different_slots():
    body = f"""
        s_load_b64 s[0:1], s[0:1], 0
        {select_banks(src0=1, src1=2, dst=3)}
        global_load_async_to_lds_b32 v2, v1, s[0:1]
        global_store_async_from_lds_b32 v3, v2, s[0:1]
    """
    data, offsets = np.arange(64, dtype=np.uint32), 4 * np.arange(32)
    with one_wave(
        "gfx1250", body, [data], kernarg_size=8, next_free_vgpr=1024, group_segment_fixed_size=128
    ) as wave:
        wave.vgprs[[256 + 1, 768 + 2, 512 + 2, 256 + 3]] = offsets, offsets, offsets[::-1], offsets + 128
        wave.finish()
    assert data.tolist() == [*range(32), *reversed(range(32))]
