"""Refuses a chip whose model would not fit the host's memory."""

from wavelane.chips import Chip
from wavelane.chips.memory_sections import Tags
from wavelane.errors import InputError
from wavelane.native.structs import WORD_BYTES
from wavelane.timing.records.memory import Line

LARGEST_MODEL = 8 << 30
_BYTES_FOR_A_WAVE = 16 << 10


def require_room_for(chip: Chip) -> None:
    hardware, cus = chip.hardware, chip.cus
    simds, l2, last = cus * hardware.cu.simds, hardware.l2, hardware.infinity_cache
    arrays = min(cus, hardware.shader_engines * hardware.array_cache.per_engine) * bool(
        hardware.array_cache.size
    )
    needs = {
        "cus, cu.simds or simd.wave_slots": simds * hardware.simd.wave_slots * _BYTES_FOR_A_WAVE,
        "simd.vgpr_file": 2 * simds * hardware.simd.vgpr_file,
        "lds.per_cu": cus * hardware.lds.per_cu,
        "instruction_cache.size": cus * _bytes_for(hardware.instruction_cache, 1),
        "scalar_cache.size": cus * _bytes_for(hardware.scalar_cache, 1),
        "vector_cache.size": cus * _bytes_for(hardware.vector_cache, 1),
        "array_cache.size or its slices": arrays
        * _bytes_for(hardware.array_cache, hardware.array_cache.slices),
        "l2.size or its slices": _bytes_for(l2, l2.slices * (hardware.dies if l2.per_die else 1)),
        "infinity_cache.size or its slices": _bytes_for(last, last.slices),
    }
    if sum(needs.values()) > LARGEST_MODEL:
        raise InputError(
            f"the model of {chip.name} would need {sum(needs.values()) >> 30:,} GiB of memory, over the "
            f"limit of {LARGEST_MODEL >> 30} GiB; lower {max(needs, key=needs.__getitem__)}"
        )


def _bytes_for(cache: Tags, slices: int) -> int:
    return cache.size // cache.line * (Line.SIZE + 4 * WORD_BYTES) + slices * cache.misses * WORD_BYTES
