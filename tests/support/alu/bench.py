"""A wave that can execute any line of its kernel, as often as a test likes."""

import contextlib

import numpy as np

from tests.support.alu.numbers import DEFAULT_MODE
from tests.support.assembly import one_wave
from wavelane.isa import TARGETS

VCC, EXEC = 106, 126


def generation(target):
    """6 for gfx600, 9 for gfx90a, 12 for gfx1250."""
    return int(target[3:-2])


def targets_from(first_generation, last_generation=12):
    return [target for target in TARGETS if first_generation <= generation(target) <= last_generation]


def to_mask(flags):
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def to_flags(mask, lanes):
    return np.array([mask >> lane & 1 for lane in range(lanes)], bool)


class Bench:
    def __init__(self, wave, lines):
        self._wave, self._addresses = wave, {}
        self.v, self.s, self.state = wave.vgprs, wave.sgprs, wave.state
        self.lanes = self.v.shape[1]
        self.rng = np.random.default_rng(len(lines))
        for line in lines:
            self._addresses[line] = self.state.pc
            instruction = wave.stepper.next_instruction(wave.wave)
            assert line.startswith(instruction.mnemonic), f"{line} was assembled as {instruction.text}"
            self.state.pc += instruction.size

    def run(self, line):
        self.state.pc = self._addresses[line]
        self._wave.step()

    def mask(self, register):
        return int.from_bytes(self.s[register : register + self.lanes // 32].tobytes(), "little")

    def set_mask(self, register, mask):
        self.s[register : register + self.lanes // 32] = [mask % 2**32, (mask >> 32) % 2**32][
            : self.lanes // 32
        ]

    def activate(self, share=1.0):
        """Make about this share of the lanes active, and return which."""
        active = self.rng.random(self.lanes) < share
        self.set_mask(EXEC, to_mask(active))
        return active

    def scramble(self, registers=16):
        """Fill the first VGPRs with noise, and return a copy of them."""
        self.v[:registers] = self.rng.integers(0, 2**32, (registers, self.lanes))
        return self.v[:registers].copy()


@contextlib.contextmanager
def bench(target, lines, mode=DEFAULT_MODE, wave_size=None):
    directives = mode._asdict()
    if generation(target) >= 12:
        del directives["ieee_mode"], directives["dx10_clamp"]
    if generation(target) < 9:
        del directives["fp16_overflow"]
    lines = list(dict.fromkeys(lines))
    with one_wave(target, "\n".join(lines), wave_size=wave_size, **directives) as wave:
        yield Bench(wave, lines)
