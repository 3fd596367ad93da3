"""One point's launch, with everything that a worker on another machine needs."""

import dataclasses
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import numpy as np

from wavelane.chips import Chip
from wavelane.errors import Error, InputError
from wavelane.launches.arguments import parse_argument
from wavelane.launches.arrays import ArrayPlan, check_total_size
from wavelane.launches.kernels import check_count, on_device, type_mismatches
from wavelane.runtime import Gpu, Profile
from wavelane.sweeps.axes import Cell

Row = dict[str, Cell]
Values = Mapping[int, Any]  # the arguments that are not spelled out, by their index


@dataclass(frozen=True)
class Job:
    version: str
    chip: Chip
    code_object: bytes
    kernel: str
    groups: tuple[int, ...]
    group_size: tuple[int, ...]
    args: Sequence[str | None]
    seed: int
    keywords: Mapping[str, Any]

    def key(self, values_digest: str) -> str:
        """Equal for jobs that must give equal results."""
        settings = sorted((key, each.value, each.provenance) for key, each in self.chip.settings.items())
        described = vars(self) | {"chip": (self.chip.name, settings), "code_object": None}
        return hashlib.sha256(f"{described!a}{values_digest}".encode() + self.code_object).hexdigest()


def digest_of(values: Values) -> str:
    digest = hashlib.sha256()
    for index, value in values.items():
        if isinstance(value, np.ndarray):
            digest.update(repr((index, value.dtype, value.shape)).encode())
            digest.update(value.tobytes())
        else:
            digest.update(repr((index, type(value), value)).encode())
    return digest.hexdigest()


def measure(job: Job, values: Values) -> Row:
    """The columns that the launch decides."""
    try:
        return _columns(_profile(job, values))
    except Error as error:
        return failure(error)


def failure(cause: BaseException) -> Row:
    return {"error": str(cause) if isinstance(cause, Error) else f"{type(cause).__name__}: {cause}"}


def _profile(job: Job, values: Values) -> Profile:
    if (own := version("wavelane")) != job.version:
        raise InputError(f"the worker has wavelane {own}, and the sweep has {job.version}")
    gpu = Gpu(job.chip, threads=1)
    kernel = gpu.load(job.code_object)[job.kernel]
    planned = [
        values[index] if text is None else parse_argument(text, index, job.seed)
        for index, text in enumerate(job.args)
    ]
    check_count(kernel, planned)
    check_total_size([each for each in planned if isinstance(each, ArrayPlan)], gpu.chip)
    copies = {
        id(each): each.copy() for each in planned if isinstance(each, np.ndarray)
    }  # one given twice stays one
    args = [each.make() if isinstance(each, ArrayPlan) else copies.get(id(each), each) for each in planned]
    args = on_device(gpu, kernel, planned, args)
    profile = kernel.profile(job.groups, job.group_size, args, trace_cus=(), **job.keywords)
    return dataclasses.replace(profile, warnings=[*type_mismatches(kernel, args), *profile.warnings])


def _columns(profile: Profile) -> Row:
    return {
        "seconds": profile.seconds,
        "cycles": profile.cycles,
        "instructions": profile.instructions,
        "bottleneck": profile.bottleneck,
        "waves_per_simd": profile.occupancy.waves_per_simd,
        "vgprs": profile.occupancy.usage.vgprs,
        "lane_utilisation": profile.lane_utilisation,
        "sampling_error": profile.sampling.error if profile.sampling else None,
        "notes": "; ".join([*profile.warnings, *profile.notes]) or None,
        **{f"utilisation.{name}": share for name, share in profile.utilisation.items()},
        **{f"counters.{name}": count for name, count in profile.counters.items()},
    }
