"""A kernel's occupancy, with advice."""

from collections.abc import Iterator

from wavelane.binary import KernelInfo
from wavelane.chips import Chip, Placement, next_wave
from wavelane.occupancy import NextWave, Occupancy, Usage
from wavelane.runtime.geometry import work_items


def occupancy_of(kernel: KernelInfo, chip: Chip, usage: Usage) -> Occupancy:
    placement = Placement(chip, usage)
    fit, gain = placement.residency, next_wave(chip, usage)
    return Occupancy(
        kernel=kernel.demangled,
        gpu=chip.name,
        groups=fit.groups,
        waves_per_simd=fit.waves_per_simd,
        wave_slots=chip.hardware.simd.wave_slots,
        limiter=fit.limiter.value,
        usage=usage,
        limits={
            limiter.value: placement.waves_of(groups) for limiter, groups in placement.group_limits.items()
        },
        next_wave=gain,
        notes=(*_notes(kernel, usage, gain), *[f"{chip.caveat}."] * bool(chip.caveat)),
    )


def _notes(kernel: KernelInfo, usage: Usage, gain: NextWave | None) -> Iterator[str]:
    changed = {change.resource: change.to for change in gain.changes} if gain else {}
    sizes = {usage.group_size, changed.get("group_size", usage.group_size)}
    if kernel.required_group_size:
        if sizes != {required := work_items(kernel.required_group_size)}:
            yield f"As compiled, the kernel runs only in groups of {required:,}."
    elif max(sizes) > kernel.max_group_size:
        yield f"As compiled, the kernel runs only in groups of up to {kernel.max_group_size:,}."
    if kernel.descriptor.lds_size and "lds" in changed and changed.keys() & {"vgprs", "sgprs"}:
        yield "Clang pads register counts up to what static LDS allows, so less LDS may be enough."
    if usage.dynamic_vgprs:
        yield "Waves start with one block of VGPRs; what s_alloc_vgpr adds is not counted."
