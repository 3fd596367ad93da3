"""Runs of random arithmetic on a few registers give the same bits in a region as on handlers.

Such runs show the host's compiler patterns that no single instruction does. WAVELANE_FUZZ=N makes N times as
many.
"""

import functools
import os
import random
import re

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import FIRST_TARGETS, assemble
from tests.support.instructions import random_instructions
from wavelane.isa import TARGETS, Decoder, Unit

PROGRAMS = 8 * int(os.environ.get("WAVELANE_FUZZ", "1"))
LENGTH, REGISTERS = 12, 8
LOGIC = re.compile(r"v_(bfi|and|or|xor|xnor|not|cndmask|mov|lshl|lshr|perm|alignbit|bitop3)\w*_b32")
LEAVES_THE_REGISTERS = re.compile(
    "rel|_idx|vskip|exec|cmpx|reg_|pc_|_mode|interp|alloc|msb|rfe|cycles|illegal"
)
MAY_CHOOSE_AMONG_NANS = re.compile(r"(?!._(cmp|cvt)).*_b?f\d")
OFTEN_UNSUPPORTED = re.compile("sdwa.*clamp|_b32.*(clamp|op_sel)|v_nop|screen")
EDGES = [0, 1, 31, 0x7FFF_FFFF, 1 << 31, 0xFFFF_FFFF, 0x3F80_0000, 0x7F80_0000, 0x3C00_BC00, 0x7FF0_0000]


@functools.cache
def arithmetic_of(target):
    decoder = Decoder(TARGETS[target], TARGETS[target].default_wave_size)
    return [
        each
        for seed in range(4)
        for each in random_instructions(decoder, seed, crowded=True, modified=seed % 2)
        if each.unit in (Unit.VALU, Unit.TRANSCENDENTAL, Unit.SALU)
        and not (LEAVES_THE_REGISTERS.search(each.text) or MAY_CHOOSE_AMONG_NANS.match(each.mnemonic))
        and not OFTEN_UNSUPPORTED.search(each.text)
    ]


def body_of(target, instructions, scalars):
    """Each lane has a row of registers in the array. The barrier makes the region find them in memory."""
    is_rdna = TARGETS[target].default_wave_size == 32
    move, mask = ("s_mov_b32 exec_lo", "s42") if is_rdna else ("s_mov_b64 exec", "s[42:43]")
    wait, rows = "s_waitcnt vmcnt(0) lgkmcnt(0)", range(REGISTERS)
    return "\n".join(
        [
            f"s_load_dwordx4 s[40:43], s[0:1], 0\n v_mul_u32_u24 v40, {12 * REGISTERS}, v0\n {wait}",
            *(f"global_load_dword v{row}, v40, s[40:41] offset:{4 * row}" for row in rows),
            f"{wait}\n {move}, {mask}\n s_barrier",
            *(f"s_mov_b32 s{number}, {value}" for number, value in enumerate(scalars)),
            *(f".byte {', '.join(map(str, each.encoded))}" for each in instructions),
            f"s_barrier\n {move}, -1",
            *(f"v_mov_b32 v{REGISTERS + row}, s{row}" for row in rows),
            f"v_mov_b32 v{2 * REGISTERS}, vcc_lo\n v_mov_b32 v{2 * REGISTERS + 1}, src_scc",
            *(
                f"global_store_dword v40, v{row}, s[40:41] offset:{4 * row}"
                for row in range(2 * REGISTERS + 2)
            ),
        ]
    )


def outcome(target, engine, body, registers, mask):
    kernel = assemble(target, body, gpu=wl.Gpu(target, engine=engine, threads=1), kernarg_size=16)["test"]
    registers = registers.copy()
    try:
        kernel.run(1, kernel.wave_size, [registers, np.uint64(mask)])
    except wl.Unsupported:  # some modifiers mean nothing on some instructions
        return None
    return registers


@pytest.mark.thorough
@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_regions_agree_with_handlers(target):
    arithmetic, shape, compared = arithmetic_of(target), (64, 3 * REGISTERS), 0
    logic = [each for each in arithmetic if LOGIC.match(each.mnemonic)]
    for seed in range(PROGRAMS):
        chance, numbers = random.Random(seed), np.random.default_rng(seed)
        instructions = [chance.choice(chance.choice((arithmetic, logic))) for _ in range(LENGTH)]
        body = body_of(target, instructions, chance.choices(EDGES, k=REGISTERS))
        is_edge, mask = numbers.random(shape) < 0.4, chance.getrandbits(64) if seed % 3 else 2**64 - 1
        registers = np.where(is_edge, numbers.choice(EDGES, shape), numbers.integers(1 << 32, size=shape))
        plain, compiled = (
            outcome(target, engine, body, registers.astype(np.uint32), mask)
            for engine in ("handlers", "regions")
        )
        np.testing.assert_array_equal(compiled, plain, "\n".join(each.text for each in instructions))
        compared += plain is not None
    assert compared > PROGRAMS / 2
