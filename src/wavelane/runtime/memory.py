"""Device memory: the host arrays that are mapped into it, and `Buffer`."""

import contextlib
import itertools
import math
import operator
import threading
import weakref
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from wavelane.chips import Chip
from wavelane.engine.address_space import AddressSpace, Mapping, NarrowAddressSpace
from wavelane.engine.unwritten import Unwritten
from wavelane.errors import InputError, unknown_name
from wavelane.isa import Feature
from wavelane.runtime.host_arrays import Extent, HostArray, extent_of, require_plain_data
from wavelane.timing.homes import Homes, Side

KINDS = ("device", "pinned", "managed")


class Part(NamedTuple):
    """A range of an owner's memory that is mapped on its own."""

    offset: int
    size: int
    writable: bool
    label: str
    gap: int = 0  # see `Mapping`


@dataclass
class _Tenant:
    owner: weakref.ref[Any]
    extent: Extent
    address: int
    mappings: list[Mapping]
    taken: int = 0  # bytes of the chip's memory

    def is_still(self, owner: Any) -> bool:
        """A tensor's storage can move or grow, and an id can pass to another object."""
        if owner is None or self.owner() is not owner:
            return False
        extent = extent_of(owner)
        return (extent.host, extent.size) == (self.extent.host, self.extent.size)


class Backlog(Protocol):
    """Queued work, which may still use the memory."""

    @property
    def oldest(self) -> int | None: ...

    def settle(self) -> None: ...


class DeviceMemory:
    """Memory stays mapped for as long as its owner lives on the host."""

    def __init__(self, chip: Chip) -> None:
        self.target = chip.target
        self.space = NarrowAddressSpace() if chip.target.has(Feature.NARROW_ADDRESSES) else AddressSpace()
        self.lock = threading.RLock()
        self._capacity, self._allocated = chip.memory_bytes, 0
        self._tenants: dict[int, _Tenant] = {}
        self.kept_alive: set[Buffer] = set()
        self.homes = Homes(chip, lambda: self._capacity - self._allocated)
        self._has_one_memory = chip.hardware.pcie.shares_memory
        self.backlogs: dict[Backlog, None] = {}  # those with work
        self.next_number = itertools.count().__next__  # orders packets and frees
        self._retired: list[tuple[int, Any]] = []  # freed owners, which packets before that number may use
        self.of_launches: list[Mapping] = []  # the private mappings of those that run side by side

    def settle(self) -> None:
        """Before the host looks at memory, or launches outside a queue."""
        for backlog in list(self.backlogs):
            backlog.settle()

    def owners(self) -> list[Any]:
        with self.lock:
            return [tenant.owner() for tenant in self._tenants.values()]

    def retire(self, owner: Any) -> None:
        """Release it once the work that is queued now is over."""
        with self.lock:
            for mapping in self._tenants[id(owner)].mappings:
                mapping.is_retired = True
            self._retired.append((self.next_number(), owner))
            self.release_retired()

    def retired_mappings(self) -> list[Mapping]:
        return [mapping for _, owner in self._retired for mapping in self._tenants[id(owner)].mappings]

    def release_retired(self) -> None:
        numbers = [backlog.oldest for backlog in self.backlogs] if self._retired else []
        oldest = min((number for number in numbers if number is not None), default=math.inf)
        while self._retired and self._retired[0][0] < oldest:
            self.release(id(self._retired.pop(0)[1]))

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
            return self.map(owner, self.space.reserve(extent.size, owner), [part])

    def map(self, owner: Any, address: int, parts: Sequence[Part], taken: int = 0) -> _Tenant:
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
            for mapping, part in zip(mappings, parts, strict=True):
                mapping.gap = part.gap
            self._tenants[id(owner)] = _Tenant(weakref.ref(owner), extent, address, mappings, taken)
            self._allocated += taken
            return self._tenants[id(owner)]

    def release(self, owner_id: int, *, remember: bool = True) -> None:
        with self.lock:
            if tenant := self._tenants.pop(owner_id, None):
                self._allocated -= tenant.taken
                self.homes.forget(tenant.address)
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

    def require_free(self, size: int) -> None:
        """Managed pages make way."""
        if size > self.homes.free_bytes():
            if self._retired:
                self.settle()
            with self.pinned():
                free = self.homes.free_bytes()
            if size > free:
                raise InputError(f"cannot allocate {size:,} bytes: the chip has {free:,} free")

    def allocate(self, shape: int | Sequence[int], dtype: DTypeLike, kind: str = "device") -> "Buffer":
        if kind not in KINDS:
            raise unknown_name("kind of memory", str(kind), KINDS)
        lengths, element, size = checked_layout(shape, dtype)
        taken = size if kind == "device" or self._has_one_memory else 0
        with self.lock:
            self.require_free(taken)
            try:
                array = np.zeros(lengths, element)
            except (MemoryError, ValueError) as error:
                raise InputError(f"cannot allocate the shape {shape!r}: {error}") from None
            tenant = self.map(
                array, self.space.reserve(size, array), [Part(0, size, True, "a buffer")], taken
            )
            tenant.mappings[0].unwritten = Unwritten(size)
            if kind == "pinned":
                self.homes.pin(tenant.address)
            elif kind == "managed":
                self.homes.manage(tenant.address, size)
        return Buffer(self, array, kind=kind)


def checked_layout(shape: int | Sequence[int], dtype: DTypeLike) -> tuple[list[int], np.dtype[Any], int]:
    """The lengths, the element, and the bytes."""
    try:
        lengths = [operator.index(length) for length in (shape if isinstance(shape, Sequence) else [shape])]
        element = np.dtype(dtype)
    except (TypeError, ValueError) as error:
        raise InputError(f"cannot allocate the shape {shape!r} of {dtype!r}: {error}") from None
    if min(lengths, default=0) < 0:
        raise InputError(f"cannot allocate the shape {shape!r}: a length is negative")
    require_plain_data(element)
    return lengths, element, math.prod(lengths) * element.itemsize


class Buffer:
    """Memory on the device. It lives until `free`, or, if its address was never asked for, until it is
    dropped."""

    def __init__(
        self,
        memory: DeviceMemory,
        array: NDArray[Any],
        owner: NDArray[Any] | None = None,
        kind: str = "device",
    ) -> None:
        self.memory, self.kind = memory, kind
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
        with self.on_host() as contents:
            return contents.copy()

    def write(self, array: ArrayLike) -> None:
        """Replace the contents. The values must be as many, and are converted if that keeps their kind."""
        with self.memory.lock:
            self._touch_from_host()
            self.initialise(array)

    @contextlib.contextmanager
    def on_host(self, *, writes: range | None = None) -> Iterator[NDArray[Any]]:
        """The contents themselves. `writes` are the bytes that will be given a value."""
        with self.memory.lock:
            self._touch_from_host()
            yield self._contents()
            if writes and (unwritten := self.memory.mapping_of(self.host_array).unwritten):
                unwritten.mark_written(writes.start, len(writes))

    def initialise(self, array: ArrayLike) -> None:
        """As `write`, for a new buffer, which no queued work can be using."""
        contents = self._contents()
        try:
            values = np.asarray(array)
            if values.size != contents.size:
                raise InputError(
                    f"the buffer holds {contents.size:,} elements, and the array {values.size:,}"
                )
            with self.memory.lock:
                np.copyto(contents, same_values(values, self.dtype).reshape(self.shape))
                self.memory.mapping_of(self.host_array).unwritten = None
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot write that to a buffer of {self.dtype}: {error}") from None

    @property
    def resident_bytes(self) -> int:
        """Those that lie in the chip's own memory now."""
        homes = self.memory.homes
        if self._address in homes.managed:
            return homes.resident_bytes(self._address)
        return 0 if homes.is_across_the_link(self._address) else self._contents().nbytes

    def _touch_from_host(self) -> None:
        self.memory.settle()
        self.memory.homes.migrate(Side(self._address, self.nbytes), self.nbytes, to_host=True)

    def free(self) -> None:
        """Work that is already queued can still use it."""
        if self._owner is not None:
            raise InputError("a module's variable cannot be freed")
        self.memory.retire(self._contents())
        self.memory.kept_alive.discard(self)
        self._array = None

    def _contents(self) -> NDArray[Any]:
        if self._array is None:
            raise InputError("the buffer has been freed")
        return self._array


def same_values(values: NDArray[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    if values.dtype.kind in "iu" and dtype.kind in "iu":
        converted = values.astype(dtype)
        if not np.array_equal(converted, values):
            raise ValueError("some values do not fit")
        return converted
    return values.astype(dtype, casting="same_kind", copy=False)
