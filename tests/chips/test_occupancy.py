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


def kernel_source(name: str, *, vgprs: int = 8, sgprs: int = 16, group_size: int = 256, lds: int = 0) -> str:
    use_lds = f"local volatile char tile[{lds}]; tile[index] = 1;" if lds else ""
    return f"""
        kernel __attribute__((reqd_work_group_size({group_size}, 1, 1))) void {name}(int index) {{
            {use_lds}
            __asm volatile("" ::: "v{vgprs - 1}", "s{sgprs - 1}");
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
    listing = zig.opencl(source, processor, *options, stage="-S").decode()
    return list(zip(ours, map(int, re.findall(r"; Occupancy: (\d+)", listing)), strict=True))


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


@pytest.mark.parametrize(
    ("processor", "options"),
    [
        *((processor, ()) for processor in TARGETS),
        *((processor, (option,)) for processor in RDNA for option in ("-mwavefrontsize64", "-mcumode")),
    ],
    ids=str,
)
def test_waves_per_simd_agree_with_clang(processor, options):
    # Small groups, and LDS in whole granules, keep clear of the differences that are tested below.
    cases = [
        {"vgprs": count, "group_size": 64} for count in (24, 25, 41, 64, 65, 73, 96, 97, 121, 129, 169, 256)
    ]
    cases += [{"lds": size} for size in (10240, 20480, 30720)]
    cases += [{"group_size": size} for size in (64, 128, 192, 320, 768, 1024)]
    cases += [{"sgprs": count} for count in (40, 60, 72)]
    results = compare(processor, cases, *options)
    assert [
        (case, ours, clang) for case, (ours, clang) in zip(cases, results, strict=True) if ours != clang
    ] == []


@pytest.mark.parametrize(
    ("processor", "case", "ours", "clang"),
    [
        ("gfx900", {"vgprs": 36, "group_size": 1024}, 4, 7),  # a second group of 16 waves does not fit
        ("gfx900", {"sgprs": 84}, 8, 9),  # 96 of the 800 SGPRs are allocated
        ("gfx702", {"sgprs": 100}, 4, 5),  # 104 of 512
        ("gfx1030", {"lds": 10 * 1024 + 1, "group_size": 128}, 11, 12),  # 11 KiB are allocated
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
