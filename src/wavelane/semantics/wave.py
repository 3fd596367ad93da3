"""What an instruction sees: its own operands, and the wave that executes it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple, Protocol

from wavelane.isa.operands import Kind
from wavelane.isa.targets import Target
from wavelane.semantics.language import I32, U32, U64, Bool, Integer, LaneArray, Lanes, V, Value, when

# Flat addresses reach LDS and scratch through these two windows of 4 GiB.
SHARED_APERTURE = 0x1_0000_0000_0000
PRIVATE_APERTURE = 0x2_0000_0000_0000
# Every wave finds its own scratch memory at this global address.
SCRATCH_ADDRESS = 0xF000_0000_0000
# Triton masks a lane's LDS access by giving it this address, and then an instruction's offset.
LDS_DISCARD = 0x7FFF_FFFF
LDS_DISCARD_BYTES = 1 << 20
# With globally addressable scratch, the top six bits alone mark a flat address as private.
_GLOBAL_SCRATCH_APERTURE = 0x2000_0000_0000_0000


@dataclass(frozen=True, eq=False)
class Place:
    """An operand. Its `number` is known only at run time, so that one handler serves any registers."""

    role: str
    kind: Kind  # accumulation registers appear as VGPRs
    number: U32  # of the first register; or the low dword of a constant
    upper: U32  # the high dword of a 64-bit literal
    constant: int | float | str  # of a FLOAT or SPECIAL operand, or an immediate that the definition fixes
    dwords: int = 1
    neg: bool = False
    abs: bool = False
    sext: bool = False
    high_half: bool = False


@dataclass(frozen=True, eq=False)
class Step:
    """The instruction whose code is being emitted."""

    mnemonic: str
    places: tuple[Place, ...]
    modifiers: Mapping[str, int]
    offsets: Mapping[str, I32]  # the modifiers that are known only at run time
    parts: tuple["Step", ...] = ()

    def __getitem__(self, role: str) -> Place:
        return {place.role: place for place in self.places}[role]

    def get(self, role: str) -> Place | None:
        return next((place for place in self.places if place.role == role), None)

    def modifier(self, name: str) -> int:
        return self.modifiers.get(name, 0)

    @property
    def sources(self) -> list[Place]:
        return [place for place in self.places if place.role.startswith(("src", "simm"))]


class Space(IntEnum):
    GLOBAL = 0
    LDS = 1
    PRIVATE = 2
    FLAT = 3


class Scope(IntEnum):
    """How far an access must be visible, as its cache-policy bits say."""

    CU = 0
    GROUP = 1
    DEVICE = 2
    SYSTEM = 3


class Piece(NamedTuple):
    """One address for each enabled lane: `base` plus a 64-bit number that is given as two dwords."""

    base: U64
    enabled: U64
    low: Callable[[Lanes], U32]
    high: Callable[[Lanes], U32] | None = None


class Access(NamedTuple):
    """Lanes move `size` bytes at each piece. The data of the pieces follow each other, a dword or more
    each."""

    space: Space
    size: int
    pieces: Sequence[Piece]
    scope: Scope = Scope.CU
    is_probe: bool = False  # the chip would not make it, so nobody observes it


class Stop(IntEnum):
    """Why an instruction cannot complete."""

    TRAP = 1
    HALT = 2
    ILLEGAL_INSTRUCTION = 3
    REGISTER_INDEX = 4
    UNSUPPORTED_VALUE = 5  # the operands ask for something that is not implemented
    UNEQUAL_COPIES = 6  # lanes that must repeat the operands of others do not
    REFUSED = 7  # one of `refusals.REFUSALS`


Deliver = Callable[[Lanes, Sequence[U32]], None]
Supply = Callable[[Lanes], Sequence[U32]]


class Allocation(Protocol):
    """What a wave was given when it was launched."""

    group_waves: U32
    vgpr_count: U32
    lds_size: U32
    barrier_count: U32
    vgpr_block: U32


class NamedBarrier(Protocol):
    """Completes when it has had as many signals as it has members."""

    members: U32
    signals: U32
    # These have a bit for each wave of the group.
    listeners: U32
    notified: U32  # of a completion that they have not yet waited for


class Wave(Protocol):
    """An instruction must do whatever can stop it before it changes anything."""

    target: Target
    size: int

    scc: Bool
    joined_barrier: U32

    @property
    def exec(self) -> U64: ...

    def read_sgpr(self, number: U32 | int, kind: type[V]) -> V: ...

    def write_sgpr(self, number: U32 | int, value: Value) -> None: ...

    def read_mask(self, number: U32 | int) -> U64:
        """One SGPR or two, by the size of the wave."""

    def write_mask(self, number: U32 | int, mask: U64) -> None: ...

    def vgpr(self, number: U32) -> LaneArray: ...

    def indexed(self, place: Place, index: U32) -> Place:
        """The register `index` places further on. Stops the wave if it has no such register."""

    @property
    def next_address(self) -> U64: ...

    @property
    def clock(self) -> U64: ...

    @property
    def index_in_group(self) -> U32: ...

    @property
    def group_number(self) -> U64: ...

    @property
    def allocation(self) -> Allocation: ...

    @property
    def mode_register(self) -> U32: ...

    # Each of these eight ends the instruction.

    def set_mode(self, bits: U32, then: U64 | None = None) -> None:
        """Go on at `then`, or else at the next instruction."""

    def retry(self) -> None:
        """Let other waves run, and then execute this instruction again."""

    def branch(self) -> None: ...

    def jump(self, address: U64) -> None: ...

    def end(self) -> None: ...

    def stop(self, reason: Stop, detail: Integer | int = 0) -> None: ...

    def wait_at_barrier(self) -> None: ...

    def interrupt_host(self) -> None: ...

    def signal_barrier(self) -> Bool:
        """Whether this wave is the first of its group to arrive."""

    def barrier_counts(self) -> tuple[U32, U32]:
        """How many waves the group's barrier has as members, and how many of them have signalled it."""

    def named_barrier(self, number: U32) -> NamedBarrier:
        """They are numbered from one."""

    def wait_for_grid(self, members: U32) -> None:
        """Arrive at a barrier for so many waves of any groups, and retry until all have."""

    def give_way(self) -> None:
        """The wave may be waiting for another: let others run once this instruction is complete."""

    def fence(self) -> None: ...

    def load(self, access: Access, deliver: Deliver) -> None: ...

    def store(self, access: Access, supply: Supply) -> None: ...

    def update(
        self, access: Access, change: Callable[[Lanes, Integer], Integer], deliver: Deliver | None
    ) -> None:
        """An atomic operation, lane by lane. `deliver` gets the old values."""

    def load_uniform(self, address: U64, size: int, scope: Scope, *, is_probe: bool = False) -> list[U32]: ...


def flat_scratch_base(wave: Wave) -> U64:
    """Code adds a lane's number at bit 52. The bits below that tell this wave from the others."""
    serial = (wave.group_number << 5) | wave.index_in_group.to(U64)
    return U64(_GLOBAL_SCRATCH_APERTURE).with_field(32, 20, serial)


def require(wave: Wave, is_implemented: Bool, value: Integer) -> None:
    """Stop the wave, as unsupported, unless a value that is known only at run time is one that we handle."""
    with when(~is_implemented, likely=False):
        wave.stop(Stop.UNSUPPORTED_VALUE, value)
