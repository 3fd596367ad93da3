"""The chip's CUs, arranged for its drawing."""

from collections.abc import Sequence

from wavelane.profiles.parts import CuLoad

MOST_DRAWN_CUS = 2048

Engine = dict[int, CuLoad]  # by the CU's number on the chip
Die = dict[int, Engine]


def dies_of(loads: Sequence[CuLoad]) -> dict[int, Die]:
    dies: dict[int, Die] = {}
    for number, load in enumerate(loads[:MOST_DRAWN_CUS]):
        dies.setdefault(load.die, {}).setdefault(load.engine, {})[number] = load
    return dies
