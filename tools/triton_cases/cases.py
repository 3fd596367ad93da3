"""Runs one case and compares its result with PyTorch's."""

from typing import NamedTuple

import torch

import wavelane as wl
import wavelane.triton
from tools.triton_cases.collectives import atomic, reduction, scan
from tools.triton_cases.dots import dot
from tools.triton_cases.draw import Comparison, Draw
from tools.triton_cases.elements import arithmetic, cast, masks
from tools.triton_cases.kernels import KERNELS

FAMILIES = (arithmetic, cast, masks, reduction, scan, atomic, dot)


class Outcome(NamedTuple):
    description: str
    failure: str  # empty if the case passed


def run_case(gpu: wl.Gpu, case: int | str, mode: str = "run") -> Outcome:
    """A case is a seed, or the name of an example kernel."""
    if isinstance(case, str):
        title, compute, draw = case, KERNELS[case], Draw(0)
    else:
        compute, draw = FAMILIES[case % len(FAMILIES)], Draw(case)
        title = f"seed {case}, {compute.__name__}"
    with wavelane.triton.use(gpu, mode) as device:
        try:
            failure = mismatch(compute(draw))
        except wl.Error as error:
            failure = str(error)
    choices = "".join(f", {name} {value}" for name, value in draw.choices.items())
    failures = filter(None, [failure, *map(str, device.findings)])
    return Outcome(f"{gpu.chip.target.name}: {title}{choices}", "\n".join(failures))


def mismatch(comparison: Comparison) -> str:
    actual, expected, tolerance = comparison
    if expected.is_floating_point():
        actual, expected = actual.double(), expected.double()
        wrong = ~((actual == expected) | ((actual - expected).abs() <= tolerance))
    else:
        wrong = actual != expected
    if not wrong.any():
        return ""
    first = tuple(torch.nonzero(wrong)[0].tolist())
    return (
        f"{wrong.sum()} of {wrong.numel()} elements differ; "
        f"the one at {first} is {actual[first].item()}, not {expected[first].item()}"
    )
