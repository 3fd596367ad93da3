"""Memory that the program and the simulator share. The program sees it at its device address."""

import ctypes
import mmap
import os
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from wavelane.engine.address_space import Mapping
from wavelane.engine.host_memory import bytes_at
from wavelane.engine.state import round_up
from wavelane.engine.unwritten import Unwritten
from wavelane.frontends.hip.channel import Program, Rows
from wavelane.frontends.hip.status import HipError, Status, require
from wavelane.runtime.memory import DeviceMemory

_LARGEST = 1 << 40
_ATTEMPTS = 16  # at addresses that the program may be using for something else

# Python's mmap would keep a file descriptor open for each allocation.
_libc = ctypes.CDLL(None)
_libc.mmap.restype = ctypes.c_ssize_t
_libc.mmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_int64)
_libc.munmap.argtypes = (ctypes.c_void_p, ctypes.c_size_t)
_libc.madvise.argtypes = (ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int)


class Kind(Enum):
    DEVICE = "device memory"
    PINNED = "pinned host memory"
    MANAGED = "managed memory"
    REGISTERED = "registered host memory"


@dataclass(eq=False)
class Allocation:
    mapping: Mapping
    kind: Kind
    device: int
    flags: int
    # Where the program sees the shared memory. Registered memory is its own, and is copied to and from there.
    shared: int
    is_exposed: bool = False  # kernels may have been told its address in any way


def contents(mapping: Mapping) -> NDArray[np.uint8]:
    return np.frombuffer(bytes_at(mapping.host, mapping.size), np.uint8)


class Allocations:
    def __init__(
        self, program: Program, memory_fd: int, memory: DeviceMemory, *, tracks_writes: bool
    ) -> None:
        self._program, self._fd, self._space, self._tracks_writes = (
            program,
            memory_fd,
            memory.space,
            tracks_writes,
        )
        self._homes = memory.homes
        self._file_size = self._count = 0
        self.by_start: dict[int, Allocation] = {}
        self.registered: list[Allocation] = []

    def holding(self, address: int) -> Allocation | None:
        mapping = self._space.holding(address)
        return self.by_start.get(mapping.start) if mapping else None

    def allocate(
        self, size: int, kind: Kind, device: int, flags: int = 0, at: int | None = None
    ) -> Allocation:
        """`at` is the address of memory that is being registered."""
        require(size <= _LARGEST, Status.OUT_OF_MEMORY)
        host, shared = self._share(round_up(size, mmap.PAGESIZE))
        self._count += 1
        mapping = self._space.map(host, size, f"allocation {self._count} ({kind.value})", at=at or shared)
        if kind is Kind.DEVICE and self._tracks_writes:
            mapping.unwritten = Unwritten(size)
        if kind is Kind.MANAGED:
            self._homes.manage(mapping.start, size)
        elif kind is not Kind.DEVICE:
            self._homes.pin(mapping.start)
        allocation = self.by_start[mapping.start] = Allocation(mapping, kind, device, flags, shared)
        self.registered += [allocation] * (kind is Kind.REGISTERED)
        return allocation

    def _share(self, size: int) -> tuple[int, int]:
        """The file only grows. What is freed becomes a hole in it, which takes no memory."""
        offset, self._file_size = self._file_size, self._file_size + size
        try:
            os.ftruncate(self._fd, self._file_size)
        except OSError as error:
            raise HipError(Status.OUT_OF_MEMORY, f"cannot share memory: {error.strerror}") from None
        host = _libc.mmap(None, size, mmap.PROT_READ | mmap.PROT_WRITE, mmap.MAP_SHARED, self._fd, offset)
        require(host != -1, Status.OUT_OF_MEMORY)
        for _ in range(_ATTEMPTS):
            if self._program.map(address := self._space.reserve(size), size, offset):
                return host, address
        _libc.munmap(host, size)
        raise HipError(Status.OUT_OF_MEMORY, "cannot map device memory into the program")

    def free(self, allocation: Allocation) -> None:
        mapping, size = allocation.mapping, round_up(allocation.mapping.size, mmap.PAGESIZE)
        del self.by_start[mapping.start]
        if allocation.kind is Kind.REGISTERED:
            self.registered.remove(allocation)
        self._space.unmap(mapping)
        self._homes.forget(mapping.start)
        self._program.unmap(allocation.shared, size)
        _libc.madvise(mapping.host, size, mmap.MADV_REMOVE)
        _libc.munmap(mapping.host, size)

    def copy_in(self, allocation: Allocation) -> NDArray[np.uint8]:
        """Registered memory, before a kernel. Returns what it holds."""
        self._program.copy(Rows(allocation.shared), Rows(allocation.mapping.start), allocation.mapping.size)
        self._program.read(allocation.shared, 1)  # to wait for the copy
        return contents(allocation.mapping).copy()

    def copy_out(self, allocation: Allocation, before: NDArray[np.uint8]) -> None:
        """Only the pages that the kernel changed, as other threads may be using the rest."""
        mapping = allocation.mapping
        starts = np.arange(0, mapping.size, mmap.PAGESIZE)
        changed = np.logical_or.reduceat(contents(mapping) != before, starts)
        edges = np.flatnonzero(np.diff(changed, prepend=False, append=False)) * mmap.PAGESIZE
        for start, end in edges.reshape(-1, 2).tolist():
            size = min(end, mapping.size) - start
            self._program.copy(Rows(mapping.start + start), Rows(allocation.shared + start), size)
