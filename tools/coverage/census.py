"""Sorts the mnemonics of a target by how well they are supported."""

import fnmatch
import tomllib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from wavelane.isa import Decoder, Target
from wavelane.semantics import find_definition

_KNOWN = tomllib.loads((Path(__file__).parent / "unsupported.toml").read_text())


class Census(NamedTuple):
    exact: frozenset[str]
    inexact: dict[str, str]  # with the reason
    unsupported: dict[str, str | None]
    graphics: frozenset[str]
    unsupported_graphics: frozenset[str]

    @property
    def compute(self) -> frozenset[str]:
        return self.exact.union(self.inexact, self.unsupported)


def _matches(mnemonic: str, patterns: list[str]) -> bool:
    return any(fnmatch.fnmatchcase(mnemonic, pattern) for pattern in patterns)


def _why_unsupported(mnemonic: str) -> str | None:
    return next((each["reason"] for each in _KNOWN["compute"] if _matches(mnemonic, each["mnemonics"])), None)


@cache
def census(target: Target) -> Census:
    mnemonics = Decoder(target, target.default_wave_size).mnemonics
    graphics = frozenset(mnemonic for mnemonic in mnemonics if _matches(mnemonic, _KNOWN["graphics"]))
    definitions = {mnemonic: find_definition(mnemonic, target) for mnemonic in sorted(mnemonics - graphics)}
    return Census(
        exact=frozenset(mnemonic for mnemonic, each in definitions.items() if each and not each.inexact),
        inexact={mnemonic: each.inexact for mnemonic, each in definitions.items() if each and each.inexact},
        unsupported={
            mnemonic: _why_unsupported(mnemonic) for mnemonic, each in definitions.items() if not each
        },
        graphics=graphics,
        unsupported_graphics=frozenset(each for each in graphics if not find_definition(each, target)),
    )
