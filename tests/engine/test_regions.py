"""Several instructions compiled into one function."""

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import FIRST_TARGETS, assemble, one_wave
from wavelane.engine.codegen.handler import emit_handler
from wavelane.engine.shape import RegisterFile, Variant, split
from wavelane.isa import TARGETS
from wavelane.semantics.mode import Mode

TWO_INSTRUCTIONS = "v_mul_u32_u24 v1, 3, v0\n v_xor_b32 v2, 5, v1"


def test_two_instructions_become_one_function():
    target = TARGETS["gfx900"]
    instructions = assemble("gfx900", TWO_INSTRUCTIONS).disassemble()[:2]
    shapes, fields = zip(*(split(each, target, RegisterFile(256, 256)) for each in instructions), strict=True)
    module = emit_handler(Variant(target, 64, Mode(), is_observed=False), shapes, fields)
    (function,) = [each for each in module.functions if not each.is_declaration]
    vector_operations = {
        each.opname for block in function.blocks for each in block.instructions if "x i32>" in str(each.type)
    }
    assert {"mul", "xor"} <= vector_operations
    assert str(function).count("musttail") == 1


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_a_region_can_stop_after_any_of_its_instructions(target):
    with one_wave(target, TWO_INSTRUCTIONS, gpu=wl.Gpu(target, engine="regions")) as wave:
        lanes, start = wave.vgprs[0].copy(), wave.group.snapshot()
        wave.step(2)
        assert np.array_equal(wave.vgprs[2], 3 * lanes ^ 5)
        wave.group.restore(start)
        wave.step(1)
        assert np.array_equal(wave.vgprs[1], 3 * lanes) and not wave.vgprs[2].any()
        wave.step(1)
        assert np.array_equal(wave.vgprs[2], 3 * lanes ^ 5)


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_regions_give_the_results_and_counts_of_handlers(target):
    source = """extern "C" __global__ void collatz(unsigned* steps) {
        unsigned count = 0;
        for (unsigned n = threadIdx.x + 1; n != 1; count++) n = n % 2 ? 3 * n + 1 : n / 2;
        steps[threadIdx.x] = count;
    }"""

    def steps_of(number):
        return 0 if number == 1 else 1 + steps_of(3 * number + 1 if number % 2 else number // 2)

    counts = []
    for engine in ("handlers", "regions"):
        steps = np.zeros(100, np.uint32)
        kernel = wl.Gpu(target, engine=engine).compile(source=source, language="hip")["collatz"]
        counts.append(kernel.run(1, 100, [steps]).instructions)
        assert list(steps) == [steps_of(number) for number in range(1, 101)]
    assert counts[0] == counts[1]
