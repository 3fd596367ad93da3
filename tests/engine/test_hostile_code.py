"""Whatever the machine code, a launch ends in a result or a `wl.Error`, and other host memory stays as it
was.

WAVELANE_FUZZ=N makes these tests N times as long.
"""

import contextlib
import functools
import os
import random

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import FIRST_TARGETS, gpu_for, one_wave
from tests.support.instructions import random_instructions
from wavelane.binary import load_code_objects
from wavelane.isa import TARGETS, Decoder
from wavelane.isa.operands import M0
from wavelane.semantics.wave import PRIVATE_APERTURE, SCRATCH_ADDRESS, SHARED_APERTURE

SCALE = int(os.environ.get("WAVELANE_FUZZ", "1"))
GUARD = 4096
LDS, SCRATCH = 1024, 64

SOURCE = """
__device__ int total;
extern "C" __global__ void victim(const float* in, float* out, int n) {
    __shared__ float staged[64];
    float mine[8];
    for (int i = 0; i < 8; i++) mine[i] = in[i] * threadIdx.x;
    staged[threadIdx.x] = mine[n & 7];
    __syncthreads();
    out[threadIdx.x] = staged[63 - threadIdx.x] / n + atomicAdd(&total, 1);
}
"""


class Guarded:
    """An array whose neighbours in host memory must not change."""

    def __init__(self, nbytes):
        self._memory = bytearray(b"\xa5" * (nbytes + 2 * GUARD))
        self.array = np.frombuffer(self._memory, np.uint8, nbytes, GUARD)

    def is_intact(self):
        return self._memory[:GUARD] == self._memory[-GUARD:] == b"\xa5" * GUARD


@functools.cache
def victim(target):
    return gpu_for(target).compile(source=SOURCE, language="hip")


def outcome_of(target, code_object):
    guarded = Guarded(256)
    try:
        module = gpu_for(target).load(code_object)
        module.unsupported()
        module["victim"].run(3, 64, [np.ones(8, np.float32), guarded.array, 3], max_instructions=20_000)
    except wl.Error as error:
        assert str(error)
        return type(error)
    finally:
        assert guarded.is_intact()
    return wl.RunResult


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_mutated_code_objects(target):
    original, chance, outcomes = victim(target).build.code_object, random.Random(target), set()
    # Headers, metadata and the descriptor come before the code, and debug information after it.
    loaded_end = original.index(victim(target).disassemble()[0].encoded)
    for _ in range(120 * SCALE):
        mutant = bytearray(original)
        for _ in range(chance.choice((1, 1, 2, 8))):
            mutant[chance.randrange(chance.choice((loaded_end, len(mutant))))] = chance.choice(
                (0, 255, chance.randrange(256))
            )
        outcomes.add(outcome_of(target, bytes(mutant)))
    assert {wl.RunResult, wl.InputError} <= outcomes


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_mutated_descriptors(target):
    original, chance, outcomes = victim(target).build.code_object, random.Random(target), set()
    (code,) = load_code_objects(original, "victim", None)
    address = code.kernels["victim"].descriptor_address
    start = original.index(code.image(0)[address : address + 64])
    for bit in chance.sample([*range(96), *range(44 * 8, 60 * 8)], min(12 * SCALE, 224)):
        mutant = bytearray(original)
        mutant[start + bit // 8] ^= 1 << bit % 8
        outcomes.add(outcome_of(target, bytes(mutant)))
    assert len(outcomes) > 1


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_mutated_instruction_words(target):
    original, chance, outcomes = victim(target).build.code_object, random.Random(target), set()
    listing = victim(target).disassemble()
    length = [instruction.mnemonic for instruction in listing].index("s_endpgm")
    code = b"".join(instruction.encoded for instruction in listing[:length])
    start = original.index(code)
    for _ in range(60 * SCALE):
        mutant = bytearray(original)
        mutant[start + chance.randrange(len(code))] ^= 1 << chance.randrange(8)
        outcomes.add(outcome_of(target, bytes(mutant)))
    assert {wl.RunResult, wl.KernelFault} <= outcomes


def hostile_registers(wave, chance, address, size):
    """Pairs of registers hold addresses at the edges of what is mapped, and other extremes."""
    edges = [
        address,
        address + size,
        SHARED_APERTURE + LDS,
        PRIVATE_APERTURE + SCRATCH,
        SCRATCH_ADDRESS,
        0,
        LDS,
        1 << 31,
    ]
    for file in (wave.vgprs, wave.sgprs[:M0, None]):
        pairs, lanes = len(file) // 2, file.shape[1]
        steps = chance.choice([0, 4, 16, -4], (pairs, 1)) * np.arange(lanes)
        values = (
            chance.choice(edges, (pairs, 1)) + chance.choice([0, 0, -1, -4, -16, -256], (pairs, 1)) + steps
        )
        file[0::2], file[1::2] = values & 0xFFFF_FFFF, values >> 32 & 0xFFFF_FFFF
    wave.sgprs[M0] = chance.choice([0, 1, 255, LDS, 0xFFFF_FFFF])


@pytest.mark.parametrize("target", TARGETS)
def test_random_instructions_on_hostile_registers(target):
    decoder, chance = (
        Decoder(TARGETS[target], TARGETS[target].default_wave_size),
        np.random.default_rng(SCALE),
    )
    mnemonics = sorted(decoder.mnemonics)
    mnemonics = random.Random(target).sample(mnemonics, min(12 * SCALE, len(mnemonics)))
    instructions = list(random_instructions(decoder, SCALE, mnemonics=mnemonics))
    body = "\n".join(f".byte {', '.join(map(str, each.encoded))}\n s_endpgm" for each in instructions)
    guarded, completed = Guarded(1000), 0
    with one_wave(
        target, body, [guarded.array], group_segment_fixed_size=LDS, private_segment_fixed_size=SCRATCH
    ) as wave:
        start, pc = wave.group.snapshot(), wave.state.pc
        for instruction in instructions:
            for _ in range(6):
                wave.group.restore(start)
                wave.state.pc = pc
                hostile_registers(wave, chance, gpu_for(target).address(guarded.array), guarded.array.size)
                with contextlib.suppress(wl.Error):
                    wave.step()
                    completed += 1
                assert guarded.is_intact(), instruction.text
                assert (wave.state.lds_size, wave.state.scratch_size) == (
                    wave.group.layout.lds_size,
                    SCRATCH,
                ), instruction.text
            pc += instruction.size + 4
    assert completed > len(instructions)
