"""A damaged file loads or is refused by name. WAVELANE_MUTATIONS sets the number of trials."""

import functools
import io
import os
import random

import pytest
from elftools.elf.elffile import ELFFile

from tests.support import zig
from tests.support.code_objects import bundle, compressed, host_object, load, offload_package
from wavelane.binary import CodeObject, load_code_objects
from wavelane.errors import InputError, Unsupported
from wavelane.isa.targets import TARGETS

TRIALS = int(os.environ.get("WAVELANE_MUTATIONS", "150"))
LARGEST_IMAGE_TO_BUILD = 1 << 24
HEADER = "__device__ inline float twice(float x) { return x > 1 ? x + x : x / 3; }"
SOURCE = """
    #include "include/header.h"
    enum Mode { fast, exact };
    __constant__ float table[2] = {1, 2};
    __device__ const float *chosen = table;
    __device__ int calls;
    template <typename T> __global__ void scale(const T *in, T *out, Mode mode, int n) {
        for (int i = 0; i < n; i++) out[i] = twice(in[i]) * chosen[mode] + calls++;
    }
    template __global__ void scale(const float *, float *, Mode, int);
"""


def unlinked(dwarf: int = 5) -> bytes:
    return zig.hip_object(SOURCE, "gfx942", f"-gdwarf-{dwarf}", "-fdebug-compilation-dir=/src", header=HEADER)


def linked(dwarf: int = 5) -> bytes:
    return zig.link(unlinked(dwarf))


FILES = {
    "unlinked": unlinked,
    "linked": linked,
    "bundle": lambda: bundle({"gfx942": linked()}),
    "zstd": lambda: compressed(bundle({"gfx942": linked()}), 3, "zstd"),
    "zlib": lambda: compressed(bundle({"gfx942": linked()}), 1, "zlib"),
    "package": lambda: offload_package(linked()),
    "host": functools.cache(lambda: host_object(bundle({"gfx942": linked()}))),
}


def mutated(data: bytes, regions: list[range], generator: random.Random) -> bytes:
    damaged = bytearray(data)
    for _ in range(generator.choice((1, 1, 2, 5))):
        region = generator.choice(regions)
        position = generator.choice(region)
        size = min(generator.choice((1, 1, 1, 2, 4, 8)), region.stop - position)
        flipped = bytes([damaged[position] ^ 1 << generator.randrange(8)])
        patch = generator.choice((flipped, bytes(size), b"\xff" * size, generator.randbytes(size)))
        damaged[position : position + len(patch)] = patch
    return bytes(damaged)


def section_regions(data: bytes, prefix: str = "") -> list[range]:
    return [
        range(section["sh_offset"], section["sh_offset"] + section["sh_size"])
        for section in ELFFile(io.BytesIO(data)).iter_sections()
        if section.name.startswith(prefix) and section["sh_size"] and section["sh_type"] != "SHT_NOBITS"
    ]


def ask_everything(code: CodeObject) -> int:
    """Reaches the lazy parts, which may not fail. Returns how many source lines were found."""
    lines = 0
    for kernel in code.kernels.values():
        assert isinstance(kernel.name, str) and isinstance(kernel.demangled, str)
        for parameter in kernel.parameters or ():
            assert parameter.offset + parameter.size <= kernel.descriptor.kernarg_size
        lines += sum(code.source_line(kernel.entry + offset) is not None for offset in range(0, 320, 40))
    return lines


@pytest.mark.parametrize("kind", FILES)
def test_truncated_files_are_refused(kind):
    data = FILES[kind]()
    for size in (*range(100), *range(100, len(data), 37), len(data) - 1):
        with pytest.raises(InputError, match=r"^test.hsaco: "):
            load(data[:size])


@pytest.mark.parametrize("kind", FILES)
def test_mutated_files_load_or_are_refused(kind):
    data, generator = FILES[kind](), random.Random(kind)
    headers = [range(64), range(min(600, len(data))), range(len(data) - 1500, len(data)), range(len(data))]
    regions = headers * 4 + (section_regions(data) if data.startswith(b"\x7fELF") else [])
    refused = 0
    for _ in range(TRIALS):
        try:
            (code, *_) = load_code_objects(mutated(data, regions, generator), "damaged", TARGETS["gfx942"])
            if code.image_size <= LARGEST_IMAGE_TO_BUILD:
                assert len(code.image(1 << 40)) == code.image_size
        except (InputError, Unsupported) as error:
            assert str(error).startswith("damaged: ") and str(error).isprintable()
            refused += 1
        else:
            ask_everything(code)
    assert refused


@pytest.mark.parametrize("build", [unlinked, linked])
@pytest.mark.parametrize("dwarf", [4, 5])
def test_damaged_debug_information_is_never_an_error(build, dwarf):
    data, generator = build(dwarf), random.Random(dwarf)
    regions = section_regions(data, ".debug") + section_regions(data, ".rela.debug")
    found = {ask_everything(load(mutated(data, regions, generator))) for _ in range(TRIALS)}
    assert 0 in found and ask_everything(load(data)) in found - {0}
