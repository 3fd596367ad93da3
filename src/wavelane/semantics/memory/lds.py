"""The local data share."""

import functools

from wavelane.isa.operands import M0
from wavelane.semantics.apply.operands import dwords_of
from wavelane.semantics.language import U32, U64
from wavelane.semantics.memory.atomics import ATOMICS, Atomic
from wavelane.semantics.memory.transfers import TRANSFERS, Transfer, from_registers, into_registers
from wavelane.semantics.registry import Definition, Emit, define
from wavelane.semantics.wave import Access, Piece, Space, Step, Supply, Wave

_ONE_ADDRESS = ("offset",)
_TWO_ADDRESSES = ("offset0", "offset1")


def _access(wave: Wave, step: Step, size: int) -> Access:
    active = wave.exec
    if "offset0" in step.offsets:
        unit = size * (64 if "st64" in step.mnemonic or "stride64" in step.mnemonic else 1)
        bases = [step.offsets[name].to(U64) * unit for name in _TWO_ADDRESSES]
    else:
        bases = [step.offsets["offset"].to(U64)]
    if "addtid" in step.mnemonic:
        return Access(
            Space.LDS, size, [Piece(bases[0] + _m0_base(wave), active, lambda lanes: lanes.index * 4)]
        )
    addresses = wave.vgpr(step["vaddr"].number).read
    return Access(Space.LDS, size, [Piece(base, active, addresses) for base in bases])


def _m0_base(wave: Wave) -> U64:
    return wave.read_sgpr(M0, U32).field(0, 16).to(U64)


def _data(wave: Wave, step: Step) -> Supply:
    reads = [dwords_of(wave, place) for place in step.places if place.role.startswith("vdata")]
    return lambda lanes: [dword for read in reads for dword in read(lanes)]


def _load(transfer: Transfer, wave: Wave, step: Step) -> None:
    wave.load(_access(wave, step, transfer.size), into_registers(wave, step["vdst"], transfer))


def _store(transfer: Transfer, wave: Wave, step: Step) -> None:
    data = _data(wave, step) if step.get("vdata1") else from_registers(wave, step["vdata"], transfer)
    wave.store(_access(wave, step, transfer.size), data)


def _atomic(atomic: Atomic, wave: Wave, step: Step) -> None:
    result = step.get("vdst")
    change = atomic.applied(wave, Space.LDS, _data(wave, step))
    wave.update(
        _access(wave, step, atomic.size),
        change,
        into_registers(wave, result, Transfer(atomic.size)) if result else None,
    )


def _define(mnemonics: str, emit: Emit, offsets: tuple[str, ...] = _ONE_ADDRESS) -> None:
    define(mnemonics, Definition(emit, offsets=offsets))


for _suffix, _transfer in (TRANSFERS | {"addtid_b32": Transfer(4)}).items():
    _define(f"ds_load_{_suffix} ds_read_{_suffix}", functools.partial(_load, _transfer))
    _define(f"ds_store_{_suffix} ds_write_{_suffix}", functools.partial(_store, _transfer))
for _suffix in ("b32", "b64"):
    for _old, _new in (("2", "2addr"), ("2st64", "2addr_stride64")):
        _transfer = TRANSFERS[_suffix]
        _define(
            f"ds_read{_old}_{_suffix} ds_load_{_new}_{_suffix}",
            functools.partial(_load, _transfer),
            _TWO_ADDRESSES,
        )
        _define(
            f"ds_write{_old}_{_suffix} ds_store_{_new}_{_suffix}",
            functools.partial(_store, _transfer),
            _TWO_ADDRESSES,
        )
for _each in ATOMICS:
    _define(
        f"ds_{_each.name}{_each.suffix} ds_{_each.name}_rtn{_each.suffix}", functools.partial(_atomic, _each)
    )
