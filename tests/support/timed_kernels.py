"""Small launches for the commands that time kernels."""

import functools
from pathlib import Path

import wavelane as wl
from tests.support.command_line import wavelane

SOURCE = """\
#define BANKS(stride) \\
    local volatile int shared[4096]; int id = get_local_id(0), sum = 0; shared[id * stride] = id;
kernel void spread(global int *data) {
    BANKS(1)
    for (int round = 0; round < 64; round++) sum += shared[id];
    data[get_global_id(0)] += sum;
}
kernel void clashing(global int *data) {
    BANKS(32)
    for (int round = 0; round < 64; round++) sum += shared[id * 32];
    data[get_global_id(0)] += sum;
}
kernel void once(global int *data) { if (data[get_global_id(0)]++) __builtin_trap(); }
kernel void wild(global int *data) { data[1L << 33] = 1; }
"""
CLASHING_LINE = 10
SHAPE = ("--groups", "8", "--group-size", "128", "--arg", "zeros:i32:1024", "--set", "cus=4")


def source_file(name="banks.cl", text=SOURCE):
    Path(name).write_text(text, "utf-8")
    return name


@functools.cache
def code_object():
    return wl.Gpu("vega64").compile(source=SOURCE, language="opencl").build.code_object


def profile_command(*words, kernel="clashing", file=None):
    return wavelane("profile", file or source_file(), "--gpu", "vega64", "--kernel", kernel, *SHAPE, *words)
