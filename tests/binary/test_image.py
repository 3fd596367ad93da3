import io
import struct

import pytest
from elftools.elf.elffile import ELFFile

from tests.support import zig
from tests.support.code_objects import bare_kernel, load
from wavelane.errors import InputError, Unsupported

BASE = 0x7F12_3400_0000
GET_PC = bytes.fromhex("001c80be")  # s_getpc_b64 s[0:1]

DATA = """
    .section .rodata
    .globl table
    .protected table
    .type table,@object
    table: .long 10, 20, 30
    .size table, 12

    .data
    .p2align 4
    .globl pointers
    .type pointers,@object
    pointers: .quad table + 4, counter, optional
    .size pointers, 24
    .weak optional

    .bss
    .p2align 8
    .globl counter
    .type counter,@object
    counter: .zero 5000
    .size counter, 5000
"""


def address_of(symbol: str, kind: str) -> str:
    return f"""
        s_getpc_b64 s[0:1]
        s_add_u32 s0, s0, {symbol}@{kind}@lo+4
        s_addc_u32 s1, s1, {symbol}@{kind}@hi+12
    """


def built(linked: bool, body: str = "", after: str = DATA) -> bytes:
    data = zig.assemble(bare_kernel("gfx900", body=body, after=after), "gfx900")
    return zig.link(data) if linked else data


def computed_address(image: bytearray, entry: int) -> int:
    """What the code of `address_of` leaves in s[0:1]."""
    start, low, high = struct.unpack_from("<4s4xI4xi", image, entry)
    assert start == GET_PC
    return BASE + entry + 4 + (high << 32) + low


def variables(code) -> dict[str, int]:
    return {variable.name: variable.address for variable in code.variables}


@pytest.fixture(params=[False, True], ids=["unlinked", "linked"])
def linked(request):
    return request.param


def test_data_is_initialised_and_relocated(linked):
    code = load(built(linked))
    image, addresses = code.image(BASE), variables(code)
    assert {variable.name: variable.size for variable in code.variables} == {
        "table": 12,
        "pointers": 24,
        "counter": 5000,
    }
    assert struct.unpack_from("<3I", image, addresses["table"]) == (10, 20, 30)
    assert struct.unpack_from("<3Q", image, addresses["pointers"]) == (
        BASE + addresses["table"] + 4,
        BASE + addresses["counter"],
        0,
    )
    assert addresses["counter"] % 256 == 0
    assert image[addresses["counter"] :][:5000] == bytes(5000)


def test_segments_give_each_symbol_its_permissions(linked):
    code = load(built(linked))
    permissions = {
        symbol.name: (segment.writable, segment.executable)
        for symbol in (*code.variables, *code.functions)
        for segment in code.segments
        if segment.address <= symbol.address < segment.address + segment.size
    }
    assert permissions == {
        "bare": (False, True),
        "table": (False, False),
        "pointers": (True, False),
        "counter": (True, False),
    }


def test_code_finds_data_relative_to_itself(linked):
    code = load(built(linked, address_of("table", "rel32")))
    assert computed_address(code.image(BASE), code.kernels["bare"].entry) == BASE + variables(code)["table"]


def test_code_finds_data_through_the_global_offset_table(linked):
    code = load(built(linked, address_of("counter", "gotpcrel32")))
    image = code.image(BASE)
    slot = computed_address(image, code.kernels["bare"].entry) - BASE
    assert struct.unpack_from("<Q", image, slot) == (BASE + variables(code)["counter"],)


def test_absolute_halves_of_an_address():
    code = load(built(False, "s_mov_b32 s0, table@abs32@lo\n s_mov_b32 s1, table@abs32@hi"))
    low, high = struct.unpack_from("<4xI4xI", code.image(BASE))
    assert high << 32 | low == BASE + variables(code)["table"]


def test_a_branch_into_another_section():
    far = '.section .text.far,"ax"\n .p2align 6\n .type far,@function\n far: s_endpgm'
    code = load(built(False, "s_branch far", far))
    assert [(function.name, function.address) for function in code.functions] == [("bare", 0), ("far", 64)]
    assert [code_range.address for code_range in code.code_ranges] == [0, 64]
    assert struct.unpack_from("<h", code.image(BASE)) == (15,)


def test_addresses_and_code_agree_with_pyelftools(linked):
    second = bare_kernel("gfx900", name="second", after=DATA)
    data = built(linked, address_of("table", "rel32"), second)
    code, elf = load(data), ELFFile(io.BytesIO(data))
    text = elf.get_section_by_name(".text")
    assert code.code_ranges == ((text["sh_addr"], text.data()),)
    for name in ("bare", "second"):
        (symbol,) = elf.get_section_by_name(".symtab").get_symbol_by_name(name)
        kernel = code.kernels[name]
        assert kernel.entry == symbol["st_value"]
        (distance,) = struct.unpack_from("<16xq", code.image(BASE), kernel.descriptor_address)
        assert kernel.descriptor_address + distance == kernel.entry


def test_a_stripped_file_keeps_its_kernels_and_variables():
    code = load(zig.link(built(False), options=("--strip-all",)))
    assert list(code.kernels) == ["bare"]
    assert set(variables(code)) == {"table", "pointers", "counter"}


def test_an_undefined_symbol_is_refused_by_name(linked):
    code = load(built(linked, address_of("elsewhere", "gotpcrel32")))
    with pytest.raises(InputError, match=r"^test.hsaco: undefined symbol 'elsewhere'"):
        code.image(BASE)


def test_an_lds_symbol_without_an_address_is_refused_by_name():
    code = load(built(False, "v_mov_b32 v0, tile@abs32@lo", ".amdgpu_lds tile, 64, 4"))
    with pytest.raises(Unsupported, match="LDS variable 'tile'"):
        code.image(BASE)


def test_an_address_that_does_not_fit_is_refused():
    with pytest.raises(InputError, match=r"'table' at .* does not fit in 4 bytes"):
        load(built(False, after=DATA + ".data\n .long table")).image(BASE)


def test_an_image_over_the_limit_is_refused(linked):
    with pytest.raises(InputError, match="over the limit of 1 GiB"):
        load(built(linked, after=".bss\n .zero 0x50000000"))


@pytest.mark.parametrize("version", [4, 5, 6])
def test_compiled_globals_in_each_version(version, linked):
    source = """
        __constant__ int primes[3] = {2, 3, 5};
        __device__ const int *last = &primes[2];
        __global__ void read(int *out) { *out = *last; }
    """
    data = zig.hip_object(source, "gfx1100", f"-mcode-object-version={version}")
    code = load(zig.link(data) if linked else data)
    image = code.image(BASE)
    (pointer,) = struct.unpack_from("<Q", image, variables(code)["last"])
    assert code.version == version
    assert struct.unpack_from("<i", image, pointer - BASE) == (5,)
