"""Perfetto's trace format: a `Trace` of `TracePacket`s with `TrackEvent`s in them."""

from enum import IntEnum
from typing import Any

from numpy.typing import NDArray

from wavelane.report.protobuf import Fields, message, number, text

# Field numbers and constants of perfetto_trace.proto.
PACKET_OF_TRACE = 1
IID, INTERNED_TEXT = 1, 2
STATE_CLEARED, NEEDS_STATE = 1, 2
SLICE_BEGIN, SLICE_END, COUNTER = 1, 2, 4
EXPLICIT_ORDER = 3


class Packet(IntEnum):
    TIMESTAMP = 8
    SEQUENCE = 10
    EVENT = 11
    INTERNED = 12
    FLAGS = 13
    TRACK = 60


class Track(IntEnum):
    UUID = 1
    NAME = 2
    PARENT = 5
    COUNTER = 8
    CHILD_ORDER = 11
    RANK = 12


class Event(IntEnum):
    CATEGORY_IID = 3
    ANNOTATION = 4
    TYPE = 9
    NAME_IID = 10
    TRACK = 11
    NAME = 23
    COUNT = 30
    VALUE = 44


class Annotation(IntEnum):
    NAME_IID = 1
    NUMBER = 3
    POINTER = 7
    TEXT_IID = 17


class Interned(IntEnum):
    CATEGORIES = 1
    NAMES = 2
    ANNOTATION_NAMES = 3
    ANNOTATION_TEXTS = 29


def packet(*members: Fields) -> Fields:
    return message(PACKET_OF_TRACE, number(Packet.SEQUENCE, 1), *members)


def event_at(timestamps: Any, kind: int, track: int | NDArray[Any], *members: Fields) -> Fields:
    event = message(Packet.EVENT, number(Event.TYPE, kind), number(Event.TRACK, track), *members)
    return packet(number(Packet.TIMESTAMP, timestamps), number(Packet.FLAGS, NEEDS_STATE), event)


class Tracks:
    def __init__(self) -> None:
        self.descriptors: list[Fields] = []

    def add(self, name: str, *members: Fields, parent: int | None = None) -> int:
        uuid = len(self.descriptors) + 1
        place = [] if parent is None else number(Track.PARENT, parent) + number(Track.RANK, uuid)
        descriptor = message(Packet.TRACK, number(Track.UUID, uuid), text(Track.NAME, name), place, *members)
        self.descriptors.append(packet(descriptor))
        return uuid
