"""Reads the published measurements, for the chips that wavelane has."""

import csv
import statistics
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

import wavelane as wl
from wavelane.chips import load_chip

_GPU_BENCHES = ("latency", "cache", "l2cache", "stream", "l2stream", "strides", "small_kernels")
_GPU_BENCHES_SOURCES = tuple(f"gpubenches_{name}" for name in _GPU_BENCHES)
_FIT_SOURCES = (*_GPU_BENCHES_SOURCES, "clpeak", "opencl_benchmark", "mgpusim_r9nano")
_VALIDATION_SOURCES = ("mgpusim_mi300a", "mgpusim_rx570", "sgemm_rdna3", "babelstream", "gpubenches_roofline")
SOURCES = (*_FIT_SOURCES, *_VALIDATION_SOURCES, "sqtt_waves")

_CHIPS = {
    "Cayman (HD 6970 class)": "hd6970",
    "HD 7970": "hd7970",
    "Tahiti (HD 7970 class)": "hd7970",
    "R9 290X": "r9-290x",
    "R9 Nano": "r9-nano",
    "R9 Fury X": "r9-nano",
    "RX 570": "rx570",
    "RX 6900 XT": "rx6900xt",
    "RDNA 2 (probably RX 6900 XT)": "rx6900xt",
    "RX 7900 XTX": "rx7900xtx",
    "Navi 31 (96 CUs)": "rx7900xtx",
    "Navi 48 (64 CUs)": "rx9070xt",
    "MI100": "mi100",
    "MI210": "mi210",
    "MI250X (one die)": "mi250x",
    "MI300A": "mi300a",
    "MI300X": "mi300x",
    "MI355X": "mi355x",
}
_FURY_X_MHZ = 1050  # an R9 Nano in all but the clock
_PLAUSIBLE_OVERCLOCK = 1.1
_SHORT_SECONDS = 20e-6
SECONDS_IN = {"ms": 1e-3, "us": 1e-6}


class Part(StrEnum):
    FIT = "Microbenchmarks (fitted)"
    VALIDATION = "Validation kernels"
    SHORT = "Validation kernels of 20 µs or less"
    TRACES = "Mean wave lifetimes, with cold caches"


@dataclass(frozen=True)
class Row:
    source: str  # the file's name, without .csv
    card: str
    chip: str
    benchmark: str
    parameters: Mapping[str, str]
    value: float
    unit: str
    clock_mhz: float | None = None  # None leaves the chip's own
    spread_pct: float = field(default=0.0, compare=False)

    def number(self, name: str) -> float:
        return float(self.parameters[name])

    def count(self, name: str) -> int:
        return int(self.parameters[name])

    @property
    def parameter_text(self) -> str:
        return " ".join(f"{name}={value}" for name, value in self.parameters.items())

    @property
    def part(self) -> Part:
        if self.source in _FIT_SOURCES:
            return Part.FIT
        if self.source not in _VALIDATION_SOURCES:
            return Part.TRACES
        is_short = self.unit in SECONDS_IN and self.value * SECONDS_IN[self.unit] <= _SHORT_SECONDS
        return Part.SHORT if is_short else Part.VALIDATION

    @property
    def family(self) -> str:
        """The name under which the row's error is averaged."""
        if self.source in ("mgpusim_mi300a", "mgpusim_rx570", "sqtt_waves"):
            return self.benchmark
        if self.source in ("clpeak", "opencl_benchmark"):
            return "peak_rate" if self.benchmark.startswith(("mad_", "chain_")) else "peak_bandwidth"
        renamed = {"mgpusim_r9nano": "latency", "sgemm_rdna3": "sgemm"}
        return renamed.get(self.source, self.source.removeprefix("gpubenches_"))


def read_folder(folder: Path) -> list[Row]:
    if not folder.is_dir():
        raise wl.InputError(f"{folder} is not a folder")
    missing = [f"{source}.csv" for source in SOURCES if not (folder / f"{source}.csv").is_file()]
    if missing:
        raise wl.InputError(f"{folder} lacks {', '.join(missing)}")
    rows = []
    for source in SOURCES:
        path = folder / f"{source}.csv"
        try:
            rows += _SUMMARIES.get(source, list)(list(_read_file(path)))
        except (OSError, KeyError, TypeError, ValueError, csv.Error) as error:
            raise wl.InputError(f"{path} is not a table of measurements: {error!r}") from None
    return with_clocks(rows)


def _read_file(path: Path) -> Iterator[Row]:
    with path.open(newline="", encoding="utf-8") as file:
        for record in csv.DictReader(file, restval=""):
            if record["gpu"] in _CHIPS:
                yield Row(
                    source=path.stem,
                    card=record["gpu"],
                    chip=_CHIPS[record["gpu"]],
                    benchmark=record["benchmark"],
                    parameters=_parameters(record["parameters"]),
                    value=float(record["value"]),
                    unit=record["unit"],
                    clock_mhz=float(record["clock_mhz"]) if record["clock_mhz"] else None,
                    spread_pct=float(record.get("spread_pct") or 0),
                )


def _parameters(text: str) -> dict[str, str]:
    parameters = dict(pair.split("=") for pair in text.split(";") if pair)
    if "size" in parameters:  # written as 64x64, 256_particles or 1024_taps8
        size, _, taps = parameters["size"].partition("_taps")
        parameters["size"] = size.partition("x")[0].removesuffix("_particles")
        if taps:
            parameters["taps"] = taps
    return parameters


def with_clocks(rows: list[Row]) -> list[Row]:
    """Settles the clock at which each row is simulated.

    A recorded clock is used, except that clpeak records the driver's limit: one more than 10% above the data
    sheet's is a ceiling for overclocking, and the data sheet's is used. gpu-benches ran on one card of each
    kind, so its rows without a clock take the median of that card's other readings.
    """
    readings = defaultdict(list)
    for row in rows:
        if row.source in _GPU_BENCHES_SOURCES and row.clock_mhz:
            readings[row.chip].append(row.clock_mhz)
    usual = {chip: statistics.median_low(clocks) for chip, clocks in readings.items()}
    clpeak_chips = {row.chip for row in rows if row.source == "clpeak"}
    data_sheet = {chip: load_chip(chip).hardware.clock_mhz for chip in clpeak_chips}

    def clock(row: Row) -> float | None:
        if row.source == "clpeak" and (row.clock_mhz or 0) > _PLAUSIBLE_OVERCLOCK * data_sheet[row.chip]:
            return None
        if row.source in _GPU_BENCHES_SOURCES:
            return row.clock_mhz or usual.get(row.chip)
        return _FURY_X_MHZ if row.card == "R9 Fury X" else row.clock_mhz

    return [replace(row, clock_mhz=clock(row)) for row in rows]


def series(rows: list[Row]) -> list[list[Row]]:
    """The rows of each file, card and benchmark."""
    grouped = defaultdict(list)
    for row in rows:
        grouped[row.source, row.card, row.benchmark].append(row)
    return list(grouped.values())


def step_slopes(rows: list[Row]) -> list[Row]:
    """One row for each sweep of `loads`: the least-squares time of a step."""
    slopes = []
    for sweep in series(rows):
        loads = [row.count("loads") for row in sweep]
        nanoseconds = statistics.linear_regression(loads, [row.value * 1e3 for row in sweep]).slope
        slopes.append(replace(sweep[0], parameters={"loads": str(max(loads))}, value=nanoseconds, unit="ns"))
    return slopes


def mean_lifetimes(rows: list[Row]) -> list[Row]:
    """One row for each traced kernel, over the waves of all its runs."""
    return [
        replace(waves[0], parameters={}, value=statistics.fmean(wave.value for wave in waves))
        for waves in series(rows)
    ]


_SUMMARIES = {"mgpusim_r9nano": step_slopes, "sqtt_waves": mean_lifetimes}
