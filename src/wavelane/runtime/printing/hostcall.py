"""Calls from a wave to the host, as ROCm's device library makes them.

A wave takes a packet from a stack of free ones, fills in a slot for each of its active lanes, puts it on a
stack of ready ones, rings a doorbell, and waits until the host clears the packet's flag.
"""

import itertools
import struct

import numpy as np

from wavelane.engine.host_memory import Block
from wavelane.errors import KernelFault, Unsupported
from wavelane.runtime.printing.formatting import MOST_BYTES
from wavelane.runtime.printing.transcript import Transcript
from wavelane.runtime.printing.values import SlottedValues, Unprintable

_CONTROL = np.dtype(
    [(name, "<u8") for name in ("headers", "payloads", "doorbell", "free", "ready", "index_mask")]
)
_SIGNAL = np.dtype([(name, "<u8") for name in ("kind", "value", "mailbox", "event")])
_HEADER = np.dtype([("next", "<u8"), ("lanes", "<u8"), ("service", "<u4"), ("is_waiting", "<u4")])
_SIGNAL_START, _MAILBOX_START, _HEADERS_START = 64, 128, 192
_LANES = 64
_WORD = struct.Struct("<Q")
_SLOT_BYTES = 8 * _WORD.size

_PRINTF = 2
_OTHER_SERVICES = {1: "a call of a host function", 3: "a heap for malloc", 4: "the address sanitizer"}

# A slot's first word describes the piece of a message that follows it.
_BEGINS, _ENDS = 1, 2
_LENGTH_SHIFT, _LENGTH_MASK = 5, 7
_NUMBER_SHIFT = 8
_MOST_UNFINISHED_BYTES = 4 * MOST_BYTES


class HostcallBuffer:
    def __init__(self, waves: int, transcript: Transcript) -> None:
        """`waves` can be under way at once. The device does not notice when packets run out."""
        self._packets = 1 << (waves + 1).bit_length()
        self._payloads_start = _HEADERS_START + self._packets * _HEADER.itemsize
        self.block = Block(self._payloads_start + self._packets * _LANES * _SLOT_BYTES)
        self._control = np.frombuffer(self.block.data, _CONTROL, 1)[0]
        self._headers = np.frombuffer(self.block.data, _HEADER, self._packets, _HEADERS_START)
        self._messages = _Messages(transcript)

    def place_at(self, address: int) -> None:
        control = self._control
        control["headers"], control["payloads"] = address + _HEADERS_START, address + self._payloads_start
        control["doorbell"], control["index_mask"] = address + _SIGNAL_START, self._packets - 1
        # Zero ends a stack, so the first packet goes unused.
        control["free"], self._headers["next"][1:-1] = 1, np.arange(2, self._packets)
        # Only a signal that has a mailbox interrupts the host.
        np.frombuffer(self.block.data, _SIGNAL, 1, _SIGNAL_START)["mailbox"] = address + _MAILBOX_START

    def serve(self) -> None:
        """The kernel can write anything here, so only indices are taken from it, and those are masked."""
        ready: list[int] = []
        link = int(self._control["ready"])
        while link:
            if len(ready) == self._packets:
                raise KernelFault("damaged the buffer for calls to the host")
            ready.append(link % self._packets)
            link = int(self._headers["next"][ready[-1]])
        self._control["ready"] = 0
        for index in reversed(ready):
            self._answer(index)

    def _answer(self, index: int) -> None:
        header, data = self._headers[index], self.block.data
        service, lanes = int(header["service"]), int(header["lanes"])
        if service != _PRINTF:
            raise Unsupported(_OTHER_SERVICES.get(service, f"the host's service {service}"))
        for lane in range(lanes.bit_length()):
            if lanes >> lane & 1:
                slot = self._payloads_start + (index * _LANES + lane) * _SLOT_BYTES
                (descriptor,) = _WORD.unpack_from(data, slot)
                reply = self._messages.receive(descriptor, data[slot + _WORD.size : slot + _SLOT_BYTES])
                _WORD.pack_into(data, slot, reply)
        header["is_waiting"] = 0


class _Messages:
    """Puts each lane's message together from pieces of up to seven words."""

    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._unfinished: dict[int, bytearray] = {}
        self._unfinished_bytes = 0
        self._numbers = itertools.count(1)

    def receive(self, descriptor: int, words: bytes) -> int:
        """Returns the descriptor with which the lane goes on."""
        number = descriptor >> _NUMBER_SHIFT
        if descriptor & _BEGINS:
            number = next(self._numbers)
            self._unfinished[number] = bytearray()
            self._unfinished_bytes += _SLOT_BYTES
        if number not in self._unfinished:
            raise KernelFault("went on with a message to the host that it had not begun")
        piece = words[: _WORD.size * (descriptor >> _LENGTH_SHIFT & _LENGTH_MASK)]
        self._unfinished[number] += piece
        self._unfinished_bytes += len(piece)
        if descriptor & _ENDS:
            self._finish(bytes(self._unfinished.pop(number)))
        if self._unfinished_bytes > _MOST_UNFINISHED_BYTES:
            raise KernelFault(f"has over {_MOST_UNFINISHED_BYTES >> 20} MiB of unfinished printf calls")
        return number << _NUMBER_SHIFT

    def _finish(self, message: bytes) -> None:
        """A word that chooses the stream, the format, and the values."""
        self._unfinished_bytes -= _SLOT_BYTES + len(message)
        values = SlottedValues(message[_WORD.size :])
        try:
            self._transcript.print(values.take_string(), values)
        except Unprintable:
            self._transcript.complain("was given no format")
