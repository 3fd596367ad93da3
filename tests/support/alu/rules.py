"""Rules say what instructions compute, in plain Python. This file turns one into inputs and expected results.

A rule is a regular expression for mnemonics, a signature and a function. A signature such as
`t flag = t 2xf16 @u32` lists results and then sources, in assembly order:

- `t` is the last type of 16 bits or more in the mnemonic;
- `2xf16` is a list, and `f16.h` the high half of a register;
- `flag` is a lane's bit of VCC, or SCC;
- `@` marks the old value of the destination.

The function of a `v_pk_` instruction is given one half at a time, unless its signature has lists. It may ask
for the keywords `t`, `mode` and `target`. Its results are rounded, flushed or wrapped to fit their types.
"""

import copy
import functools
import inspect
import itertools
import math
import random
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from tests.support.alu.numbers import TYPES, Packed, Type

_MOST_EDGE_CASES = 400
_RANDOM_CASES = 112
_LANES = 64


class Constant(NamedTuple):
    """A source that is the same in every lane: how it is written, and the bits that it should supply."""

    text: str
    bits: int


@dataclass(frozen=True, eq=False)
class Rule:
    pattern: str
    signature: str
    function: Callable
    modifiers: str = ""  # a target that cannot encode them is left out
    around: tuple[str, ...] = ()  # formats such as `-|{}|` for the first sources
    constants: Mapping[int, Constant] = field(default_factory=dict)
    types: Mapping[str, Type] = field(default_factory=dict)  # more names for the signature
    on: str = ".*"  # targets
    denormals: int | None = None  # what the instruction does whatever the mode
    ulps: int = 0
    may_overlap: bool = True


class Signature(NamedTuple):
    results: tuple[Type, ...]
    sources: tuple[Type, ...]
    old: int | None  # which source is the destination
    by_halves: bool
    t: Type | None


def only(kind, values):
    """The same type, with inputs drawn from these values alone."""
    narrowed = copy.copy(kind)
    narrowed.edges = [kind.encode(value) for value in values]
    narrowed.random = lambda rng: rng.choice(narrowed.edges)
    return narrowed


def also(kind, values):
    """The same type, with more edge cases."""
    widened = copy.copy(kind)
    widened.edges = [*kind.edges, *map(kind.encode, values)]
    return widened


@functools.cache
def _in_high_half(kind):
    moved = copy.copy(kind)
    moved.shift = 16
    return moved


_packed = functools.cache(Packed)


def signature_of(rule, mnemonic):
    suffixes = re.findall(r"_((?:bf|[fiub])(?:16|32|64))(?=_|$)", mnemonic)
    types = {**TYPES, "t": TYPES[suffixes[-1]] if suffixes else None, **rule.types}
    by_halves = mnemonic.startswith("v_pk_") and not re.search(r"\dx", rule.signature)

    def parsed(word):
        count, name, half = re.fullmatch(r"@?(?:(\d+)x)?(\w+)(\.h)?", word).groups()
        kind = _packed(types[name], int(count or 2)) if count or by_halves else types[name]
        return _in_high_half(kind) if half else kind

    results, sources = (side.split() for side in rule.signature.split("="))
    old = next((index for index, word in enumerate(sources) if word.startswith("@")), None)
    return Signature(tuple(map(parsed, results)), tuple(map(parsed, sources)), old, by_halves, types["t"])


class Cases(NamedTuple):
    """Arrays are indexed by dword and case."""

    inputs: list[np.ndarray]
    outputs: list[np.ndarray]
    arguments: list[tuple]
    values: list[tuple]


def _as_dwords(kind, column):
    data = b"".join((bits << kind.shift).to_bytes(4 * kind.dwords, "little") for bits in column)
    return np.frombuffer(data, np.uint32).reshape(-1, kind.dwords).T


@functools.cache
def _inputs(sources, fixed):
    """Combinations of edge cases, then random ones, enough to fill whole waves."""
    rng, fixed = random.Random(0), dict(fixed)
    edges = [[fixed[index]] if index in fixed else kind.edges for index, kind in enumerate(sources)]
    is_wide = sum(kind.count for kind in sources) > 8
    most = 16 if is_wide else _MOST_EDGE_CASES
    if math.prod(map(len, edges)) <= most:
        rows = list(itertools.product(*edges))
    else:
        rows = [tuple(map(rng.choice, edges)) for _ in range(most)]
    size = _LANES if is_wide else math.ceil((len(rows) + _RANDOM_CASES) / _LANES) * _LANES
    while len(rows) < size:
        rows.append(
            tuple(fixed[index] if index in fixed else kind.random(rng) for index, kind in enumerate(sources))
        )
    return rows


@functools.cache
def _arguments(sources, fixed, mode):
    rows = _inputs(sources, fixed)
    arrays = [_as_dwords(kind, column) for kind, column in zip(sources, zip(*rows, strict=True), strict=True)]
    return arrays, [
        tuple(kind.decode(bits, mode) for kind, bits in zip(sources, row, strict=True)) for row in rows
    ]


@functools.cache
def _keywords(function):
    parameters = inspect.signature(function).parameters.values() if inspect.isfunction(function) else ()
    return [each.name for each in parameters if each.kind is each.KEYWORD_ONLY and each.default is each.empty]


@functools.cache
def _cases(function, signature, fixed, mode, keywords):
    inputs, arguments = _arguments(signature.sources, fixed, mode)
    function = functools.partial(function, **dict(keywords))
    values = [list(map(function, *row)) if signature.by_halves else function(*row) for row in arguments]
    values = values if len(signature.results) > 1 else [(value,) for value in values]
    outputs = [
        _as_dwords(kind, [kind.encode(row[index], mode) for row in values])
        for index, kind in enumerate(signature.results)
    ]
    return Cases(inputs, outputs, arguments, values)


def cases_of(rule, signature, constants, target, mode):
    offered = {"t": signature.t, "mode": mode, "target": target}
    keywords = tuple((name, offered[name]) for name in _keywords(rule.function))
    fixed = tuple((index, constant.bits) for index, constant in constants.items())
    return _cases(rule.function, signature, fixed, mode, keywords)
