"""Loads from the local data share and stores to it, from registers or straight from memory."""

import functools
from collections.abc import Callable

from wavelane.errors import Unsupported
from wavelane.isa.features import Feature
from wavelane.isa.operands import M0
from wavelane.semantics.apply.operands import dwords_of, write_dwords
from wavelane.semantics.language import I32, U32, U64, Lanes, for_lanes, select
from wavelane.semantics.memory.transfers import (
    TRANSFERS,
    Staging,
    Transfer,
    aligned,
    extended,
    from_registers,
    into_registers,
    one_address,
)
from wavelane.semantics.registry import Definition, define, instruction
from wavelane.semantics.wave import (
    SHARED_APERTURE,
    Access,
    Deliver,
    Piece,
    Space,
    Step,
    Supply,
    Wave,
    require,
)

ONE_ADDRESS = ("offset",)
TWO_ADDRESSES = ("offset0", "offset1")
_MOST_NEGATIVE = 1 << 31
_FIRST_OF_EACH_QUAD = 0x1111_1111_1111_1111


def access_of(wave: Wave, step: Step, size: int) -> Access:
    if "addtid" in step.mnemonic:
        return at_m0(wave, step, size)
    if "offset0" not in step.offsets:
        piece = Piece(step.offsets["offset"].to(U64), wave.exec, _lane_addresses(wave, step))
        return Access(Space.LDS, size, [as_the_chip_aligns(wave, piece, size)])
    unit = size * (64 if "st64" in step.mnemonic or "stride64" in step.mnemonic else 1)
    piece = as_the_chip_aligns(wave, Piece(U64(0), wave.exec, _lane_addresses(wave, step)), size)
    bases = [step.offsets[name].to(U64) * unit for name in TWO_ADDRESSES]
    return Access(Space.LDS, size, [piece._replace(base=base) for base in bases])


def _lane_addresses(wave: Wave, step: Step) -> Callable[[Lanes], U32]:
    read = wave.vgpr(step["vaddr"].number).read
    if wave.target.has(Feature.LDS_BASE_CHECKED):
        return lambda lanes: read(lanes).min(_MOST_NEGATIVE)
    return read


def as_the_chip_aligns(wave: Wave, piece: Piece, size: int) -> Piece:
    natural = 1 << (size - 1).bit_length()
    return aligned(piece, natural) if wave.target.has(Feature.ALIGNS_LDS_ADDRESSES) else piece


def at_m0(wave: Wave, step: Step, size: int) -> Access:
    """Lanes follow each other from M0 plus the instruction's offset. Three dwords take the room of four."""
    m0 = wave.read_sgpr(M0, U32).field(0, 20 if wave.target.has(Feature.LONG_LDS_OFFSETS) else 16)
    base, stride = (m0 & ~3).to(U64) + step.offsets["offset"].to(U64), 4 if size == 4 else 16
    piece = Piece(base, wave.exec, lambda lanes: lanes.index * stride)
    if wave.target.has(Feature.M0_BOUNDS_LDS):  # but here M0 is no bound
        return Access(Space.FLAT, size, [piece._replace(base=base + SHARED_APERTURE)])
    return Access(Space.LDS, size, [piece])


def receive(wave: Wave, step: Step, transfer: Transfer, load: Callable[[Deliver], None]) -> None:
    """Send what a vector memory instruction loads to its registers or, if it has none, to the LDS."""
    if destination := step.get("vdst"):
        load(into_registers(wave, destination, transfer))
        return
    if transfer.size == 8 or transfer.half:
        raise Unsupported("a load of this size into the LDS")
    staging = Staging(wave, transfer.dwords)
    load(lambda lanes, loaded: staging.deliver(lanes, extended(loaded, transfer)))
    wave.store(at_m0(wave, step, 4 * transfer.dwords), staging.supply)


def data_of(wave: Wave, step: Step) -> Supply:
    reads = [dwords_of(wave, place) for place in step.places if place.role.startswith("vdata")]
    return lambda lanes: [dword for read in reads for dword in read(lanes)]


def _load(transfer: Transfer, wave: Wave, step: Step) -> None:
    wave.load(access_of(wave, step, transfer.size), into_registers(wave, step["vdst"], transfer))


def _store(transfer: Transfer, wave: Wave, step: Step) -> None:
    data = data_of(wave, step) if step.get("vdata1") else from_registers(wave, step["vdata"], transfer)
    wave.store(access_of(wave, step, transfer.size), data)


@instruction("lds_direct_load ds_direct_load", offsets=("wait_vdst", "wait_va_vdst", "wait_vm_vsrc"))
def load_direct(wave: Wave, step: Step) -> None:
    """M0 gives one address and a type. Every quad with an active lane gets the value."""
    m0, staging = wave.read_sgpr(M0, U32), Staging(wave, 1)
    kind, size_log2, is_signed = m0.field(16, 3), m0.field(16, 2), m0.bit(18)
    require(wave, (kind != 3) & (kind < 6) & (m0 & 3 == 0), m0)
    wave.load(Access(Space.LDS, 4, [one_address(m0.field(0, 16).to(U64))]), staging.deliver)
    spare = 32 - (U32(8) << size_log2)
    on_top = staging.supply(Lanes(U32(0)))[0] << spare
    value = select(is_signed, (on_top.to(I32) >> spare).to(U32), on_top >> spare)
    pairs = wave.exec | (wave.exec >> 1)
    quads = ((pairs | (pairs >> 2)) & _FIRST_OF_EACH_QUAD) * 0xF
    for_lanes(wave.size, quads, lambda lanes: write_dwords(wave, step["vdst"], lanes, [value]))


def _define(mnemonics: str, emit: Callable[..., None], transfer: Transfer, offsets: tuple[str, ...]) -> None:
    define(mnemonics, Definition(functools.partial(emit, transfer), offsets=offsets))


for _old, _new, _emit in (("read", "load", _load), ("write", "store", _store)):
    for _suffix, _transfer in (TRANSFERS | {"addtid_b32": Transfer(4)}).items():
        _define(f"ds_{_old}_{_suffix} ds_{_new}_{_suffix}", _emit, _transfer, ONE_ADDRESS)
    for _suffix in ("b32", "b64"):
        _names = f"ds_{_old}2_{_suffix} ds_{_old}2st64_{_suffix} ds_{_new}_2addr_{_suffix}"
        _define(f"{_names} ds_{_new}_2addr_stride64_{_suffix}", _emit, TRANSFERS[_suffix], TWO_ADDRESSES)
