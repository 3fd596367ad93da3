"""Memory behaviour that emulators often get wrong, with values worked out by hand."""

import numpy as np
import pytest

from tests.support.assembly import gpu_for, one_wave
from tests.support.buffer_model import Descriptor, Form
from tests.support.lockstep import PRIVATE_BASE, SHARED_BASE, generation, lockstep, mnemonics
from wavelane.isa import Counter
from wavelane.isa.operands import M0

ROOM = {"group_segment_fixed_size": 1024, "private_segment_fixed_size": 16}


def lanes_in_range(target, flags, indices, offsets, scalar=0, **fields):
    """Which of the first few lanes load something from a buffer that holds no zeros."""
    form, (mnemonic,) = Form(flags, offset=0), mnemonics(target, "buffer_load_(dword|b32)")
    data = np.full(1024, 0xFFFF_FFFF, np.uint32)
    body = f"s_load_dwordx2 s[30:31], s[0:1], 0\n{form.line(mnemonic, ['v8'])}"
    with one_wave(target, body, [data], kernarg_size=8) as wave:
        wave.step()
        descriptor = Descriptor(int(wave.sgprs[30:32].view("u8")[0]), **fields)
        wave.sgprs[12:16], wave.sgprs[20] = (
            np.frombuffer(descriptor.encoded(target).to_bytes(16, "little"), "u4"),
            scalar,
        )
        wave.vgprs[2:4, : len(offsets)] = [indices if "idxen" in flags else offsets, offsets]
        wave.finish()
        return [int(value != 0) for value in wave.vgprs[8, : len(offsets)]]


@pytest.mark.parametrize("target", ["gfx900", "gfx1100"])
def test_scratch_is_interleaved_across_lanes_by_dword(target):
    line = "scratch_store_short v2, v8, off"
    with lockstep(target, [line]) as bench:
        state = bench.random_state()
        state.exec = 1 << 5
        state.set_v(2, 5, 11)
        state.set_v(8, 5, 0xBBAA)
        with bench.executing(line, state):
            state.memories["scratch"][2 * 4 * bench.lanes + 20 + 3] = 0xAA
            state.memories["scratch"][3 * 4 * bench.lanes + 20] = 0xBB


def test_address_zero_is_valid_in_lds_and_scratch_and_flat_addresses_reach_both():
    body = """
        s_mov_b64 s[8:9], src_shared_base
        s_mov_b64 s[10:11], src_private_base
        ds_write_b32 v2, v8
        scratch_store_dword v2, v9, off
        v_mov_b32 v3, s9
        flat_load_dword v10, v[2:3]
        v_mov_b32 v3, s11
        flat_load_dword v11, v[2:3]
    """
    with one_wave("gfx900", body, **ROOM) as wave:
        wave.vgprs[2], wave.vgprs[8], wave.vgprs[9] = 0, 7, np.arange(64)
        wave.finish()
        assert wave.vgprs[10:12].tolist() == [[7] * 64, list(range(64))]
        assert wave.sgprs[8:12].view("u8").tolist() == [SHARED_BASE, PRIVATE_BASE]


def test_before_gfx9_the_apertures_come_from_the_queue():
    with one_wave("gfx803", "s_load_dwordx2 s[8:9], s[0:1], 0x40", user_sgpr_queue_ptr=1) as wave:
        wave.finish()
        assert wave.sgprs[8:10].tolist() == [SHARED_BASE >> 32, PRIVATE_BASE >> 32]


@pytest.mark.parametrize("target", ["gfx600", "gfx803", "gfx900", "gfx1030"])
def test_m0_bounds_lds_accesses_on_gfx6_to_gfx8_only(target):
    with one_wave(target, "ds_read_b32 v8, v2", **ROOM) as wave:
        wave.group.lds[:], wave.sgprs[M0], wave.vgprs[2, :3] = 1, 8, [0, 4, 8]
        wave.finish()
        assert wave.vgprs[8, :3].tolist() == [0x0101_0101] * 2 + [0x0101_0101 * (generation(target) > 8)]


@pytest.mark.parametrize(
    ("target", "flags", "element", "expected"),
    [
        ("gfx702", "idxen", 0, [1, 1, 0]),
        ("gfx702", "offen", 0, [1, 1, 1]),
        ("gfx803", "idxen", 0, [1, 0, 0]),
        ("gfx803", "idxen", 4, [1, 1, 0]),
        ("gfx900", "idxen", 0, [1, 1, 0]),
        ("gfx900", "offen", 0, [1, 1, 0]),
    ],
)
def test_the_unit_of_num_records_depends_on_the_generation(target, flags, element, expected):
    assert (
        lanes_in_range(target, flags, [0, 7, 8], [0, 4, 8], records=8, stride=16, element=element) == expected
    )


@pytest.mark.parametrize(
    ("target", "check", "expected"),
    [
        ("gfx1030", 0, [1, 1, 1, 0, 0]),
        ("gfx1030", 1, [1, 1, 1, 1, 0]),
        ("gfx1030", 2, [1, 1, 1, 1, 1]),
        ("gfx1030", 3, [1, 1, 0, 0, 1]),
        ("gfx1100", 0, [1, 1, 0, 0, 0]),
        ("gfx1100", 3, [1, 0, 0, 0, 1]),
    ],
)
def test_from_gfx10_the_descriptor_picks_the_bounds_test(target, check, expected):
    indices, offsets = [5, 5, 5, 5, 6], [0, 4, 14, 16, 0]
    assert (
        lanes_in_range(target, "idxen offen", indices, offsets, records=6, stride=16, check=check) == expected
    )


@pytest.mark.parametrize(
    ("target", "expected"), [("gfx702", [1, 1, 0]), ("gfx950", [1, 0, 0]), ("gfx1030", [1, 0, 0])]
)
def test_the_scalar_offset_is_a_special_case_in_bounds_checks(target, expected):
    assert lanes_in_range(target, "offen", [], [20, 24, 32], scalar=8, records=32) == expected


@pytest.mark.parametrize(
    ("target", "expected"), [("gfx900", 0x0101_5678), ("gfx1100", 0x0101_5678), ("gfx942", 0x0101_0000)]
)
def test_a_d16_load_keeps_the_other_half_only_without_ecc(target, expected):
    with one_wave(target, "ds_read_u16_d16_hi v8, v2", **ROOM) as wave:
        wave.group.lds[:], wave.vgprs[2], wave.vgprs[8] = 1, 0, 0x1234_5678
        wave.finish()
        assert wave.vgprs[8, 0] == expected


@pytest.mark.parametrize(
    ("target", "mnemonic", "expected"),
    [("gfx1030", "ds_cmpst_b32", [20, 20]), ("gfx1100", "ds_cmpstore_b32", [10, 10])],
)
def test_lds_compare_and_swap_exchanges_its_data_operands_on_gfx11(target, mnemonic, expected):
    with one_wave(target, f"{mnemonic} v2, v8, v9", **ROOM) as wave:
        words = wave.group.lds.view("u4")
        words[:2], wave.vgprs[2], wave.vgprs[8], wave.vgprs[9] = [10, 20], 4 * np.arange(32), 10, 20
        wave.finish()
        assert words[:2].tolist() == expected


def test_a_load_into_lds_is_a_vector_memory_load():
    data = np.arange(100, 164, dtype=np.uint32)
    body = "s_load_dwordx2 s[0:1], s[0:1], 0\nglobal_load_lds_dword v2, s[0:1]"
    with one_wave("gfx942", body, [data], kernarg_size=8, **ROOM) as wave:
        wave.vgprs[2], wave.sgprs[M0] = 4 * np.arange(64), 16
        wave.step()
        assert wave.stepper.next_instruction(wave.wave).counters == {Counter.VM}
        wave.finish()
        assert wave.group.lds.view("u4")[4:68].tolist() == data.tolist()


def test_the_lds_accesses_of_one_wave_need_no_wait_between_them():
    with one_wave("gfx1100", "ds_store_b32 v2, v8\nds_load_b32 v9, v3", **ROOM) as wave:
        wave.vgprs[2], wave.vgprs[3], wave.vgprs[8] = (
            4 * np.arange(32),
            4 * np.arange(32)[::-1],
            np.arange(32),
        )
        wave.finish()
        assert wave.vgprs[9].tolist() == list(reversed(range(32)))


@pytest.mark.parametrize("target", ["gfx600", "gfx702"])
def test_a_negative_base_beside_a_64_bit_address_wraps(target):
    """LLVM subtracts a constant in this way, although its high bits spill into the stride."""
    data = np.arange(128, dtype=np.uint32)
    with one_wave(target, "buffer_load_dword v1, v[2:3], s[4:7], 0 addr64", [data]) as wave:
        addresses = gpu_for(target).address(data) + 4 * np.arange(64, 128)
        wave.vgprs[2], wave.vgprs[3] = addresses & 0xFFFF_FFFF, addresses >> 32
        wave.sgprs[4:8] = -40 & 0xFFFF_FFFF, 0xFFFF_FFFF, 0, 0xF000
        wave.finish()
        assert list(wave.vgprs[1]) == list(range(54, 118))
