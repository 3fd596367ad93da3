"""Small chips and kernels for the cycle model, and what must hold for every profile."""

import functools

import numpy as np

import wavelane as wl
from tests.support.assembly import assemble

FEW_REGISTERS = {"next_free_vgpr": 16, "next_free_sgpr": 24}
_SPLIT_COUNTERS = ("gfx1201", "gfx1250")
_UNIFIED_REGISTERS = ("gfx90a", "gfx942", "gfx950")


def small_gpu(target, overrides=None, **options):
    return wl.Gpu(target, overrides={"cus": 2, "dies": 1} | (overrides or {}), threads=1, **options)


def small_kernel(target, body, overrides=None, *, gpu=None, **directives):
    registers = FEW_REGISTERS | ({"accum_offset": 16} if target in _UNIFIED_REGISTERS else {})
    return assemble(target, body, gpu=gpu or small_gpu(target, overrides), **registers | directives)["test"]


def scalar_wait(target):
    return "s_wait_kmcnt 0" if target in _SPLIT_COUNTERS else "s_waitcnt lgkmcnt(0)"


def load_wait(target, count=0):
    return f"s_wait_loadcnt {count}" if target in _SPLIT_COUNTERS else f"s_waitcnt vmcnt({count})"


def with_pointer(target, body):
    """s[4:5] is the first argument, and v1 is zero."""
    return f"s_load_dwordx2 s[4:5], s[0:1], 0\nv_mov_b32 v1, 0\n{scalar_wait(target)}\n{body}"


def repeated(body, count):
    """s10 counts down."""
    return f"""
        s_mov_b32 s10, {count}
        again: {body}
        s_sub_u32 s10, s10, 1
        s_cmp_lg_u32 s10, 0
        s_cbranch_scc1 again
    """


class Sweep:
    """Repeats some accesses to the offset in v1 from s[4:5], and moves that on."""

    def __init__(self, target, accesses, overrides=None, **directives):
        self.gpu = small_gpu(target, overrides)
        step = repeated(f"{accesses}\nv_mad_u32_u24 v1, s9, 1, v1", "s10")
        body = f"""
            s_load_dwordx2 s[4:5], s[0:1], 0
            s_load_dwordx4 s[8:11], s[0:1], 8
            {scalar_wait(target)}
            s_mul_i32 s11, s11, {"ttmp9" if target in _SPLIT_COUNTERS else "s2"}
            v_mov_b32 v1, s11
            v_mad_u32_u24 v1, s8, v0, v1
            {step}
        """
        self.kernel = small_kernel(target, body, gpu=self.gpu, **directives)

    @functools.cached_property
    def data(self):
        return np.zeros(8 << 20, np.uint8)

    def __call__(self, *, lane_stride=4, step=0, count=1, groups=1, lanes=None):
        """Each group goes on where the one before it ends."""
        numbers = map(np.uint32, (lane_stride, step, count, step * count))
        return checked(self.kernel.profile(groups, lanes or self.kernel.wave_size, [self.data, *numbers]))


def rows(profile, start):
    """The instructions whose text begins so."""
    return [each for each in profile.by_instruction if each.text.startswith(start)]


def cycles_of(profile, start, reason):
    return sum(each.cycles.get(reason, 0) for each in rows(profile, start))


def checked(profile):
    """Every cycle of every wave, and every instruction, is accounted for once."""
    for reason, cycles in profile.stalls.items():
        assert cycles_of(profile, "", reason) == cycles >= 0, reason
    assert sum(profile.stalls.values()) == profile.wave_cycles
    assert sum(each.issues for each in profile.by_instruction) == profile.instructions
    assert 0 < profile.wave_lifetimes.shortest <= profile.wave_lifetimes.longest <= profile.cycles
    return profile
