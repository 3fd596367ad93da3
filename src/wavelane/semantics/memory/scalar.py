"""Scalar loads: one address for the whole wave."""

import functools

from wavelane.isa.operands import Kind
from wavelane.semantics.apply.operands import uniform
from wavelane.semantics.language import U32, U64, Variable, when
from wavelane.semantics.memory.resource import Resource
from wavelane.semantics.memory.transfers import CACHE_POLICY, TRANSFERS, Transfer, extended, scope_of
from wavelane.semantics.registry import Definition, define, instruction
from wavelane.semantics.wave import Step, Wave

MODIFIERS = CACHE_POLICY | {"scale_offset"}


def offset_of(wave: Wave, step: Step, size: int) -> U64:
    offset, register = step.offsets["offset"].to(U64), step.get("soffset")
    if register is None:
        return offset
    return offset + uniform(wave, register, U32).to(U64) * (size if step.modifier("scale_offset") else 1)


def aligned(address: U64, size: int) -> U64:
    return address & -min(size, 4)


def _write(wave: Wave, step: Step, dwords: list[U32]) -> None:
    place = step["sdst"]
    if place.kind is not Kind.NULL:
        assert len(dwords) <= place.dwords
        for index, dword in enumerate(dwords):
            wave.write_sgpr(place.number + index, dword)


def _load(transfer: Transfer, wave: Wave, step: Step) -> None:
    address = uniform(wave, step["sbase"], U64) + offset_of(wave, step, transfer.size)
    dwords = wave.load_uniform(aligned(address, transfer.size), transfer.size, scope_of(step))
    _write(wave, step, extended(dwords, transfer))


def _load_from_buffer(transfer: Transfer, wave: Wave, step: Step) -> None:
    """Each dword is checked on its own, and those past the end are zero."""
    resource, offset = Resource(wave, step["sbase"]), offset_of(wave, step, transfer.size)
    size, dwords = min(transfer.size, 4), []
    for start in range(0, transfer.size, 4):
        dword = Variable(U32(0))
        with when(offset + start < resource.scalar_bytes):
            address = aligned(resource.base, size) + aligned(offset, size) + start
            (dword.value,) = wave.load_uniform(address, size, scope_of(step))
        dwords.append(dword.value)
    _write(wave, step, extended(dwords, transfer))


for _suffix, _transfer in TRANSFERS.items():
    for _name, _emit in (("s_load", _load), ("s_buffer_load", _load_from_buffer)):
        define(f"{_name}_{_suffix}", Definition(functools.partial(_emit, _transfer), MODIFIERS, ("offset",)))


@instruction(
    """s_atc_probe s_atc_probe_buffer s_dcache_discard s_dcache_discard_x2 s_prefetch_data
    s_prefetch_data_pc_rel s_prefetch_inst s_prefetch_inst_pc_rel s_buffer_prefetch_data flat_prefetch_b8
    global_prefetch_b8""",
    modifiers=" ".join(MODIFIERS),
    offsets=("offset",),
)
def hint(wave: Wave, step: Step) -> None:
    pass
