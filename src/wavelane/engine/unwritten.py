"""Which bytes of a new allocation have been given a value."""

from wavelane.engine.host_memory import Block

_MOST_PENDING = 4096


class Unwritten:
    """It costs nothing for each byte until the checker asks for `written`."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._pending: list[tuple[int, int]] = []
        self._flags: Block | None = None

    def mark_written(self, offset: int, size: int) -> None:
        self._pending.append((offset, size))
        if len(self._pending) > _MOST_PENDING:
            self.written()

    def written(self) -> Block:
        """A byte for each byte, non-zero where it has a value."""
        self._flags = self._flags or Block(self._size)
        for offset, size in self._pending:
            self._flags.data[offset : offset + size] = b"\1" * size
        self._pending.clear()
        return self._flags
