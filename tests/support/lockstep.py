"""Runs single instructions from states that a test makes up, and compares all that they leave behind.

A test changes its `State` as the manuals say, in plain Python. Whatever it does not change must stay.
"""

import contextlib
import ctypes
import functools
import re
import zlib

import numpy as np
import pytest

from tests.support.assembly import gpu_for, one_wave
from wavelane.isa import TARGETS, Decoder
from wavelane.isa.operands import EXEC, M0

VGPRS = 48
FREE_SGPRS = 96
LDS_BYTES = 10240
SCRATCH_BYTES = 256  # a lane
ALLOCATION_BYTES = 8192
# Where flat addresses reach the LDS and scratch memory. Kernels learn these from the runtime.
SHARED_BASE = 0x1_0000_0000_0000
PRIVATE_BASE = 0x2_0000_0000_0000


def generation(target):
    """The 9 of gfx90a, or the 12 of gfx1250."""
    return int(target[3:-2])


@functools.cache
def _all_mnemonics(target):
    return sorted(Decoder(TARGETS[target], TARGETS[target].default_wave_size).mnemonics)


def mnemonics(target, pattern):
    return [mnemonic for mnemonic in _all_mnemonics(target) if re.fullmatch(pattern, mnemonic)]


def targets_with(pattern):
    return [target for target in TARGETS if mnemonics(target, pattern)]


def pick(options, *keys):
    """An arbitrary choice that is the same on every run, and on every target, which can then share code."""
    return options[zlib.crc32(repr(keys).encode()) % len(options)]


def registers(file, first, dwords):
    return f"{file}{first}" if dwords == 1 else f"{file}[{first}:{first + dwords - 1}]"


def signed(value, bits):
    value &= (1 << bits) - 1
    return value - (value >> (bits - 1) << bits)


class State:
    """One wave's registers, as lists of integers, and the memory that it can reach."""

    def __init__(self, target, vgprs, sgprs, memories, starts):
        self.target, self.lanes = target, len(vgprs[0])
        self.vgprs, self.sgprs, self.memories = vgprs, sgprs, memories
        self.starts = starts  # of the two global allocations
        self.scc = self.mode = self.pc = 0

    def v(self, register, lane, dwords=1):
        return sum(self.vgprs[register + dword][lane] << 32 * dword for dword in range(dwords))

    def set_v(self, register, lane, value, dwords=1):
        for dword in range(dwords):
            self.vgprs[register + dword][lane] = value >> 32 * dword & 0xFFFF_FFFF

    def fill_v(self, register, values, dwords=1):
        for lane, value in enumerate(values):
            self.set_v(register, lane, int(value), dwords)

    def s(self, register, dwords=1):
        return sum(self.sgprs[register + dword] << 32 * dword for dword in range(dwords))

    def set_s(self, register, value, dwords=1):
        self.sgprs[register : register + dwords] = [int(value) >> 32 * d & 0xFFFF_FFFF for d in range(dwords)]

    @property
    def exec(self):
        return self.s(EXEC, self.lanes // 32)

    @exec.setter
    def exec(self, mask):
        self.set_s(EXEC, mask, self.lanes // 32)

    @property
    def active(self):
        mask = self.exec
        return [lane for lane in range(self.lanes) if mask >> lane & 1]

    def in_global(self, address, size):
        """The bytes at a global address, as a place: the name of a memory, and positions in it."""
        for name, start in enumerate(self.starts):
            if start <= address <= start + ALLOCATION_BYTES - size:
                return name, range(address - start, address - start + size)
        raise AssertionError(f"the test uses the unmapped address {address:#x}")

    def in_lds(self, address, size, limit=LDS_BYTES):
        """Bytes beyond the limit are left out, and so read as zero."""
        return "lds", range(address, min(address + size, limit))

    def in_scratch(self, lane, address, size):
        return "scratch", [a // 4 * 4 * self.lanes + 4 * lane + a % 4 for a in range(address, address + size)]

    def read(self, place):
        if place is None:
            return 0
        memory = self.memories[place[0]]
        return int.from_bytes(bytes(memory[position] for position in place[1]), "little")

    def write(self, place, value):
        if place is not None:
            memory = self.memories[place[0]]
            for index, position in enumerate(place[1]):
                memory[position] = value >> 8 * index & 0xFF


class Bench:
    def __init__(self, target, lines, wave, allocations):
        self.target, self.lanes, self._wave = target, wave.state.lanes, wave
        self.rng = np.random.default_rng(zlib.crc32(target.encode()))
        self._starts = [gpu_for(target).address(allocation) for allocation in allocations]
        scratch = (ctypes.c_uint8 * (SCRATCH_BYTES * self.lanes)).from_address(
            wave.wave.address + wave.state.scratch
        )
        self._memories = {
            **dict(enumerate(allocations)),
            "lds": wave.group.lds[:LDS_BYTES],
            "scratch": np.frombuffer(scratch, np.uint8),
        }
        self.entry_sgprs, self._entry_mode = wave.sgprs.tolist(), wave.state.mode
        self.address_of, self._following = {}, {}
        for line in lines:
            self.address_of[line] = wave.state.pc
            wave.state.pc += wave.stepper.next_instruction(wave.wave).size
            self._following[line] = wave.state.pc
            wave.state.pc += wave.stepper.next_instruction(wave.wave).size

    def random_state(self):
        """All lanes are active, and M0 allows the whole LDS where it bounds that."""
        vgprs = self.rng.integers(0, 1 << 32, (VGPRS, self.lanes)).tolist()
        sgprs = self.rng.integers(0, 1 << 32, FREE_SGPRS).tolist() + self.entry_sgprs[FREE_SGPRS:]
        sgprs[M0] = 0xFFFF_FFFF if generation(self.target) <= 8 else 0
        memories = {name: bytearray(self.rng.bytes(array.size)) for name, array in self._memories.items()}
        state = State(self.target, vgprs, sgprs, memories, self._starts)
        state.scc, state.mode = int(self.rng.integers(2)), self._entry_mode
        return state

    def random_mask(self):
        return int.from_bytes(self.rng.bytes(self.lanes // 8))

    @contextlib.contextmanager
    def executing(self, line, state, note=""):
        """Runs the line from `state`, which the block then turns into the state that it expects."""
        self._start(line, state)
        self._wave.step()
        state.pc = self._following[line]
        yield self._wave
        self._compare(state, f"{self.target}: {line} {note}")

    def refuses(self, line, state, error, match=None):
        """The line must raise, and leave everything as it was."""
        self._start(line, state)
        with pytest.raises(error, match=match):
            self._wave.step()
        self._compare(state, f"{self.target}: {line} (refused)")

    def _start(self, line, state):
        wave, state.pc = self._wave, self.address_of[line]
        wave.vgprs[:VGPRS], wave.sgprs[:] = state.vgprs, state.sgprs
        wave.state.pc, wave.state.scc, wave.state.mode, wave.state.status = state.pc, state.scc, state.mode, 0
        for name, array in self._memories.items():
            array[:] = np.frombuffer(state.memories[name], np.uint8)

    def _compare(self, state, label):
        wave = self._wave
        found = {"v": wave.vgprs[:VGPRS], "s": wave.sgprs, **self._memories}
        expected = {"v": state.vgprs, "s": state.sgprs, **state.memories}
        for name, array in found.items():
            wanted = np.asarray(expected[name], array.dtype)
            if not np.array_equal(array, wanted):
                at = tuple(np.argwhere(array != wanted)[0].tolist())
                pytest.fail(f"{label}: {name}{list(at)} is {array[at]:#x}, not {wanted[at]:#x}")
        assert (wave.state.pc, wave.state.scc, wave.state.mode) == (state.pc, state.scc, state.mode), label


@contextlib.contextmanager
def lockstep(target, lines, **options):
    """A bench for these lines of assembly, which hold one instruction each."""
    lines = list(dict.fromkeys(lines))
    body = "".join(f"{line}\ns_endpgm\n" for line in lines)
    allocations = [np.zeros(ALLOCATION_BYTES, np.uint8) for _ in range(2)]
    sizes = {"group_segment_fixed_size": LDS_BYTES, "private_segment_fixed_size": SCRATCH_BYTES}
    with one_wave(target, body, allocations, kernarg_size=16, **sizes, **options) as wave:
        yield Bench(target, lines, wave, allocations)
