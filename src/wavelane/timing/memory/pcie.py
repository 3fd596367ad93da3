"""The link to the host. Each direction carries one request after another."""

from wavelane.native import native
from wavelane.timing.memory.links import reserve
from wavelane.timing.records.memory import HOST_SHIFT, Memory, Way


@native
def is_on_host(physical: int) -> bool:
    return physical >> HOST_SHIFT == 1


@native
def cross(memory: Memory, way: Way, size: int) -> int:
    """When the link gets to so many bytes. Each packet of them has a header."""
    pcie = memory.pcie
    ticks = (size + ((size - 1) // pcie.payload + 1) * pcie.header) * pcie.ticks
    way.bytes += size
    way.busy_ticks += ticks
    return reserve(way.link, memory.now, ticks)
