import msgpack
import pytest

from tests.support import zig
from tests.support.code_objects import bare_kernel, bare_object, load
from wavelane.binary import KernelInfo, ParameterKind
from wavelane.errors import InputError

SCALARS = {
    "bool": "bool",
    "char": "int8",
    "unsigned char": "uint8",
    "short": "int16",
    "unsigned short": "uint16",
    "int": "int32",
    "const unsigned": "uint32",
    "long": "int64",
    "unsigned long long": "uint64",
    "_Float16": "float16",
    "__bf16": "bfloat16",
    "__half": "float16",
    "__hip_bfloat16": "bfloat16",
    "float": "float32",
    "real": "float64",
    "Boxed": None,
    "float2": None,
}
TYPES = """
    struct __half { unsigned short bits; };
    struct __hip_bfloat16 { unsigned short bits; };
    struct Boxed { float value; };
    struct Pair { int first; double second; };
    typedef float float2 __attribute__((ext_vector_type(2)));
    typedef double precise;
    using real = const precise;
    enum class Mode : short { fast, exact };
"""
SCALAR_PARAMETERS = ", ".join(f"{name} value{number}" for number, name in enumerate(SCALARS))
HIP = f"""{TYPES}
    __global__ void scalars({SCALAR_PARAMETERS}) {{}}
    extern "C" __global__
    void plain(Mode mode, const float *__restrict__ in, float *const out, Pair pair, int) {{}}
    namespace outer::inner {{
        template <typename T, int N, typename... Rest>
        __global__ __attribute__((amdgpu_flat_work_group_size(1, 128)))
        void scan(const T *in, T *out, T start, Pair pair, Rest... rest) {{}}
        template __global__ void scan<double, -4>(const double *, double *, double, Pair, unsigned, __half);
    }}
"""
OPENCL = """
    typedef unsigned int uint;
    typedef short small;
    int printf(constant const char *format, ...);
    kernel __attribute__((reqd_work_group_size(8, 4, 2)))
    void mixed(global const float *in, global int *out, constant int *table, local double *tile,
               uint count, small step, read_only image2d_t image, sampler_t sampler) {
        tile[count] = in[step] + *table;
        *out = tile[step];
        printf("%d: done\\n", count);
    }
"""


def hip_kernels(*options: str, linked: bool = False) -> dict[str, KernelInfo]:
    data = zig.hip_object(HIP, "gfx942", *options)
    return {kernel.name: kernel for kernel in load(zig.link(data) if linked else data).kernels.values()}


def column(kernel: KernelInfo, field: str) -> list:
    return [getattr(parameter, field) for parameter in kernel.parameters]


def test_names():
    kernels = hip_kernels()
    assert list(kernels) == ["scalars", "plain", "outer::inner::scan"]
    assert kernels["outer::inner::scan"].demangled == "outer::inner::scan<double, -4, unsigned int, __half>"
    assert kernels["plain"].symbol == kernels["plain"].demangled == "plain"


def test_types_from_the_mangled_name():
    kernels = hip_kernels()
    assert column(kernels["scalars"], "scalar_type") == list(SCALARS.values())
    scan = kernels["outer::inner::scan"]
    assert column(scan, "scalar_type") == [None, None, "float64", None, "uint32", "float16"]
    assert column(scan, "is_const") == [True, False, False, False, False, False]
    assert column(scan, "offset") == [0, 8, 16, 24, 40, 44]
    assert column(scan, "size") == [8, 8, 8, 16, 4, 2]
    assert (scan.max_group_size, scan.required_group_size) == (128, None)


def test_nothing_is_guessed_where_nothing_tells():
    assert column(hip_kernels()["plain"], "scalar_type") == [None] * 5


@pytest.mark.parametrize("linked", [False, True])
@pytest.mark.parametrize("options", [("-gdwarf-4",), ("-gdwarf-5",), ("-gdwarf-5", "-O0")], ids=" ".join)
def test_types_from_debug_information(options, linked):
    plain = hip_kernels(*options, linked=linked)["plain"]
    assert column(plain, "name") == ["mode", "in", "out", "pair", None]
    assert column(plain, "scalar_type") == ["int16", None, None, None, "int32"]
    assert column(plain, "type_name") == ["Mode", "float const*", "float* const", "Pair", "int"]
    assert column(plain, "is_const") == [False, True, False, False, False]


def test_every_scalar_from_debug_information_alone():
    source = HIP.replace("__global__ void scalars", 'extern "C" __global__ void scalars')
    kernel = load(zig.hip_object(source, "gfx1100", "-g")).kernels["scalars"]
    assert column(kernel, "scalar_type") == list(SCALARS.values())


def test_opencl_metadata():
    code = load(zig.opencl(OPENCL, "gfx900"))
    assert list(code.kernels) == ["mixed"]
    kernel = code.kernels["mixed"]
    kinds = ["POINTER", "POINTER", "POINTER", "LOCAL", "VALUE", "VALUE", "IMAGE", "SAMPLER"]
    assert column(kernel, "kind") == [ParameterKind[kind] for kind in kinds]
    assert column(kernel, "is_const")[:4] == [True, False, True, False]
    assert column(kernel, "scalar_type")[4:6] == ["uint32", None]
    assert kernel.parameters[3].pointee_align == 8
    assert (kernel.max_group_size, kernel.required_group_size) == (64, (8, 4, 2))
    assert code.printf_formats == (r"1:1:4:%d\72 done\n",)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_opencl_typedefs_and_names_from_debug_information(level):
    kernel = load(zig.opencl(OPENCL, "gfx900", "-g", level)).kernels["mixed"]
    assert column(kernel, "name") == ["in", "out", "table", "tile", "count", "step", "image", "sampler"]
    assert column(kernel, "scalar_type")[4:6] == ["uint32", "int16"]


def test_hidden_arguments_follow_the_explicit_ones():
    source = (
        "kernel void size(global int *out) { *out = *(constant int *)__builtin_amdgcn_implicitarg_ptr(); }"
    )
    kernel = load(zig.opencl(source, "gfx1030")).kernels["size"]
    assert len(kernel.parameters) == 1
    assert kernel.hidden[:2] == (("hidden_block_count_x", 8, 4), ("hidden_block_count_y", 12, 4))


def test_the_kernels_of_objects_linked_together_keep_their_metadata():
    first, second = (
        zig.opencl(f"kernel void k{kind}({kind} value) {{}}", "gfx900") for kind in ("int", "float")
    )
    kernels = load(zig.link(first, second)).kernels
    assert {name: column(kernel, "scalar_type") for name, kernel in kernels.items()} == {
        "kint": ["int32"],
        "kfloat": ["float32"],
    }


def test_a_kernel_without_metadata_loads():
    kernel = load(bare_object("gfx1201")).kernels["bare"]
    assert (kernel.parameters, kernel.hidden, kernel.max_group_size) == (None, (), 1024)


def with_note(note: bytes, name: str = "bare") -> KernelInfo:
    section = f"""
        .section .note,"a",@note
        .long 7, {len(note)}, 32
        .ascii "AMDGPU\\0\\0"
        .byte {", ".join(map(str, note))}
        .p2align 2
    """
    return load(zig.assemble(bare_kernel("gfx900", name=name, after=section), "gfx900")).kernels[name]


def with_metadata(name: str = "bare", **fields: object) -> KernelInfo:
    kernel = {"symbol": f"{name}.kd", "kernarg_segment_size": 16} | fields
    return with_note(
        msgpack.packb({"amdhsa.kernels": [{f".{key}": value for key, value in kernel.items()}]}), name
    )


def argument(**fields: object) -> dict[str, object]:
    return {
        f".{key}": value
        for key, value in ({"value_kind": "by_value", "offset": 0, "size": 4} | fields).items()
    }


def test_metadata_may_give_only_the_size_of_the_arguments():
    kernel = with_metadata()
    assert (kernel.parameters, kernel.descriptor.kernarg_size) == (None, 16)
    assert with_metadata(kernarg_segment_size=0).parameters == ()


@pytest.mark.parametrize(
    ("symbol", "expected"),
    [("_Z1kfi", ["float32", "int32"]), ("_Z1kfd", [None, None]), ("_Z1kf", [None, None])],
)
def test_types_that_disagree_with_the_metadata_are_not_believed(symbol, expected):
    assert column(with_metadata(symbol, args=[argument(), argument(offset=4)]), "scalar_type") == expected


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"args": [argument(offset=14)]}, "need 18 bytes, but their segment has 16"),
        ({"args": [argument(), argument(offset=2)]}, "overlap at offset 2"),
        ({"args": [argument(offset=-4)]}, ".offset is not a whole number"),
        ({"args": [argument(size=True)]}, ".size is not a whole number"),
        ({"args": [argument(name=3)]}, ".name is not text"),
        ({"args": [argument(pointee_align=0)]}, "not a power of two"),
        ({"args": [{}]}, ".value_kind is missing"),
        ({"args": [1]}, "an argument is not a map"),
        ({"args": "none"}, ".args is not a list"),
        ({"reqd_workgroup_size": [64, 1]}, "not three positive numbers"),
        ({"kernarg_segment_size": 1 << 40}, "over the limit"),
        ({"symbol": "other.kd"}, "'other.kd', which is missing"),
    ],
)
def test_wrong_metadata_is_refused(fields, cause):
    with pytest.raises(InputError, match=f"^test.hsaco: .*{cause}"):
        with_metadata(**fields)


@pytest.mark.parametrize(
    "note", [b"\xc1", b"\xdd\x7f\xff\xff\xff", b"\x91" * 2000, b"\x81\x90\x01", b"\x01"], ids=len
)
def test_a_note_that_is_not_a_map_is_refused(note):
    with pytest.raises(InputError, match="corrupt metadata"):
        with_note(note)
