"""The emitted code must be right on hosts unlike this one."""

import os
import platform
import subprocess
import sys
from types import SimpleNamespace

import pytest
from llvmlite import binding

from tests.support.assembly import assemble
from wavelane.engine.codegen.dispatch import emit_library
from wavelane.engine.codegen.handler import emit_handler
from wavelane.engine.host_objects import may_merge_ternary_logic_on_memory, undefined_symbols
from wavelane.engine.regions.emit import Leg, emit_region
from wavelane.engine.regions.trace import Hint
from wavelane.engine.regions.traits import traits_of
from wavelane.engine.shape import RegisterFile, Variant, split
from wavelane.isa import TARGETS
from wavelane.semantics.mode import Mode, Rounding

ON_THE_FIRST_X86_64 = '''
import numpy as np
from llvmlite import binding
binding.get_host_cpu_name = lambda: "x86-64"
binding.get_host_cpu_features = binding.FeatureMap
import wavelane as wl

source = """extern "C" __global__ void test(const float* in, float* out) {
    float x = in[threadIdx.x];
    float whole = __builtin_fmaf(__builtin_rintf(x), 0.5f, __builtin_floorf(x));
    out[threadIdx.x] = whole + (float)(_Float16)x / 3.0f;
}"""
x, out = np.linspace(-70, 70, 100, dtype=np.float32), np.zeros(100, np.float32)
wl.Gpu("vega64").compile(source=source, language="hip")["test"].run(1, 100, [x, out])
expected = np.rint(x) * 0.5 + np.floor(x) + x.astype(np.float16).astype(np.float32) / 3
np.testing.assert_array_equal(out, expected)
'''

SAMPLE = """
    v_fma_f32 v0, v1, v2, v3
    v_fma_f16 v0, v1, v2, v3
    v_rndne_f64 v[0:1], v[2:3]
    v_cmp_lt_u64 vcc, v[0:1], v[2:3]
    v_mov_b32 v0, v1 row_shr:1
    global_load_dwordx3 v[0:2], v[4:5], off
    global_atomic_add_x2 v[0:1], v[4:5], v[2:3], off glc
    s_cbranch_scc0 0
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 host")
def test_a_host_without_avx_fma_or_half_conversions(tmp_path):
    environment = os.environ | {"WAVELANE_CACHE_DIR": str(tmp_path)}
    subprocess.run([sys.executable, "-c", ON_THE_FIRST_X86_64], env=environment, check=True, timeout=300)


@pytest.mark.parametrize("rounding", [Rounding.NEAREST_EVEN, Rounding.UP])
def test_handlers_compile_for_arm_and_need_no_library(rounding):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    machine = binding.Target.from_triple("aarch64-unknown-linux-gnu").create_target_machine(opt=1)
    target = TARGETS["gfx900"]
    variant = Variant(target, 64, Mode(rounding, rounding), is_observed=False)
    sites = [split(each, target, RegisterFile(256, 256)) for each in assemble("gfx900", SAMPLE).disassemble()]
    legs = [Leg(site, Hint(), 0, 0) for site in sites if traits_of(variant, site.shape)]
    region = emit_region(
        variant,
        legs,
        SimpleNamespace(ends_wave=lambda _: False, live_among=lambda *all: all[-1]),
        repeats=False,
    )
    for module in (emit_library(), region, *(emit_handler(variant, site.shape) for site in sites)):
        assert list(undefined_symbols(machine.emit_object(binding.parse_assembly(str(module))))) == []


@pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 host")
@pytest.mark.parametrize(
    ("operands", "is_suspect"),
    [
        ("(%rdi), %zmm1, %zmm0 {%k1}", True),
        ("1664(%r9,%r10,4){1to8}, %ymm17, %ymm30 {%k7}", True),
        ("(%rdi), %zmm1, %zmm0 {%k1} {z}", False),
        ("(%rdi), %zmm1, %zmm0", False),
        ("%zmm2, %zmm1, %zmm0 {%k1}", False),
    ],
)
def test_the_instruction_that_llvm_gets_wrong_is_recognised(operands, is_suspect):
    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    binding.initialize_native_asmparser()
    machine = binding.Target.from_default_triple().create_target_machine(cpu="skylake-avx512")
    module = binding.parse_assembly(f'module asm "vpternlogd $228, {operands}"')
    assert may_merge_ternary_logic_on_memory(machine.emit_object(module)) == is_suspect
