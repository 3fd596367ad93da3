"""The kernels and variables of one file."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import DTypeLike

from wavelane.binary import CodeObject, KernelInfo
from wavelane.binary.listing import disassemble
from wavelane.binary.names import kernels_called, unknown_kernel
from wavelane.engine.support import unsupported_mnemonics
from wavelane.errors import InputError, unknown_name
from wavelane.isa import Instruction
from wavelane.runtime.kernel import Kernel
from wavelane.runtime.launch import Device
from wavelane.runtime.loaded_code import LoadedCode
from wavelane.runtime.memory import Buffer

if TYPE_CHECKING:
    from wavelane.toolchain import Build

_MOST_CHOICES = 8


class Module:
    def __init__(
        self, device: Device, code_objects: Sequence[CodeObject], build: "Build | None" = None
    ) -> None:
        self.build = build  # for a compiled module: the code object, the warnings, and what built it
        self._device = device
        sources = build.sources if build else {}
        self._codes = [LoadedCode(each, device.chip.target, device.memory, sources) for each in code_objects]
        self._infos: list[KernelInfo] = []
        self.kernels: dict[str, Kernel] = {}
        for code in self._codes:
            for symbol, info in code.code_object.kernels.items():
                if info.kind == "init":  # constructs the global variables
                    Kernel(device, code, info).run(1, 1, [])
                elif info.kind != "fini" and symbol not in self.kernels:
                    self.kernels[symbol] = Kernel(device, code, info)
                    self._infos.append(info)

    def __repr__(self) -> str:
        return f"<Module of {len(self.kernels)} kernels on {self._device.chip.name}>"

    def __getitem__(self, name: str) -> Kernel:
        if not isinstance(name, str):
            raise InputError(f"a kernel's name is a string, not {name!r}")
        matches = kernels_called(name, self._infos)
        if not matches:
            raise unknown_kernel(name, self._infos)
        if len(matches) > 1:
            choices = ", ".join(f"{each.demangled} ({each.symbol})" for each in matches[:_MOST_CHOICES])
            raise InputError(f"{len(matches)} kernels are called {name!r}; choose among {choices}")
        return self.kernels[matches[0].symbol]

    def __contains__(self, name: str) -> bool:
        return bool(kernels_called(name, self._infos))

    def __iter__(self) -> Iterator[str]:
        return iter(self.kernels)

    @property
    def variables(self) -> list[str]:
        return [each.name for code in self._codes for each in code.code_object.variables]

    def variable(self, name: str, dtype: DTypeLike = np.uint8) -> Buffer:
        """A global or constant variable, by its symbol, as a flat array of `dtype`."""
        found = {each.name: (code, each) for code in self._codes for each in code.code_object.variables}
        if name not in found:
            raise unknown_name("variable", name, found)
        code, symbol = found[name]
        if symbol.size % np.dtype(dtype).itemsize:
            raise InputError(f"the {symbol.size} bytes of {name!r} are no whole number of {np.dtype(dtype)}")
        return Buffer(
            self._device.memory, code.image[symbol.address :][: symbol.size].view(dtype), code.image
        )

    def disassemble(self) -> list[Instruction]:
        target = self._device.chip.target
        return [instruction for code in self._codes for instruction in disassemble(code.code_object, target)]

    def unsupported(self) -> list[str]:
        """The mnemonics that would raise `Unsupported` if a wave reached them."""
        return unsupported_mnemonics(self.disassemble(), self._device.chip.target)
