"""Buffer instructions that convert between formats."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest

import wavelane as wl
from tests.support.buffer_model import IDENTITY, Descriptor, Form
from tests.support.lockstep import generation, lockstep, mnemonics, pick, registers, signed, targets_with
from tests.support.memory_model import ECC_TARGETS, Pattern, gathered
from wavelane.isa.operands import M0

DATA = 8
FORM = Form("offen")
NUMBERS = {"UNORM": 0, "SNORM": 1, "USCALED": 2, "SSCALED": 3, "UINT": 4, "SINT": 5, "FLOAT": 7}
FIXED, ANY, WIDE = list(NUMBERS)[:6], list(NUMBERS), ["UINT", "SINT", "FLOAT"]
# In the order of dfmt, from 1. From gfx10 the pairs are numbered in this order too, and gfx11 drops some.
LAYOUTS = {
    "8": FIXED, "16": ANY, "8_8": FIXED, "32": WIDE, "16_16": ANY, "10_11_11": ANY, "11_11_10": ANY,
    "10_10_10_2": FIXED, "2_10_10_10": FIXED, "8_8_8_8": FIXED, "32_32": WIDE, "16_16_16_16": ANY,
    "32_32_32": WIDE, "32_32_32_32": WIDE,
}  # fmt: skip
GFX11_LAYOUTS = LAYOUTS | {
    "10_11_11": ["FLOAT"],
    "11_11_10": ["FLOAT"],
    "10_10_10_2": [*FIXED[:2], *WIDE[:2]],
}
REALS = [0, -0.0, 1, -1, 0.5, 0.3337, -0.71, 2.5, 1e-6, 99.6, -300, 7e4, math.inf, -math.inf, math.nan]
WHOLES = [0, 1, 2, 127, 200, 511, 40_000, 70_000, -1, -2, -129, -40_000, 1 << 31]


def single(value):
    return int(np.float32(value).view(np.uint32))


def half(value, *, truncates):
    with np.errstate(over="ignore"):
        nearest = np.float16(value)
    return int(nearest.view(np.uint16)) - bool(truncates and abs(float(nearest)) > abs(float(value)))


def half_value(bits):
    """A NaN comes out quiet."""
    return np.uint16(bits | 0x200 * (bits & 0x7FFF > 0x7C00)).view(np.float16).astype(np.float32)


class Format(NamedTuple):
    layout: str
    number: str
    in_instruction: int
    in_resource: int

    @property
    def widths(self):
        return [int(width) for width in self.layout.split("_")][::-1]

    @property
    def size(self):
        return sum(self.widths) // 8

    @property
    def is_integer(self):
        return self.number.endswith("INT")

    def limits(self, width):
        if self.number.startswith("U"):
            return 0, 2**width - 1
        return -(2 ** (width - 1)) + (self.number == "SNORM"), 2 ** (width - 1) - 1

    def decode(self, texel):
        """Four registers' worth."""
        channels = []
        for width in self.widths:
            texel, bits = divmod(texel, 2**width)
            whole = signed(bits, width) if self.number.startswith("S") else bits
            if self.is_integer or width == 32:
                channels.append(whole % 2**32)
            elif self.number == "FLOAT":
                channels.append(single(half_value(bits << max(15 - width, 0))))
            else:
                channels.append(
                    single(max(whole / self.limits(width)[1], -1) if "NORM" in self.number else whole)
                )
        return [*channels, 0, 0, 0][:4]

    def encode(self, channels):
        texel = 0
        for width, bits in reversed(list(zip(self.widths, channels, strict=False))):
            texel = texel << width | (bits if width == 32 else self._encoded(bits, width) % 2**width)
        return texel

    def _encoded(self, bits, width):
        real, (low, high) = np.uint32(bits).view(np.float32), self.limits(width)
        if self.number == "FLOAT":
            is_lost = width < 16 and np.signbit(real) and not np.isnan(real)
            return 0 if is_lost else half(real, truncates=True) >> max(15 - width, 0)
        if self.is_integer:
            return min(max(signed(bits, 32) if low else bits, low), high)
        scaled = real * np.float32(high if "NORM" in self.number else 1)
        return 0 if np.isnan(real) else int(np.clip(np.rint(scaled), low, high))

    def narrowed(self, bits):
        if self.is_integer:
            return bits & 0xFFFF
        real = np.uint32(bits).view(np.float32)
        if np.isnan(real):
            return bits >> 16 & 0x8000 | 0x7E00 | bits >> 13 & 0x1FF
        return half(real, truncates=self.number == "FLOAT")

    def widened(self, bits):
        if self.is_integer:
            return signed(bits, 16) % 2**32 if self.number == "SINT" else bits
        return single(half_value(bits))


def formats(target):
    layouts = GFX11_LAYOUTS if generation(target) >= 11 else LAYOUTS
    pairs = [(dfmt, layout, number) for dfmt, layout in enumerate(layouts, 1) for number in layouts[layout]]
    if generation(target) >= 10:
        return [Format(layout, number, code, code) for code, (_, layout, number) in enumerate(pairs, 1)]
    return [
        Format(layout, name, dfmt | NUMBERS[name] << 4, dfmt << 3 | NUMBERS[name])
        for dfmt, layout, name in pairs
    ]


class Typed:
    def __init__(self, target, mnemonic):
        self.mnemonic, self.count, self._is_d16 = (
            mnemonic,
            len(mnemonic.rpartition("_")[2]),
            "d16" in mnemonic,
        )
        self._is_packed = self._is_d16 and target != "gfx803"
        # Where each component lies in the registers.
        self._shifts = [
            16 * ("_hi" in mnemonic) + index * (16 if self._is_packed else 32) for index in range(self.count)
        ]
        self._dwords = self._shifts[-1] // 32 + 1

    def line(self, layout):
        line = FORM.line(self.mnemonic, [registers("v", DATA, self._dwords)])
        return (
            line.replace("offen", f"format:{layout.in_instruction} offen")
            if self.mnemonic[0] == "t"
            else line
        )

    def check(self, bench, layout, selects=IDENTITY):
        state, is_own = Pattern("scattered", "some").state(bench), self.mnemonic[0] == "t"
        state.exec &= 0x8000_0000_8000_0FFF
        # The last lane is out of range, and the one before it has only its first dword in range.
        descriptor = Descriptor(state.starts[0], 16 * 11 + FORM.offset + 4, selects=selects)
        descriptor = descriptor if is_own else replace(descriptor, format=layout.in_resource)
        offsets = [16 * lane for lane in range(bench.lanes)]
        places = FORM.aim(state, descriptor, [0] * bench.lanes, offsets, 0, layout.size, is_whole=True)
        act = self._load if "load" in self.mnemonic else self._store
        self._choose_data(bench, state, layout)
        with bench.executing(self.line(layout), state, f"{layout} {selects}"):
            for lane in state.active:
                act(state, lane, layout, places[lane], IDENTITY if is_own else selects)

    def _choose_data(self, bench, state, layout):
        if layout.is_integer:
            pool = [whole % 2 ** (16 if self._is_d16 else 32) for whole in WHOLES]
        else:
            pool = [half(real, truncates=False) if self._is_d16 else single(real) for real in REALS]
        for lane in state.active:
            for shift in self._shifts:
                self._put(state, lane, shift, pool[bench.rng.integers(len(pool))])

    def _put(self, state, lane, shift, value):
        mask, old = (0xFFFF if self._is_packed else 0xFFFF_FFFF) << shift, state.v(DATA, lane, self._dwords)
        state.set_v(DATA, lane, old & ~mask | value << shift, self._dwords)

    def _load(self, state, lane, layout, places, selects):
        choices = [0, 1 if layout.is_integer else single(1), 0, 0, *layout.decode(gathered(state, places))]
        if state.target in ECC_TARGETS:
            state.set_v(DATA, lane, 0, self._dwords)
        for shift, choice in zip(self._shifts, selects, strict=False):
            self._put(
                state, lane, shift, layout.narrowed(choices[choice]) if self._is_d16 else choices[choice]
            )

    def _store(self, state, lane, layout, places, selects):
        data = state.v(DATA, lane, self._dwords)
        values = [
            layout.widened(data >> at & 0xFFFF) if self._is_d16 else data >> at & 0xFFFF_FFFF
            for at in self._shifts
        ]
        values += [values[0] if generation(state.target) == 12 else 0] * 3
        texel = layout.encode([values[selects.index(4 + channel)] for channel in range(4)])
        for index, place in enumerate(places):
            state.write(place, texel >> 32 * index)


@pytest.mark.parametrize("verb", ["load", "store"])
@pytest.mark.parametrize("target", targets_with("buffer_load_format_x"))
def test_each_instruction(target, verb):
    cases = [
        (Typed(target, mnemonic), pick(formats(target), mnemonic, trial))
        for mnemonic in mnemonics(target, f"t?buffer_{verb}_.*format.*")
        for trial in range(3)
    ]
    with lockstep(target, [typed.line(layout) for typed, layout in cases]) as bench:
        for typed, layout in cases:
            typed.check(bench, layout, pick((IDENTITY, (6, 5, 4, 7)), layout))


@pytest.mark.parametrize("target", ["gfx900", "gfx1030", "gfx1201"])
def test_each_format(target):
    instructions = [Typed(target, mnemonic) for mnemonic in mnemonics(target, "t?buffer_.*format.*_xyzw")]
    with lockstep(
        target, [typed.line(layout) for typed in instructions for layout in formats(target)]
    ) as bench:
        for typed in instructions:
            for layout in formats(target):
                typed.check(bench, layout)


@pytest.mark.parametrize("target", ["gfx900", "gfx1201"])
def test_a_resource_can_select_constants_even_out_of_range(target):
    typed = Typed(target, "buffer_load_format_xyzw")
    with lockstep(target, [typed.line(None)]) as bench:
        for layout in (each for each in formats(target) if each.layout == "8_8"):
            typed.check(bench, layout, (5, 0, 4, 1))


def test_a_typed_load_into_the_lds():
    line = FORM.line("buffer_load_format_x", [], "lds")
    layout = next(each for each in formats("gfx900") if each[:2] == ("16", "SNORM"))
    with lockstep("gfx900", [line]) as bench:
        state = Pattern("consecutive", "some").state(bench)
        descriptor = Descriptor(state.starts[0], 100, format=layout.in_resource)
        places = FORM.aim(state, descriptor, [0] * 64, range(0, 128, 2), 0, 2)
        state.set_s(M0, 512)
        with bench.executing(line, state):
            for lane in state.active:
                state.write(
                    state.in_lds(512 + FORM.offset + 4 * lane, 4),
                    layout.decode(gathered(state, places[lane]))[0],
                )


def test_a_format_without_a_meaning_is_unsupported():
    line, bytes_as_floats = Typed("gfx900", "buffer_load_format_x").line(None), 1 << 3 | NUMBERS["FLOAT"]
    with lockstep("gfx900", [line]) as bench:
        state = bench.random_state()
        FORM.aim(state, Descriptor(state.starts[0], 4096, format=bytes_as_floats), [0] * 64, [0] * 64, 0, 1)
        bench.refuses(line, state, wl.Unsupported)
