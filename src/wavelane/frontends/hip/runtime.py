"""All that HIP remembers about one process."""

import collections
import functools
import itertools
from dataclasses import dataclass, field
from typing import TypeVar

from wavelane.chips import load_chip
from wavelane.frontends import programs
from wavelane.frontends.hip.allocations import Allocation, Allocations, Kind
from wavelane.frontends.hip.channel import STDERR, Program
from wavelane.frontends.hip.code import FatBinary, Symbol, load_fat_binary
from wavelane.frontends.hip.reporting import report_queued
from wavelane.frontends.hip.status import HipError, Status, require
from wavelane.frontends.hip.timed_streams import Stream, TimedStreams
from wavelane.frontends.programs import Settings
from wavelane.frontends.properties import properties_of
from wavelane.frontends.stopwatch import Mark, Stopwatch
from wavelane.report.text import plain_lines
from wavelane.runtime import Module, Operation
from wavelane.runtime.gpu import host_threads
from wavelane.runtime.launch import DEFAULT_STACK, Device
from wavelane.runtime.memory import DeviceMemory

Object = TypeVar("Object")

# The null stream, hipStreamLegacy and hipStreamPerThread.
DEFAULT_STREAMS = (0, 1, 2)
# No pointer of the program's lies here, so a handle is never taken for one.
_FIRST_HANDLE = 0x8000_0000_0000


@dataclass(eq=False)
class DeviceState:
    index: int
    device: Device
    stopwatch: Stopwatch = field(default_factory=Stopwatch)
    fault: Status = Status.SUCCESS  # every call that uses the device returns it, until a reset
    allocated: int = 0
    stack: int = DEFAULT_STACK
    settings: dict[str, int] = field(default_factory=dict)  # those that are only remembered
    peers: set[int] = field(default_factory=set)
    context: int = 0
    pool: int = 0


@dataclass
class Thread:
    device: int = 0
    last_error: Status = Status.SUCCESS
    earlier_devices: list[int] = field(default_factory=list)  # under the contexts that it has pushed


@dataclass(eq=False)
class Event:
    device: int
    is_timed: bool
    mark: Mark | None = None
    operation: Operation | None = None  # instead, where streams are timed


class Runtime:
    """The devices share one address space. Unless streams are timed, work is done when it is asked for."""

    def __init__(self, program: Program, memory_fd: int, process: int, settings: Settings) -> None:
        self.program, self.process, self.settings = program, process, settings
        self.chip = load_chip(settings.chip, settings.overrides)
        self.properties = properties_of(self.chip)
        self.memory = DeviceMemory(self.chip)
        self.allocations = Allocations(
            program, memory_fd, self.memory, tracks_writes=settings.mode == "check"
        )
        threads = host_threads(settings.threads)
        self.devices = [
            DeviceState(index, Device(self.chip, self.memory, threads)) for index in range(settings.devices)
        ]
        self.threads: dict[int, Thread] = collections.defaultdict(Thread)
        self.thread, self.major_version = Thread(), 0  # the caller's
        self.binaries: dict[int, FatBinary] = {}
        self.kernels: dict[int, Symbol] = {}
        self.variables: dict[int, Symbol] = {}
        self.objects: dict[int, object] = {}  # by handle
        self._handles = itertools.count(_FIRST_HANDLE, 16)
        self._told: set[str] = set()
        self._timed: dict[int, TimedStreams] = {}  # by device
        self.stream_of_call: Stream | None = None  # of a variant that takes one as well
        self.memory.homes.free_bytes = lambda: self.chip.memory_bytes - self.current.allocated

    def timed(self, device: int) -> TimedStreams | None:
        """A sampled launch needs the chip to itself."""
        if self.settings.mode != "profile" or self.settings.sample:
            return None
        if device not in self._timed:
            report = functools.partial(report_queued, self, device)
            self._timed[device] = TimedStreams(self.devices[device].device, report)
        return self._timed[device]

    @property
    def has_work(self) -> bool:
        return any(streams.has_work for streams in self._timed.values())

    def settle(self) -> None:
        for streams in self._timed.values():
            streams.wait()

    def synchronise(self, stream: Stream) -> None:
        if streams := self._timed.get(stream.device):
            streams.wait_for_stream(stream)

    def require_sound(self, device: int) -> None:
        require(not self.devices[device].fault, self.devices[device].fault)

    def finish(self) -> None:
        """The program is ending."""
        while self._timed:
            device, streams = self._timed.popitem()
            programs.record_schedule(self.settings, device, streams.close())

    @property
    def current(self) -> DeviceState:
        return self.devices[self.thread.device]

    def device(self, index: int) -> DeviceState:
        require(0 <= index < len(self.devices), Status.INVALID_DEVICE)
        return self.devices[index]

    def tell(self, text: str, topic: str = "") -> None:
        """Once for each topic, which by default is the whole text."""
        if (topic or text) not in self._told:
            self._told.add(topic or text)
            self.program.print(STDERR, f"wavelane: {plain_lines(text)}\n")

    def handle_for(self, thing: object) -> int:
        handle = next(self._handles)
        self.objects[handle] = thing
        return handle

    def create(self, out: int, thing: object) -> None:
        require(out)
        self.program.put_word(out, self.handle_for(thing))

    def find(self, handle: int, kind: type[Object], otherwise: Status = Status.INVALID_HANDLE) -> Object:
        thing = self.objects.get(handle)
        if not isinstance(thing, kind):
            raise HipError(otherwise)
        return thing

    def stream(self, handle: int) -> Stream:
        if handle in DEFAULT_STREAMS:
            return Stream(self.thread.device, is_null=True)
        return self.find(handle, Stream, Status.CONTEXT_IS_DESTROYED)

    def allocate(self, size: int, kind: Kind, flags: int = 0, device: DeviceState | None = None) -> int:
        """No bytes give a null pointer."""
        device, taken = device or self.current, size * (kind is Kind.DEVICE)
        require(device.allocated + taken <= self.chip.memory_bytes, Status.OUT_OF_MEMORY)
        address = self.allocations.allocate(size, kind, device.index, flags).mapping.start if size else 0
        device.allocated += taken
        return address

    def free(self, allocation: Allocation) -> None:
        self.settle()
        self.devices[allocation.device].allocated -= allocation.mapping.size * (
            allocation.kind is Kind.DEVICE
        )
        self.allocations.free(allocation)

    def binary(self, wrapper: int) -> FatBinary:
        return self.binaries.setdefault(wrapper, FatBinary(wrapper))

    def resolve(self, symbol: Symbol, device: DeviceState) -> tuple[Module, str]:
        modules = symbol.binary.modules
        if device.index not in modules:
            modules[device.index] = load_fat_binary(self.program, device.device, symbol.binary, self.process)
        symbol.name = symbol.name or self.program.read_string(symbol.name_address)
        return modules[device.index], symbol.name
