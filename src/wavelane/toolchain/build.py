"""What a compilation produced."""

from collections.abc import Mapping
from dataclasses import dataclass, field

NONE = "none"
BUILT_IN = "built-in"


@dataclass(frozen=True)
class Build:
    code_object: bytes
    warnings: str
    compiler: str
    # The folder that each came from, "built-in" or "none".
    libraries: str = NONE
    headers: str = NONE
    sources: Mapping[str, bytes] = field(default_factory=dict, compare=False)  # by their names in line tables

    @property
    def summary(self) -> str:
        return f"compiled by {self.compiler}; headers: {self.headers}; device libraries: {self.libraries}"

    def __repr__(self) -> str:
        return f"<Build of {len(self.code_object)} bytes, {self.summary}>"
