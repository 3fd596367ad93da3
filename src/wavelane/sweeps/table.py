"""A sweep's results, and their files."""

import csv
import io
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wavelane.errors import InputError, Unsupported
from wavelane.storage import decode_text, read_input, write_output
from wavelane.sweeps import plot
from wavelane.sweeps.axes import Cell
from wavelane.sweeps.extras import optional_module

FORMAT = 1
_RESULTS = ("seconds", "cycles", "instructions", "bottleneck", "waves_per_simd", "vgprs", "lane_utilisation")
_REMARKS = ("sampling_error", "notes", "error")
FIXED_COLUMNS = ("gpu", "kernel", "group_size", "groups", *_RESULTS, *_REMARKS, "format")

_TRUTHS = {"TRUE": True, "FALSE": False}
_NUMBER = re.compile(r"-?\d+(\.\d+)?(e[+-]?\d+)?")
# What a spreadsheet would take for a formula, a number, a date or a truth value, or would strip.
_NOT_PLAIN_TEXT = re.compile(
    r"[\s'=+\-@#\uff1d\uff0b\uff0d\uff20].*|[\d\s.,:/%e$()+-]*|true|false", re.I | re.S
)


@dataclass(frozen=True)
class SweepTable:
    """A row for each point, with the same keys in each. A value that does not apply is None."""

    rows: list[dict[str, Cell]]

    @classmethod
    def of(cls, rows: Sequence[dict[str, Cell]], axes: Sequence[str]) -> "SweepTable":
        first = ["gpu", "kernel", *axes, "group_size", "groups", *_RESULTS, *_REMARKS]
        columns = dict.fromkeys([*first, *(name for row in rows for name in row)])
        return cls([{name: row.get(name) for name in columns} for row in rows])

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[dict[str, Cell]]:
        return iter(self.rows)

    @property
    def columns(self) -> list[str]:
        return list(self.rows[0]) if self.rows else []

    @property
    def axes(self) -> list[str]:
        """The columns that tell the points apart, without those that only follow from others."""
        given = self.columns[: self.columns.index(_RESULTS[0])] if self.rows else []
        axes: list[str] = []
        for name in given:
            if self._count_combinations([*axes, name]) > self._count_combinations(axes):
                axes.append(name)
        return axes

    @property
    def failed(self) -> list[dict[str, Cell]]:
        return [row for row in self.rows if row["error"] is not None]

    def save(self, path: str | os.PathLike[str]) -> None:
        """As CSV or Parquet, by the suffix."""
        rows = [row | {"format": FORMAT} for row in self.rows]
        write_output(path, _as_parquet(rows) if is_parquet(path) else _as_csv(rows))

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "SweepTable":
        reader, data = _from_parquet if is_parquet(path) else _from_csv, read_input(Path(path))
        try:
            rows = reader(data)
        except (ValueError, OSError, csv.Error) as error:
            raise InputError(f"{path}: damaged: {error}") from None
        if missing := [name for name in FIXED_COLUMNS if not rows or name not in rows[0]]:
            raise InputError(f"{path} is not a sweep's table: it has no column {missing[0]!r}")
        if others := {row.pop("format") for row in rows} - {FORMAT}:
            raise Unsupported(f"{path} has format {others.pop()}, but this version reads {FORMAT}")
        return cls(rows)

    def plot(self, path: str | os.PathLike[str], *, x: str | None = None, y: str = "seconds") -> None:
        """`y` against the axis `x`, with a line for each combination of the others."""
        write_output(path, plot.drawn(self.rows, self.axes, x, y, plot.image_format(path)))

    def _count_combinations(self, names: Sequence[str]) -> int:
        return len({tuple(row[name] for name in names) for row in self.rows})


def is_parquet(path: str | os.PathLike[str]) -> bool:
    """Also refuses a table that cannot be written here."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".parquet"):
        raise InputError(f"a table's name must end in .csv or .parquet, and {path} does not")
    return suffix == ".parquet" and bool(_parquet())


def _as_csv(rows: Sequence[dict[str, Cell]]) -> bytes:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows(map(_csv_cell, cells) for cells in [*rows[:1], *(row.values() for row in rows)])
    return text.getvalue().encode(errors="backslashreplace")


def _csv_cell(value: Cell) -> Cell:
    if isinstance(value, bool):
        return str(value).upper()
    return f"'{value}" if isinstance(value, str) and _NOT_PLAIN_TEXT.fullmatch(value) else value


def _from_csv(data: bytes) -> list[dict[str, Cell]]:
    text = decode_text(data)
    delimiter = max(",;\t", key=text.partition("\n")[0].count)
    header, *lines = list(filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=delimiter))) or [
        []
    ]
    names = [name.removeprefix("'") for name in header]
    if delimiter == ";":  # a spreadsheet that saves so also writes decimal commas
        lines = [[re.sub(r"^(-?\d+),(\d+(E[+-]?\d+)?)$", r"\1.\2", each) for each in line] for line in lines]
    return [dict(zip(names, map(_parsed_cell, line), strict=True)) for line in lines]


def _parsed_cell(text: str) -> Cell:
    if number := _NUMBER.fullmatch(text.lower()):
        return float(text) if number[1] or number[2] else int(text)
    return _TRUTHS.get(text, text.removeprefix("'")) if text else None


def _parquet() -> Any:
    return optional_module("pyarrow.parquet", "Parquet", "tables")


def _as_parquet(rows: Sequence[dict[str, Cell]]) -> bytes:
    import pyarrow

    columns = {name: _of_one_type([row[name] for row in rows]) for name in rows[0]} if rows else {}
    content = io.BytesIO()
    _parquet().write_table(pyarrow.table(columns), content)
    return content.getvalue()


def _of_one_type(cells: list[Cell]) -> list[Cell]:
    given = [each for each in cells if each is not None]
    is_numeric = all(type(each) is float or (type(each) is int and abs(each) < 1 << 63) for each in given)
    if is_numeric or all(isinstance(each, bool) for each in given):
        return cells
    return [None if each is None else str(each).encode(errors="backslashreplace").decode() for each in cells]


def _from_parquet(data: bytes) -> list[dict[str, Cell]]:
    return list(_parquet().read_table(io.BytesIO(data)).to_pylist())
