"""From the launch options to a kernel and its arguments, ready to run."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wavelane.cli.arguments import parse_arguments, type_name
from wavelane.cli.arrays import ArrayPlan, check_total_size, fingerprint
from wavelane.cli.code_file import CodeFile, show_compiler_warnings
from wavelane.cli.options import CodeOptions, LaunchOptions
from wavelane.cli.saving import Save, checked_saves
from wavelane.cli.spelling import parse_bytes, parse_count, parse_dimensions, parse_pair
from wavelane.errors import InputError
from wavelane.report.arrays import ArraySummary, summarise
from wavelane.report.run import LaunchSummary
from wavelane.results import Progress
from wavelane.runtime import Gpu, Kernel, Module, Profile

_MOST_KERNELS_LISTED = 12
_POINTER_TO_SCALAR = re.compile(r"(?:(?:const|volatile|unsigned) )*u?(float|double|half|int)(?: const)? ?\*")
_ARRAY_TYPES = {"float": ("f32",), "double": ("f64",), "half": ("f16",), "int": ("i32", "u32")}


@dataclass(frozen=True)
class Launch:
    gpu: Gpu
    module: Module
    kernel: Kernel
    groups: tuple[int, ...]
    group_size: tuple[int, ...]
    args: list[Any]
    keywords: dict[str, Any]  # for `Kernel.run`
    saves: list[Save]
    fingerprints: dict[int, bytes]  # of the arrays before the kernel ran, by argument

    def summary(self) -> LaunchSummary:
        """With the arrays as they are now."""
        chip, build = self.gpu.chip, self.module.build
        return LaunchSummary(
            title=chip.title,
            target=chip.target.name,
            groups=self.groups,
            group_size=self.group_size,
            wave_size=self.kernel.wave_size,
            build=build.summary if build else None,
            arrays=[self._array_summary(index) for index in self.fingerprints],
            saved={save.name: save.argument for save in self.saves},
            notes=list(self._type_mismatches()),
        )

    def profile(self, progress: Callable[[Progress], None] | None, **keywords: Any) -> Profile:
        profile = self.kernel.profile(
            self.groups, self.group_size, self.args, progress=progress, **self.keywords, **keywords
        )
        return replace(profile, warnings=[*self._type_mismatches(), *profile.warnings])

    def _array_summary(self, index: int) -> ArraySummary:
        array, parameters = self.args[index], self.kernel.parameters
        return ArraySummary(
            argument=index,
            name=parameters[index].name if parameters else None,
            type=type_name(array.dtype),
            shape=array.shape,
            contents=summarise(array) if fingerprint(array) != self.fingerprints[index] else None,
        )

    def _type_mismatches(self) -> Iterator[str]:
        """A kernel sees only bytes, so NumPy's usual float64 given for a float* is nonsense but no fault."""
        for index, parameter in enumerate(self.kernel.parameters or ()):
            pointer = _POINTER_TO_SCALAR.match(parameter.type_name or "")
            if pointer and index in self.fingerprints:
                dtype = self.args[index].dtype
                is_raw = dtype.itemsize == 1 or dtype.kind in "cV"
                if not is_raw and type_name(dtype) not in _ARRAY_TYPES[pointer[1]]:
                    yield (
                        f"argument {index} holds {type_name(dtype)}, but the parameter is "
                        f"{parameter.type_name}; its bytes were passed unconverted"
                    )


def prepare(options: LaunchOptions) -> Launch:
    return plan(options)()


def plan(options: LaunchOptions) -> Callable[[], Launch]:
    """Whatever can be refused cheaply is refused before anything is compiled. The arrays are made later."""
    code = CodeFile(options)
    gpu = _gpu(code.chip, options)
    keywords = _keywords(options)
    arguments = parse_arguments(options.args or (), parse_count(options.seed or "0", "--seed"))
    check_total_size([each for each in arguments if isinstance(each, ArrayPlan)], gpu.chip)
    saves = checked_saves(options.saves or (), arguments)

    module = load_module(gpu, code, options)
    kernel = _only_kernel(module, code) if options.kernel is None else module[options.kernel]
    groups = _dimensions(options.groups, "--groups")
    group_size = _dimensions(options.group_size, "--group-size")
    _check_count(kernel, arguments)

    def make() -> Launch:
        args = [each.make() if isinstance(each, ArrayPlan) else each for each in arguments]
        fingerprints = {
            index: fingerprint(each) for index, each in enumerate(args) if isinstance(each, np.ndarray)
        }
        return Launch(gpu, module, kernel, groups, group_size, args, keywords, saves, fingerprints)

    return make


def _gpu(chip: str, options: LaunchOptions) -> Gpu:
    return Gpu(
        chip,
        threads=None if options.threads is None else parse_count(options.threads, "--threads", least=1),
        overrides=dict(parse_pair(text, "--set", "KEY=VALUE") for text in options.settings or ()),
        engine=options.engine or "auto",
    )


def _keywords(options: LaunchOptions) -> dict[str, Any]:
    keywords = {}
    if options.lds is not None:
        keywords["lds"] = parse_bytes(options.lds, "--lds")
    if options.stack is not None:
        keywords["stack"] = parse_bytes(options.stack, "--stack")
    if options.max_instructions is not None:
        keywords["max_instructions"] = parse_count(options.max_instructions, "--max-instructions")
    return keywords


def load_module(gpu: Gpu, code: CodeFile, options: CodeOptions) -> Module:
    if code.language is None:
        return gpu.load(code.path)
    module = gpu.compile(
        code.path, language=code.language, options=options.compiler_flags, compiler=options.compiler
    )
    if module.build:
        show_compiler_warnings(module.build)
    return module


def _only_kernel(module: Module, code: CodeFile) -> Kernel:
    kernels = list(module.kernels.values())
    if len(kernels) == 1:
        return kernels[0]
    if not kernels:
        raise InputError(f"{code.path} has no kernel")
    names = sorted({kernel.name for kernel in kernels})
    listed = ", ".join(names[:_MOST_KERNELS_LISTED]) + ", ..." * (len(names) > _MOST_KERNELS_LISTED)
    raise InputError(f"{code.path} has {len(kernels)} kernels; choose one with --kernel: {listed}")


def _dimensions(text: str | None, option: str) -> tuple[int, ...]:
    if text is None:
        raise InputError(f"the launch needs {option} X[,Y,Z]")
    return parse_dimensions(text, option)


def _check_count(kernel: Kernel, arguments: Sequence[object]) -> None:
    parameters = kernel.parameters
    if parameters is not None and len(parameters) != len(arguments):
        declared = (" ".join(filter(None, (each.type_name, each.name))) or "?" for each in parameters)
        raise InputError(
            f"{kernel.name}({', '.join(declared)}) takes {len(parameters)} "
            f"argument{'s' * (len(parameters) != 1)}, but got {len(arguments)}; give one --arg for each"
        )
