"""How an instruction of RDNA goes through a partition of NVIDIA's SM."""

import re

from wavelane.chips import Chip
from wavelane.isa import Instruction
from wavelane.timing.operations.rates import slowdown_of
from wavelane.timing.records.operation import Kind, Operation, Resource

# An SM compares, selects and converts outside its floating-point lanes.
_FLOAT = re.compile(r"v_(dual_)?(pk_)?(fma|mad|mac|mul|add|sub|dot2)\w*_b?f(16|32)")


def fit_to_partition(operation: Operation, instruction: Instruction, chip: Chip) -> None:
    """Changes the record that the instruction would have on a SIMD."""
    if operation.kind == Kind.PAUSE:  # an SM's instructions carry their waits with them
        operation.wave_cycles = 0
    elif operation.kind == Kind.VECTOR and not operation.pipe:
        _choose_lanes(operation, instruction, chip)
    elif operation.kind == Kind.SCALAR:
        operation.pipe = Resource.SCALAR_PORT
    if operation.port:
        operation.port = Resource.ONLY_PORT


def _choose_lanes(operation: Operation, instruction: Instruction, chip: Chip) -> None:
    """The halves of a VOPD pair are two passes, through the floating-point lanes if either needs them.

    Register banks cost nothing, since the compiler did not lay the registers out for these.
    """
    hardware = chip.hardware
    is_float = any(_FLOAT.match(part.mnemonic) for part in instruction.parts or [instruction])
    lanes = hardware.partition.float_lanes if is_float else hardware.partition.integer_lanes
    operation.set(
        pipe=Resource.VECTOR_PORT if is_float else Resource.INTEGER_PIPE,
        pipe_cycles=-(-hardware.simd.lanes // lanes) * slowdown_of(instruction, chip),
        port_cycles=1,
        wave_cycles=1,
    )
