"""Host memory for the engine's own state."""

import ctypes
import mmap

from wavelane.errors import InputError


class Block:
    """Zeroed and page-aligned. Pages cost nothing until they are touched."""

    def __init__(self, size: int) -> None:
        try:
            self.data = mmap.mmap(-1, max(size, 1), access=mmap.ACCESS_COPY)
        except (OSError, OverflowError) as error:
            raise InputError(f"this computer cannot provide {size:,} bytes of memory") from error
        self.size = size
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.data))
