"""A GPU model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from wavelane.chips.schema import KEYS, Hardware, assemble
from wavelane.chips.settings import Setting, size_text
from wavelane.isa.targets import Target


@dataclass(frozen=True)
class Chip:
    name: str
    target: Target
    hardware: Hardware = field(repr=False)  # every parameter, by section
    settings: Mapping[str, Setting] = field(repr=False, compare=False)

    @property
    def title(self) -> str:
        return self.hardware.title

    @property
    def architecture(self) -> str:
        return self.hardware.architecture

    @property
    def clock_mhz(self) -> float:
        return self.hardware.clock_mhz

    @property
    def cus(self) -> int:
        return self.hardware.cus

    @property
    def max_group_size(self) -> int:
        return self.hardware.group.max_size

    @property
    def max_lds_per_group(self) -> int:
        return self.hardware.lds.per_group

    @property
    def lds_granule(self) -> int:
        return self.hardware.lds.granule

    @property
    def memory_bytes(self) -> int:
        return self.hardware.memory.capacity

    @property
    def caveat(self) -> str:
        """What every output has to say, if anything."""
        if not self.hardware.what_if:
            return ""
        what = f"{self.name} is a what-if on the block's structure"
        return f"{what}: it runs AMD code, and predicts no NVIDIA card"

    def with_values(self, values: Mapping[str, object]) -> "Chip":
        """For experiments, whose values may lie beyond what a chip file allows."""
        hardware = assemble({key: setting.value for key, setting in self.settings.items()} | dict(values))
        return replace(self, hardware=hardware)

    def parameters(self) -> list[Setting]:
        """Each value as a chip file or an override would write it, so a size is text such as "64KiB"."""
        return [_as_written(self.settings[key]) for key in KEYS]


def _as_written(setting: Setting) -> Setting:
    if KEYS[setting.key].is_size and isinstance(setting.value, int):
        return setting._replace(value=size_text(setting.value))
    return setting
