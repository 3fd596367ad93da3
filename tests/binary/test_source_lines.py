import io
import itertools
from pathlib import PurePosixPath

import pytest
from elftools.elf.elffile import ELFFile

from tests.support import zig
from tests.support.code_objects import bare_kernel, load

HEADER = """\
__device__ inline void inner(volatile int *out) {
    out[1] = 0x1234567;
}
__device__ inline void outer(volatile int *out) { inner(out); }
"""
SOURCE = """\
#include "include/header.h"
__global__ void first(int *out, int n) {
    for (int i = 0; i < n; i++) out[i] += out[n - i] / n;
}
__global__ void second(volatile int *out, int n) {
    out[0] = 0x7654321;
    if (n) {
        int *volatile copy = (int *)out;
        outer(copy);
    }
}
"""
OPENCL = """\
#line 1 "library.h"
static void helper(volatile global int *out) { out[1] = 0x1234567; }
#line 1 "kernel.cl"
kernel void store(volatile global int *out) {
    out[0] = 0x7654321;
    helper(out);
}
"""
STORE_OPCODES = (b"\x70\xdc", b"\x71\xdc")  # the high bytes of flat_ and global_store_dword's first dword


def built(version: int, *link_options: str, linked: bool = True) -> bytes:
    data = zig.hip_object(SOURCE, "gfx900", f"-gdwarf-{version}", header=HEADER)
    return zig.link(data, options=link_options) if linked else data


def stores(code, kernel: str) -> list[int]:
    (function,) = (function for function in code.functions if function.name == kernel)
    image = code.image(0)
    addresses = range(function.address, function.address + function.size, 4)
    return [address for address in addresses if image[address + 2 : address + 4] in STORE_OPCODES]


def short(place) -> tuple[str, int]:
    return PurePosixPath(place.file).name, place.line


@pytest.mark.parametrize("version", [4, 5])
def test_every_row_agrees_with_pyelftools(version):
    data = built(version)
    code, dwarf = load(data), ELFFile(io.BytesIO(data)).get_dwarf_info()
    program = dwarf.line_program_for_CU(next(dwarf.iter_CUs()))
    rows = [entry.state for entry in program.get_entries() if entry.state]
    expected = {
        address: (program["file_entry"][row.file - (version < 5)].name.decode(), row.line, row.column)
        for row, following in itertools.pairwise(rows)
        if row.line and not row.end_sequence
        for address in range(row.address, following.address, 4)
    }
    assert len(expected) > 50
    for address, (file, line, column) in expected.items():
        place = code.source_line(address)
        assert place.file.endswith(file.removeprefix("./")) and (place.line, place.column) == (line, column)
    assert code.source_line(rows[-1].address) is None
    assert code.source_line(0) is None


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("version", [4, 5])
def test_inlined_code_also_names_the_outermost_call(version, linked):
    code = load(built(version, linked=linked))
    own, inlined = map(code.source_line, stores(code, "_Z6secondPVii"))
    assert (short(own), own.call_site) == (("kernel.hip", 6), None)
    assert inlined.file.endswith("/include/header.h") and inlined.line == 2
    assert (short(inlined.call_site), inlined.call_site.column) == (("kernel.hip", 9), 9)


def test_an_opencl_kernel_does_not_seem_to_call_itself():
    code = load(zig.opencl(OPENCL, "gfx900", "-g"))
    own, inlined = map(code.source_line, stores(code, "store"))
    assert (short(own), own.call_site) == (("kernel.cl", 2), None)
    assert (short(inlined), short(inlined.call_site)) == (("library.h", 1), ("kernel.cl", 3))


@pytest.mark.parametrize("method", ["zlib", "zstd"])
def test_compressed_debug_sections(method):
    code = load(built(5, f"--compress-debug-sections={method}"))
    assert short(code.source_line(stores(code, "_Z6secondPVii")[0])) == ("kernel.hip", 6)


def test_each_of_several_units_is_searched():
    other = zig.opencl(OPENCL, "gfx900", "-g")
    code = load(zig.link(built(4, linked=False), other))
    assert short(code.source_line(stores(code, "store")[0])) == ("kernel.cl", 2)
    assert short(code.source_line(stores(code, "_Z6secondPVii")[0])) == ("kernel.hip", 6)


def test_assembly_has_lines_too():
    text = bare_kernel("gfx900", body="s_nop 0")
    place = load(zig.assemble(text, "gfx900", "-g")).source_line(4)
    assert text.splitlines()[place.line - 1].strip() == "s_endpgm"


def test_without_debug_information_there_is_no_line():
    assert load(zig.hip_object(SOURCE, "gfx900", header=HEADER)).source_line(0) is None
