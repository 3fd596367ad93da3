"""A simulated GPU."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike, DTypeLike

from wavelane.binary import load_code_objects
from wavelane.chips import Chip, load_chip
from wavelane.errors import InputError, unknown_name
from wavelane.runtime.arguments import whole_number
from wavelane.runtime.bvh import Bvh, bvh_of
from wavelane.runtime.host_arrays import as_array, in_native_order, inspect_array
from wavelane.runtime.images import Image, image_of, unset_image
from wavelane.runtime.launch import Device
from wavelane.runtime.memory import Buffer, DeviceMemory
from wavelane.runtime.module import Module
from wavelane.runtime.queues import Event, Queue, Timeline
from wavelane.runtime.queues.backlog import Backlog
from wavelane.runtime.sparse import SparseBuffer
from wavelane.storage import read_input

_ENGINES = ("auto", "handlers", "regions")
MOST_THREADS = 1024

PathLike = str | os.PathLike[str]


def host_threads(asked: int | None) -> int:
    if asked is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return min(cores or 1, MOST_THREADS)
    if (threads := whole_number(asked, "threads", least=1)) > MOST_THREADS:
        raise InputError(f"threads can be at most {MOST_THREADS}, not {threads}")
    return threads


class Gpu:
    def __init__(
        self,
        chip: PathLike | Chip,
        *,
        threads: int | None = None,
        overrides: Mapping[str, object] | None = None,
        engine: str = "auto",
    ) -> None:
        """`chip` is a chip's name, a gfx target or the path of a chip file. `threads` is host threads."""
        if engine not in _ENGINES:
            raise unknown_name("engine", str(engine), _ENGINES)
        self.threads = host_threads(threads)
        self.chip = load_chip(chip, overrides)
        self._memory = DeviceMemory(self.chip)
        self._device = Device(self.chip, self._memory, self.threads, engine)
        self._backlog = Backlog(self._device)

    def __repr__(self) -> str:
        return f"<Gpu {self.chip.name} ({self.chip.target.name})>"

    def load(self, path_or_bytes: PathLike | bytes) -> Module:
        """From a code object, linked or not, an offload bundle, or a host program or library with one
        inside."""
        if isinstance(path_or_bytes, bytes | bytearray | memoryview):
            data, name = bytes(path_or_bytes), "the code object"
        else:
            path = _as_path(path_or_bytes)
            data, name = read_input(path), str(path)
        return Module(self._device, load_code_objects(data, name, self.chip.target))

    def compile(
        self,
        path: PathLike | None = None,
        *,
        source: str | None = None,
        language: str | None = None,
        options: Sequence[str] = (),
        compiler: PathLike | None = None,
    ) -> Module:
        """From "hip", "opencl", "asm" or "llvm" source. `compiler` is a clang, or a ROCm folder, of your
        own."""
        from wavelane.toolchain import compile_source

        file = None if path is None else _as_path(path)
        own = None if compiler is None else os.fspath(compiler)
        build = compile_source(
            self.chip.target, file, source=source, language=language, options=options, compiler=own
        )
        name = "the source" if file is None else str(file)
        return Module(self._device, load_code_objects(build.code_object, name, self.chip.target), build)

    def alloc(self, shape: int | Sequence[int], dtype: DTypeLike, *, memory: str = "device") -> Buffer:
        """Its contents are not defined.

        `memory` can also be "pinned", which stays on the host, or "managed", which moves to where it is used.
        """
        return self._memory.allocate(shape, dtype, memory)

    def reserve(self, shape: int | Sequence[int], dtype: DTypeLike) -> SparseBuffer:
        """Addresses alone. The buffer's `map` gives pages of them memory."""
        return SparseBuffer(self._memory, shape, dtype)

    def upload(self, array: ArrayLike, *, memory: str = "device") -> Buffer:
        values = as_array(array, "cannot upload that")
        buffer = self.alloc(values.shape, in_native_order(values.dtype), memory=memory)
        buffer.initialise(values)
        return buffer

    def image(
        self,
        array: ArrayLike,
        kind: str | None = None,
        *,
        normalized: bool | None = None,
        srgb: bool = False,
        order: str | None = None,
        mipmaps: bool | Sequence[ArrayLike] = False,
        tiled: bool = True,
    ) -> Image:
        """A copy of an array, whose last axis may be its channels, for the texture units.

        `kind` is "1d", "2d", "3d", "1d_array", "2d_array", "1d_buffer" or "cube". Integers of 8 and 16 bits
        read as floats up to 1, unless `normalized` is False. `mipmaps` are the smaller levels, or True to
        compute them.
        """
        options = {"normalized": normalized, "srgb": srgb, "order": order, "tiled": tiled}
        return image_of(self._memory, self.chip, array, kind, mipmaps=mipmaps, **options)

    def alloc_image(
        self,
        shape: int | Sequence[int],
        dtype: DTypeLike,
        kind: str | None = None,
        *,
        normalized: bool | None = None,
        srgb: bool = False,
        order: str | None = None,
        levels: int | None = 1,
        tiled: bool = True,
    ) -> Image:
        """Its texels are not defined. With `levels` None, it has all down to one texel."""
        options: dict[str, Any] = {"normalized": normalized, "srgb": srgb, "order": order}
        return unset_image(self._memory, self.chip, shape, dtype, kind, levels=levels, tiled=tiled, **options)

    def bvh(self, vertices: ArrayLike, triangles: ArrayLike | None = None, *, width: int = 4) -> Bvh:
        """A tree over a mesh, for the ray accelerators. `width` 8 gives RDNA 4's compressed nodes.

        `triangles` has three indices into `vertices` in each row. Without it, each three vertices are one.
        """
        return bvh_of(self._memory, vertices, triangles, width)

    def queue(
        self, priority: str = "normal", *, cus: Iterable[int] | None = None, name: str | None = None
    ) -> Queue:
        """`priority` is "low", "normal" or "high". `cus` limits its kernels to those CUs."""
        return Queue(self._backlog, priority, cus, name)

    def event(self) -> Event:
        return Event(self._backlog)

    def timeline(self, *, progress: Callable[[float], None] | None = None) -> Timeline:
        """What is queued inside its `with` block is timed together. `progress` gets the simulated seconds."""
        return Timeline(self._backlog, progress)

    def wait(self) -> None:
        """For all queues."""
        self._backlog.finish()

    def flush_caches(self) -> None:
        """Let the next profile or timeline find the chip's caches cold."""
        with self._memory.lock:
            if self._backlog.processor:
                raise InputError("cannot flush the caches inside a timeline")
            self._device.profiler.flush_caches()

    def address(self, array: Any) -> int:
        """An array's device address, which holds for as long as the array lives."""
        return array.address if isinstance(array, Buffer) else self._memory.address_of(inspect_array(array))


def memory_of(gpu: Gpu) -> DeviceMemory:
    """For the front ends."""
    return gpu._memory


def _as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"expected a path, not {type(path).__name__}")
    return Path(path)
