"""The simulator's end of the channel, through which it acts inside the program. See `library.c`."""

import ctypes
import os
import select
import socket
import struct
from collections.abc import Sequence
from enum import IntEnum, auto
from typing import NamedTuple, TypeVar

from wavelane.frontends.hip.status import Status, require

Record = TypeVar("Record", bound=ctypes.Structure)

STDOUT, STDERR = 1, 2
_WORD = struct.Struct("<Q")
_HEADER = struct.Struct("<4Q")
_ORDER = struct.Struct("<7Q")
_WORD_MASK = (1 << 64) - 1
_EAGER_TRIES = 500


class _Order(IntEnum):
    RETURN = 0
    READ = auto()
    READ_STRING = auto()
    GATHER = auto()
    WRITE = auto()
    COPY = auto()
    MAP = auto()
    UNMAP = auto()
    PRINT = auto()
    KEEP = auto()
    CALL_BACK = auto()


class Message(NamedTuple):
    function: int
    thread: int
    major_version: int
    arguments: bytes


class Rows(NamedTuple):
    address: int
    pitch: int = 0


class Program:
    """Orders that need no answer are sent with the next that does. EOFError means that it has ended."""

    def __init__(self, channel: socket.socket) -> None:
        self._channel, self._incoming = channel, channel.makefile("rb")
        self._arrivals = select.poll()
        self._arrivals.register(channel, select.POLLIN)
        self._orders: list[bytes] = []
        self._kept: dict[str, int] = {}

    def calls_within(self, seconds: float) -> bool:
        return bool(self._arrivals.poll(1000 * seconds))

    def next_call(self) -> Message:
        length, function, thread, major_version = _HEADER.unpack(self._receive(_HEADER.size))
        return Message(function, thread, major_version, self._receive(length * _WORD.size - _HEADER.size))

    def finish_call(self, result: int) -> None:
        self._order(_Order.RETURN, result & _WORD_MASK)
        self._receive(0)

    def read(self, address: int, size: int) -> bytes:
        require(address or not size)
        self._order(_Order.READ, address, size)
        return self._receive(size)

    def read_word(self, address: int) -> int:
        return int.from_bytes(self.read(address, _WORD.size), "little")

    def read_record(self, address: int, kind: type[Record]) -> Record:
        return kind.from_buffer_copy(self.read(address, ctypes.sizeof(kind)))

    def read_string(self, address: int) -> str:
        require(address)
        self._order(_Order.READ_STRING, address)
        return self._receive(self._answer()).decode(errors="surrogateescape")

    def gather(self, pointers: int, sizes: Sequence[int]) -> bytes:
        """What each of an array of pointers points at, joined."""
        self._order(_Order.GATHER, pointers, sum(sizes), rows=len(sizes))
        self._orders.append(struct.pack(f"<{len(sizes)}Q", *sizes))
        return self._receive(sum(sizes))

    def write(self, address: int, data: bytes) -> None:
        require(address, Status.INVALID_VALUE)
        self._order(_Order.WRITE, address, len(data))
        self._orders.append(data)

    def put_int(self, address: int, value: int) -> None:
        self.write(address, struct.pack("<I", value & 0xFFFF_FFFF))

    def put_word(self, address: int, value: int) -> None:
        self.write(address, _WORD.pack(value))

    def put_text(self, address: int, room: int, text: str) -> None:
        require(room > 0)
        self.write(address, text.encode()[: room - 1] + b"\0")

    def copy(self, to: Rows, source: Rows, width: int, rows: int = 1) -> None:
        self._order(_Order.COPY, to.address, width, source.address, rows, to.pitch, source.pitch)

    def map(self, address: int, size: int, offset: int) -> bool:
        """A part of the shared memory, at exactly that address."""
        self._order(_Order.MAP, address, size, offset)
        return bool(self._answer())

    def unmap(self, address: int, size: int) -> None:
        self._order(_Order.UNMAP, address, size)

    def print(self, stream: int, text: str) -> None:
        """Through the program's own buffer, so that it comes after what the program has printed."""
        data = text.encode(errors="replace")
        self._order(_Order.PRINT, stream, len(data))
        self._orders.append(data)

    def keep(self, text: str) -> int:
        """The address of a C string that lasts."""
        if text not in self._kept:
            data = text.encode(errors="surrogateescape") + b"\0"
            self._order(_Order.KEEP, 0, len(data))
            self._orders.append(data)
            self._kept[text] = self._answer()
        return self._kept[text]

    def call_back(self, function: int, *arguments: int) -> None:
        """Once this call is over, with up to three arguments."""
        self._order(_Order.CALL_BACK, function, *arguments)

    def _order(
        self,
        kind: _Order,
        address: int,
        size: int = 0,
        source: int = 0,
        rows: int = 0,
        pitch: int = 0,
        source_pitch: int = 0,
    ) -> None:
        self._orders.append(_ORDER.pack(kind, address, size, source, rows, pitch, source_pitch))

    def _answer(self) -> int:
        return int.from_bytes(self._receive(_WORD.size), "little")

    def _look_eagerly(self) -> None:
        for _ in range(_EAGER_TRIES):
            if self._arrivals.poll(0):
                return
            os.sched_yield()

    def _receive(self, size: int) -> bytes:
        try:
            if self._orders:
                self._channel.sendall(b"".join(self._orders))
                self._orders.clear()
                self._look_eagerly()
            data = self._incoming.read(size)
        except ConnectionError:
            raise EOFError from None
        if len(data) < size:
            raise EOFError
        return data
