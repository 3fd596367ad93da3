"""Fetches, stores and atomics, in global memory and in the LDS. Addresses have 32 bits."""

import functools

from wavelane.semantics.apply.operands import ReadDwords, dwords_of, uniform
from wavelane.semantics.language import U32, U64, Lanes
from wavelane.semantics.memory.atomics import ATOMICS, Atomic
from wavelane.semantics.memory.transfers import Transfer, into_registers, lanes_where
from wavelane.semantics.registry import Definition, define, instruction
from wavelane.semantics.wave import Access, Piece, Scope, Space, Step, Wave, require

_LDS_READS = {
    "LDS_READ_RET": Transfer(4),
    "LDS_BYTE_READ_RET": Transfer(1, signed=True),
    "LDS_UBYTE_READ_RET": Transfer(1),
    "LDS_SHORT_READ_RET": Transfer(2, signed=True),
    "LDS_USHORT_READ_RET": Transfer(2),
}
_LDS_WRITES = {"LDS_WRITE": 4, "LDS_BYTE_WRITE": 1, "LDS_SHORT_WRITE": 2}
# With the names that GCN has for them.
_UPDATES = {
    "ADD": "add_u32", "SUB": "sub_u32", "RSUB": "rsub_u32", "AND": "and_b32", "OR": "or_b32",
    "MIN_INT": "min_i32", "MAX_INT": "max_i32", "MIN_UINT": "min_u32", "MAX_UINT": "max_u32",
    "INC_UINT": "inc_u32", "DEC_UINT": "dec_u32", "XCHG_INT": "swap_b32", "WRXCHG": "swap_b32",
    "CMPXCHG_INT": "cmpswap_b32", "CMPST": "cmpst_b32", "XOR": "xor_b32",
}  # fmt: skip


def _data(wave: Wave, step: Step) -> ReadDwords:
    places = [place for place in step.places if place.role.startswith("vdata")]
    readers = [(dwords_of(wave, place), place.dwords) for place in places]
    return lambda lanes: [
        each.broadcast(lanes.width) for read, count in readers for each in read(lanes)[:count]
    ]


def _by_byte(wave: Wave, step: Step, offset: U32 | int = 0) -> Piece:
    read = dwords_of(wave, step["vaddr"])
    return Piece(U64(0), wave.exec, lambda lanes: (read(lanes)[0] + offset).broadcast(lanes.width))


def _by_dword(wave: Wave, step: Step) -> Piece:
    read = wave.vgpr(step["vaddr"].number).read
    return Piece(U64(0), wave.exec, lambda lanes: read(lanes) << 2)


@instruction("VTX_READ_8 VTX_READ_16 VTX_READ_32 VTX_READ_64 VTX_READ_128", offsets=("offset",))
def fetch(wave: Wave, step: Step) -> None:
    size, offset = int(step.mnemonic.rpartition("_")[2]) // 8, step.offsets["offset"].to(U32)
    if buffer := step.get("saddr"):
        offset += uniform(wave, buffer, U32)
    access = Access(Space.GLOBAL, size, [_by_byte(wave, step, offset)])
    wave.load(access, into_registers(wave, step["vdst"], Transfer(size)))


@instruction("STORE_DWORD")
def store(wave: Wave, step: Step) -> None:
    wave.store(Access(Space.GLOBAL, 4 * step["vdata"].dwords, [_by_dword(wave, step)]), _data(wave, step))


@instruction("MSKOR")
def store_bytes(wave: Wave, step: Step) -> None:
    """Replaces the masked bits of a dword. Only whole bytes are, so that the others need not exist."""
    whole, data = _by_dword(wave, step), _data(wave, step)

    def lanes_with(byte: int, mask: int) -> U64:
        return wave.exec & lanes_where(wave, lambda lanes: data(lanes)[1].field(8 * byte, 8) == mask)

    def bytes_of(lanes: Lanes) -> list[U32]:
        return [data(lanes)[0] >> 8 * byte for byte in range(4)]

    irregular = wave.exec & lanes_where(wave, lambda lanes: data(lanes)[0] & ~data(lanes)[1] != 0)
    pieces = [whole._replace(base=U64(byte), enabled=lanes_with(byte, 0xFF)) for byte in range(4)]
    for byte, piece in enumerate(pieces):
        irregular |= wave.exec & ~piece.enabled & ~lanes_with(byte, 0)
    require(wave, irregular == 0, data(Lanes(irregular.trailing_zeros().to(U32) & 63))[1])
    wave.store(Access(Space.GLOBAL, 1, pieces), bytes_of)


@instruction(" ".join(_LDS_READS))
def read_lds(wave: Wave, step: Step) -> None:
    transfer = _LDS_READS[step.mnemonic]
    access = Access(Space.LDS, transfer.size, [_by_byte(wave, step)])
    wave.load(access, into_registers(wave, step["vdst"], transfer))


@instruction(" ".join(_LDS_WRITES))
def write_lds(wave: Wave, step: Step) -> None:
    wave.store(Access(Space.LDS, _LDS_WRITES[step.mnemonic], [_by_byte(wave, step)]), _data(wave, step))


def _update_lds(atomic: Atomic, wave: Wave, step: Step) -> None:
    result = step.get("vdst")
    change = atomic.applied(wave, Space.LDS, _data(wave, step))
    deliver = into_registers(wave, result, Transfer(4)) if result else None
    wave.update(Access(Space.LDS, 4, [_by_byte(wave, step)]), change, deliver)


def _update_memory(atomic: Atomic, wave: Wave, step: Step) -> None:
    access = Access(Space.GLOBAL, 4, [_by_dword(wave, step)], Scope.DEVICE)
    wave.update(access, atomic.applied(wave, Space.GLOBAL, _data(wave, step)), None)


_ATOMICS = {atomic.name + atomic.suffix: atomic for atomic in ATOMICS}
for _name, _twin in _UPDATES.items():
    define(f"LDS_{_name} LDS_{_name}_RET", Definition(functools.partial(_update_lds, _ATOMICS[_twin])))
    define(f"ATOMIC_{_name}", Definition(functools.partial(_update_memory, _ATOMICS[_twin])))
