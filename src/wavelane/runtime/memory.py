"""Device memory: the host arrays that are mapped into it, and `Buffer`."""

import contextlib
import math
import operator
import threading
import weakref
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from wavelane.engine.address_space import AddressSpace, Mapping
from wavelane.engine.unwritten import Unwritten
from wavelane.errors import InputError
from wavelane.runtime.host_arrays import Extent, HostArray, extent_of, require_plain_data


class Part(NamedTuple):
    """A range of an owner's memory that is mapped on its own."""

    offset: int
    size: int
    writable: bool
    label: str


@dataclass
class _Tenant:
    owner: weakref.ref[Any]
    extent: Extent
    address: int
    mappings: list[Mapping]
    is_allocated: bool = False

    def is_still(self, owner: Any) -> bool:
        """A tensor's storage can move or grow, and an id can pass to another object."""
        if owner is None or self.owner() is not owner:
            return False
        extent = extent_of(owner)
        return (extent.host, extent.size) == (self.extent.host, self.extent.size)


class DeviceMemory:
    """Memory stays mapped for as long as its owner lives on the host."""

    def __init__(self, capacity: int) -> None:
        self.space = AddressSpace()
        self.lock = threading.RLock()
        self._capacity, self._allocated = capacity, 0
        self._tenants: dict[int, _Tenant] = {}
        self.kept_alive: set[Buffer] = set()

    def address_of(self, array: HostArray) -> int:
        return self._tenant(array.owner).address + array.offset

    def mapping_of(self, array: HostArray) -> Mapping:
        address, mappings = self.address_of(array), self._tenant(array.owner).mappings
        return next((each for each in mappings if each.start <= address < each.end), mappings[0])

    def _tenant(self, owner: Any) -> _Tenant:
        with self.lock:
            tenant = self._tenants.get(id(owner))
            if tenant and tenant.is_still(owner):
                return tenant
            extent = extent_of(owner)
            part = Part(0, extent.size, extent.writable, "a host array")
            return self.map(owner, self.space.reserve(extent.size), [part])

    def map(self, owner: Any, address: int, parts: Sequence[Part]) -> _Tenant:
        with self.lock:
            self.release(id(owner))
            extent = extent_of(owner)
            assert all(part.offset + part.size <= extent.size for part in parts)
            mappings = [
                self.space.map(
                    extent.host + part.offset,
                    part.size,
                    part.label,
                    writable=part.writable,
                    at=address + part.offset,
                )
                for part in parts
            ]
            self._tenants[id(owner)] = _Tenant(weakref.ref(owner), extent, address, mappings)
            return self._tenants[id(owner)]

    def release(self, owner_id: int, *, remember: bool = True) -> None:
        with self.lock:
            if tenant := self._tenants.pop(owner_id, None):
                self._allocated -= tenant.extent.size * tenant.is_allocated
                for mapping in tenant.mappings:
                    self.space.unmap(mapping, remember=remember)

    @contextlib.contextmanager
    def pinned(self) -> Iterator[None]:
        """Unmap what has died, and keep the rest alive while native code can reach it."""
        with self.lock:
            owners = {key: tenant.owner() for key, tenant in self._tenants.items()}
            for key, owner in owners.items():
                if not self._tenants[key].is_still(owner):
                    self.release(key)
            yield

    def assume_written(self, arguments: Collection[int]) -> None:
        """Only the checker sees what a kernel writes. Any other launch may have filled all that it can reach:
        the mappings that start at `arguments`, and those whose address has been asked for."""
        exposed = {buffer.address for buffer in self.kept_alive}
        for mapping in self.space.mappings:
            if mapping.unwritten and (mapping.start in arguments or mapping.start in exposed):
                mapping.unwritten = None

    def allocate(self, shape: int | Sequence[int], dtype: DTypeLike) -> "Buffer":
        try:
            lengths = [
                operator.index(length) for length in (shape if isinstance(shape, Sequence) else [shape])
            ]
            element = np.dtype(dtype)
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot allocate the shape {shape!r} of {dtype!r}: {error}") from None
        require_plain_data(element)
        size = math.prod(lengths) * element.itemsize
        with self.lock:
            if size > self._capacity - self._allocated:
                with self.pinned():
                    free = self._capacity - self._allocated
                if size > free:
                    raise InputError(f"cannot allocate {size:,} bytes: the chip has {free:,} free")
            try:
                array = np.zeros(lengths, element)
            except (MemoryError, ValueError) as error:
                raise InputError(f"cannot allocate the shape {shape!r}: {error}") from None
            tenant = self.map(array, self.space.reserve(size), [Part(0, size, True, "a buffer")])
            tenant.is_allocated, tenant.mappings[0].unwritten = True, Unwritten(size)
            self._allocated += size
        return Buffer(self, array)


class Buffer:
    """Memory on the device. It lives until `free`, or, if its address was never asked for, until it is
    dropped."""

    def __init__(self, memory: DeviceMemory, array: NDArray[Any], owner: NDArray[Any] | None = None) -> None:
        self.memory = memory
        self.shape, self.dtype, self.nbytes = array.shape, array.dtype, array.nbytes
        self._array: NDArray[Any] | None = array
        self._owner = owner  # of a module's variable
        self._address = memory.address_of(self.host_array)

    def __repr__(self) -> str:
        return f"<Buffer {self.dtype}{list(self.shape)}{' (freed)' if self._array is None else ''}>"

    @property
    def address(self) -> int:
        if self._array is not None:
            self.memory.kept_alive.add(self)
        return self._address

    @property
    def host_array(self) -> HostArray:
        array = self._contents()
        if self._owner is None:
            return HostArray(array, 0, writable=True)
        return HostArray(self._owner, array.ctypes.data - self._owner.ctypes.data, writable=True)

    def numpy(self) -> NDArray[Any]:
        """A copy of the contents."""
        with self.memory.lock:
            return self._contents().copy()

    def write(self, array: ArrayLike) -> None:
        """Replace the contents. The values must be as many, and are converted if that keeps their kind."""
        contents = self._contents()
        try:
            values = np.asarray(array)
            if values.size != contents.size:
                raise InputError(
                    f"the buffer holds {contents.size:,} elements, and the array {values.size:,}"
                )
            with self.memory.lock:
                np.copyto(contents, _same_values(values, self.dtype).reshape(self.shape))
                self.memory.mapping_of(self.host_array).unwritten = None
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot write that to a buffer of {self.dtype}: {error}") from None

    def free(self) -> None:
        if self._owner is not None:
            raise InputError("a module's variable cannot be freed")
        self.memory.release(id(self._contents()))
        self.memory.kept_alive.discard(self)
        self._array = None

    def _contents(self) -> NDArray[Any]:
        if self._array is None:
            raise InputError("the buffer has been freed")
        return self._array


def _same_values(values: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    if values.dtype.kind in "iu" and dtype.kind in "iu":
        converted = values.astype(dtype)
        if not np.array_equal(converted, values):
            raise ValueError("some values do not fit")
        return converted
    return values.astype(dtype, casting="same_kind", copy=False)
