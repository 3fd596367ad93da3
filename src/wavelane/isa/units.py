"""Which unit executes an instruction, which wait counters it increments, and which it waits for."""

import re
from collections.abc import Iterator
from functools import cache

from wavelane.isa.dialect import load_dialect
from wavelane.isa.features import Feature
from wavelane.isa.forms import Form
from wavelane.isa.instruction import ACCESS_UNITS, Counter, Instruction, Unit
from wavelane.isa.targets import Target

# The first pattern that matches the start of the mnemonic decides.
_UNITS = {
    r"s_c?branch|s_(set|swap|add)_?pc|s_call|s_rfe|s_subvector_loop": Unit.BRANCH,
    r"s_(nop|endpgm|wait|barrier|get_barrier|wakeup|sleep|monitor_sleep|sethalt|setkill|setprio|sendmsg"
    r"|trap|icache_inv|(inc|dec)perflevel|ttracedata|clause|delay_alu|code_end|inst_prefetch"
    r"|set_inst_prefetch|version)": Unit.INTERNAL,
    r"s_(load|store|buffer|scratch|atomic|dcache|gl1|atc_|prefetch|mem(real)?time|get_waveid)": Unit.SMEM,
    r"s_": Unit.SALU,
    r"v_(mfma|smfmac|wmma|swmmac)": Unit.MATRIX,
    r"v_(s_)?(rcp|rsq|sqrt|log|exp|sin|cos|tanh)_": Unit.TRANSCENDENTAL,
    r"v_": Unit.VALU,
    r"l?ds_": Unit.LDS,
    r"image_": Unit.IMAGE,
    r"exp": Unit.EXPORT,
}
# The kind of event that an instruction is; the `counters` record of a target says where each is counted.
_EVENTS = {
    r"s_(buffer_)?prefetch|global_prefetch|flat_prefetch|ds_nop|buffer_gl[01]_inv": "",
    r"s_(sendmsg|get_barrier_state|barrier_signal_isfirst|barrier_leave)": "scalar",
    r".*_async_": "async",
    r"tensor_": "tensor",
    r"exp|lds_|ds_(param|direct)_load": "export",
    r"ds_": "lds",
    r"image_bvh": "bvh",
    r"image_(sample|gather|get_lod|msaa_load)": "sample",
    r"s_": "scalar",
    r".*_(store|atomic)|global_wb": "store",
    r"": "load",
}
_COUNTED_UNITS = (*ACCESS_UNITS, Unit.EXPORT)
_COUNTED_BY_SEQUENCER = ("s_sendmsg", "s_get_barrier_state", "s_barrier_signal_isfirst", "s_barrier_leave")
_COMBINED_COUNT = 63


@cache
def unit_of(mnemonic: str) -> Unit:
    return next((unit for pattern, unit in _UNITS.items() if re.match(pattern, mnemonic)), Unit.VMEM)


def counters_of(instruction: Instruction, form: Form) -> frozenset[Counter]:
    if instruction.unit not in _COUNTED_UNITS and not instruction.mnemonic.startswith(_COUNTED_BY_SEQUENCER):
        return frozenset()
    names = form.dialect.record("counters")
    return frozenset(Counter[names[event]] for event in _events(instruction) if event in names)


def waits_of(instruction: Instruction, form: Form) -> dict[Counter, int]:
    mnemonic, dialect = instruction.mnemonic, form.dialect
    if "wait_exp" in form.encoding.fields:
        return {Counter.EXP: instruction.modifiers.get("wait_exp", 0)}
    if not mnemonic.startswith("s_wait"):
        return {}
    present = {Counter[name] for name in dialect.record("counters").values()}
    count = int(instruction.operands[-1].value)
    if mnemonic == "s_wait_idle" or (mnemonic == "s_waitcnt" and Counter.VM not in present):
        return dict.fromkeys(present, 0)
    if mnemonic == "s_waitcnt":
        fields = dialect.fields("waitcnt").items()
        return {_counter(name): field.read(count) for name, field in fields if ~count & field.mask}
    match [_counter(name) for name in mnemonic.split("_")[2:] if name.endswith("cnt")]:
        case [only]:
            return {only: count}
        case [memory, lds]:
            return {memory: count >> 8 & _COMBINED_COUNT, lds: count & _COMBINED_COUNT}
    return {}


def counter_limits(target: Target) -> dict[Counter, int]:
    """The wait counters of a target, and how high each can count."""
    if target.has(Feature.CLAUSES):  # no instruction names them
        return dict.fromkeys((Counter.VM, Counter.VS, Counter.LGKM), _COMBINED_COUNT)
    dialect = load_dialect(target.name)
    limits = {Counter[name]: _COMBINED_COUNT for name in dialect.record("counters").values()}
    if Counter.VM not in limits:
        return limits | {Counter.KM: 31, Counter.EXP: 7}
    return limits | {_counter(name): field.read(0xFFFF) for name, field in dialect.fields("waitcnt").items()}


def _counter(name: str) -> Counter:
    return Counter[name.removesuffix("cnt").upper()]


def _events(instruction: Instruction) -> Iterator[str]:
    mnemonic = instruction.mnemonic
    event = next(event for pattern, event in _EVENTS.items() if re.match(pattern, mnemonic))
    if event == "store":
        yield "store_data"
    yield "load" if event == "store" and instruction.returns_value else event
    if event and mnemonic.startswith("flat_"):
        yield "lds"
    if "gds" in instruction.modifiers:
        yield "gds_data"
    if instruction.unit in (Unit.SMEM, Unit.VMEM) and event != "tensor":
        yield "translation"
