import dataclasses
import functools
import io
import random

import pytest
from elftools.elf.elffile import ELFFile

import wavelane as wl
from tests.support.assembly import assemble
from wavelane.chips import load_chip, next_wave, residency
from wavelane.isa.targets import TARGETS
from wavelane.occupancy import Change, NextWave, Usage


def waves(chip, usage, **changes):
    fields = dataclasses.asdict(usage) | changes
    del fields["dynamic_vgprs"]
    return residency(chip, **fields).waves_per_simd


def random_usage(chip, choose):
    is_rdna = chip.hardware.cu.per_wgp > 1
    wave_size = choose.choice([32, 64]) if is_rdna else chip.target.default_wave_size
    return Usage(
        vgprs=choose.randint(1, choose.choice([32, 128, 256])),
        sgprs=128 if chip.target.default_wave_size == 32 else choose.randint(8, 112),
        lds=choose.randint(0, choose.choice([0, 8192, chip.max_lds_per_group + 4096])),
        group_size=choose.choice([64, 128, 256, 1024, choose.randint(1, 1100)]),
        wave_size=wave_size,
        wgp_mode=is_rdna and choose.random() < 0.5,
    )


@pytest.mark.parametrize("processor", TARGETS)
def test_the_advice_gains_a_wave_and_nothing_less_does(processor):
    chip, choose = load_chip(processor), random.Random(processor)
    advised = set()
    for _ in range(100):
        usage = random_usage(chip, choose)
        before, gain = waves(chip, usage), next_wave(chip, usage)
        if gain is None:
            assert before == chip.hardware.simd.wave_slots, usage
            continue
        changes = {change.resource: change.to for change in gain.changes}
        advised |= changes.keys()
        assert before < waves(chip, usage, **changes) == gain.waves_per_simd, usage
        for resource, amount in changes.items():
            if resource == "group_size":
                assert waves(chip, usage, vgprs=1, sgprs=1, lds=0) == before, usage
            else:
                assert waves(chip, usage, **changes | {resource: amount + 1}) <= before, usage
    assert advised >= {"vgprs", "lds", "group_size"}


@pytest.mark.parametrize(
    ("changes", "expected", "gained"),
    [
        ({"vgprs": 104}, [Change("vgprs", 104, 84)], 3),  # 256 // 3, in fours
        ({"sgprs": 112}, [Change("sgprs", 112, 96)], 8),  # 800 // 8, in sixteens
        ({"vgprs": 64, "lds": 16384}, [Change("vgprs", 64, 48), Change("lds", 16384, 12800)], 5),
        ({"vgprs": 36, "group_size": 1024}, [Change("vgprs", 36, 32)], 8),  # a whole second group
        ({"group_size": 128}, [Change("group_size", 128, 64)], 10),  # one wave needs no barrier
        ({"lds": 70000}, [Change("lds", 70000, 65536)], 1),
    ],
)
def test_worked_examples_on_vega(changes, expected, gained):
    usage = Usage(**{"vgprs": 8, "sgprs": 16, "lds": 0, "group_size": 256, "wave_size": 64} | changes)
    assert next_wave(load_chip("vega64"), usage) == NextWave(tuple(expected), gained)


def test_a_kernel_tells_its_usage_limits_and_advice():
    occupancy = assemble("gfx900", "s_endpgm", next_free_vgpr=64)["test"].occupancy((16, 16), lds=16384)
    assert isinstance(occupancy, wl.Occupancy)
    assert (occupancy.groups, occupancy.waves_per_simd, occupancy.limiter) == (64 * 4, 4, "LDS")
    assert {"wave slots": 10, "LDS": 4, "barriers": 16, "VGPRs": 4}.items() <= occupancy.limits.items()
    assert occupancy.advice == (
        "For 5 waves per SIMD, use at most 48 VGPRs (now 64) and at most 12,800 bytes of LDS (now 16,384)."
    )
    assert "4 of 10 waves per SIMD, limited by LDS" in str(occupancy)
    assert occupancy.advice in str(occupancy)
    assert occupancy.to_dict()["next_wave"]["changes"][0] == {"resource": "vgprs", "now": 64, "to": 48}


def test_a_wave_with_dynamic_vgprs_starts_with_one_block():
    kernel = assemble("gfx1201", "s_endpgm", next_free_vgpr=256)["test"]
    assert kernel.occupancy(32).waves_per_simd == 5  # 1,536 // 264
    for block in (16, 32):
        occupancy = kernel.occupancy(32, dynamic_vgprs=block)
        assert (occupancy.usage.vgprs, occupancy.waves_per_simd) == (block, 16)
        assert occupancy.advice == "The wave slots are full."
    with pytest.raises(wl.InputError, match="16 or 32"):
        kernel.occupancy(32, dynamic_vgprs=8)


def test_a_launch_counts_one_block_too():
    kernel = assemble("gfx1201", "s_endpgm", next_free_vgpr=256)["test"]
    launch = functools.partial(kernel.run, 1, 1024, [])
    with pytest.raises(wl.InputError, match="too few VGPRs"):
        launch()
    assert launch(dynamic_vgprs=16).instructions == 32


def test_the_descriptor_can_switch_dynamic_vgprs_on():
    built = assemble("gfx1201", "s_endpgm", next_free_vgpr=256).build.code_object
    occupancy = wl.Gpu("gfx1201").load(with_dynamic_vgprs(built))["test"].occupancy(32)
    assert (occupancy.usage.vgprs, occupancy.waves_per_simd) == (32, 16)


def with_dynamic_vgprs(code_object):
    """The assembler has no directive for bit 6 of COMPUTE_PGM_RSRC2, which is at byte 52."""
    elf = ELFFile(io.BytesIO(code_object))
    symbol = elf.get_section_by_name(".symtab").get_symbol_by_name("test.kd")[0]
    section = elf.get_section(symbol["st_shndx"])
    patched = bytearray(code_object)
    patched[section["sh_offset"] + symbol["st_value"] - section["sh_addr"] + 52] |= 1 << 6
    return bytes(patched)
