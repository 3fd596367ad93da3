"""The program's kernels and variables: those that it registers as it starts, and loaded modules."""

import itertools
import struct
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from wavelane.binary import load_code_objects
from wavelane.binary.containers import embedded_size
from wavelane.errors import Error
from wavelane.frontends.hip.channel import Program
from wavelane.frontends.hip.status import HipError, Status
from wavelane.runtime import Kernel, Module
from wavelane.runtime.launch import Device

_WRAPPER = struct.Struct("<8xQ")  # a magic number and a version come before the address of the bundle


@dataclass(eq=False)
class FatBinary:
    """The code of one source file. It is read when a device first needs it."""

    wrapper: int
    modules: dict[int, Module] = field(default_factory=dict)  # by device
    managed: dict[str, int] = field(default_factory=dict)  # the addresses of its managed variables


@dataclass(eq=False)
class Symbol:
    """What the address of a kernel's stub, or of a variable's twin on the host, stands for."""

    binary: FatBinary
    name_address: int
    name: str | None = None


@dataclass(eq=False)
class Function:
    """What a hipFunction_t stands for."""

    kernel: Kernel
    device: int


def load_module(device: Device, data: bytes, name: str) -> Module:
    try:
        return Module(device, load_code_objects(data, name, device.chip.target))
    except Error as error:
        is_for_others = "holds no code for" in str(error)
        raise HipError(
            Status.NO_BINARY_FOR_GPU if is_for_others else Status.INVALID_IMAGE, str(error)
        ) from None


def load_image(program: Program, device: Device, address: int, process: int) -> Module:
    """A code object or a bundle in the program's memory, which does not come with its size."""
    room, file = _surroundings(process, address)
    try:
        size = embedded_size(
            lambda offset, length: program.read(address + offset, max(min(length, room - offset), 0)), room
        )
    except Error as error:
        raise HipError(Status.INVALID_IMAGE, f"{file}: {error}") from None
    return load_module(device, program.read(address, size), file)


def load_fat_binary(program: Program, device: Device, binary: FatBinary, process: int) -> Module:
    (address,) = _WRAPPER.unpack(program.read(binary.wrapper, _WRAPPER.size))
    module = load_image(program, device, address, process)
    for name, managed in binary.managed.items():
        module.variable(name, np.uint64).write([managed])
    return module


def _surroundings(process: int, address: int) -> tuple[int, str]:
    """How many bytes can be read from the address, and the file that they come from."""
    try:
        lines = Path(f"/proc/{process}/maps").read_text(errors="replace").splitlines()
    except OSError:
        return 1 << 32, "the program's code"
    end, file = address, ""
    for span, permissions, *others in (line.split(maxsplit=5) for line in lines):
        start, stop = (int(each, 16) for each in span.split("-"))
        if start <= end < stop and permissions.startswith("r"):
            end, file = stop, file or next(itertools.islice(others, 3, None), "")
    return end - address, Path(file).name if file.startswith("/") else "the program's code"
