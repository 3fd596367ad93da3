"""Encodes Cayman programs by the manual's tables of fields, for what LLVM does not emit on demand."""

import functools
import struct
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import wavelane as wl

X, Y, Z, W = range(4)
ALU, ALU_PUSH_BEFORE, ALU_POP_AFTER = 8, 9, 10
END_LOOP, LOOP_START, CONTINUE, BREAK, JUMP, ELSE, POP = 5, 6, 8, 9, 10, 13, 14
WHERE_FALSE, WHERE_TRUE = 2, 3
_LITERAL, _ADDRESS_GPR, DATA_GPR = 253, 2, 3
_FETCH, _END, _STORE = 1, 32, 0x57


class Source(NamedTuple):
    select: int
    channel: int
    neg: bool = False
    abs: bool = False


def data(channel, **modifiers):
    """A channel of the register that `run` loads before the program and stores after it."""
    return Source(DATA_GPR, channel, **modifiers)


def previous(channel):
    return Source(254, channel)


class Slot(NamedTuple):
    opcode: int
    channel: int
    sources: tuple  # an int is a literal
    gpr: int = DATA_GPR
    writes: bool = True
    predicate: int = 0
    updates_exec: bool = False
    updates_predicate: bool = False
    omod: int = 0
    clamp: bool = False


class Control(NamedTuple):
    opcode: int
    target: int = 0  # a place in the list that `run` gets
    pops: int = 0


class Clause(NamedTuple):
    bundles: list[list[Slot]]
    opcode: int = ALU


def _bundle(slots):
    literals = list(dict.fromkeys(each for slot in slots for each in slot.sources if isinstance(each, int)))
    words = []
    for slot in slots:
        sources = [
            Source(_LITERAL, literals.index(each)) if isinstance(each, int) else each for each in slot.sources
        ]
        fields = [each.select | each.channel << 10 | each.neg << 12 for each in sources] + [0]
        low = fields[0] | fields[1] << 13 | slot.predicate << 29 | (slot is slots[-1]) << 31
        high = slot.gpr << 21 | slot.channel << 29 | slot.clamp << 31
        if len(sources) == 3:
            high |= fields[2] | slot.opcode << 13
        else:
            high |= sum(each.abs << place for place, each in enumerate(sources)) | slot.updates_exec << 2
            high |= slot.updates_predicate << 3 | slot.writes << 4 | slot.omod << 5 | slot.opcode << 7
        words += [low, high]
    return words + literals + [0] * (len(literals) % 2)


def _code(program):
    pointer, lane, place = Source(128 + 2, Y), Source(0, X), Source(_ADDRESS_GPR, X)
    muladd_uint24, lshr = 0x10, 0x16
    before = [
        Clause([[Slot(muladd_uint24, X, (lane, 16, pointer), _ADDRESS_GPR)]]),
        Control(_FETCH),
        Clause([[Slot(lshr, X, (place, 2), _ADDRESS_GPR)]]),
    ]
    whole = [*before, *program, Control(_STORE), Control(_END)]
    fetch_at, control = len(whole) + len(whole) % 2, []
    clauses = [2 << 5 | 1 << 8 | _ADDRESS_GPR << 16, DATA_GPR | 0o3210 << 9 | 0x22 << 22 | 1 << 28, 0, 0]
    for each in whole:
        if isinstance(each, Clause):
            words = [word for bundle in each.bundles for word in _bundle(bundle)]
            control += [
                fetch_at + len(clauses) // 2 | 2 << 30,
                (len(words) // 2 - 1) << 18 | each.opcode << 26,
            ]
            clauses += words
        elif each.opcode == _STORE:
            control += [0x14 << 4 | 1 << 13 | DATA_GPR << 15 | _ADDRESS_GPR << 23, 0xF << 12 | _STORE << 22]
        else:
            target = {_FETCH: fetch_at, _END: 0}.get(each.opcode, len(before) + each.target)
            control += [target, each.pops | each.opcode << 22]
    return np.uint32(control + [0, 0] * (len(whole) % 2) + clauses).tobytes()


@functools.cache
def _carrier():
    """An object with room and registers to spare, and where its code lies."""
    sums = " ".join(f"p[{n}] = p[{n + 1}] * p[{n + 2}].yzwx + p[{n + 3}];" for n in range(30))
    with TemporaryDirectory() as folder:
        (Path(folder) / "k.cl").write_text(f"kernel void k(global uint4* p) {{ {sums} }}")
        elf = wl.Gpu("hd6970").compile(Path(folder) / "k.cl").build.code_object
    (table,), (count,) = struct.unpack_from("<I", elf, 32), struct.unpack_from("<H", elf, 48)
    headers = struct.iter_unpack("<10I", elf[table : table + 40 * count])
    return elf, next(header[4] for header in headers if header[2] & 4)  # the executable section


def kernel_of(program):
    (elf, start), code = _carrier(), _code(program)
    return wl.Gpu("hd6970").load(elf[:start] + code + elf[start + len(code) :])["k"]


def run(program, values):
    """`values` has a row of four for each work-item, and so has the result."""
    values = np.array(values, order="C")
    kernel_of(program).run(1, len(values), [values.view(np.uint32)])
    return values
