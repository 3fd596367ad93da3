"""Chooses a launch's kernel, and holds its arguments against its parameters."""

import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from wavelane.binary import ParameterKind
from wavelane.errors import InputError
from wavelane.launches.arguments import naming_argument, type_name
from wavelane.launches.arrays import ArrayPlan
from wavelane.launches.objects import maker_of
from wavelane.runtime import Gpu, Kernel, Module
from wavelane.runtime.images.image import declared_kind

_MOST_KERNELS_LISTED = 12
_POINTER_TO_SCALAR = re.compile(r"(?:(?:const|volatile|unsigned) )*u?(float|double|half|int)(?: const)? ?\*")
_ARRAY_TYPES = {"float": ("f32",), "double": ("f64",), "half": ("f16",), "int": ("i32", "u32")}


def only_kernel(module: Module, path: Path) -> Kernel:
    kernels = list(module.kernels.values())
    if len(kernels) == 1:
        return kernels[0]
    if not kernels:
        raise InputError(f"{path} has no kernel")
    names = sorted({kernel.name for kernel in kernels})
    listed = ", ".join(names[:_MOST_KERNELS_LISTED]) + ", ..." * (len(names) > _MOST_KERNELS_LISTED)
    raise InputError(f"{path} has {len(kernels)} kernels; choose one with --kernel: {listed}")


def check_count(kernel: Kernel, arguments: Sequence[object]) -> None:
    parameters = kernel.parameters
    if parameters is not None and len(parameters) != len(arguments):
        declared = (" ".join(filter(None, (each.type_name, each.name))) or "?" for each in parameters)
        raise InputError(
            f"{kernel.name}({', '.join(declared)}) takes {len(parameters)} "
            f"argument{'s' * (len(parameters) != 1)}, but got {len(arguments)}; give one --arg for each"
        )


def on_device(gpu: Gpu, kernel: Kernel, planned: Sequence[object], values: Sequence[Any]) -> list[Any]:
    """An array becomes an image or a tree where its plan says so, or where the kernel takes an image."""
    args = list(values)
    for index, (plan, parameter) in enumerate(itertools.zip_longest(planned, kernel.parameters or ())):
        maker = plan.maker if isinstance(plan, ArrayPlan) else None
        if parameter and parameter.kind is ParameterKind.IMAGE:
            maker = maker or maker_of("image", "")
        if maker and isinstance(args[index], np.ndarray):
            with naming_argument(index):
                args[index] = maker(
                    gpu, args[index], declared_kind(parameter.type_name if parameter else None)
                )
    return args


def type_mismatches(kernel: Kernel, args: Sequence[object]) -> Iterator[str]:
    """A kernel sees only bytes, so NumPy's usual float64 given for a float* is nonsense but no fault."""
    for index, (parameter, array) in enumerate(zip(kernel.parameters or (), args, strict=False)):
        pointer = _POINTER_TO_SCALAR.match(parameter.type_name or "")
        if pointer and isinstance(array, np.ndarray):
            is_raw = array.dtype.itemsize == 1 or array.dtype.kind in "cV"
            if not is_raw and type_name(array.dtype) not in _ARRAY_TYPES[pointer[1]]:
                yield (
                    f"argument {index} holds {type_name(array.dtype)}, but the parameter is "
                    f"{parameter.type_name}; its bytes were passed unconverted"
                )
