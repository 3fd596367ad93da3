"""A wave whose memory instructions take effect as late as its waits allow.

A memory instruction is skipped when the wave reaches it. Once a wait guarantees it, it is executed on the
registers of that earlier moment, and its result goes into the present ones.
"""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wavelane.engine.groups import WaveView
from wavelane.engine.stepper import Stepper
from wavelane.isa import Counter, Feature, Instruction, Kind, Target, Unit
from wavelane.isa.units import counter_limits

_MEMORY_UNITS = (Unit.SMEM, Unit.LDS, Unit.VMEM)
# These tell when a source register is free again. Sources are read at once here.
_SOURCE_COUNTERS = (Counter.EXP, Counter.X)
_LDS_COUNTERS = (Counter.LGKM, Counter.DS)


class Code:
    """A kernel's instructions by address, and what the target says about them."""

    def __init__(self, target: Target, instructions: Mapping[int, Instruction], first_agpr: int) -> None:
        self.instructions, self.first_agpr = instructions, first_agpr
        self.limits = counter_limits(target)
        self._keeps_other_half = not target.has(Feature.D16_CLEARS_OTHER_HALF)
        self._run_lengths: dict[int, int] = {}

    def run_length(self, address: int) -> int:
        """How many instructions from here on only compute, and so can be executed in one step."""
        if address not in self._run_lengths:
            count, instruction = 0, self.instructions[address]
            while not _needs_attention(instruction):
                count += 1
                instruction = self.instructions[instruction.address + instruction.size]
            self._run_lengths[address] = count
        return self._run_lengths[address]

    def loaded_bits(self, load: Instruction) -> np.uint32:
        if "_d16" in load.mnemonic and self._keeps_other_half:
            return np.uint32(0xFFFF_0000 if "_d16_hi" in load.mnemonic else 0xFFFF)
        return np.uint32(0xFFFF_FFFF)


def _needs_attention(instruction: Instruction) -> bool:
    is_control = instruction.unit is Unit.BRANCH or instruction.mnemonic.startswith(("s_barrier", "s_endpgm"))
    return is_control or instruction.unit in _MEMORY_UNITS or bool(instruction.waits)


@dataclass(frozen=True)
class _Registers:
    pc: int
    sgprs: NDArray[np.uint32]
    vgprs: NDArray[np.uint32]

    @classmethod
    def of(cls, wave: WaveView) -> "_Registers":
        return cls(wave.state.pc, wave.sgprs.copy(), wave.vgprs.copy())

    def put_into(self, wave: WaveView) -> None:
        wave.state.pc, wave.sgprs[:], wave.vgprs[:] = self.pc, self.sgprs, self.vgprs


@dataclass(frozen=True)
class _Pending:
    instruction: Instruction
    registers: _Registers


class LateWave:
    def __init__(self, stepper: Stepper, wave: WaveView, code: Code) -> None:
        self._stepper, self._code, self.view = stepper, code, wave
        # Each unit keeps its own order. A flat instruction is taken to reach global memory.
        self._queues: dict[Unit, deque[_Pending]] = {unit: deque() for unit in _MEMORY_UNITS}

    def advance(self) -> None:
        """Over one instruction, or a run of arithmetic."""
        address = self._stepper.pc(self.view)
        instruction = self._code.instructions[address]
        if instruction.unit in _MEMORY_UNITS and instruction.counters:
            self._hold_back(instruction)
            return
        for counter, count in instruction.waits.items():
            self._wait(counter, count)
        if instruction.mnemonic.startswith("s_barrier"):
            self._finish_stores()
        elif instruction.mnemonic.startswith("s_endpgm"):
            for queue in self._queues.values():
                self._complete(queue, len(queue))
        self._stepper.step(self.view, self._code.run_length(address) or 1)

    def _hold_back(self, instruction: Instruction) -> None:
        self._queues[instruction.unit].append(_Pending(instruction, _Registers.of(self.view)))
        self.view.state.pc += instruction.size
        for counter in instruction.counters:  # a counter that is full stalls the wave
            if len(self._queues[instruction.unit]) > self._code.limits[counter]:
                self._wait(counter, self._code.limits[counter])

    def _wait(self, counter: Counter, count: int) -> None:
        if counter in _SOURCE_COUNTERS:
            return
        for unit, queue in self._queues.items():
            counted = [index for index, each in enumerate(queue) if counter in each.instruction.counters]
            is_in_order = unit is Unit.LDS or (unit is Unit.VMEM and counter not in _LDS_COUNTERS)
            if len(counted) > count and (is_in_order or count == 0):
                self._complete(queue, counted[-1 - count] + 1)

    def _finish_stores(self) -> None:
        """Within a CU, other waves see a store without a wait."""
        queue = self._queues[Unit.VMEM]
        stores = [index for index, each in enumerate(queue) if "_load" not in each.instruction.mnemonic]
        if stores:
            self._complete(queue, stores[-1] + 1)

    def _complete(self, queue: deque[_Pending], count: int) -> None:
        for _ in range(count):
            pending, present = queue.popleft(), _Registers.of(self.view)
            pending.registers.put_into(self.view)
            self._stepper.step(self.view)
            self._copy_result(pending.instruction, present)
            present.put_into(self.view)

    def _copy_result(self, instruction: Instruction, into: _Registers) -> None:
        if not instruction.writes:
            return
        wave = self.view
        is_active = np.uint64(wave.exec) >> np.arange(wave.state.lanes, dtype=np.uint64) & 1
        mask = is_active.astype(np.uint32) * self._code.loaded_bits(instruction)
        for register in instruction.writes:
            number = int(register.number) + self._code.first_agpr * (register.kind is Kind.AGPR)
            if register.kind is Kind.SGPR:
                into.sgprs[number] = wave.sgprs[number]
            else:
                into.vgprs[number] = into.vgprs[number] & ~mask | wave.vgprs[number] & mask
