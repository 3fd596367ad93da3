"""From the options of `wavelane occupancy` to its report."""

import dataclasses
from collections.abc import Sequence

from wavelane.binary import ParameterKind
from wavelane.cli.code_file import CodeFile
from wavelane.cli.launch import load_module
from wavelane.cli.options import OccupancyOptions
from wavelane.errors import InputError
from wavelane.launches.spelling import parse_bytes, parse_dimensions, parse_pair
from wavelane.report.occupancy import KernelOccupancy, OccupancyReport
from wavelane.runtime import Gpu, Kernel

_USUAL_GROUP_SIZE = 256
_LOCAL_ALIGNMENT = 16


def survey(options: OccupancyOptions) -> OccupancyReport:
    code = CodeFile(options)
    overrides = dict(parse_pair(text, "--set", "KEY=VALUE") for text in options.settings or ())
    gpu = Gpu(code.chip, overrides=overrides)
    group_size = None if options.group_size is None else parse_dimensions(options.group_size, "--group-size")
    lds = 0 if options.lds is None else parse_bytes(options.lds, "--lds")
    local_sizes = _local_sizes(options.args or ())

    module = load_module(gpu, code, options)
    kernels = list(module.kernels.values()) if options.kernel is None else [module[options.kernel]]
    if not kernels:
        raise InputError(f"{code.path} has no kernel")
    entries = [_entry(kernel, group_size, lds, local_sizes) for kernel in kernels]
    return OccupancyReport(gpu.chip.name, gpu.chip.title, gpu.chip.target.name, entries)


def _entry(
    kernel: Kernel, given_size: tuple[int, ...] | None, lds: int, local_sizes: Sequence[int]
) -> KernelOccupancy:
    known_size = given_size or kernel.required_group_size
    group_size = known_size or min(_USUAL_GROUP_SIZE, kernel.max_group_size)
    occupancy = kernel.occupancy(group_size, lds)
    notes = [] if known_size else ["The group size is assumed; give yours with --group-size."]

    pointers = [each for each in kernel.parameters or () if each.kind is ParameterKind.LOCAL]
    if len(local_sizes) < len(pointers):
        notes.append("The LDS of a `local` pointer is counted only if given, with --arg local:BYTES.")
    end = occupancy.usage.lds
    for pointer, size in zip(pointers, local_sizes, strict=False):
        end += -end % (pointer.pointee_align or _LOCAL_ALIGNMENT) + size
    if end > occupancy.usage.lds:
        occupancy = kernel.occupancy(group_size, lds + end - occupancy.usage.lds)

    occupancy = dataclasses.replace(occupancy, notes=(*occupancy.notes, *notes))
    return KernelOccupancy(kernel.symbol, occupancy, is_group_size_assumed=not known_size)


def _local_sizes(args: Sequence[str]) -> list[int]:
    """The other arguments are left unread, so that their files need not exist."""
    parts = (text.partition(":") for text in args)
    return [
        parse_bytes(size.strip(), "the size of a local") for kind, _, size in parts if kind.strip() == "local"
    ]
