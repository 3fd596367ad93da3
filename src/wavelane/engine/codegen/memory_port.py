"""Emits loads, stores and atomics: fast paths for the usual cases, and a call to the general way for the
rest."""

from collections.abc import Callable, Sequence

from wavelane.engine.codegen import translation
from wavelane.engine.codegen.layouts import dwords_in, read_consecutive, write_consecutive
from wavelane.engine.codegen.records import Record
from wavelane.engine.codegen.routines import Routine
from wavelane.engine.codegen.survey import Route, survey
from wavelane.engine.codegen.synchronise import compare_and_swap, fence, load_atomically
from wavelane.engine.codegen.wave_core import WaveCore
from wavelane.engine.state import MOST_LANES, MOST_PIECES, PIECE_BYTES, Direction, Status
from wavelane.isa import Feature
from wavelane.isa.operands import M0
from wavelane.semantics.language import (
    CHUNK,
    U32,
    U64,
    UNSIGNED,
    Bool,
    Integer,
    Label,
    Lanes,
    Pointer,
    Variable,
    block,
    counting,
    each_set_bit,
    for_all_lanes,
    join,
    loop,
    select,
    to_dwords,
    when,
)
from wavelane.semantics.wave import Access, Deliver, Piece, Scope, Space, Supply


@Routine
def observe(wave_at: Pointer, context_at: Pointer) -> None:
    """The type of `Context.observe`, and an observer that does nothing."""


class NativeWave(WaveCore):
    """With these methods it is a complete `semantics.wave.Wave`."""

    def load(self, access: Access, deliver: Deliver) -> None:
        self._before(access, Direction.LOAD)

        def from_route(route: Route, lanes: Lanes, stride: int) -> None:
            offset = route.offset(Lanes(lanes.first))
            places = [origin + offset for origin in route.origins]
            deliver(lanes, [dword for at in places for dword in read_consecutive(at, route.size, stride)])

        def fast(route: Route, done: Label) -> None:
            with when(route.span.is_consecutive):
                for_all_lanes(self.size, lambda lanes: from_route(route, lanes, lanes.width))
                done.jump()
            with when(route.span.is_broadcast):
                for_all_lanes(self.size, lambda lanes: from_route(route, lanes, 1))
                done.jump()
            with each_set_bit(access.pieces[0].enabled) as lane:
                from_route(route, Lanes(lane), 1)

        def general() -> None:
            self._call_general(translation.transfer)
            with each_set_bit(_any_enabled(access)) as lane:
                dwords = []
                for index, piece in enumerate(access.pieces):
                    loaded = read_consecutive(self._staged(index, lane), access.size)
                    dwords += [select(piece.enabled.bit(lane), dword, 0) for dword in loaded]
                deliver(Lanes(lane), dwords)

        self._perform(access, Direction.LOAD, fast, general)
        self._after_load(access.space, access.scope)

    def store(self, access: Access, supply: Supply) -> None:
        self._before(access, Direction.STORE)

        def write(places: Sequence[Pointer], size: int, lanes: Lanes) -> None:
            dwords = supply(lanes)
            for index, place in enumerate(places):
                write_consecutive(place, size, dwords[index * dwords_in(size) :], lanes.width)

        def to_route(route: Route, lanes: Lanes) -> None:
            offset = route.offset(Lanes(lanes.first))
            write([origin + offset for origin in route.origins], route.size, lanes)

        def fast(route: Route, done: Label) -> None:
            with when(route.span.is_consecutive):
                for_all_lanes(self.size, lambda lanes: to_route(route, lanes))
                done.jump()
            with each_set_bit(access.pieces[0].enabled) as lane:
                to_route(route, Lanes(lane))

        def general() -> None:
            with each_set_bit(_any_enabled(access)) as lane:
                write(
                    [self._staged(index, lane) for index in range(len(access.pieces))],
                    access.size,
                    Lanes(lane),
                )
            self._call_general(translation.transfer)

        self._perform(access, Direction.STORE, fast, general)

    def update(
        self, access: Access, change: Callable[[Lanes, Integer], Integer], deliver: Deliver | None
    ) -> None:
        (piece,), hosts = access.pieces, self.context.request.hosts
        self._before(access, Direction.ATOMIC)

        def fast(route: Route, done: Label) -> None:
            with each_set_bit(piece.enabled) as lane:
                hosts[lane] = route.origins[0] + route.offset(Lanes(lane))

        self._perform(access, Direction.ATOMIC, fast, lambda: self._call_general(translation.locate_atomics))
        changed = Variable(Bool(False))
        with each_set_bit(piece.enabled) as lane:
            self.context.discard = 0
            old, new = _exchange(hosts[lane], access, lambda old: change(Lanes(lane), old))
            changed.value |= old != new
            if deliver:
                deliver(Lanes(lane), to_dwords(old))
        if access.space is not Space.LDS:
            self.context.wrote |= changed.value.to(U64)
        if deliver:
            with when(~changed.value):
                self.give_way()

    def load_uniform(self, address: U64, size: int, scope: Scope, *, is_probe: bool = False) -> list[U32]:
        access = Access(Space.GLOBAL, size, [Piece(address, U64(1), lambda _: U32(0))], scope, is_probe)
        self._before(access, Direction.LOAD)
        window = translation.window_at(self.state, self.context, address)
        offset = address - window.start
        place = Variable(window.host + offset)
        with when((offset >= window.size) | (offset + size > window.size), likely=False):
            self._describe(access, Direction.LOAD)
            self._call_general(translation.transfer)
            place.value = self._staged(0, U32(0))
        dwords = read_consecutive(place.value, size)
        self._after_load(Space.GLOBAL, scope)
        return dwords

    def fence(self) -> None:
        fence("seq_cst")

    def _before(self, access: Access, direction: Direction) -> None:
        """Code orders its accesses by waiting for them, so they take effect in order on any host."""
        if self.is_observed and not access.is_probe:
            self._describe(access, direction)
            observe.call_at(self.context.observe, self.state.at, self.context.at)
        if access.space is not Space.LDS and direction is Direction.STORE:
            fence("release")
        elif direction is Direction.LOAD and access.scope >= Scope.DEVICE:
            fence("seq_cst")

    def _after_load(self, space: Space, scope: Scope) -> None:
        if space is not Space.LDS:
            fence("acquire")
        if scope >= Scope.DEVICE:
            self.give_way()

    def _perform(
        self,
        access: Access,
        direction: Direction,
        fast: Callable[[Route, Label], None],
        general: Callable[[], None],
    ) -> None:
        with block() as done:
            with when(_any_enabled(access) == 0):
                done.jump()
            if is_regular(access):
                with block() as irregular:
                    fast(self._route(access, direction, irregular), done)
                    done.jump()
            self._describe(access, direction)
            general()

    def _route(self, access: Access, direction: Direction, irregular: Label) -> Route:
        if access.space is Space.PRIVATE:
            access = in_scratch_memory(access, self.state.scratch_size, self.size)
        piece = access.pieces[0]
        first = Lanes(piece.enabled.trailing_zeros().to(U32))
        span = survey(piece, access.size, self.size, first)
        origins = [each.base for each in access.pieces]
        is_local = access.space in (Space.LDS, Space.PRIVATE)
        if access.space is Space.LDS:
            host, limit = self.state.at + self.state.lds, self._lds_limit(access.space).to(U64)
        elif access.space is Space.PRIVATE:
            host, limit = self.state.at + self.state.scratch, self.state.scratch_size.to(U64) * self.size
        else:
            high = join(U32(0), piece.high(first)) if piece.high else U64(0)
            window = translation.window_at(
                self.state, self.context, origins[0] + high + piece.low(first).to(U64)
            )
            host, limit = window.host, window.size if direction is Direction.LOAD else window.writable_size
            origins = [origin + high - window.start for origin in origins]
        fits = (
            self._are_aligned(piece, origins[0], access.size) if direction is Direction.ATOMIC else Bool(True)
        )
        for origin in origins:
            fits &= span.fits(origin, access.size, limit, origin_may_be_negative=not is_local)
        with when(~fits, likely=False):
            irregular.jump()
        if direction is Direction.STORE and not is_local:
            self.context.wrote |= window.is_shared
        return Route([host + origin for origin in origins], piece.low, access.size, span)

    def _are_aligned(self, piece: Piece, origin: U64, size: int) -> Bool:
        stray = Variable(U64(0))

        def body(lanes: Lanes) -> None:
            stray.value |= lanes.mask_of((piece.low(lanes) + origin.to(U32)) & (size - 1) != 0)

        for_all_lanes(self.size, body)
        return stray.value & piece.enabled == 0

    def _lds_limit(self, space: Space) -> U32:
        limit: U32 = self.state.lds_size
        is_bounded = space is Space.LDS and self.target.has(Feature.M0_BOUNDS_LDS)
        return limit.min(self.read_sgpr(M0, U32)) if is_bounded else limit

    def _describe(self, access: Access, direction: Direction) -> None:
        assert len(access.pieces) <= MOST_PIECES
        request = self.context.request
        request.direction, request.space, request.scope = direction, access.space, access.scope
        request.size, request.pieces, request.pc = access.size, len(access.pieces), self.address
        request.lds_limit = self._lds_limit(access.space)
        for index, piece in enumerate(access.pieces):
            request.enabled[index] = piece.enabled
            with counting(self.size, CHUNK) as first:
                lanes = Lanes(first, CHUNK)
                address = piece.base + join(piece.low(lanes), piece.high(lanes) if piece.high else U32(0))
                address = address.field(0, 32) if access.space in (Space.LDS, Space.PRIVATE) else address
                request.addresses.place_of(first + index * MOST_LANES).store(address.broadcast(CHUNK))

    def _staged(self, piece: int, lane: U32) -> Pointer:
        request: Record = self.context.request
        return request.data.place_of((lane + piece * MOST_LANES) * PIECE_BYTES)  # type: ignore[no-any-return]

    def _call_general(self, routine: Routine) -> None:
        with when(
            ~routine.call_at(getattr(self.context, routine.name), self.state.at, self.context.at),
            likely=False,
        ):
            self.abandon(Status.BAD_ACCESS)


def in_scratch_memory(access: Access, limit: U32, wave_size: int) -> Access:
    """A private access as offsets in the wave's scratch memory, with a piece for each dword."""
    (piece,), size = access.pieces, min(access.size, 4)

    def offset(lanes: Lanes) -> U32:
        address = piece.low(lanes) + piece.base.to(U32)
        is_plain = ((address & 3) + size <= 4) & (address < limit)
        return select(is_plain, translation.interleaved(address, lanes.index, U32(wave_size)), U32.MAX)

    pieces = [Piece(U64(start * wave_size), piece.enabled, offset) for start in range(0, access.size, 4)]
    return access._replace(size=size, pieces=pieces)


def _any_enabled(access: Access) -> U64:
    enabled = U64(0)
    for piece in access.pieces:
        enabled |= piece.enabled
    return enabled


def is_regular(access: Access) -> bool:
    """The pieces differ only in their base."""
    first = access.pieces[0]
    return all(piece.enabled is first.enabled and piece.low == first.low for piece in access.pieces)


def _exchange(
    place: Pointer, access: Access, change: Callable[[Integer], Integer]
) -> tuple[Integer, Integer]:
    kind = UNSIGNED[8 * access.size]
    if access.space is Space.LDS:  # a group never leaves its host thread
        old = place.load(kind)
        new = change(old)
        place.store(new)
        return old, new
    with loop() as settled:
        old = load_atomically(place, kind)
        new = change(old)
        with when(new == old):
            settled.jump()
        with when(compare_and_swap(place, old, new) == old):
            settled.jump()
    return old, new
