"""From the launch options to a kernel and its arguments, ready to run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wavelane.cli.code_file import CodeFile, show_compiler_warnings
from wavelane.cli.options import CodeOptions, LaunchOptions
from wavelane.cli.sampling import suggesting_sampling
from wavelane.cli.saving import Save, checked_saves
from wavelane.errors import InputError
from wavelane.launches.arguments import parse_arguments, type_name
from wavelane.launches.arrays import ArrayPlan, check_total_size, fingerprint
from wavelane.launches.kernels import check_count, on_device, only_kernel, type_mismatches
from wavelane.launches.spelling import parse_bytes, parse_count, parse_dimensions, parse_pair
from wavelane.report.arrays import ArraySummary, summarise
from wavelane.report.run import LaunchSummary
from wavelane.results import Progress
from wavelane.runtime import Gpu, Image, Kernel, Module, Profile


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

    def contents(self, index: int) -> NDArray[Any]:
        """Of an array or an image, as it is now."""
        argument = self.args[index]
        return argument.numpy() if isinstance(argument, Image) else np.asarray(argument)

    def summary(self, *, has_saved: bool = True) -> LaunchSummary:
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
            saved={save.name: save.argument for save in self.saves if has_saved},
            notes=list(type_mismatches(self.kernel, self.args)),
        )

    def profile(self, progress: Callable[[Progress], None] | None, **keywords: Any) -> Profile:
        if not keywords.get("sample"):
            progress = suggesting_sampling(progress)
        profile = self.kernel.profile(
            self.groups, self.group_size, self.args, progress=progress, **self.keywords, **keywords
        )
        return replace(profile, warnings=[*type_mismatches(self.kernel, self.args), *profile.warnings])

    def _array_summary(self, index: int) -> ArraySummary:
        array, parameters = self.contents(index), self.kernel.parameters
        return ArraySummary(
            argument=index,
            name=parameters[index].name if parameters else None,
            type=type_name(array.dtype),
            shape=array.shape,
            contents=summarise(array) if fingerprint(array) != self.fingerprints[index] else None,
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
    kernel = only_kernel(module, code.path) if options.kernel is None else module[options.kernel]
    groups = _dimensions(options.groups, "--groups")
    group_size = _dimensions(options.group_size, "--group-size")
    check_count(kernel, arguments)

    def make() -> Launch:
        args: list[Any] = [each.make() if isinstance(each, ArrayPlan) else each for each in arguments]
        given = on_device(gpu, kernel, arguments, args)
        fingerprints = {
            index: fingerprint(args[index])
            for index, each in enumerate(given)
            if isinstance(each, np.ndarray | Image)
        }
        return Launch(gpu, module, kernel, groups, group_size, given, keywords, saves, fingerprints)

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


def _dimensions(text: str | None, option: str) -> tuple[int, ...]:
    if text is None:
        raise InputError(f"the launch needs {option} X[,Y,Z]")
    return parse_dimensions(text, option)
