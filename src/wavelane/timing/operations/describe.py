"""Fills in the record of one instruction."""

from wavelane.chips import Chip
from wavelane.isa import Counter, Feature, Instruction, Target, Unit
from wavelane.isa import Kind as File
from wavelane.isa.units import counter_limits
from wavelane.native import Arena
from wavelane.timing.operations import kinds
from wavelane.timing.operations.bundles import fit_bundle
from wavelane.timing.operations.hazards import ALU_WAIT_MNEMONICS, Hazards, hazards_of
from wavelane.timing.operations.partitions import fit_to_partition
from wavelane.timing.operations.rates import matrix_rate, vector_rate
from wavelane.timing.records.compute import LINE_WORDS, WEAVE
from wavelane.timing.records.operation import SLOTS, VECTOR_RESULTS, Kind, Operation, Resource, Slot

_SLOTS = {
    Counter.VM: Slot.LOAD,
    Counter.LOAD: Slot.LOAD,
    Counter.VS: Slot.STORE,
    Counter.STORE: Slot.STORE,
    Counter.LGKM: Slot.LDS,
    Counter.DS: Slot.LDS,
    Counter.KM: Slot.SCALAR,
    Counter.EXP: Slot.EXPORT,
    Counter.X: Slot.TRANSLATION,
    Counter.ASYNC: Slot.ASYNC,
    Counter.TENSOR: Slot.TENSOR,
    Counter.SAMPLE: Slot.SAMPLE,
    Counter.BVH: Slot.BVH,
}
_PORTS = {
    Kind.VECTOR: Resource.VECTOR_PORT,
    Kind.SCALAR: Resource.SCALAR_PORT,
    Kind.SCALAR_MEMORY: Resource.SCALAR_PORT,
    Kind.BRANCH: Resource.BRANCH_PORT,
    Kind.LDS: Resource.LDS_PORT,
    Kind.VECTOR_MEMORY: Resource.MEMORY_PORT,
}
_QUEUES = {Kind.LDS: Resource.LDS_QUEUE, Kind.VECTOR_MEMORY: Resource.MEMORY_QUEUE}
_FILES = (File.VGPR, File.AGPR)
_PRIORITY_BITS = 3
_NOP_BITS = 15
_HALF_WAVE = 32


def counters_by_slot(target: Target) -> dict[Slot, Counter]:
    return {_SLOTS[counter]: counter for counter in counter_limits(target) if counter in _SLOTS}


def _woven(entry: int) -> int:
    line, word = divmod(entry, LINE_WORDS)
    return line * WEAVE * LINE_WORDS + word


class Describer:
    def __init__(self, chip: Chip, wave_size: int, arena: Arena) -> None:
        self._chip, self._wave_size, self._arena = chip, wave_size, arena
        self._interval = chip.hardware.simd.issue_interval
        self._counters = counters_by_slot(chip.target)

    def describe(self, operation: Operation, instruction: Instruction, banks: int) -> None:
        """`banks` are the high bits of its VGPR numbers, as MODE has them."""
        kind = kinds.kind_of(instruction)
        has_clauses = self._chip.target.has(Feature.CLAUSES)
        hazards = Hazards() if has_clauses else hazards_of(instruction, kind, self._chip, banks)
        operation.set(
            kind=kind,
            size=instruction.size,
            port=_PORTS.get(kind, Resource.NONE),
            pipe=_QUEUES.get(kind, Resource.NONE),
            port_cycles=self._interval,
            wave_cycles=self._interval,
            awaits=hazards.awaits,
            produces=hazards.produces,
            read_count=len(hazards.reads),
            write_count=len(hazards.writes),
            late_write_count=len(hazards.late_writes),
            entries=self._arena.numbers(
                [_woven(each) for each in hazards.reads + hazards.writes + hazards.late_writes]
            ),
            amount_register=-1,
            clock=kinds.clock_of(instruction),
            is_streaming=kinds.is_streaming(instruction),
            image_work=kinds.image_work(instruction),
        )
        self._add_counters(operation, instruction, kind)
        self._add_particulars(operation, instruction, kind)
        if self._chip.hardware.partition.single_issue:
            fit_to_partition(operation, instruction, self._chip)
        elif has_clauses and instruction.parts:
            fit_bundle(operation, self._chip)

    def _add_counters(self, operation: Operation, instruction: Instruction, kind: Kind) -> None:
        waits = dict.fromkeys(self._counters.values(), 0) if kind is Kind.END else instruction.waits
        limits = {_SLOTS[counter]: limit for counter, limit in waits.items() if counter in _SLOTS}
        operation.counts = sum(1 << _SLOTS[counter] for counter in instruction.counters if counter in _SLOTS)
        if limits:
            operation.waits = sum(1 << slot for slot in limits)
            operation.wait_limits = self._arena.numbers([limits.get(Slot(slot), 0) for slot in range(SLOTS)])

    def _add_particulars(self, operation: Operation, instruction: Instruction, kind: Kind) -> None:
        match kind:
            case Kind.VECTOR:
                self._add_rate(operation, instruction)
            case Kind.SCALAR:
                latency = self._chip.hardware.latency
                is_float = instruction.mnemonic.endswith(("f16", "f32"))
                operation.latency = latency.scalar_float if is_float else latency.scalar
                if "saveexec" in instruction.mnemonic:
                    operation.wave_cycles = latency.saveexec
            case Kind.LDS:
                operation.amount = sum(register.kind in _FILES for register in instruction.reads)
            case Kind.VECTOR_MEMORY:
                operation.amount = sum(register.kind in _FILES for register in instruction.writes)
            case Kind.CACHE_CONTROL:
                has_scope_bits = self._chip.target.has(Feature.ARCHITECTED_SCRATCH)
                operation.amount = kinds.control_of(instruction)
                operation.scope = kinds.control_scope(instruction, has_scope_bits=has_scope_bits)
            case Kind.PRIORITY:
                operation.amount = int(instruction.operands[-1].value) & _PRIORITY_BITS
            case Kind.DELAY_HINT | Kind.SLEEP | Kind.ALLOCATE_VGPRS:
                operand = instruction.operands[-1]
                number = operand.value if isinstance(operand.value, int) else 0
                operation.set(**{"amount_register" if operand.kind is File.SGPR else "amount": number})
            case Kind.PAUSE if instruction.mnemonic == "s_nop":
                operation.wave_cycles *= 1 + (int(instruction.operands[-1].value) & _NOP_BITS)
            case Kind.PAUSE if instruction.mnemonic in ALU_WAIT_MNEMONICS:
                operation.wave_cycles = 0

    def _add_rate(self, operation: Operation, instruction: Instruction) -> None:
        if instruction.unit is Unit.MATRIX:
            rate = matrix_rate(instruction, self._chip)
            if rate.port_cycles < rate.pipe_cycles:  # other instructions do not wait for it
                operation.produces &= ~VECTOR_RESULTS
        else:
            rate = vector_rate(instruction, self._chip, self._wave_size)
        operation.set(**rate._asdict())
        has_halves = self._wave_size > self._chip.hardware.simd.lanes == _HALF_WAVE and rate.passes > 1
        operation.skips_idle_pass = has_halves and not operation.late_write_count
