"""Programs whose machine code is known not to do what their source says."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from tools.random_programs.mismatch import Failure
from tools.random_programs.program import Program


@dataclass(frozen=True)
class Miscompilation:
    seed: int
    targets: list[str]
    wave_size: int
    symptom: str  # part of the failure's description, so that the entry excuses no other failure
    evidence: str


@cache
def known_miscompilations() -> list[Miscompilation]:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    return [Miscompilation(**entry) for entry in tomllib.loads(text).get("program", [])]


def find_miscompilation(program: Program, target: str, failure: Failure) -> Miscompilation | None:
    for known in known_miscompilations():
        is_same_program = (known.seed, known.wave_size) == (program.seed, program.dialect.wave_size)
        if is_same_program and target in known.targets and known.symptom in failure.description:
            return known
    return None
