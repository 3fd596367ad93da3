"""Scalar loads, stores and atomics."""

import pytest

import wavelane as wl
from tests.support.buffer_model import Descriptor
from tests.support.lockstep import generation, lockstep, mnemonics, pick, registers, targets_with
from tests.support.memory_model import ATOMIC_NAME, Atomic, Move
from wavelane.isa import TARGETS

BASE, OFFSET, DATA = 16, 4, 32


class Operands:
    """An instruction's base and offsets. Each is rounded down to the size of the data, or to a dword."""

    def __init__(self, target, mnemonic, size):
        self.size, self._is_buffer = size, "buffer" in mnemonic
        both = [(True, 20)] * (generation(target) >= 9)
        negative = [(False, -20)] * (generation(target) >= 9 and not self._is_buffer)
        self._has_register, self._immediate = pick([(True, 0), (False, 20), *both, *negative], mnemonic)
        self._scale = 64 if "scratch" in mnemonic else 1
        encoded = self._immediate // 4 if generation(target) < 8 else self._immediate
        offsets = f"s{OFFSET}" + f" offset:{encoded}" * bool(encoded) if self._has_register else str(encoded)
        if target == "gfx1250" and self._has_register and not self._is_buffer:
            self._scale, offsets = size, f"{offsets} scale_offset"
        self.text = f"{registers('s', BASE, 4 if self._is_buffer else 2)}, {offsets}"

    def aim(self, state, room):
        """The place of each dword. A buffer ends `room` bytes after the first."""
        unit, base = min(self.size, 4), state.starts[0] + 103
        state.set_s(OFFSET, 11)
        offset = self._immediate + 11 * self._scale // unit * unit * self._has_register
        stride = 2 if room % 2 == 0 and state.target != "gfx1250" else 0
        descriptor = Descriptor(base, (offset + room) // max(stride, 1), stride)
        state.set_s(BASE, descriptor.encoded(state.target) if self._is_buffer else base, 4)
        return [
            state.in_global(base // unit * unit + offset + start, unit)
            if start < room or not self._is_buffer
            else None
            for start in range(0, self.size, 4)
        ]


@pytest.mark.parametrize("target", TARGETS)
def test_loads_and_stores(target):
    cases = {}
    for mnemonic in mnemonics(target, r"s_(buffer_|scratch_)?(load|store)_\w+"):
        move = Move.named(mnemonic)
        operands, register = (
            Operands(target, mnemonic, move.size),
            pick((BASE, DATA), mnemonic) if move.is_load else DATA,
        )
        cases[f"{mnemonic} {registers('s', register, move.dwords)}, {operands.text}"] = (
            move,
            operands,
            register,
        )
    with lockstep(target, cases) as bench:
        for line, (move, operands, register) in cases.items():
            for room in (1001, move.size, move.size // 8 * 4, 0):
                state = bench.random_state()
                state.exec, places = 0, operands.aim(state, room)
                with bench.executing(line, state, f"with room for {room}"):
                    for index, place in enumerate(places):
                        if move.is_load:
                            state.set_s(register + index, move.extended(state.read(place)))
                        else:
                            state.write(place, state.s(register + index))


@pytest.mark.parametrize("target", targets_with("s_atomic_add"))
def test_atomics(target):
    cases = {}
    for mnemonic in mnemonics(target, f"s_(buffer_)?atomic_{ATOMIC_NAME}"):
        atomic, returns = Atomic(mnemonic), pick((True, True, False), mnemonic)
        data = registers("s", DATA, atomic.operands * atomic.dwords)
        base = registers("s", BASE, 4 if "buffer" in mnemonic else 2)
        cases[f"{mnemonic} {data}, {base}, 24 {'glc' * returns}"] = atomic, returns
    with lockstep(target, cases) as bench:
        for line, (atomic, returns) in cases.items():
            for records in (24, *[32] * 5):
                state = bench.random_state()
                state.set_s(BASE, Descriptor(state.starts[0], records).encoded(target), 4)
                place = (
                    state.in_global(state.starts[0] + 24, atomic.size)
                    if records > 24 or "buffer" not in line
                    else None
                )
                old, *operands = atomic.samples(bench.rng, 1 + atomic.operands)
                state.write(place, old)
                for index, operand in enumerate(operands):
                    state.set_s(DATA + index * atomic.dwords, operand, atomic.dwords)
                with bench.executing(line, state):
                    if returns:
                        state.set_s(DATA, state.read(place), atomic.dwords)
                    state.write(place, atomic.result(state, False, old, operands))


@pytest.mark.parametrize(
    "line", ["s_load_dwordx2 s[16:17], s[16:17], 0", "s_store_dwordx2 s[4:5], s[16:17], 0"]
)
def test_a_wild_address_faults(line):
    with lockstep("gfx900", [line]) as bench:
        state = bench.random_state()
        state.set_s(BASE, 4096, 2)
        bench.refuses(line, state, wl.KernelFault, "null pointer")
