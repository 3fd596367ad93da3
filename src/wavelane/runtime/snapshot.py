"""A copy of device memory, for launches that run more than once."""

from collections.abc import Sequence

from wavelane.engine.host_memory import bytes_at
from wavelane.engine.state import Window
from wavelane.timing.homes import Homes


class MemorySnapshot:
    def __init__(self, windows: Sequence[Window], homes: Homes | None = None) -> None:
        """With `homes`, where managed pages are is put back too."""
        self._homes, self._pages = homes, homes.snapshot() if homes else {}
        self._copies = [
            (each.host, bytes_at(each.host, each.size).tobytes()) for each in windows if each.writable_size
        ]

    def restore(self) -> None:
        if self._homes:
            self._homes.restore(self._pages)
        for host, content in self._copies:
            bytes_at(host, len(content))[:] = content
