"""Disassembly of code that compilers have produced."""

import re
import struct
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from tests.support.objdump import llvm_objdump, needs_llvm
from wavelane.isa import TARGETS, Decoder

LIBROCRAND = Path("/usr/lib/x86_64-linux-gnu/librocrand.so.1")
# A listing has labels for branch offsets, directives for padding, and signed barrier numbers.
UNCOMPARABLE = re.compile(r"s_c?branch|s_nop|s_code_end|s_barrier_wait")
BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"


KERNEL = """
kernel void mixed(global float *x, global double *y, global long *z, constant int *table, int n) {
    local int shared[64];
    volatile int spilled[8];
    int lane = __builtin_amdgcn_workitem_id_x();
    shared[lane] = table[n + 5000];
    __builtin_amdgcn_s_barrier();
    for (int i = 0; i < n; i++) {
        spilled[i & 7] = shared[(lane + i) & 63] / n;
        if (x[lane] > 0.3f) x[lane] = __builtin_sqrtf(x[i] / spilled[lane & 7]);
        y[lane] = __builtin_floor(y[i] / x[lane]);
        z[lane] = __sync_fetch_and_add(z + i, z[lane] % n) << i;
    }
}
"""


def clang(*arguments: str) -> None:
    subprocess.run(
        [sys.executable, "-m", "ziglang", "clang", "-target", "amdgcn-amd-amdhsa", *arguments], check=True
    )


@pytest.mark.parametrize("name", ["gfx600", "gfx702", "gfx1201"])
def test_compiled_code_reads_as_the_compiler_wrote_it(name: str, tmp_path: Path) -> None:
    source, listing, binary = (tmp_path / f"kernel.{suffix}" for suffix in ("cl", "s", "o"))
    source.write_text(KERNEL)
    true16 = ["-Xclang", "-target-feature", "-Xclang", "+real-true16"] if name == "gfx1201" else []
    options = [f"-mcpu={name}", "-cl-no-stdinc", "-nogpulib", "-O2", "-w", *true16, str(source)]
    clang(*options, "-S", "-o", str(listing))
    clang(*options, "-c", "-o", str(binary))
    with binary.open("rb") as stream:
        code = ELFFile(stream).get_section_by_name(".text").data()
    decoded = Decoder(TARGETS[name], TARGETS[name].default_wave_size).decode_all(code, 0)
    ours = [instruction.text for instruction in decoded if not UNCOMPARABLE.match(instruction.text)]
    lines = (line.strip() for line in re.findall(r"^\t([a-z][^;\n]*)", listing.read_text(), re.MULTILINE))
    assert len(ours) > 200
    assert ours == [line for line in lines if not UNCOMPARABLE.match(line)]


def code_objects(library: Path, target_name: str) -> list[bytes]:
    with library.open("rb") as stream:
        bundles = ELFFile(stream).get_section_by_name(".hip_fatbin").data().split(BUNDLE_MAGIC)[1:]
    found = []
    for bundle in (BUNDLE_MAGIC + rest for rest in bundles):
        (count,) = struct.unpack_from("<Q", bundle, len(BUNDLE_MAGIC))
        position = len(BUNDLE_MAGIC) + 8
        for _ in range(count):
            offset, size, name_length = struct.unpack_from("<3Q", bundle, position)
            position += 24 + name_length
            if target_name in bundle[position - name_length : position].decode():
                found.append(bundle[offset : offset + size])
    return found


@needs_llvm
@pytest.mark.skipif(not LIBROCRAND.exists(), reason="needs Debian's librocrand1")
@pytest.mark.parametrize("name", ["gfx900", "gfx90a", "gfx1030"])
def test_librocrand_reads_as_in_objdump(name: str, tmp_path: Path) -> None:
    decoder = Decoder(TARGETS[name], TARGETS[name].default_wave_size)
    path = tmp_path / "librocrand.hsaco"
    path.write_bytes(code_objects(LIBROCRAND, name)[0])
    expected = llvm_objdump(path, name, decoder.wave_size)
    with path.open("rb") as stream:
        section = ELFFile(stream).get_section_by_name(".text")
        code, start = section.data(), section["sh_addr"]
    assert len(expected) > 10_000
    # Kernels repeat themselves, so each distinct instruction is checked once.
    addresses = list(expected)
    distinct = {code[here - start : after - start]: here for here, after in pairwise(addresses)}
    for encoded, address in distinct.items():
        instruction = decoder.decode(code, address - start, address)
        assert (instruction.text, instruction.encoded) == (expected[address], encoded)
