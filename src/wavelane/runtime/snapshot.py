"""A copy of device memory, for launches that run more than once."""

from collections.abc import Sequence

from wavelane.engine.host_memory import bytes_at
from wavelane.engine.state import Window


class MemorySnapshot:
    def __init__(self, windows: Sequence[Window]) -> None:
        self._copies = [
            (each.host, bytes_at(each.host, each.size).tobytes()) for each in windows if each.writable_size
        ]

    def restore(self) -> None:
        for host, content in self._copies:
            bytes_at(host, len(content))[:] = content
