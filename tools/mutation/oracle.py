"""Runs a launch as unkindly as a chip may. It shares no code with the checker."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import wavelane as wl
from tools.mutation.late_wave import Code, LateWave
from wavelane.cli.launch import Launch
from wavelane.engine.state import Status
from wavelane.engine.stepper import Stepper

# The first wave in this order that can run does, so that it gets as far ahead as barriers let it.
_ORDERS = (slice(None), slice(None, None, -1))
_LEFT_IN_LDS = 0x3C  # a plausible number in any type
_MOST_STEPS = 100_000  # of a group


def fresh_arguments(launch: Launch) -> list[Any]:
    def copy(argument: Any) -> Any:
        if isinstance(argument, wl.Image):
            return launch.gpu.image(argument.numpy(), argument.kind)
        return argument.copy() if isinstance(argument, np.ndarray) else argument

    return list(map(copy, launch.args))


def contents(arguments: Sequence[Any]) -> list[bytes]:
    arrays = (each.numpy() if isinstance(each, wl.Image) else each for each in arguments)
    return [each.tobytes() for each in arrays if isinstance(each, np.ndarray)]


def outputs(kernel: wl.Kernel, code: Code, launch: Launch) -> Iterator[list[bytes] | None]:
    """The arrays after each order of the waves, or None after a fault or a hang. Groups take turns."""
    for order in _ORDERS:
        arguments = fresh_arguments(launch)
        try:
            for group in range(math.prod(launch.groups)):
                with kernel.stepping(
                    launch.groups, launch.group_size, arguments, group=group, observe=False, **launch.keywords
                ) as stepper:
                    _run_group(stepper, code, order)
        except (wl.KernelFault, wl.Hang):
            yield None
        else:
            yield contents(arguments)


def _run_group(stepper: Stepper, code: Code, order: slice) -> None:
    stepper.group.lds[:] = _LEFT_IN_LDS
    waves = [LateWave(stepper, wave, code) for wave in stepper.group.waves[order]]
    for _ in range(_MOST_STEPS):
        wave = next((each for each in waves if each.view.can_run), None)
        if wave is None:
            break
        wave.advance()
    if any(each.view.status is not Status.DONE for each in waves):
        raise wl.Hang("the group did not end")
