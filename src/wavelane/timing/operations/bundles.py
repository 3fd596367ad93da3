"""How a bundle goes through TeraScale's SIMD engine."""

from wavelane.chips import Chip
from wavelane.timing.records.operation import Kind, Operation, Resource


def fit_bundle(operation: Operation, chip: Chip) -> None:
    """It takes the lanes for one pass of its wave, however few slots it fills and whatever is in them.

    The chip tracks no dependencies. A wave simply waits out the whole pipeline, while another has its turn.
    """
    hardware = chip.hardware
    passes = max(1, chip.target.default_wave_size // hardware.simd.lanes)
    latency = max(passes, hardware.latency.vector)
    if operation.kind == Kind.VECTOR:
        operation.set(pipe=Resource.NONE, passes=passes, port_cycles=1, wave_cycles=-(-latency // passes))
    else:
        operation.set(port=Resource.VECTOR_PORT, port_cycles=passes, wave_cycles=latency)
