"""Turns points into jobs. Every file is read, and all code is compiled, on the sweep's own machine."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from wavelane.chips import Chip, load_chip
from wavelane.errors import Error, InputError
from wavelane.launches.arguments import naming_argument, parse_argument
from wavelane.launches.arrays import ArrayPlan
from wavelane.launches.kernels import only_kernel
from wavelane.launches.spelling import names_array_file, parse_bytes, parse_dimensions
from wavelane.report.quantities import used_dimensions
from wavelane.runtime import Buffer, Bvh, Gpu, Image
from wavelane.storage import read_input
from wavelane.sweeps.axes import Axes, Cell, Point
from wavelane.sweeps.formulas import check_formulas, filled_in
from wavelane.sweeps.job import Job, Row, failure
from wavelane.sweeps.table import FIXED_COLUMNS

_GROUP_SIZE_NAMES = ("group_size", "group_size_y", "group_size_z")


@dataclass(frozen=True)
class Code:
    path: Path
    language: str | None  # None for a binary
    options: Sequence[str]
    compiler: str | None


class _Built(NamedTuple):
    code_object: bytes
    kernel: str
    symbol: str


class Study:
    """Refuses at once what would be wrong at every point."""

    def __init__(
        self, axes: Axes, code: Code, args: Sequence[Any], lds: str, seed: int, keywords: Mapping[str, Any]
    ) -> None:
        self.axes, self._code, self._lds, self._seed, self._keywords = axes, code, lds, seed, keywords
        self._version = version("wavelane")
        self._chips = {name: load_chip(name) for name in axes.gpus}
        self._texts = [
            each if isinstance(each, str) and not names_array_file(each) else None for each in args
        ]
        self.values = {
            index: _value(index, each) for index, each in enumerate(args) if self._texts[index] is None
        }
        self._built = functools.lru_cache(maxsize=1)(self._build)
        read_input(code.path)
        if code.language is None and (code.options or code.compiler or axes.defines):
            raise InputError(f"{code.path} is not source, so it takes no compiler options or defines")
        self._check_names()

    def _check_names(self) -> None:
        axes, taken = self.axes, {*FIXED_COLUMNS, *_GROUP_SIZE_NAMES}
        for name in axes.named:
            if name in taken:
                raise InputError(f"the table already has a column called {name!r}; choose another name")
            if name not in axes.overrides and not name.isidentifier():
                raise InputError(f"{name!r} is not a name")
            taken.add(name)
        for text in axes.group_sizes:
            check_formulas(text, dict.fromkeys(axes.named))
        for text in [*axes.groups, self._lds, *filter(None, self._texts)]:
            check_formulas(text, dict.fromkeys([*axes.named, *_GROUP_SIZE_NAMES]))
        for index, argument in enumerate(self._texts):
            if argument is not None and "{" not in argument:
                parse_argument(argument, index, self._seed)

    def prepare(self, point: Point) -> tuple[Row, Job | None]:
        """The columns that say which point it is. Without a job, they have the reason too."""
        names = point.defines | point.variables | point.overrides
        row: Row = {"gpu": self._label(point.gpu), "kernel": point.kernel, **names}
        row |= {"group_size": point.group_size, "groups": point.groups}
        try:
            return row, self._job(point, names, row)
        except Error as error:
            return row | failure(error), None

    def _label(self, gpu: str) -> str:
        name = self._chips[gpu].name
        return gpu if sum(each.name == name for each in self._chips.values()) > 1 else name

    def _job(self, point: Point, names: dict[str, Cell], row: Row) -> Job:
        group_size = parse_dimensions(filled_in(point.group_size, names), "the group size")
        row["group_size"] = _shape_cell(group_size)
        names = names | dict(zip(_GROUP_SIZE_NAMES, (*group_size, 1, 1), strict=False))
        groups = parse_dimensions(filled_in(point.groups, names), "the groups")
        row["groups"] = _shape_cell(groups)
        built = self._built(point.gpu, point.kernel, tuple(point.defines.items()))
        if isinstance(built, Error):
            raise built
        row["kernel"] = built.kernel
        return Job(
            self._version,
            load_chip(self._chips[point.gpu], point.overrides),
            built.code_object,
            built.symbol,
            groups,
            group_size,
            [text and filled_in(text, names) for text in self._texts],
            self._seed,
            {"lds": parse_bytes(filled_in(self._lds, names), "the LDS size"), **self._keywords},
        )

    def _build(self, gpu: str, kernel: str | None, defines: Sequence[tuple[str, Cell]]) -> _Built | Error:
        """An error is returned, so that it too is cached."""
        try:
            return _build(self._code, self._chips[gpu], kernel, [_flag(*each) for each in defines])
        except Error as error:
            return error


def _build(code: Code, chip: Chip, name: str | None, flags: Sequence[str]) -> _Built:
    gpu = Gpu(chip)
    if code.language is None:
        module = gpu.load(code.path)
    else:
        options = [*code.options, *flags]
        module = gpu.compile(code.path, language=code.language, options=options, compiler=code.compiler)
    kernel = only_kernel(module, code.path) if name is None else module[name]
    code_object = module.build.code_object if module.build else read_input(code.path)
    return _Built(code_object, name or kernel.name, kernel.symbol)


def _flag(name: str, value: Cell) -> str:
    return f"-D{name}" if value is None else f"-D{name}={int(value) if isinstance(value, bool) else value}"


def _shape_cell(lengths: Sequence[int]) -> Cell:
    """With commas, a spreadsheet might take it for one number."""
    used = used_dimensions(lengths)
    return used[0] if len(used) == 1 else "x".join(map(str, used))


def _value(index: int, given: Any) -> Any:
    if isinstance(given, Buffer | Bvh | Image):
        with naming_argument(index):
            raise InputError("a buffer belongs to one Gpu; give the sweep a NumPy array")
    if isinstance(given, str):
        plan = parse_argument(given, index, seed=0)
        assert isinstance(plan, ArrayPlan)
        return plan.make()
    return given
