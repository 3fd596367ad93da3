"""Which bytes of a new allocation have been given a value."""

import numpy as np

from wavelane.engine.host_memory import Block
from wavelane.engine.state import round_up

_MOST_PENDING = 4096


class Unwritten:
    """It costs nothing for each byte until the checker asks for `written`."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._pending: list[tuple[int, int]] = []
        self._bits: Block | None = None

    def mark_written(self, offset: int, size: int) -> None:
        self._pending.append((offset, offset + size))
        if len(self._pending) > _MOST_PENDING:
            self.written()

    def written(self) -> Block:
        """A bit for each byte, in whole 64-bit words."""
        self._bits = self._bits or Block(round_up(self._size + 1, 64) // 8)
        bits = np.frombuffer(self._bits.data, np.uint8)
        for start, end in self._pending:
            first, last = start // 8, end // 8
            from_start, before_end = 0xFF << start % 8 & 0xFF, (1 << end % 8) - 1
            if first == last:
                bits[first] |= from_start & before_end
            else:
                bits[first] |= from_start
                bits[first + 1 : last] = 0xFF
                bits[last] |= before_end
        self._pending.clear()
        return self._bits
