"""Loads that transpose: each lane fetches one row of a square of elements, and receives one column."""

import functools
from typing import NamedTuple

from wavelane.semantics.apply.operands import write_dwords
from wavelane.semantics.language import U32, U64, Lanes, counting, join, when
from wavelane.semantics.memory import flat, lds
from wavelane.semantics.memory.transfers import Staging
from wavelane.semantics.registry import Definition, define
from wavelane.semantics.wave import Step, Wave, require


class _Layout(NamedTuple):
    """Neighbouring lanes receive the columns of a square. The lanes that fetch its rows are dealt out to
    `interleaved` squares in turn, `run` lanes to each."""

    element_bits: int
    size: int  # of a row, in bytes
    run: int = 1
    interleaved: int = 1

    @property
    def side(self) -> int:
        return 8 * self.size // self.element_bits

    def fetcher(self, square: U32, row: U32) -> U32:
        block, turn = square // self.interleaved, square & (self.interleaved - 1)
        dealt = ((row // self.run) * self.interleaved + turn) * self.run + (row & (self.run - 1))
        return block * (self.side * self.interleaved) + dealt


def _load(layout: _Layout, wave: Wave, step: Step) -> None:
    destination, everyone = step["vdst"], U64((1 << wave.size) - 1)
    if not step.mnemonic.startswith("ds_load"):  # which ignore EXEC, unless it is zero
        require(wave, (wave.exec == everyone) | (wave.exec == 0), wave.exec)
    # In a wave64 of RDNA only the first 32 lanes fetch, and each column is shared with the other 32.
    fetchers = wave.size * 4 * destination.dwords // layout.size
    access = (lds if step.mnemonic.startswith("ds_") else flat).access_of(wave, step, layout.size)
    access = access._replace(pieces=[access.pieces[0]._replace(enabled=U64((1 << fetchers) - 1))])
    rows = Staging(wave, layout.size // 4)
    with when(wave.exec != 0):
        wave.load(access, rows.deliver)
        with counting(wave.size) as lane:
            write_dwords(
                wave, destination, Lanes(lane), _column(layout, rows, lane, fetchers, destination.dwords)
            )


def _column(layout: _Layout, rows: Staging, lane: U32, fetchers: int, dwords: int) -> list[U32]:
    bits = layout.element_bits
    count, square = 32 * dwords // bits, (lane & (fetchers - 1)) // layout.side
    start = (lane & (layout.side - 1)) * bits
    low, high = rows.dword(start >> 5), rows.dword((start >> 5) + 1)
    column = [U32(0)] * (dwords + 1)
    for index in range(count):
        fetcher = Lanes(layout.fetcher(square, (lane // fetchers) * count + index))
        source = join(low.read(fetcher), high.read(fetcher) if 32 % bits else U32(0))
        dword, shift = divmod(index * bits, 32)
        element = source.field(start & 31, bits) << shift
        column[dword] |= element.to(U32)
        column[dword + 1] |= (element >> 32).to(U32)
    return column[:dwords]


_LAYOUTS = {
    "ds_read_b64_tr_b16": _Layout(16, 8, interleaved=4),
    "ds_read_b64_tr_b8": _Layout(8, 8, interleaved=2),
    "ds_read_b96_tr_b6": _Layout(6, 12),
    "ds_read_b64_tr_b4": _Layout(4, 8),
    "ds_load_tr16_b128 global_load_tr16_b128 global_load_tr_b128": _Layout(16, 16),
    "global_load_tr_b64": _Layout(8, 8),
    "ds_load_tr8_b64 global_load_tr8_b64": _Layout(8, 8, run=4, interleaved=2),
    "ds_load_tr6_b96 global_load_tr6_b96": _Layout(6, 12, run=4, interleaved=2),
    "ds_load_tr4_b64 global_load_tr4_b64": _Layout(4, 8, run=8, interleaved=2),
}
_INFERRED = dict.fromkeys(
    ("ds_read_b96_tr_b6", "global_load_tr_b64"),
    "the order of its lanes is inferred from similar instructions",
)

for _names, _layout in _LAYOUTS.items():
    _emit = functools.partial(_load, _layout)
    define(_names, Definition(_emit, flat.MODIFIERS, offsets=("offset",), inexact=_INFERRED.get(_names)))
