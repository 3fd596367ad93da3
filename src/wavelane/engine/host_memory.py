"""Host memory for the engine's own state."""

import contextlib
import ctypes
import mmap

from wavelane.errors import InputError


class Block:
    """Zeroed and page-aligned. Pages cost nothing until they are touched."""

    def __init__(self, size: int, *, is_dense: bool = False) -> None:
        """A block that will be touched all over is quicker on huge pages."""
        try:
            self.data = mmap.mmap(-1, max(size, 1), access=mmap.ACCESS_COPY)
        except (OSError, OverflowError) as error:
            raise InputError(f"this computer cannot provide {size:,} bytes of memory") from error
        if is_dense and hasattr(mmap, "MADV_HUGEPAGE"):
            with contextlib.suppress(OSError):
                self.data.madvise(mmap.MADV_HUGEPAGE)
        self.size = size
        self.address = ctypes.addressof(ctypes.c_char.from_buffer(self.data))


def bytes_at(address: int, size: int) -> memoryview:
    """The caller keeps the memory alive."""
    return memoryview((ctypes.c_ubyte * size).from_address(address)).cast("B")
