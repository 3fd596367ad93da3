"""Small assembly kernels, whose registers a test sets and reads directly."""

import contextlib
import functools

import wavelane as wl
from wavelane.isa import TARGETS, Feature

FIRST_TARGETS = ("gfx900", "gfx942", "gfx1100")


@functools.cache
def gpu_for(target):
    return wl.Gpu(target)


def kernel_source(target, body, *, wave_size=None, **directives):
    """A kernel `test` without metadata. s[0:1] points at its arguments, and its MODE keeps all denormals.

    Each directive is an `.amdhsa_` one without that prefix, such as `group_segment_fixed_size=1024`.
    """
    features = TARGETS[target]
    settings = {
        "user_sgpr_kernarg_segment_ptr": 1,
        "next_free_vgpr": 256,
        "next_free_sgpr": 96,
        "float_denorm_mode_32": 3,
        "float_denorm_mode_16_64": 3,
    }
    if features.has(Feature.UNIFIED_REGISTER_FILE):
        settings |= {"next_free_vgpr": 512, "accum_offset": 256}
    if features.has(Feature.WAVE32) and not features.has(Feature.VGPR_MSB):
        settings["wavefront_size32"] = int(wave_size != 64)
    lines = "\n".join(f".amdhsa_{name} {value}" for name, value in (settings | directives).items())
    return f"""
        .text
        .globl test
        .p2align 8
        .type test,@function
        test:
        {body}
        s_endpgm
        .rodata
        .p2align 6
        .amdhsa_kernel test
        {lines}
        .end_amdhsa_kernel
    """


def assemble(target, body, *, gpu=None, wave_size=None, **directives):
    """The module of `kernel_source`."""
    source = kernel_source(target, body, wave_size=wave_size, **directives)
    options = ["-mwavefrontsize64"] if wave_size == 64 else []
    return (gpu or gpu_for(target)).compile(source=source, language="asm", options=options)


class OneWave:
    """A full wave at the start of a kernel. `vgprs[register, lane]` and `sgprs` are live uint32 arrays."""

    def __init__(self, stepper):
        self.stepper, self.group = stepper, stepper.group
        self.wave = stepper.group.waves[0]
        self.vgprs, self.sgprs, self.state = self.wave.vgprs, self.wave.sgprs, self.wave.state

    def step(self, count=1):
        return self.stepper.step(self.wave, count)

    def finish(self):
        while self.wave.can_run:
            self.step(1_000_000)


@contextlib.contextmanager
def one_wave(target, body, args=(), *, observe=False, **options):
    kernel = assemble(target, body, **options)["test"]
    with kernel.stepping(1, kernel.wave_size, list(args), observe=observe) as stepper:
        yield OneWave(stepper)
