import itertools
import re

import pytest

from tests.support import zig
from tests.support.code_objects import load
from wavelane.binary import KernelInfo
from wavelane.chips import Residency, load_chip, residency
from wavelane.errors import InputError
from wavelane.isa.targets import TARGETS

SMALL_KERNEL = {"vgprs": 8, "sgprs": 16, "group_size": 256, "lds": 0, "wgp_mode": False}
RDNA = ("gfx1010", "gfx1030", "gfx1100", "gfx1151", "gfx1201")
# Counts without the reserved SGPRs, at which clang has one wave more because it does not round them up.
UNROUNDED_SGPRS = {
    **dict.fromkeys(("gfx600", "gfx702"), (98, 100, 102)),
    "gfx803": (82, 84, 86, 88, 98, 100),
    **dict.fromkeys(("gfx900", "gfx906", "gfx908"), (78, 80, 82, 84, 94, 96)),
    "gfx90a": (94, 96),
    **dict.fromkeys(("gfx942", "gfx950"), (92, 94)),
}


def kernel_source(name, *, vgprs=8, agprs=0, sgprs=16, group_size=256, lds=0):
    use_agprs = f', "a{agprs - 1}"' if agprs else ""
    use_lds = f"local volatile char tile[{lds}]; tile[index] = 1;" if lds else ""
    return f"""
        kernel __attribute__((reqd_work_group_size({group_size}, 1, 1))) void {name}(int index) {{
            {use_lds}
            __asm volatile("" ::: "v{vgprs - 1}", "s{sgprs - 1}"{use_agprs});
        }}
    """


def residency_of(kernel: KernelInfo, processor: str) -> Residency:
    return residency(
        load_chip(processor),
        wave_size=kernel.descriptor.wave_size,
        vgprs=kernel.descriptor.vgprs,
        sgprs=kernel.descriptor.sgprs,
        group_size=kernel.max_group_size,
        lds=kernel.descriptor.lds_size,
        wgp_mode=kernel.descriptor.wgp_mode,
    )


def compare(processor: str, cases: list[dict[str, int]], *options: str) -> list[tuple[int, int]]:
    """For each case, our waves per SIMD and clang's."""
    source = "".join(kernel_source(f"case{number}", **case) for number, case in enumerate(cases))
    kernels = load(zig.opencl(source, processor, *options)).kernels.values()
    ours = [residency_of(kernel, processor).waves_per_simd for kernel in kernels]
    return list(zip(ours, clang_waves(source, processor, *options), strict=True))


def clang_waves(source: str, processor: str, *options: str) -> list[int]:
    listing = zig.opencl(source, processor, *options, stage="-S").decode()
    return [int(waves) for waves in re.findall(r"; Occupancy: (\d+)", listing)]


def steps(amounts, waves_of):
    """The ends, and the amounts on both sides of each change in waves.

    Waves never rise with the amount, so whoever agrees at these agrees everywhere between.
    """
    pairs = itertools.pairwise((amount, waves_of(amount)) for amount in amounts)
    sides = {amount for (low, before), (high, after) in pairs if before != after for amount in (low, high)}
    return sorted({amounts[0], *sides, amounts[-1]})


@pytest.mark.parametrize("processor", ["gfx702", "gfx900", "gfx942", "gfx1100"])
def test_lds_is_named_although_clang_pads_the_register_counts(processor):
    kernel = load(zig.opencl(kernel_source("tiled", lds=32768), processor)).kernels["tiled"]
    assert kernel.descriptor.vgprs > 64
    assert residency_of(kernel, processor).limiter == "LDS"


def test_on_gfx600_the_padding_is_the_limit():
    """The CU has LDS for two such groups, but clang counts on one and pads the VGPRs to match."""
    kernel = load(zig.opencl(kernel_source("tiled", lds=32768), "gfx600")).kernels["tiled"]
    assert kernel.descriptor.vgprs > 128
    assert residency_of(kernel, "gfx600") == (32, 1, "VGPRs")


def test_on_gfx1250_the_padding_is_the_limit_for_groups_of_two_waves():
    """The CU has 32 barriers, but clang counts on 16 and pads the VGPRs to match."""
    kernel = load(zig.opencl(kernel_source("pair", group_size=64), "gfx1250")).kernels["pair"]
    assert residency_of(kernel, "gfx1250")[1:] == (8, "VGPRs")


@pytest.mark.parametrize(
    ("processor", "options"),
    [
        *((processor, ()) for processor in TARGETS),
        *((processor, (option,)) for processor in RDNA for option in ("-mwavefrontsize64", "-mcumode")),
    ],
    ids=str,
)
def test_waves_per_simd_agree_with_clang(processor, options):
    chip = load_chip(processor, overrides={"cu.barriers": 16})  # as clang counts, on gfx1250 too
    wave_size = 64 if "-mwavefrontsize64" in options else chip.target.default_wave_size
    small_kernel = SMALL_KERNEL | {"wgp_mode": processor in RDNA and "-mcumode" not in options}

    def waves(**case):
        return residency(chip, wave_size=wave_size, **small_kernel | case).waves_per_simd

    # Small groups keep clear of the first difference that is tested below.
    vgprs = steps(range(8, 257), lambda count: waves(vgprs=count, group_size=wave_size))
    cases = [{"vgprs": count, "group_size": wave_size} for count in vgprs]
    cases += [{"lds": size} for size in lds_steps(chip, lambda size: waves(lds=size))]
    cases += [{"group_size": size} for size in (64, 128, 192, 320, 768, 1024)]
    cases += [{"sgprs": 102}] * (processor not in UNROUNDED_SGPRS)
    for case, (ours, clang) in zip(cases, compare(processor, cases, *options), strict=True):
        assert ours == clang, case
        # Clang's padding of the registers must not be what makes the two agree.
        assert waves(**case) == clang or (processor == "gfx600" and "lds" in case), case


def lds_steps(chip, waves_of):
    granule = chip.hardware.lds.granule
    return steps(range(granule, chip.max_lds_per_group + 1, granule), waves_of)


@pytest.mark.parametrize("processor", [processor for processor in TARGETS if processor != "gfx600"])
def test_between_blocks_of_lds_clang_counts_bytes(processor):
    def waves(chip, size):
        case = SMALL_KERNEL | {"lds": size, "wgp_mode": processor in RDNA}
        return residency(chip, wave_size=chip.target.default_wave_size, **case).waves_per_simd

    chip, bytewise = load_chip(processor), load_chip(processor, overrides={"lds.granule": 1})
    sizes = [size + 1 for size in lds_steps(chip, lambda size: waves(chip, size))[:-1]]
    source = "".join(kernel_source(f"case{size}", lds=size) for size in sizes)
    assert clang_waves(source, processor) == [waves(bytewise, size) for size in sizes]


@pytest.mark.parametrize("processor", UNROUNDED_SGPRS)
def test_sgprs_agree_with_clang_but_for_its_rounding(processor):
    counts = range(40, 103, 2)
    results = compare(processor, [{"sgprs": count} for count in counts])
    differences = {
        count: clang - ours for count, (ours, clang) in zip(counts, results, strict=True) if ours != clang
    }
    assert differences == dict.fromkeys(UNROUNDED_SGPRS[processor], 1)


def test_more_than_256_vgprs_agree_with_clang():
    """Clang cannot name those registers, so each kernel keeps that many values alive."""
    source = "typedef int block __attribute__((ext_vector_type(16)));"
    for blocks in (17, 21, 22, 32, 33, 60):
        made = "".join(f"block b{index} = *data;" for index in range(blocks))
        used = "".join(f"*data = b{index};" for index in range(blocks))
        source += f"kernel __attribute__((reqd_work_group_size(64, 1, 1))) void case{blocks}"
        source += f"(volatile global block *data) {{{made}{used}}}"
    kernels = load(zig.opencl(source, "gfx1250")).kernels.values()
    ours = [residency_of(kernel, "gfx1250").waves_per_simd for kernel in kernels]
    assert ours == clang_waves(source, "gfx1250")
    assert set(ours) == {1, 2, 3}


@pytest.mark.parametrize("processor", ["gfx908", "gfx90a", "gfx942", "gfx950"])
def test_agprs_agree_with_clang(processor):
    cases = [
        {"vgprs": vgprs, "agprs": agprs, "group_size": 64}
        for vgprs, agprs in [
            (32, 32),
            (32, 33),
            (33, 32),
            (64, 64),
            (64, 65),
            (128, 128),
            (128, 129),
            (256, 256),
        ]
    ]
    ours, clang = zip(*compare(processor, cases), strict=True)
    assert ours == clang


@pytest.mark.parametrize(
    ("processor", "case", "ours", "clang"),
    [
        ("gfx900", {"vgprs": 36, "group_size": 1024}, 4, 7),  # a second group of 16 waves does not fit
        ("gfx900", {"sgprs": 84}, 8, 9),  # 96 of the 800 SGPRs are allocated
        ("gfx702", {"sgprs": 100}, 4, 5),  # 104 of 512
        ("gfx1030", {"lds": 10 * 1024 + 1, "group_size": 128}, 11, 12),  # 11 KiB are allocated
        ("gfx900", {"lds": 6 * 1024 + 1}, 9, 10),  # 6.5 KiB are allocated
    ],
)
def test_the_documented_differences_from_clang(processor, case, ours, clang):
    assert compare(processor, [case]) == [(ours, clang)]


@pytest.mark.parametrize(
    ("chip", "changes", "groups", "waves", "limiter"),
    [
        ("vega64", {"vgprs": 24}, 64 * 10, 10, "wave slots"),
        ("vega64", {"vgprs": 128}, 64 * 2, 2, "VGPRs"),
        ("vega64", {"sgprs": 112}, 64 * 7, 7, "SGPRs"),
        ("vega64", {"lds": 40000, "group_size": 64}, 64, 1, "LDS"),
        ("vega64", {"group_size": 128}, 64 * 16, 8, "barriers"),
        ("vega64", {"group_size": 1}, 64 * 40, 10, "wave slots"),
        ("rx580", {}, 36 * 8, 8, "wave slots"),
        ("mi300x", {"vgprs": 512}, 304, 1, "VGPRs"),
        ("rx7900xtx", {"lds": 40 << 10, "wgp_mode": True}, 48 * 3, 6, "LDS"),
        ("rx7900xtx", {"lds": 40 << 10}, 96, 4, "LDS"),
        ("mi455x", {"vgprs": 1024, "group_size": 128}, 256, 1, "VGPRs"),
        ("vega64", {"vgprs": 128, "group_size": 1024}, 0, 0, "VGPRs"),
        ("vega64", {"group_size": 1025}, 0, 0, "group size"),
        ("hd7970", {"lds": 32769}, 0, 0, "LDS"),
    ],
)
def test_worked_examples(chip, changes, groups, waves, limiter):
    loaded = load_chip(chip)
    found = residency(loaded, wave_size=loaded.target.default_wave_size, **SMALL_KERNEL | changes)
    assert found == (groups, waves, limiter)


@pytest.mark.parametrize("changes", [{"group_size": 0}, {"lds": -1}])
def test_impossible_launches_are_refused(changes):
    with pytest.raises(InputError):
        residency(load_chip("vega64"), wave_size=64, **SMALL_KERNEL | changes)
