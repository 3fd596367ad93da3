"""A code object: its memory image, symbols, kernels and line tables."""

import dataclasses
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from wavelane.binary.declarations import OPENCL_BODY_PREFIX, Declaration
from wavelane.binary.descriptor import DESCRIPTOR_BYTES, ENTRY_OFFSET_POSITION, decode_descriptor
from wavelane.binary.elf import Elf, ElfSymbol, FileType, SectionFlag, SectionType, SymbolType
from wavelane.binary.kernel import KernelInfo
from wavelane.binary.linking import Linker
from wavelane.binary.metadata import KernelMetadata, read_metadata
from wavelane.binary.processors import built_for
from wavelane.binary.reader import naming
from wavelane.binary.source_line import SourceLine
from wavelane.binary.terascale import descriptor_of, read_settings
from wavelane.errors import InputError, Unsupported
from wavelane.isa.features import Feature
from wavelane.isa.targets import ALL_TARGETS, Target
from wavelane.isa.terascale.registers import GRID_BYTES

if TYPE_CHECKING:
    from wavelane.binary.dwarf import DebugInfo

MAX_KERNARG_BYTES = 1 << 20

_VERSIONS = range(3, 7)
_HSA_ABI = 64
_DESCRIPTOR_SUFFIX = ".kd"
_INSTRUCTION_ALIGNMENT = 4
_NO_METADATA = KernelMetadata(arguments=None)


class CodeRange(NamedTuple):
    address: int
    data: bytes  # as in the file: an unlinked object's code is complete only in `CodeObject.image`


class Symbol(NamedTuple):
    name: str
    address: int
    size: int


class CodeObject:
    """Every address is an ELF virtual address, which is an offset into `image`."""

    def __init__(self, data: bytes, name: str) -> None:
        self.data = data
        self.name = name
        with naming(name):
            self._elf = Elf(memoryview(data))
            self.built_for = built_for(self._elf.header)
            self.processor = self.built_for.processor
            self.version = self.built_for.version
            self._check_format()
            self.target = _target_of(self.processor)
            self._linker = Linker(self._elf)
            self._layout = self._linker.layout
            self.segments = tuple(self._layout.segments)
            self.image_size = self._layout.size
            self.code_ranges = self._find_code()
            symbols = self._loaded_symbols()
            self.functions = self._list(symbols, SymbolType.FUNCTION)
            self.labels = self._list(symbols, SymbolType.LABEL)
            self.variables = self._list(symbols, SymbolType.OBJECT)
            metadata = read_metadata(self._elf)
            self.printf_formats = tuple(metadata.printf_formats)  # each is "ID:COUNT:SIZE:...:FORMAT"
            find = self._find_clause_kernels if self._elf.is_narrow else self._find_kernels
            self.kernels = find(symbols, metadata.kernels)

    def __repr__(self) -> str:
        return f"<CodeObject {self.name!r} for {self.built_for.target_id}>"

    def image(self, base: int) -> bytearray:
        """All of the memory from virtual address 0, relocated for loading at the device address `base`."""
        with naming(self.name):
            return self._linker.image(base)

    def source_line(self, address: int) -> SourceLine | None:
        return self._debug_info.source_line(address) if self._debug_info else None

    @cached_property
    def _debug_info(self) -> "DebugInfo | None":
        if not any(section.name == ".debug_info" for section in self._elf.sections):
            return None
        from wavelane.binary.dwarf import DebugInfo

        return DebugInfo(self._elf, self._linker)

    def _debug_declarations(self, entry: int) -> Sequence[Declaration] | None:
        return self._debug_info.parameters(entry) if self._debug_info else None

    def _check_format(self) -> None:
        header = self._elf.header
        if self._elf.is_narrow != _target_of(self.processor).has(Feature.CLAUSES):
            raise InputError(f"corrupt: the wrong class of ELF file for {self.processor}")
        if self._elf.is_narrow:
            return
        if header.os_abi != _HSA_ABI:
            raise Unsupported("not built for the HSA runtime; compile for amdgcn-amd-amdhsa")
        if self.version not in _VERSIONS:
            supported = f"{_VERSIONS[0]} to {_VERSIONS[-1]}"
            raise Unsupported(f"code object version {self.version} cannot be loaded, only {supported}")
        if header.type not in (FileType.RELOCATABLE, FileType.SHARED):
            raise InputError(f"ELF type {header.type} is neither an object nor a shared object")

    def _find_code(self) -> tuple[CodeRange, ...]:
        ranges = (
            CodeRange(self._layout.section_address(section), bytes(section.data))
            for section in self._elf.sections
            if section.has(SectionFlag.ALLOC) and section.has(SectionFlag.EXECUTE) and section.data
        )
        return tuple(sorted(ranges))

    def _loaded_symbols(self) -> list[ElfSymbol]:
        tables = self._elf.sections_of_type(SectionType.SYMTAB) or self._elf.sections_of_type(
            SectionType.DYNSYM
        )
        if not tables:
            raise InputError("the symbol table is missing")
        symbols = [symbol for symbol in self._elf.symbols(tables[0]) if self._layout.is_loaded(symbol)]
        for symbol in symbols:
            if symbol.size and self._layout.symbol_address(symbol) + symbol.size > self.image_size:
                raise InputError(f"corrupt: symbol {symbol.name!r} lies outside the code object")
        return symbols

    def _list(self, symbols: list[ElfSymbol], kind: SymbolType) -> tuple[Symbol, ...]:
        listed = (
            Symbol(symbol.name, self._layout.symbol_address(symbol), symbol.size)
            for symbol in symbols
            if symbol.type == kind and not symbol.name.endswith(_DESCRIPTOR_SUFFIX)
        )
        return tuple(sorted(listed, key=lambda symbol: symbol.address))

    def _find_kernels(
        self, symbols: list[ElfSymbol], metadata: dict[str, KernelMetadata]
    ) -> dict[str, KernelInfo]:
        descriptors = {
            symbol.name: self._layout.symbol_address(symbol)
            for symbol in symbols
            if symbol.name.endswith(_DESCRIPTOR_SUFFIX) or symbol.name in metadata
        }
        if missing := metadata.keys() - descriptors.keys():
            raise InputError(f"corrupt: the metadata names the descriptor {min(missing)!r}, which is missing")
        kernels = {}
        for label in sorted(descriptors, key=descriptors.__getitem__):
            symbol = label.removesuffix(_DESCRIPTOR_SUFFIX)
            if not symbol.startswith(OPENCL_BODY_PREFIX):
                with naming(f"kernel {symbol!r}"):
                    kernels[symbol] = self._kernel(
                        symbol, descriptors[label], metadata.get(label, _NO_METADATA)
                    )
        return kernels

    def _find_clause_kernels(
        self, symbols: list[ElfSymbol], metadata: dict[str, KernelMetadata]
    ) -> dict[str, KernelInfo]:
        """TeraScale has no calls, so every function is a kernel."""
        kernels, settings = {}, read_settings(self._elf, len(self.functions))
        for function, setting in zip(self.functions, settings, strict=True):
            if not any(0 <= function.address - code.address < len(code.data) for code in self.code_ranges):
                raise InputError(f"corrupt: the kernel {function.name!r} is not in the code")
            if not function.name.startswith(OPENCL_BODY_PREFIX):
                described = metadata.get(function.name, _NO_METADATA)
                kernels[function.name] = KernelInfo(
                    function.name,
                    entry=function.address,
                    descriptor_address=function.address,
                    descriptor=descriptor_of(setting, described.kernarg_size),
                    metadata=described,
                    debug_declarations=lambda entry: None,
                    first_argument=GRID_BYTES,
                )
        return kernels

    def _kernel(self, symbol: str, address: int, metadata: KernelMetadata) -> KernelInfo:
        data = self._layout.read(address, DESCRIPTOR_BYTES)
        if data is None:
            raise InputError("corrupt: the descriptor lies outside the file")
        descriptor = decode_descriptor(bytes(data), self.target)
        # A descriptor may leave the size of the arguments to the metadata.
        kernarg_size = max(descriptor.kernarg_size, metadata.kernarg_size)
        if kernarg_size > MAX_KERNARG_BYTES:
            raise InputError(f"{kernarg_size} bytes of arguments are over the limit of {MAX_KERNARG_BYTES}")
        return KernelInfo(
            symbol,
            entry=self._entry(address, data),
            descriptor_address=address,
            descriptor=dataclasses.replace(descriptor, kernarg_size=kernarg_size),
            metadata=metadata,
            debug_declarations=self._debug_declarations,
        )

    def _entry(self, descriptor_address: int, descriptor: memoryview) -> int:
        stored = int.from_bytes(descriptor[ENTRY_OFFSET_POSITION:][:8], "little", signed=True)
        entry = descriptor_address + self._linker.distance_at(
            descriptor_address + ENTRY_OFFSET_POSITION, stored
        )
        in_code = any(0 <= entry - code.address < len(code.data) for code in self.code_ranges)
        if not in_code or entry % _INSTRUCTION_ALIGNMENT:
            raise InputError(f"corrupt: the entry point {entry:#x} is not at an instruction")
        return entry


def _target_of(processor: str) -> Target:
    for target in ALL_TARGETS.values():
        if target.runs(processor):
            return target
    raise Unsupported(f"code for the processor {processor} cannot be run")
