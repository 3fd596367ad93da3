"""From device addresses to host memory: the general way, which takes any access, a few bytes at a time.

Every host address that a kernel can reach comes from a `Window` whose bounds were checked.
"""

from wavelane.engine.codegen.records import Array, Record
from wavelane.engine.codegen.routines import Routine, finish
from wavelane.engine.state import (
    MOST_LANES,
    PAGE_BYTES,
    PIECE_BYTES,
    RECENT_WINDOWS,
    Context,
    Direction,
    GroupState,
    Mishap,
    WaveState,
    Window,
)
from wavelane.semantics.language import (
    U8,
    U32,
    U64,
    UNSIGNED,
    Bool,
    Pointer,
    Variable,
    block,
    counting,
    each_set_bit,
    either,
    first_of,
    loop,
    select,
    when,
)
from wavelane.semantics.wave import (
    LDS_DISCARD,
    LDS_DISCARD_BYTES,
    PRIVATE_APERTURE,
    SCRATCH_ADDRESS,
    SHARED_APERTURE,
    Space,
)

_GOLDEN_RATIO = 0x9E37_79B9_7F4A_7C15


def _recent_window(context: Record, address: U64) -> Record:
    entry = ((address >> 20) * _GOLDEN_RATIO) >> (64 - (RECENT_WINDOWS - 1).bit_length())
    return context.recent_windows[entry]  # type: ignore[no-any-return]


def window_at(wave: Record, context: Record, address: U64) -> Record:
    """The last window that starts at or before `address`. The caller checks its size."""
    recent = _recent_window(context, address)
    found = Variable(recent.at)
    with when(address - recent.start >= recent.size, likely=False):
        found.value = search_windows.call_at(context.search_windows, wave.at, context.at, address)
    return Record(Window, found.value)


def allocation_at(context: Record, address: U64) -> Record:
    """Likewise, without the wave's own LDS and scratch memory, and without a call."""
    recent = _recent_window(context, address)
    with when(address - recent.start >= recent.size, likely=False):
        _remember_window(context, address)
    return recent


def _own_window(context: Record, start: int, size: U64, host: Pointer) -> None:
    own = context.own_window
    own.start, own.size, own.writable_size, own.host, own.is_shared = start, size, size, host, 0
    finish(own.at)


@Routine
def search_windows(wave_at: Pointer, context_at: Pointer, address: U64) -> Pointer:
    wave, context = Record(WaveState, wave_at), Record(Context, context_at)
    with when(address >> 32 == SHARED_APERTURE >> 32):
        _own_window(context, SHARED_APERTURE, wave.lds_size.to(U64), wave_at + wave.lds)
    with when(address >> 32 == SCRATCH_ADDRESS >> 32):
        _own_window(
            context, SCRATCH_ADDRESS, (wave.scratch_size * wave.lanes).to(U64), wave_at + wave.scratch
        )
    return _remember_window(context, address).at  # type: ignore[no-any-return]


def _remember_window(context: Record, address: U64) -> Record:
    windows = Array(Window, context.windows)  # the first is empty and starts at zero
    first, count = Variable(U64(0)), Variable(context.window_count)
    with loop() as found:
        with when(count.value <= 1):
            found.jump()
        half = count.value >> 1
        first.value = select(windows[first.value + half].start <= address, first.value + half, first.value)
        count.value -= half
    recent = _recent_window(context, address)
    recent.copy_from(windows[first.value])
    return recent


def interleaved(address: U32, lane: U32, lanes: U32) -> U32:
    """Where a lane's private byte lies in its wave's scratch memory."""
    return (address & ~3) * lanes + lane * 4 + (address & 3)


def _true_space(request: Record, address: U64) -> U32:
    by_aperture = first_of(
        (address >> 32 == SHARED_APERTURE >> 32, U32(Space.LDS)),
        (address >> 32 == PRIVATE_APERTURE >> 32, U32(Space.PRIVATE)),
        otherwise=U32(Space.GLOBAL),
    )
    return select(request.space == Space.FLAT, by_aperture, request.space)


@Routine
def locate(wave_at: Pointer, context_at: Pointer, lane: U32, address: U64, size: U64) -> Pointer:
    """The host address of `size` bytes of the current request, or null unless they lie together."""
    wave, context = Record(WaveState, wave_at), Record(Context, context_at)
    request, nowhere = context.request, Pointer(0)
    space, low = _true_space(request, address), address.field(0, 32)
    with when(space == Space.LDS):
        finish(select(low + size <= request.lds_limit.to(U64), wave_at + wave.lds + low, nowhere))
    with when(space == Space.PRIVATE):
        fits = (low < wave.scratch_size.to(U64)) & ((low & 3) + size <= 4)
        finish(select(fits, wave_at + wave.scratch + interleaved(low.to(U32), lane, wave.lanes), nowhere))
    window = window_at(wave, context, address)
    limit = select(request.direction == Direction.LOAD, window.size, window.writable_size)
    with when(request.direction == Direction.STORE):
        context.wrote |= window.is_shared
    offset = address - window.start
    return select((offset < limit) & (offset + size <= limit), window.host + offset, nowhere)


@Routine
def record_incident(wave_at: Pointer, context_at: Pointer, mishap: U32, lane: U32, address: U64) -> None:
    wave, context = Record(WaveState, wave_at), Record(Context, context_at)
    incident, request = context.incidents[mishap], context.request
    with when((incident.count == 0) | (mishap <= Mishap.MISALIGNED_ATOMIC)):
        incident.pc, incident.address, incident.wave, incident.lane = request.pc, address, wave.index, lane
        incident.space = _true_space(request, address)
        incident.direction, incident.size = request.direction, request.size
        for dimension in range(3):
            incident.position[dimension] = Record(GroupState, wave_at + wave.group).position[dimension]
    incident.count += 1
    context.stop_detail = mishap.to(U64)


@Routine
def excuse(wave_at: Pointer, context_at: Pointer, lane: U32, address: U64) -> Bool:
    """Note a byte that has no memory behind it, and say whether a chip would carry on."""
    wave, context = Record(WaveState, wave_at), Record(Context, context_at)
    space, is_load = _true_space(context.request, address), context.request.direction == Direction.LOAD
    with when((space == Space.LDS) & (address.to(U32) - LDS_DISCARD < LDS_DISCARD_BYTES)):
        finish(Bool(True))
    window = window_at(wave, context, address)
    in_last_page = (address - window.start >= window.size) & (
        (address ^ (window.start + window.size - 1) < PAGE_BYTES) & (window.size != 0)
    )
    mishap = first_of(
        (space == Space.LDS, select(is_load, U32(Mishap.READ_OUTSIDE_LDS), Mishap.WRITE_OUTSIDE_LDS)),
        (is_load & (space == Space.GLOBAL) & in_last_page, U32(Mishap.READ_PAST_END)),
        otherwise=U32(Mishap.UNMAPPED),
    )
    record_incident(wave_at, context_at, mishap, lane, address)
    is_tolerated: Bool = (mishap != Mishap.UNMAPPED) | (context.forgives != 0)
    return is_tolerated


@Routine
def transfer_lane(wave_at: Pointer, context_at: Pointer, entry: U32, is_trial: Bool) -> Bool:
    """One lane's bytes of one piece, in the largest units that work, so that no 64-bit store is torn."""
    context, lane = Record(Context, context_at), entry & (MOST_LANES - 1)
    request = context.request
    is_load, size = request.direction == Direction.LOAD, request.size.to(U64)
    done, is_excused = Variable(U64(0)), Variable(Bool(False))
    with loop(), block() as moved:
        with when(done.value >= size):
            finish(Bool(True))
        address, data = (
            request.addresses[entry] + done.value,
            request.data.place_of(entry * PIECE_BYTES) + done.value,
        )
        for unit in (8, 4, 2, 1):
            with when(done.value + unit <= size):
                host = locate(wave_at, context_at, lane, address, U64(unit))
                with when(~host.is_null):
                    with when(~is_trial):
                        select(is_load, data, host).store(
                            select(is_load, host, data).load(UNSIGNED[8 * unit])
                        )
                    done.value += unit
                    moved.jump()
        with when(is_load | is_trial):
            # One note is enough for the bytes that a chip tolerates, which end with the page or the access.
            with when(~is_excused.value | (address & (PAGE_BYTES - 1) == 0)):
                with when(~excuse(wave_at, context_at, lane, address)):
                    finish(Bool(False))
            is_excused.value = Bool(True)
        with when(is_load):
            data.store(context.filler.to(U8))
        done.value += 1
    return Bool(True)


@Routine
def transfer(wave_at: Pointer, context_at: Pointer) -> Bool:
    """Carry out the request. A store is first tried without writing, so that a fault changes nothing."""
    request = Record(Context, context_at).request
    with counting(2) as attempt:
        is_trial = attempt == 0
        with when(~is_trial | (request.direction == Direction.STORE)), counting(request.pieces) as piece:
            with each_set_bit(request.enabled[piece]) as lane:
                with when(~transfer_lane(wave_at, context_at, piece * MOST_LANES + lane, is_trial)):
                    finish(Bool(False))
    return Bool(True)


@Routine
def locate_atomics(wave_at: Pointer, context_at: Pointer) -> Bool:
    context = Record(Context, context_at)
    request = context.request
    size = request.size.to(U64)
    with each_set_bit(request.enabled[0]) as lane:
        address = request.addresses[lane]
        with when(address & (size - 1) != 0):
            record_incident(wave_at, context_at, U32(Mishap.MISALIGNED_ATOMIC), lane, address)
            finish(Bool(False))
        host = locate(wave_at, context_at, lane, address, size)
        with either(host.is_null) as (missing, present):
            with missing:
                with when(~excuse(wave_at, context_at, lane, address)):
                    finish(Bool(False))
                request.hosts[lane] = context.place_of("discard")
            with present:
                request.hosts[lane] = host
    return Bool(True)
