"""What one call of printf leaves in the printf buffer, in each of three dialects."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from wavelane.engine.state import round_up
from wavelane.runtime.loaded_code import LoadedCode
from wavelane.runtime.printing.values import SizedValues, SlottedValues, Unprintable, Values, until_nul

WORD = 4
_HASH_END = WORD + 8
_HIP_FORMAT = re.compile(rb"0:0:([0-9a-f]{1,16}),(.*)", re.DOTALL)
_HAS_HASH = 2  # a bit of the control word of a HIP record, whose size is above it
_SIZE_SHIFT = 2
# LLVM escapes every colon of an OpenCL format, so the last one ends the sizes.
_OPENCL_FORMAT = re.compile(rb"(\d{1,9}):\d+:((?:\d{1,9}:)*)(.*)", re.DOTALL)
_ESCAPES = {b"a": b"\a", b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"v": b"\v", b"72": b":"}
_ESCAPE = re.compile(rb"\\(%b)" % b"|".join(_ESCAPES))


class Call(NamedTuple):
    template: bytes
    values: Values


class _OpenclFormat(NamedTuple):
    template: bytes
    bounds: list[int]  # of the values within a record


def first_word(data: bytes) -> int:
    return int.from_bytes(data[:WORD], "little")


class Records:
    def __init__(self, code: LoadedCode) -> None:
        self._base, self._image = code.base, code.image.tobytes()
        self._constants = [segment for segment in code.code_object.segments if not segment.writable]
        self._by_hash: dict[int, bytes] = {}
        self._opencl: dict[int, _OpenclFormat | None] = {}
        for entry in code.code_object.printf_formats:
            self._learn(entry.encode())

    def _learn(self, entry: bytes) -> None:
        if match := _HIP_FORMAT.fullmatch(entry):
            self._by_hash[int(match[1], 16)] = match[2]
        elif match := _OPENCL_FORMAT.fullmatch(entry):
            number, sizes = int(match[1]), map(int, match[2].split(b":")[:-1])
            template = _ESCAPE.sub(lambda escape: _ESCAPES[escape[1]], match[3])
            known = _OpenclFormat(template, list(itertools.accumulate(sizes, initial=WORD)))
            # Objects that were compiled apart each count from one, and then the number tells nothing.
            self._opencl[number] = known if self._opencl.get(number, known) == known else None

    def size(self, word: int) -> int:
        """Of a record that the compiler laid out, from its first word."""
        return word >> _SIZE_SHIFT if self._by_hash else self._opencl_format(word).bounds[-1]

    def from_compiler(self, record: bytes) -> Call:
        return self._from_hip(record) if self._by_hash else self._from_opencl(record)

    def from_header(self, record: bytes) -> Call:
        """The built-in OpenCL header sends each value after its size, and strings by address."""
        values = SizedValues(_sized_values(record), self._constant_string)
        return Call(values.take_string(), values)

    def _from_hip(self, record: bytes) -> Call:
        """A control word, the format or its hash, and the values."""
        if not first_word(record) & _HAS_HASH:
            values = SlottedValues(record[WORD:])
            return Call(values.take_string(), _WithoutStrings(values))
        template = self._by_hash.get(int.from_bytes(record[WORD:_HASH_END], "little"))
        if template is None:
            raise Unprintable("named a format that the code object does not have")
        return Call(template, SlottedValues(record[_HASH_END:]))

    def _from_opencl(self, record: bytes) -> Call:
        """The format's number, and the values."""
        template, bounds = self._opencl_format(first_word(record))
        values = (record[start:end] for start, end in itertools.pairwise(bounds))
        return Call(template, SizedValues(values, until_nul))

    def _opencl_format(self, number: int) -> _OpenclFormat:
        if known := self._opencl.get(number):
            return known
        raise Unprintable("named a format that the code object does not have, or has twice")

    def _constant_string(self, pointer: bytes) -> bytes:
        """Any other memory may have changed since the call."""
        start = int.from_bytes(pointer, "little") - self._base
        for segment in self._constants:
            if start >= segment.address:
                end = self._image.find(b"\0", start, segment.address + segment.size)
                if end >= 0:
                    return self._image[start:end]
        raise Unprintable("was given a string that is not one of the program's constants")


class _WithoutStrings:
    """The compiler copies strings only where it can read the format."""

    def __init__(self, values: Values) -> None:
        self._values = values

    def take(self) -> bytes:
        return self._values.take()

    def take_string(self) -> bytes:
        self.take()
        raise Unprintable("cannot print a string unless the format is a literal")


def _sized_values(record: bytes) -> Iterator[bytes]:
    position = 0
    while position < len(record):
        start = position + WORD
        size = first_word(record[position:start])
        yield record[start : start + size]
        position = start + round_up(size, WORD)
