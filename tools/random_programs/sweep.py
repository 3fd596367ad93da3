"""Runs a range of seeds on some GPUs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import wavelane as wl
from tools.random_programs.device import Binary, Unit
from tools.random_programs.dialects import FAMILIES, Build, Dialect
from tools.random_programs.host import Expected, run_on_host
from tools.random_programs.miscompilations import Miscompilation, find_miscompilation
from tools.random_programs.mismatch import Failure, find_mismatch
from tools.random_programs.program import Program, generate
from wavelane.findings import CheckResult, Finding

_PROGRAMS_PER_UNIT = 8
_MOST_INSTRUCTIONS_SHOWN = 40
_SIGNS_OF_A_CRASH = (
    "frontend command failed",
    "error in backend",
    "Illegal instruction detected",
    "LLVM cannot compile",
)

# Says what is wrong with a binary, if anything.
Inspection = Callable[[Binary], str | None]


@dataclass(frozen=True)
class Outcome:
    gpu: wl.Gpu
    program: Program
    unit: Unit
    binary: Binary | None = None
    mnemonics: frozenset[str] = frozenset()
    failure: Failure | None = None
    findings: Sequence[Finding] = ()

    @property
    def compiler_crashed(self) -> bool:
        message = self.failure.description if self.failure else ""
        if self.binary:  # LLVM takes no account of the group's size on TeraScale
            return self.unit.target == "cayman" and "too few VGPRs" in message
        return any(sign in message for sign in _SIGNS_OF_A_CRASH)

    @property
    def miscompilation(self) -> Miscompilation | None:
        return find_miscompilation(self.program, self.unit.target, self.failure) if self.failure else None

    def report(self, folder: Path) -> str:
        """Describes the failure, and keeps the source and the machine code in `folder`."""
        assert self.failure
        build = self.program.build
        settings = f"-O{build.level}, flushing {build.flush.name.lower()}"
        heading = f"seed {self.program.seed} on {self.unit.target}, {settings}"
        if known := self.miscompilation:
            return "\n".join([heading, f"A known miscompilation: {known.evidence}", *map(str, self.findings)])
        lines = [heading, self.failure.description]
        if self.binary and self.failure.line:
            lines += self.binary.listing(self.failure.line)[:_MOST_INSTRUCTIONS_SHOWN]
        return "\n".join([*lines, f"Kept as {self._keep(folder)}"])

    def _keep(self, folder: Path) -> Path:
        folder.mkdir(parents=True, exist_ok=True)
        source = folder / f"{self.program.name}-{self.unit.target}-wave{self.unit.dialect.wave_size}.cl"
        source.write_text(self.unit.source, encoding="utf-8")
        if self.binary:
            source.with_suffix(".hsaco").write_bytes(self.binary.code_object)
            source.with_suffix(".s").write_text("\n".join(self.binary.listing()) + "\n", encoding="utf-8")
        return source


def sweep(
    gpus: Sequence[wl.Gpu],
    seeds: Iterable[int],
    *,
    wave64: bool = False,
    inspect: Inspection | None = None,
    check: bool = False,
) -> Iterator[Outcome]:
    """An outcome for each seed on each GPU, in the order that is quickest to build."""
    by_dialect: dict[Dialect, list[wl.Gpu]] = defaultdict(list)
    for gpu in gpus:
        by_dialect[FAMILIES[gpu.chip.target.name].dialect(wave64=wave64)].append(gpu)
    for batch in _batches(seeds):
        for dialect, alike in by_dialect.items():
            cases = run_on_host([generate(seed, dialect) for seed in batch])
            for gpu in alike:
                yield from _run_and_isolate(gpu, cases, inspect, check)


def _batches(seeds: Iterable[int]) -> Iterator[list[int]]:
    waiting: dict[Build, list[int]] = defaultdict(list)
    for seed in seeds:
        build = Build.for_seed(seed)
        waiting[build].append(seed)
        if len(waiting[build]) == _PROGRAMS_PER_UNIT:
            yield waiting.pop(build)
    yield from waiting.values()


def _run_and_isolate(
    gpu: wl.Gpu, cases: Sequence[Expected], inspect: Inspection | None, check: bool
) -> list[Outcome]:
    """A program that fails is tried alone, for a short source that its seed reproduces."""
    together = _run(gpu, cases, inspect, check)
    if len(cases) == 1:
        return together
    alone = [
        _run(gpu, [case], inspect, check)[0] if outcome.failure else outcome
        for outcome, case in zip(together, cases, strict=True)
    ]
    if together[0].binary is None:
        return alone if any(outcome.failure for outcome in alone) else together
    return [second if second.failure else first for first, second in zip(together, alone, strict=True)]


def _run(gpu: wl.Gpu, cases: Sequence[Expected], inspect: Inspection | None, check: bool) -> list[Outcome]:
    unit = Unit(gpu.chip.target.name, [case.program for case in cases])
    try:
        binary = unit.compile(gpu)
    except wl.Error as error:
        return [Outcome(gpu, case.program, unit, failure=_raised(error)) for case in cases]
    outcomes = [_run_one(gpu, binary, case, check) for case in cases]
    if inspect and (complaint := inspect(binary)):
        return [replace(outcome, failure=outcome.failure or Failure(complaint)) for outcome in outcomes]
    return outcomes


def _run_one(gpu: wl.Gpu, binary: Binary, case: Expected, check: bool) -> Outcome:
    program, memory = case.program, case.before.copy()
    try:
        result = binary.run(program, memory, check=check)
    except wl.Error as error:
        return Outcome(gpu, program, binary.unit, binary, failure=_raised(error))
    mismatch = find_mismatch(case, memory, binary.unit.lines_before(program))
    findings = result.findings if isinstance(result, CheckResult) else []
    return Outcome(
        gpu, program, binary.unit, binary, result.mnemonics, _with_findings(mismatch, findings), findings
    )


def _with_findings(mismatch: Failure | None, findings: Sequence[Finding]) -> Failure | None:
    if not findings:
        return mismatch
    problems = [mismatch.description] if mismatch else []
    return Failure("\n".join([*problems, *map(str, findings)]), (mismatch or findings[0]).line)


def _raised(error: wl.Error) -> Failure:
    return Failure(f"{type(error).__name__}: {error}")
