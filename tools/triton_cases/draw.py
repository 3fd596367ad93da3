"""The random choices of one case."""

import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch

INTEGERS = (torch.int8, torch.uint8, torch.int16, torch.int32, torch.int64)
FLOATS = (torch.float16, torch.bfloat16, torch.float32, torch.float64)
FP8 = (torch.float8_e4m3fn, torch.float8_e5m2, torch.float8_e4m3fnuz, torch.float8_e5m2fnuz)


class Comparison(NamedTuple):
    actual: torch.Tensor
    expected: torch.Tensor
    tolerance: torch.Tensor | float = 0.0  # absolute, for each element


class Draw:
    def __init__(self, seed: int) -> None:
        self._random, self._generator = random.Random(seed), torch.Generator().manual_seed(seed)
        self.choices: dict[str, Any] = {}

    def choice(self, name: str, options: Sequence[Any]) -> Any:
        self.choices[name] = self._random.choice(options)
        return self.choices[name]

    def waves(self) -> int:
        return self.choice("waves", (1, 2, 4, 8))

    def whole(self, shape: Sequence[int], dtype: torch.dtype, low: int, high: int) -> torch.Tensor:
        """Sums of small whole numbers are exact in any order. `high` is included."""
        low = low if dtype.is_signed else max(low, 0)
        return torch.randint(low, high + 1, shape, generator=self._generator).to(dtype)

    def values(self, shape: Sequence[int], dtype: torch.dtype) -> torch.Tensor:
        """Integers over their whole range, and floats around zero."""
        if dtype.is_floating_point:
            return (4 * torch.randn(shape, generator=self._generator, dtype=torch.float64)).to(dtype)
        limits = torch.iinfo(dtype)
        return torch.randint(limits.min, limits.max, shape, generator=self._generator, dtype=dtype)

    def mask(self, shape: Sequence[int]) -> torch.Tensor:
        share = self.choice("enabled", (0.1, 0.5, 0.9))
        return torch.rand(shape, generator=self._generator) < share
