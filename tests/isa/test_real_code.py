"""Disassembly of code that compilers have produced."""

import struct
from itertools import pairwise
from pathlib import Path

import pytest
from elftools.elf.elffile import ELFFile

from tests.support.objdump import llvm_objdump, needs_llvm
from wavelane.isa import TARGETS, Decoder

LIBROCRAND = Path("/usr/lib/x86_64-linux-gnu/librocrand.so.1")
BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"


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
