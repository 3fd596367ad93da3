"""Global, scratch and flat instructions: each lane brings its own address."""

import functools
from collections.abc import Callable, Sequence

from wavelane.isa.features import Feature
from wavelane.isa.operands import FLAT_SCRATCH, M0
from wavelane.semantics.apply.operands import dwords_of, uniform, write_dwords
from wavelane.semantics.language import (
    I32,
    U32,
    U64,
    Bool,
    Integer,
    Lanes,
    each_set_bit,
    join,
    select,
    to_dwords,
    when,
)
from wavelane.semantics.memory import lds
from wavelane.semantics.memory.atomics import ATOMICS, Atomic, Change
from wavelane.semantics.memory.transfers import (
    CACHE_POLICY,
    TRANSFERS,
    Staging,
    Transfer,
    from_registers,
    into_registers,
    lanes_where,
    scope_of,
)
from wavelane.semantics.registry import Definition, define, instruction
from wavelane.semantics.wave import (
    PRIVATE_APERTURE,
    SCRATCH_ADDRESS,
    SHARED_APERTURE,
    Access,
    Piece,
    Space,
    Step,
    Wave,
    flat_scratch_base,
    require,
)

_SPACES = {"global": Space.GLOBAL, "cluster": Space.GLOBAL, "scratch": Space.PRIVATE, "flat": Space.FLAT}
MODIFIERS = CACHE_POLICY | {"scale_offset", "lds"}
# Within a globally addressable private address.
_LANE_SHIFT = 52
_APERTURE_SHIFT = 58


def access_of(wave: Wave, step: Step, size: int, *, is_atomic: bool = False) -> Access:
    space = _SPACES[step.mnemonic.partition("_")[0]]
    piece = _piece(wave, step, space, size)
    if space is not Space.GLOBAL and not wave.target.has(Feature.WAVE32):
        _require_own_scratch(wave, space, piece)
    if space is Space.FLAT and wave.target.has(Feature.GLOBAL_SCRATCH):
        piece = _into_private_aperture(wave, piece)
    return Access(space, size, [piece], scope_of(step, is_atomic=is_atomic))


def _piece(wave: Wave, step: Step, space: Space, size: int) -> Piece:
    base, saddr, vaddr = step.offsets["offset"].to(U64), step.get("saddr"), step.get("vaddr")
    if saddr is not None:
        base += uniform(wave, saddr, U32).to(U64) if space is Space.PRIVATE else uniform(wave, saddr, U64)
    if "addtid" in step.mnemonic:
        return Piece(base, wave.exec, lambda lanes: lanes.index * 4)
    if vaddr is None:
        return Piece(base, wave.exec, lambda lanes: U32(0))
    low = wave.vgpr(vaddr.number)
    if vaddr.dwords == 2:
        return Piece(base, wave.exec, low.read, wave.vgpr(vaddr.number + 1).read)
    scale = size if step.modifier("scale_offset") else 1
    if space is Space.PRIVATE or not wave.target.has(Feature.SIGNED_LANE_OFFSETS):
        return Piece(base, wave.exec, lambda lanes: low.read(lanes) * scale)

    def offset(lanes: Lanes) -> list[U32]:
        return to_dwords(low.read(lanes).to(I32).to(U64) * scale)

    return Piece(base, wave.exec, lambda lanes: offset(lanes)[0], lambda lanes: offset(lanes)[1])


def _address(piece: Piece, lanes: Lanes) -> U64:
    return piece.base + join(piece.low(lanes), piece.high(lanes) if piece.high else U32(0))


def _is_in(aperture: int, piece: Piece, lanes: Lanes) -> Bool:
    return _address(piece, lanes) >> 32 == aperture >> 32


def _require_own_scratch(wave: Wave, space: Space, piece: Piece) -> None:
    """Private accesses go to the wave's own memory, so FLAT_SCRATCH must be unset or point there."""
    registers = wave.read_sgpr(FLAT_SCRATCH, U64)
    if wave.target.has(Feature.FLAT_SCRATCH_IS_POINTER):
        is_ours = (registers == SCRATCH_ADDRESS) | (registers == 0)
    else:
        is_ours = registers >> 32 == 0
    with when(~is_ours, likely=False), each_set_bit(piece.enabled) as lane:
        require(wave, ~(_is_in(PRIVATE_APERTURE, piece, Lanes(lane)) | (space is Space.PRIVATE)), registers)


def _into_private_aperture(wave: Wave, piece: Piece) -> Piece:
    """Such an address can name the scratch memory of any lane, but each can reach only its own here."""
    base, addresses = flat_scratch_base(wave), Staging(wave, 2)

    def translate(lanes: Lanes) -> Bool:
        address = _address(piece, lanes)
        offset = address - base - (lanes.index.to(U64) << _LANE_SHIFT)
        is_private = (address ^ base) >> _APERTURE_SHIFT == 0
        addresses.deliver(lanes, to_dwords(select(is_private, offset + PRIVATE_APERTURE, address)))
        return is_private & (offset >> 32 != 0)

    foreign = lanes_where(wave, translate)
    with each_set_bit(foreign & piece.enabled) as lane:
        require(wave, Bool(False), _address(piece, Lanes(lane)))
    return Piece(U64(0), piece.enabled, addresses.dword(U32(0)).read, addresses.dword(U32(1)).read)


def _load(transfer: Transfer, wave: Wave, step: Step) -> None:
    lds.receive(wave, step, transfer, functools.partial(wave.load, access_of(wave, step, transfer.size)))


def _store(transfer: Transfer, wave: Wave, step: Step) -> None:
    wave.store(access_of(wave, step, transfer.size), from_registers(wave, step["vdata"], transfer))


def _atomic(atomic: Atomic, wave: Wave, step: Step) -> None:
    access, result = access_of(wave, step, atomic.size, is_atomic=True), step.get("vdst")
    data = dwords_of(wave, step["vdata"])
    change = atomic.applied(wave, Space.GLOBAL, data)
    if access.space is Space.FLAT and atomic.is_float and wave.target.has(Feature.ATOMIC_ADD_FLUSHES):
        change = _by_aperture(access.pieces[0], atomic.applied(wave, Space.LDS, data), change)
    wave.update(access, change, into_registers(wave, result, Transfer(atomic.size)) if result else None)


def _by_aperture(piece: Piece, in_lds: Change, elsewhere: Change) -> Change:
    """The LDS has its own rules for denormals."""

    def change(lanes: Lanes, old: Integer) -> Integer:
        return select(_is_in(SHARED_APERTURE, piece, lanes), in_lds(lanes, old), elsewhere(lanes, old))

    return change


def _copy(transfer: Transfer, wave: Wave, step: Step) -> None:
    """An asynchronous transfer between memory and the LDS. It completes at once."""
    memory, staging = access_of(wave, step, transfer.size), Staging(wave, transfer.dwords)
    piece = Piece(step.offsets["offset"].to(U64), wave.exec, wave.vgpr(step["vlds"].number).read)
    local = Access(Space.LDS, transfer.size, [piece])
    if "_to_lds" in step.mnemonic:
        # Compilers switch a lane off with an LDS address that is out of range. It then fetches nothing.
        lands = lanes_where(wave, lambda lanes: _address(piece, lanes).to(U32) < wave.allocation.lds_size)
        source, destination = (
            each._replace(pieces=[each.pieces[0]._replace(enabled=wave.exec & lands)])
            for each in (memory, local)
        )
    else:
        source, destination = local, memory
    wave.load(source, staging.deliver)
    wave.store(destination, staging.supply)


@instruction(
    "global_load_block scratch_load_block global_store_block scratch_store_block",
    modifiers=" ".join(CACHE_POLICY),
    offsets=("offset",),
)
def move_block(wave: Wave, step: Step) -> None:
    """Of 32 registers, those that M0 selects."""
    access, chosen = access_of(wave, step, 4), wave.read_sgpr(M0, U32)
    (first,), registers = access.pieces, step.get("vdst") or step["vdata"]
    pieces = [
        first._replace(base=first.base + 4 * index, enabled=select(chosen.bit(index), first.enabled, 0))
        for index in range(registers.dwords)
    ]
    contents = dwords_of(wave, registers)

    def deliver(lanes: Lanes, loaded: Sequence[U32]) -> None:
        merged = [select(chosen.bit(index), loaded[index], old) for index, old in enumerate(contents(lanes))]
        write_dwords(wave, registers, lanes, merged)

    if registers.role == "vdst":
        wave.load(access._replace(pieces=pieces), deliver)
    else:
        wave.store(access._replace(pieces=pieces), contents)


def _define(mnemonics: str, emit: Callable[..., None], subject: Transfer | Atomic) -> None:
    define(mnemonics, Definition(functools.partial(emit, subject), MODIFIERS, offsets=("offset",)))


# Outside a cluster, which is where every group runs, a cluster's loads are ordinary global ones.
for _prefix in _SPACES:
    for _suffix, _each in (TRANSFERS | dict.fromkeys(("addtid_b32", "dword_addtid"), Transfer(4))).items():
        _loads = (f"{_prefix}_load{form}_{_suffix}" for form in ("", "_lds", "_monitor"))
        _define(" ".join(_loads), _load, _each)
        _define(f"{_prefix}_store_{_suffix}", _store, _each)
for _suffix in ("b8", "b32", "b64", "b128"):
    for _name in ("global_load_async_to_lds", "cluster_load_async_to_lds", "global_store_async_from_lds"):
        _define(f"{_name}_{_suffix}", _copy, TRANSFERS[_suffix])
for _prefix in ("global", "flat"):
    for _operation in ATOMICS:
        _define(f"{_prefix}_atomic_{_operation.name}{_operation.suffix}", _atomic, _operation)
