"""Each field is set through the assembler's directive for it, and must come back."""

import pytest

from tests.support import zig
from tests.support.code_objects import bare_kernel, load
from wavelane.binary import Descriptor, UserSgpr
from wavelane.errors import InputError
from wavelane.isa.targets import TARGETS

BEFORE_GFX12 = ("gfx600", "gfx900", "gfx942", "gfx1151")
RDNA = ("gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1201")


def descriptor(processor: str, *options: str, **directives: int) -> Descriptor:
    return (
        load(zig.assemble(bare_kernel(processor, **directives), processor, *options))
        .kernels["bare"]
        .descriptor
    )


@pytest.mark.parametrize("processor", TARGETS)
def test_the_fields_that_every_target_has(processor):
    found = descriptor(
        processor,
        group_segment_fixed_size=1234,
        private_segment_fixed_size=56,
        kernarg_size=72,
        user_sgpr_queue_ptr=1,
        user_sgpr_kernarg_segment_ptr=1,
        user_sgpr_private_segment_size=1,
        user_sgpr_count=9,
        system_sgpr_workgroup_id_x=0,
        system_sgpr_workgroup_id_z=1,
        system_sgpr_workgroup_info=1,
        system_vgpr_workitem_id=1,
        float_round_mode_32=1,
        float_round_mode_16_64=2,
        float_denorm_mode_32=3,
        float_denorm_mode_16_64=1,
        uses_dynamic_stack=1,
        exception_fp_ieee_div_zero=1,
        exception_int_div_zero=1,
    )
    assert (found.lds_size, found.scratch_size, found.kernarg_size) == (1234, 56, 72)
    assert found.user_sgprs == (UserSgpr.QUEUE_PTR, UserSgpr.KERNARG_PTR, UserSgpr.PRIVATE_SEGMENT_SIZE)
    assert found.user_sgpr_count == 9
    assert found.group_id_enabled == (False, False, True)
    assert found.group_info_enabled and found.uses_dynamic_stack
    assert found.thread_id_dimensions == 2
    assert found.float_mode == 0b01_11_10_01
    assert found.exceptions_enabled == 0b1000100
    assert found.wave_size == TARGETS[processor].default_wave_size
    assert not found.dynamic_vgprs


def test_user_sgprs_come_in_the_order_of_the_abi():
    names = "private_segment_buffer dispatch_ptr queue_ptr kernarg_segment_ptr dispatch_id flat_scratch_init"
    found = descriptor(
        "gfx900", **{f"user_sgpr_{name}": 1 for name in (*names.split(), "private_segment_size")}
    )
    assert [item.dwords for item in found.user_sgprs] == [4, 2, 2, 2, 2, 2, 1]
    assert found.user_sgpr_count == 15
    assert descriptor("gfx900", user_sgpr_dispatch_id=1).user_sgprs == (UserSgpr.DISPATCH_ID,)


@pytest.mark.parametrize(
    ("field", "directive", "processors"),
    [
        ("dx10_clamp", "dx10_clamp", BEFORE_GFX12),
        ("ieee_mode", "ieee_mode", BEFORE_GFX12),
        ("fp16_overflow", "fp16_overflow", ("gfx900", "gfx950", "gfx1030", "gfx1201", "gfx1250")),
        ("wgp_mode", "workgroup_processor_mode", ("gfx1010", "gfx1201")),
        ("mem_ordered", "memory_ordered", ("gfx1010", "gfx1201", "gfx1250")),
        ("tg_split", "tg_split", ("gfx90a", "gfx950")),
        ("scratch_enabled", "system_sgpr_private_segment_wavefront_offset", ("gfx600", "gfx1030")),
        ("scratch_enabled", "enable_private_segment", ("gfx942", "gfx1250")),
    ],
)
def test_flags(field, directive, processors):
    for processor in processors:
        assert [getattr(descriptor(processor, **{directive: value}), field) for value in (0, 1)] == [
            False,
            True,
        ]


@pytest.mark.parametrize(
    ("processor", "used", "allocated"),
    [
        *((processor, 33, 36) for processor in ("gfx600", "gfx702", "gfx803", "gfx900", "gfx906", "gfx908")),
        *((processor, 297, 304) for processor in ("gfx90a", "gfx942", "gfx950")),
        *((processor, 33, 40) for processor in RDNA),
        ("gfx1250", 1009, 1024),
    ],
)
def test_vgprs_are_rounded_up_to_the_unit(processor, used, allocated):
    assert descriptor(processor, next_free_vgpr=used).vgprs == allocated


@pytest.mark.parametrize("processor", RDNA)
def test_wave64_on_rdna_has_a_smaller_unit(processor):
    found = descriptor(processor, "-mwavefrontsize64", wavefront_size32=0, next_free_vgpr=33)
    assert (found.wave_size, found.vgprs) == (64, 36)


@pytest.mark.parametrize(
    ("processor", "allocated"), [("gfx600", 40), ("gfx803", 40), ("gfx900", 48), ("gfx1030", 128)]
)
def test_sgprs(processor, allocated):
    assert descriptor(processor, next_free_sgpr=33).sgprs == allocated


def test_the_accumulation_offset_exists_only_in_a_unified_file():
    assert descriptor("gfx942", next_free_vgpr=64, accum_offset=20).accum_offset == 20
    assert descriptor("gfx908").accum_offset is None


@pytest.mark.parametrize(("processor", "length"), [("gfx90a", 7), ("gfx942", 14), ("gfx1250", 30)])
def test_preloading(processor, length):
    found = descriptor(
        processor,
        kernarg_size=2048,
        user_sgpr_kernarg_segment_ptr=1,
        user_sgpr_kernarg_preload_length=length,
        user_sgpr_kernarg_preload_offset=300,
    )
    assert (found.preload_length, found.preload_offset, found.user_sgpr_count) == (length, 300, length + 2)
    assert not found.dynamic_vgprs


def test_shared_vgprs_and_named_barriers_are_counted_singly():
    assert (
        descriptor("gfx1030", "-mwavefrontsize64", wavefront_size32=0, shared_vgpr_count=3).shared_vgprs == 24
    )
    assert descriptor("gfx1250", named_barrier_count=2).named_barriers == 8


def patched(processor: str, position: int, bits: int) -> bytes:
    """A bare kernel with some bits of one byte of its descriptor inverted."""
    data = bytearray(zig.assemble(bare_kernel(processor, group_segment_fixed_size=0xABCD), processor))
    data[data.index(b"\xcd\xab\0\0") + position] ^= bits
    return bytes(data)


@pytest.mark.parametrize(("processor", "position", "bits"), [("gfx1201", 52, 0x40), ("gfx1250", 46, 0x02)])
def test_dynamic_vgprs(processor, position, bits):
    assert load(patched(processor, position, bits)).kernels["bare"].descriptor.dynamic_vgprs


@pytest.mark.parametrize(
    ("processor", "position", "bits", "cause"),
    [
        ("gfx900", 53, 0x18, "four dimensions"),
        ("gfx900", 56, 0x01, "enables 4 user SGPRs but counts 0"),
        ("gfx900", 11, 0x40, "bytes of arguments are over the limit"),
        ("gfx1250", 57, 0x04, "waves of 64 lanes"),
    ],
)
def test_impossible_descriptors_are_refused(processor, position, bits, cause):
    with pytest.raises(InputError, match=f"^test.hsaco: kernel 'bare': .*{cause}"):
        load(patched(processor, position, bits))
