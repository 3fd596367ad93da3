"""The printf buffer. Waves append records to it, and the host reads them when the launch is over."""

import re
import struct
from collections.abc import Callable, Iterator
from typing import NamedTuple

from wavelane.engine.host_memory import Block
from wavelane.runtime.loaded_code import LoadedCode
from wavelane.runtime.printing.formatting import MOST_BYTES
from wavelane.runtime.printing.records import WORD, Call, Records, first_word
from wavelane.runtime.printing.transcript import Transcript
from wavelane.runtime.printing.values import Unprintable

_HEADER = struct.Struct("<II")  # the bytes used, and the buffer's size
# The built-in headers (common/printing.h) put a label before each record: its kind, its size and its group.
_LABEL = struct.Struct("<II3I")
_FROM_COMPILER, _FROM_HEADER = 0xFFFF_FFFF, 0xFFFF_FFFE
_NOT_ZERO = re.compile(rb"[^\0]")


class _Entry(NamedTuple):
    group: list[int]  # z first, as groups are dispatched
    read: Callable[[bytes], Call]
    record: bytes


class PrintfBuffer:
    def __init__(self) -> None:
        # ROCm's library leaves no trace of a record that did not fit. So there is room past the limit, and
        # its use is the sign.
        self.block = Block(2 * MOST_BYTES)
        _HEADER.pack_into(self.block.data, 0, 0, self.block.size)

    def read_into(self, transcript: Transcript, code: LoadedCode) -> None:
        used, _ = _HEADER.unpack_from(self.block.data)
        if not used:
            return
        transcript.has_overflowed |= used > MOST_BYTES
        entries: list[_Entry] = []
        try:
            entries.extend(_entries(self.block.data[_HEADER.size : _HEADER.size + used], Records(code)))
        except Unprintable as problem:
            transcript.complain(f"{problem}; what followed is lost")
        for entry in sorted(entries, key=lambda entry: entry.group):
            try:
                transcript.print(*entry.read(entry.record))
            except Unprintable as problem:
                transcript.complain(str(problem))


def _entries(data: bytes, records: Records) -> Iterator[_Entry]:
    position = 0
    while position < min(len(data), MOST_BYTES):
        word = first_word(data[position : position + WORD])
        if not word:  # reserved by a wave that was stopped before it could write
            written = _NOT_ZERO.search(data, position)
            position = written.start() // WORD * WORD if written else len(data)
            continue
        if word in (_FROM_COMPILER, _FROM_HEADER) and position + _LABEL.size <= len(data):
            _, size, *group = _LABEL.unpack_from(data, position)
            position += _LABEL.size
        else:
            size, group = records.size(word), []
        if not WORD <= size <= len(data) - position:
            raise Unprintable("found its buffer damaged")
        read = records.from_header if word == _FROM_HEADER else records.from_compiler
        yield _Entry(group[::-1], read, data[position : position + size])
        position += size
