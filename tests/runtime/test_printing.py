"""Device printf and assert. Expected text is the host's C library's, or is written out."""

import ctypes
import dataclasses
import itertools
import os
import platform
import random
import struct

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import gpu_for
from wavelane.isa import TARGETS
from wavelane.runtime.printing import Transcript
from wavelane.runtime.printing.values import SizedValues, SlottedValues, until_nul

LIMIT = 16 << 20
ROCM = os.environ.get("WAVELANE_TEST_ROCM", "").split(os.pathsep)[0]  # empty for the usual places

needs_glibc = pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="compares with glibc's printf")


@dataclasses.dataclass(frozen=True)
class Dialect:
    language: str
    preamble: str = ""
    options: tuple[str, ...] = ()
    needs_rocm: bool = False  # its library, with its headers if they are installed too


DIALECTS = {
    "hip": Dialect("hip"),
    "opencl": Dialect("opencl"),
    # A source that declares printf gets LLVM's own records, as code objects from ROCm have them.
    "opencl-llvm": Dialect("opencl", "int printf(constant char* format, ...);"),
    "rocm-hostcall": Dialect("hip", options=("-mprintf-kind=hostcall",), needs_rocm=True),
    "rocm-buffered": Dialect("hip", options=("-mprintf-kind=buffered",), needs_rocm=True),
}
KERNELS = {
    "hip": """#define ID (blockIdx.x * blockDim.x + threadIdx.x)
        #define GLOBAL
        #define SYNC __syncthreads()
        __global__ void test(int* data, double real) {{ {} }}""",
    "opencl": """#define ID (unsigned)get_global_id(0)
        #define GLOBAL global
        #define SYNC barrier(CLK_LOCAL_MEM_FENCE)
        kernel void test(global int* data, double real) {{ {} }}""",
}


@pytest.fixture
def build(monkeypatch):
    """Compiles the body of a kernel, which lies on line 4."""

    def build(dialect, body, target="gfx900", options=(), gpu=None):
        dialect = DIALECTS[dialect]
        monkeypatch.setenv("WAVELANE_ROCM", ROCM if dialect.needs_rocm else "none")
        source = KERNELS[dialect.language].format(body).replace("kernel ", f"{dialect.preamble} kernel ", 1)
        gpu = gpu or gpu_for(target)
        if dialect.needs_rocm and not has_rocm(gpu):
            pytest.skip(f"no ROCm device libraries for {target}; set WAVELANE_TEST_ROCM")
        module = gpu.compile(source=source, language=dialect.language, options=[*dialect.options, *options])
        assert (module.build.libraries != "none") == dialect.needs_rocm
        return module["test"]

    return build


def has_rocm(gpu):
    return gpu.compile(source="__global__ void empty() {}", language="hip").build.libraries != "none"


def run(kernel, groups=1, group_size=1, data=(0,), real=0.0, **options):
    return kernel.run(groups, group_size, [np.array(data, np.int32), real], **options)


def c_printf(template, *values):
    text = ctypes.create_string_buffer(4096)
    length = ctypes.CDLL(None).snprintf(text, ctypes.c_size_t(len(text)), template.encode(), *values)
    return text.raw[:length].decode()


def host_printf(template, *slots):
    transcript = Transcript()
    transcript.print(template.encode(), SlottedValues(b"".join(slots)))
    assert transcript.warnings("test") == []
    return transcript.text


def directives(letters, lengths=("",)):
    flags = ("", "-", "+", " ", "#", "0", "-0", "+0#", "+ ")
    parts = itertools.product(flags, ("", "3", "28"), ("", ".", ".1", ".5", ".20"), lengths, letters)
    return ["%" + "".join(part) for part in parts]


@needs_glibc
def test_integers_are_written_as_c_does():
    for directive in directives("diouxX", ("", "hh", "h", "l", "ll", "z")):
        for number in (0, 8, -1, 0x1_8000_8080, -(1 << 63)):
            expected = c_printf(directive, ctypes.c_int64(number))
            assert host_printf(directive, struct.pack("<q", number)) == expected, directive


@needs_glibc
def test_reals_are_written_as_c_does():
    edges = (0.0, -0.0, 0.5, 2.5, 1.5, 1.03125, 1.09375, 0.1, 1e-5, 123456.0, 1e22, 5e-324, 2e-308, -1.7e308)
    for directive in directives("aAeEfFgG"):
        for number in (*edges, np.inf, -np.inf, np.nan, -np.nan):
            expected = c_printf(directive, ctypes.c_double(number))
            assert host_printf(directive, struct.pack("<d", number)) == expected, directive


@needs_glibc
def test_strings_characters_and_pointers_are_written_as_c_does():
    for directive in ("%s|", "%12s|", "%-12.3s|", "%.0s|"):
        assert host_printf(directive, b"eight ch" + bytes(8)) == c_printf(directive, b"eight ch")
    for directive, number in itertools.product(("%c|", "%-3c|", "%p|", "%20p|", "%-9p|"), (0, 0x1_0000_0041)):
        assert host_printf(directive, struct.pack("<q", number)) == c_printf(
            directive, ctypes.c_int64(number)
        )
    for numbers in itertools.product((-7, 0, 7), (-1, 0, 4), [12]):
        assert host_printf("%0*.*d|", struct.pack("<3q", *numbers)) == c_printf("%0*.*d|", *numbers)


def test_hostile_formats_and_values_raise_nothing():
    rng = random.Random(1)
    pieces = [*"%%%%%*.-#0 97lhvzLndsfagcpx\0é", "v3", "v16", "hl", "9" * 5000]
    for _ in range(3000):
        template = "".join(rng.choices(pieces[:-1] if rng.random() < 0.99 else pieces, k=12)).encode()
        values = [bytes(rng.choices((0, 0, 0, 0, 0, 0, 1, 255), k=rng.randrange(10))) for _ in range(3)]
        for source in (SlottedValues(b"".join(values)), SizedValues(values, until_nul)):
            transcript = Transcript()
            transcript.print(template.replace(b"*", b"*" * (rng.random() < 0.05)), source)
            assert len(transcript.text) <= LIMIT


GREETING = r"""
    printf("lane %u: %d %s %.3f %c %lx 100%%\n", ID, data[ID], "héllo", real * ID, 'a' + ID, 1ul << 40);
    assert(data[ID] % 100 != 99);
"""
GREETED = "lane 0: -5 héllo 0.000 a 10000000000 100%\nlane 1: {} héllo 0.250 b 10000000000 100%\n"


def check_greeting(kernel):
    result = run(kernel, 1, 2, [-5, 7], 0.25)
    assert (result.printed, result.warnings) == (GREETED.format(7), [])
    with pytest.raises(
        wl.KernelFault, match=r"`data\[ID\] % 100 != 99` \(\S*source\.\w+:6, in .*test"
    ) as fault:
        run(kernel, 1, 2, [-5, 99], 0.25)
    assert fault.value.printed == GREETED.format(99)
    assert "\n    lane 1: 99 héllo" in str(fault.value)


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("dialect", ["hip", "opencl"])
def test_printf_and_assert_on_every_target(build, dialect, target):
    check_greeting(build(dialect, GREETING, target))


@pytest.mark.parametrize("target", ["gfx803", "gfx942", "gfx1030", "gfx1201"])
@pytest.mark.parametrize("dialect", ["rocm-hostcall", "rocm-buffered"])
def test_printf_and_assert_with_rocm(build, dialect, target):
    check_greeting(build(dialect, GREETING, target))


@pytest.mark.parametrize("option", ["-O0", "-mcode-object-version=4", "-mwavefrontsize64"])
@pytest.mark.parametrize("dialect", ["hip", "opencl", "rocm-hostcall"])
def test_printf_and_assert_under_other_options(build, dialect, option):
    check_greeting(build(dialect, GREETING, "gfx1030", [option]))


@pytest.mark.parametrize("dialect", ["hip", "opencl", "rocm-hostcall", "rocm-buffered"])
def test_what_a_call_can_be_given(build, dialect):
    body = r"""
        printf("%s %d|%s|%s|%*d|%f|%g\n", "four", 3, "", data[0] ? "yes" : "no", -4, 7, 1234567.891, 0.5f);
        printf("%d %u %d\n", (signed char)-1, (short)-1, data[0]++ > 0);
        printf("a: \\n %s %d\n",
               "%s and then enough letters that one packet of a hostcall cannot hold them", data[0]);
    """
    assert run(build(dialect, body), data=[1]).printed.splitlines() == [
        "four 3||yes|7   |1234567.891000|0.5",
        "-1 4294967295 1",
        r"a: \n %s and then enough letters that one packet of a hostcall cannot hold them 2",
    ]


@pytest.mark.parametrize("dialect", ["opencl", "opencl-llvm"])
def test_opencl_vectors(build, dialect):
    body = r"""
        printf("%v2hhd %v3hhu %#v4hx: %s\n",
               (char2)(-1, 2), (uchar3)(1, 2, 255), (ushort4)(1, 2, 3, 65535), "words");
        printf("%5.1v3hlf|%v2hg|%v2le|%f\n",
               ((float3)(1, 2.5f, -3)), (half2)(0.5, 2), (double2)(real), (float)real);
        printf("%v16ld\n", (long16)((long8)(-1), (long8)(1l << 32)));
    """
    assert run(build(dialect, body), real=0.25).printed.splitlines() == [
        "-1,2 1,2,255 0x1,0x2,0x3,0xffff: words",
        "  1.0,  2.5, -3.0|0.5,2|2.500000e-01,2.500000e-01|0.250000",
        ",".join(["-1"] * 8 + ["4294967296"] * 8),
    ]


def test_opencl_assert_comes_from_its_header_and_obeys_ndebug(build):
    body = "\n#include <assert.h>\nassert(data[0]);"
    source = f"#include <assert.h>\nkernel void test(global int* data, double real) {{ {body} }}"
    gpu = gpu_for("gfx900")
    with pytest.raises(wl.KernelFault, match=r"the assertion `data\[0\]` \(\S*:4, in test\)"):
        run(gpu.compile(source=source, language="opencl")["test"])
    assert run(gpu.compile(source=source, language="opencl", options=["-DNDEBUG"])["test"]).printed == ""


ROUNDS = r"""
    for (int round = 0; round < 2; round++) {
        printf("%d %u\n", round, ID);
        SYNC;
    }
"""


@pytest.mark.parametrize("dialect", ["hip", "opencl"])
def test_groups_print_in_order_on_many_threads(build, dialect):
    kernel = build(dialect, ROUNDS, gpu=wl.Gpu("gfx900", threads=4))
    order = itertools.product(range(100), range(2), range(64))
    assert run(kernel, 100, 64).printed.splitlines() == [
        f"{r} {group * 64 + lane}" for group, r, lane in order
    ]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_no_line_is_lost_between_waves_and_threads(build, dialect):
    kernel = build(dialect, ROUNDS, "gfx1030", gpu=wl.Gpu("gfx1030", threads=3))
    expected = [f"{round} {item}" for round in range(2) for item in range(20 * 200)]
    assert sorted(run(kernel, 20, 200).printed.splitlines()) == sorted(expected)


@pytest.mark.parametrize("dialect", ["hip", "opencl", "rocm-hostcall"])
def test_text_past_the_limit_is_dropped_with_a_warning(build, dialect):
    result = run(build(dialect, r'printf("%*d", data[0], 1);'), 1, 64, [2**31 - 1])
    assert len(result.printed) == LIMIT
    assert result.warnings == ["test printed more than the limit of 16 MiB; the rest is dropped"]


@pytest.mark.parametrize("dialect", ["hip", "rocm-buffered"])
def test_a_full_buffer_gives_a_warning(build, dialect):
    result = run(build(dialect, f'printf("%.1s", "{"x" * 2000}");'), 300, 64)
    assert set(result.printed) == {"x"}
    assert LIMIT // 2100 < len(result.printed) < LIMIT // 2000
    assert "more than the limit" in result.warnings[0]


def test_conversions_that_cannot_be_made_stay_as_written(build):
    result = run(build("opencl", r'printf("%y %n %s %d %d", data, (global char*)data, 5);'))
    assert result.printed == "%y %n %s 5 %d"
    assert [warning.removeprefix("in test, printf ") for warning in result.warnings] == [
        "has no such conversion, at '%y'",
        "does not implement this conversion, at '%n'",
        "was given a string that is not one of the program's constants, at '%s'",
        "was given too few values, at '%d'",
    ]


def test_a_format_that_is_chosen_at_run_time(build):
    result = run(build("hip", r'printf(data[0] ? "%d %s %d" : "?", 1, "text", 2);'), data=[1])
    assert result.printed == "1 %s 2"
    assert "unless the format is a literal" in result.warnings[0]


@pytest.mark.parametrize(
    ("ending", "error"),
    [
        ("data[1 << 20] = 1;", wl.KernelFault),
        ("__builtin_trap();", wl.KernelFault),
        ("while (*(volatile GLOBAL int*)data == 0) {}", wl.Hang),
    ],
)
def test_an_error_keeps_what_was_printed(build, ending, error):
    with pytest.raises(error) as raised:
        run(build("opencl", rf'printf("\033[2J%u\n", ID); {ending}'), 1, 20)
    assert raised.value.printed == "".join(f"\033[2J{lane}\n" for lane in range(20))
    assert str(raised.value).endswith(r"\x1b[2J19")
    assert "\033" not in str(raised.value)


# Copies words into the buffer that a hidden argument points at, and interrupts the host.
SCRIBBLER = r"""
    if (real) {{ {} }}
    GLOBAL int* buffer = (GLOBAL int*)((const {} long*)__builtin_amdgcn_implicitarg_ptr())[{}];
    for (int word = 0; word < 256; word++) buffer[word] = data[word];
    __builtin_amdgcn_s_sendmsg(1, 0);
"""


@pytest.mark.parametrize(
    ("dialect", "space", "argument"), [("hip", "", 9), ("opencl-llvm", "constant", 9), ("hip", "", 10)]
)
def test_a_kernel_that_scribbles_in_its_buffers_raises_only_our_errors(build, dialect, space, argument):
    kernel = build(dialect, SCRIBBLER.format('printf("%d %s", 1, "one");', space, argument))
    rng, noticed = np.random.default_rng(2), 0
    for _ in range(150):
        words = rng.choice([0, 0, 0, 1, 2, 3, 8, 24, 50, 1000, -1, -2, 1 << 30], 256)
        try:
            noticed += bool(run(kernel, data=words).warnings)
        except wl.Error:
            noticed += 1
    assert noticed > 30


def test_malloc_is_unsupported_by_name(build):
    body = '__device__ long take(long) asm("__ockl_dm_alloc"); *(long*)data = take(16);'
    kernel = build("rocm-hostcall", body)
    with pytest.raises(wl.Unsupported, match="malloc"):
        run(kernel, data=[0, 0])


def test_a_failed_assertion_is_named_before_the_fault_that_follows_it(build):
    report = r"""printf("%s:%u: %s: Device-side assertion `%s' failed.\n", "a.hip", 9, "f", "x < 1");"""
    with pytest.raises(
        wl.KernelFault, match=r"assertion `x < 1` \(a.hip:9, in f\)\n  and then wrote 4 bytes"
    ):
        run(build("hip", report + "data[1 << 20] = 1;"))
