"""Finds code objects in offload bundles, and bundles in host programs, objects and libraries."""

import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from wavelane.binary import elf
from wavelane.binary.compression import MAX_DECOMPRESSED_BYTES, Method, decompress
from wavelane.binary.processors import BuiltFor, built_for
from wavelane.binary.reader import naming, span, unpack
from wavelane.errors import InputError, Unsupported

_BUNDLE_MAGIC = b"__CLANG_OFFLOAD_BUNDLE__"
_COMPRESSED_MAGIC = b"CCOB"
_PACKAGE_MAGIC = b"\x10\xff\x10\xad"  # the new offload driver's format
_BITCODE_MAGIC = b"BC\xc0\xde"
_SPIRV_MAGIC = b"\x03\x02\x23\x07"
_HOST_SECTIONS = (".hip_fatbin", ".llvm.offloading")
_NOT_PADDING = re.compile(rb"[^\0]")

_BUNDLE_HEADER = struct.Struct("<24xQ")  # the number of entries
_BUNDLE_ENTRY = struct.Struct("<QQQ")  # offset, size, length of the ID that follows
_COMPRESSED_START = struct.Struct("<4xHH")  # version, method
# By version: the decompressed size and a checksum.
_COMPRESSED_HEADERS = {1: struct.Struct("<8xI8s"), 2: struct.Struct("<12xI8s"), 3: struct.Struct("<16xQ8s")}
_COMPRESSED_TOTALS = {2: struct.Struct("<8xI"), 3: struct.Struct("<8xQ")}
_ELF_SECTION_TABLE = struct.Struct("<40xQ10xHH")  # its offset, an entry's size, their number
_ELF_SECTION = struct.Struct("<4xI16xQQ")  # type, offset, size
_METHODS = {0: Method.ZLIB, 1: Method.ZSTD}
_PACKAGE_VERSION = 1
_PACKAGE_HEADER = struct.Struct("<4xIQQ8x")  # version, total size, the entry's offset
_PACKAGE_ENTRY = struct.Struct("<24xQQ")  # the image's offset and size


@dataclass(frozen=True)
class Embedded:
    """A code object inside a file. Those with the same `bundle` are one source built for several targets."""

    built_for: BuiltFor
    bundle: int
    view: memoryview = field(repr=False)

    @property
    def processor(self) -> str:
        return self.built_for.processor

    @property
    def target_id(self) -> str:
        return self.built_for.target_id

    @property
    def data(self) -> bytes:
        return bytes(self.view)


class _Image(NamedTuple):
    data: memoryview
    bundle: int


def find_code_objects(data: bytes, name: str) -> list[Embedded]:
    """Every code object in a file, of which there is at least one. `name` is for messages."""
    with naming(name):
        finder = _Finder()
        finder.search_file(memoryview(data))
        found = [
            Embedded(built_for(elf.read_header(image.data)), image.bundle, image.data)
            for image in finder.images
            if not _is_intermediate(image.data)
        ]
        if finder.images and not found:
            raise Unsupported("holds LLVM bitcode or SPIR-V, but no machine code; link or compile it first")
        if not found:
            raise InputError("holds no code for an AMD GPU")
        return found


class _Finder:
    def __init__(self) -> None:
        self.images: list[_Image] = []
        self._bundle = 0
        self._decompressed_bytes = 0
        self._packaged_targets: set[str] = set()

    def search_file(self, data: memoryview) -> None:
        if not data:
            raise InputError("the file is empty")
        if _starts_with(data, _BUNDLE_MAGIC, _COMPRESSED_MAGIC, _PACKAGE_MAGIC):
            self._search_bundles(data)
        elif _is_intermediate(data) or _is_code_object(data):
            self._add(data)
        elif _starts_with(data, elf.MAGIC):
            self._search_host(elf.Elf(data))
        else:
            raise InputError("not a code object, an offload bundle, or a program or library with one inside")

    def _search_host(self, host: elf.Elf) -> None:
        for section in host.sections:
            if section.name in _HOST_SECTIONS:
                self._search_bundles(section.data)
            elif section.name.startswith(_BUNDLE_MAGIC.decode()) and "amdgcn" in section.name:
                self._add(section.data)

    def _search_bundles(self, data: memoryview) -> None:
        """The linker joins the bundles of all source files, with zeros between them."""
        position = 0
        while start := _NOT_PADDING.search(data, position):
            rest = data[start.start() :]
            if _starts_with(rest, _COMPRESSED_MAGIC):
                size = self.read_compressed(rest)
            elif _starts_with(rest, _PACKAGE_MAGIC):
                size = self._read_package(rest)
            else:
                size = self._read_bundle(rest)
            position = start.start() + size

    def _read_bundle(self, data: memoryview) -> int:
        if not _starts_with(data, _BUNDLE_MAGIC):
            raise InputError("corrupt: found other data where an offload bundle should start")
        (count,) = unpack(_BUNDLE_HEADER, data, 0, "a bundle's header")
        position = end = _BUNDLE_HEADER.size
        for _ in range(count):
            offset, size, id_length = unpack(_BUNDLE_ENTRY, data, position, "a bundle's header")
            entry_id = bytes(span(data, position + _BUNDLE_ENTRY.size, id_length, "a bundle's header"))
            position += _BUNDLE_ENTRY.size + id_length
            if size:
                contents = span(data, offset, size, "a bundle's entry")
                end = max(end, offset + size)
                if b"amdgcn" in entry_id:
                    self._add(contents)
        self._bundle += 1
        return max(position, end)

    def read_compressed(self, data: memoryview) -> int:
        import hashlib

        version, method = unpack(_COMPRESSED_START, data, 0, "a compressed bundle's header")
        if version not in _COMPRESSED_HEADERS or method not in _METHODS:
            raise Unsupported(f"compressed bundles of version {version}, method {method} cannot be read")
        header = _COMPRESSED_HEADERS[version]
        size, checksum = unpack(header, data, 0, "a compressed bundle's header")
        self._decompressed_bytes += size
        if self._decompressed_bytes > MAX_DECOMPRESSED_BYTES:
            raise InputError(f"decompresses to more than the limit of {MAX_DECOMPRESSED_BYTES >> 30} GiB")
        bundle = decompress(_METHODS[method], data[header.size :], size)
        if not hashlib.md5(bundle.data, usedforsecurity=False).digest().startswith(checksum):
            raise InputError("corrupt: a compressed bundle does not match its checksum")
        self._read_bundle(memoryview(bundle.data))
        return header.size + bundle.consumed

    def _read_package(self, data: memoryview) -> int:
        version, total_size, entry_offset = unpack(_PACKAGE_HEADER, data, 0, "an offload package's header")
        if version != _PACKAGE_VERSION:
            raise Unsupported(f"offload packages of version {version} cannot be read")
        package = span(data, 0, total_size, "an offload package")
        offset, size = unpack(_PACKAGE_ENTRY, package, entry_offset, "an offload package's entry")
        image = span(package, offset, size, "an offload package's image")
        if _is_code_object(image):
            self._group_package(built_for(elf.read_header(image)).target_id)
        if _is_code_object(image) or _is_intermediate(image):
            self._add(image)
        return len(package)

    def _group_package(self, target_id: str) -> None:
        """A package holds one image, so only a repeated target shows that the next source has begun."""
        if target_id in self._packaged_targets:
            self._packaged_targets.clear()
            self._bundle += 1
        self._packaged_targets.add(target_id)

    def _add(self, image: memoryview) -> None:
        self.images.append(_Image(image, self._bundle))


def _starts_with(data: memoryview, *magics: bytes) -> bool:
    return any(data[: len(magic)] == magic for magic in magics)


def _is_code_object(data: memoryview) -> bool:
    return _starts_with(data, elf.MAGIC) and elf.read_header(data).machine == elf.MACHINE_AMDGPU


def _is_intermediate(data: memoryview) -> bool:
    return _starts_with(data, _BITCODE_MAGIC, _SPIRV_MAGIC)


def embedded_size(read: Callable[[int, int], bytes], room: int) -> int:
    """Of a code object or a bundle that has other data after it. `read` takes an offset and a length."""

    def fields(layout: struct.Struct, offset: int) -> tuple[Any, ...]:
        return unpack(layout, memoryview(read(offset, layout.size)), 0, "the code's header")

    start = memoryview(read(0, len(_BUNDLE_MAGIC)))
    if _starts_with(start, elf.MAGIC):
        table, entry_size, count = fields(_ELF_SECTION_TABLE, 0)
        sections = (fields(_ELF_SECTION, table + index * entry_size) for index in range(count))
        ends = (offset + size for kind, offset, size in sections if kind != elf.SectionType.NOBITS)
        return min(max(table + count * entry_size, *ends, 0), room)
    if _starts_with(start, _COMPRESSED_MAGIC):
        version, _ = fields(_COMPRESSED_START, 0)
        if version not in _COMPRESSED_TOTALS:
            return _Finder().read_compressed(memoryview(read(0, min(room, MAX_DECOMPRESSED_BYTES))))
        return min(int(fields(_COMPRESSED_TOTALS[version], 0)[0]), room)
    if not _starts_with(start, _BUNDLE_MAGIC):
        raise InputError("not a code object or an offload bundle")
    position = end = _BUNDLE_HEADER.size
    for _ in range(*fields(_BUNDLE_HEADER, 0)):
        offset, size, id_length = fields(_BUNDLE_ENTRY, position)
        position += _BUNDLE_ENTRY.size + id_length
        end = max(end, position, offset + size)
    return min(end, room)
