"""Reads the state of a stopped launch."""

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from wavelane.engine.host_memory import bytes_at
from wavelane.engine.state import Status
from wavelane.errors import InputError, unknown_name
from wavelane.runtime.arguments import whole_number
from wavelane.runtime.debugging.machine import Machine
from wavelane.runtime.debugging.places import Places
from wavelane.runtime.debugging.records import Position, Watched, WaveId
from wavelane.runtime.debugging.registers import dwords_of, is_register
from wavelane.runtime.host_arrays import inspect_array, is_array, require_plain_data
from wavelane.runtime.memory import Buffer

_NUMBER = r"(?:0x[0-9a-fA-F]{1,16}|[0-9]{1,19})"
_LOCATION = re.compile(
    rf"(?P<base>\$\w+(?:\[\d+:\d+\])?|[\w.]+)(?:\[(?P<index>{_NUMBER})\])?(?:\+(?P<offset>{_NUMBER}))?"
)
_DWORD = np.dtype(np.uint32)


def _number(text: str | None) -> int:
    return int(text, 16 if text.startswith("0x") else 10) if text else 0


def _element_type(dtype: DTypeLike) -> np.dtype[Any]:
    try:
        element = np.dtype(dtype)
    except (TypeError, ValueError):
        raise InputError(f"{dtype!r} is not a NumPy type") from None
    require_plain_data(element)
    return element


class Inspection:
    """All that it gives are copies, from the selected wave and its group."""

    def __init__(self, machine: Machine, args: Sequence[Any]) -> None:
        self._machine, self._focus = machine, WaveId(0, 0)
        self._launcher = machine.launch.launcher
        self.places = Places(self._launcher)
        self.arrays: dict[str, Any] = {}  # the arguments that are arrays, by name and as arg0, arg1…
        parameters = self._launcher.kernel.parameters
        for index, value in enumerate(args):
            if isinstance(value, Buffer) or is_array(value):
                names = (parameters[index].name if parameters else None, f"arg{index}")
                self.arrays |= dict.fromkeys(filter(None, names), value)

    @property
    def position(self) -> Position:
        return self._position(self._focus)

    @property
    def waves(self) -> list[Position]:
        """Those of the selected wave's group."""
        count = self._machine.launch.dispatch.layout.waves
        return [self._position(WaveId(self._focus.group, index)) for index in range(count)]

    def _position(self, wave: WaveId) -> Position:
        view = self._machine.view(wave)
        state = "ended" if view.status is Status.DONE else "ready" if view.can_run else "at a barrier"
        pc, instruction = self._pc(wave), self._launcher.program.decode(view.state.pc)
        place = self.places.place_of(pc)
        return Position(
            pc=pc,
            instruction=instruction.text if instruction else "(outside the code)",
            file=place.file if place else None,
            line=place.line if place else None,
            group=self._machine.groups[wave.group].position,
            wave=wave.wave,
            lanes=tuple(lane for lane in range(view.state.lanes) if view.exec >> lane & 1),
            state=state,
        )

    def _pc(self, wave: WaveId) -> int:
        return int(self._machine.view(wave).state.pc - self._launcher.code.base) % (1 << 64)

    def register(self, name: str, dtype: DTypeLike | None = None) -> Any:
        """Such as "v3", "v[4:5]", "s7" or "exec". A vector register has a row for each lane.

        Without a type, a pair is one 64-bit number and any other register is unsigned dwords.
        """
        view = self._machine.view(self._focus)
        dwords = dwords_of(str(name).removeprefix("$"), view, self._launcher.program.registers)
        usual = np.uint64 if dwords.shape[-1] == 2 else np.uint32
        element = _element_type(usual if dtype is None else dtype)
        if not element.itemsize or 4 * dwords.shape[-1] % element.itemsize:
            raise InputError(
                f"{name} has {4 * dwords.shape[-1]} bytes, which is no whole number of {element}"
            )
        values = dwords.view(element)
        return values[..., 0][()] if values.shape[-1] == 1 else values

    def scratch(self) -> NDArray[np.uint8]:
        """[lane, byte]."""
        view = self._machine.view(self._focus)
        lanes, size = view.state.lanes, view.state.scratch_size
        interleaved = np.frombuffer(bytes_at(view.address + view.state.scratch, lanes * size), np.uint8)
        return interleaved.reshape(-1, lanes, 4).transpose(1, 0, 2).reshape(lanes, size).copy()

    def memory(self, location: str | int, count: int = 1, dtype: DTypeLike | None = None) -> NDArray[Any]:
        """From "y", "y[3]", "arg2+12", "lds[5]", a variable, "$s[4:5]" or a device address.

        The type is by default the array's, and also gives the size of an index's step.
        """
        range_, element = self.locate(location, count, dtype)
        return np.frombuffer(self._contents(range_, self._focus.group), element).copy()

    def locate(
        self, location: str | int, count: int, dtype: DTypeLike | None
    ) -> tuple[Watched, np.dtype[Any]]:
        self._machine.require_open()
        parts = _LOCATION.fullmatch(str(location).replace(" ", ""))
        if not parts:
            raise InputError(f"{location!r} is no location; write y, y[3], y+12, lds[5], $s[4:5] or 0x1000")
        start, natural = self._base(parts["base"])
        element = natural if dtype is None else _element_type(dtype)
        step = natural if parts["base"] in self.arrays else element
        address = start + _number(parts["index"]) * step.itemsize + _number(parts["offset"])
        size = whole_number(count, "the count", least=1) * element.itemsize
        if parts["base"] == "lds":
            if address + size > (limit := self._machine.launch.lds_size):
                raise InputError(f"{size:,} bytes at {location} do not fit in the {limit:,} bytes of LDS")
        elif not self._launcher.device.memory.space.holding(address, size):
            raise InputError(f"{size:,} bytes at {location} do not lie inside one allocation")
        return Watched(parts["base"] == "lds", address, size), element

    def _base(self, name: str) -> tuple[int, np.dtype[Any]]:
        code = self._launcher.code
        variables = {each.name: code.base + each.address for each in code.code_object.variables}
        if name == "lds":
            return 0, _DWORD
        if name in self.arrays:
            array = self.arrays[name]
            host_array = array.host_array if isinstance(array, Buffer) else inspect_array(array)
            natural = (
                array.dtype if isinstance(array.dtype, np.dtype) else np.dtype(f"u{array.element_size()}")
            )
            return self._launcher.device.memory.address_of(host_array), natural
        if name in variables:
            return variables[name], _DWORD
        if re.fullmatch(_NUMBER, name):
            return _number(name), _DWORD
        if is_register(name.removeprefix("$")):
            value, lanes = self.register(name), self.position.lanes
            return int(np.ravel(value[lanes[0] if lanes else 0] if np.ndim(value) else value)[0]), _DWORD
        raise unknown_name("array or variable", name, [*self.arrays, *variables, "lds"])

    def _contents(self, range_: Watched, group: int) -> bytes:
        if range_.is_lds:
            return self._machine.groups[group].lds[range_.address :][: range_.size].tobytes()
        mapping = self._launcher.device.memory.space.holding(range_.address, range_.size)
        return (
            bytes_at(mapping.host + range_.address - mapping.start, range_.size).tobytes() if mapping else b""
        )

    def _group_number(self, group: int | Sequence[int]) -> int:
        """One number counts with x fastest."""
        shape = self._machine.launch.shape.groups
        given = [group] if np.ndim(group) == 0 else list(np.ravel(group))
        coordinates = [whole_number(each, "a group's coordinate", least=0) for each in given]
        limits = [math.prod(shape)] if len(coordinates) == 1 else shape
        if not 1 <= len(coordinates) <= len(limits) or any(map(int.__ge__, coordinates, limits)):
            raise InputError(f"there is no group {group}: the grid is {' x '.join(map(str, shape))}")
        return sum(each * math.prod(limits[:axis]) for axis, each in enumerate(coordinates))

    def _wave_index(self, wave: int) -> int:
        count = self._machine.launch.dispatch.layout.waves
        if whole_number(wave, "wave", least=0) >= count:
            raise InputError(f"there is no wave {wave}: a group has waves 0 to {count - 1}")
        return int(wave)
