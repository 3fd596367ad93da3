"""Matrix products of many shapes and types."""

import torch
import triton
import triton.language as tl

from tools.triton_cases.draw import FLOATS, FP8, Comparison, Draw

_SIDES = (16, 32, 64)
_ERROR_IN_ULPS = 8
_FP8_ERROR = 2.0**-13  # FP8 units keep fewer bits of a sum than the result has


@triton.jit
def _dot(a, b, c, a_strides, b_strides, steps, M: tl.constexpr, N: tl.constexpr, K: tl.constexpr):
    rows, columns = tl.arange(0, M)[:, None], tl.arange(0, N)[None, :]
    sums = tl.load(c + rows * N + columns)
    for step in range(steps):
        depths = step * K + tl.arange(0, K)
        a_tile = tl.load(a + rows * a_strides[0] + depths[None, :] * a_strides[1])
        b_tile = tl.load(b + depths[:, None] * b_strides[0] + columns * b_strides[1])
        # Otherwise gfx942 would cut singles to 19 bits.
        sums = tl.dot(a_tile, b_tile, sums, input_precision="ieee", out_dtype=c.dtype.element_ty)
    tl.store(c + rows * N + columns, sums)


def dot(draw: Draw) -> Comparison:
    dtype = draw.choice("dtype", (*FLOATS, *FLOATS[:2], torch.int8, *FP8))
    m, n = draw.choice("m", (4, *_SIDES)), draw.choice("n", _SIDES)
    k, steps = draw.choice("k", _SIDES), draw.choice("steps", (1, 2, 3))
    a, b = _operand(draw, "a", (m, k * steps), dtype), _operand(draw, "b", (k * steps, n), dtype)
    sum_type = {torch.int8: torch.int32, torch.float64: torch.float64}.get(dtype, torch.float32)
    c = draw.whole((m, n), sum_type, -100, 100)
    expected = a.double() @ b.double() + c
    magnitude = a.double().abs() @ b.double().abs() + c.abs()
    _dot[(1,)](a, b, c, a.stride(), b.stride(), steps, m, n, k, num_warps=draw.choice("waves", (2, 4, 8)))
    return Comparison(c, expected, sum_error(dtype) * magnitude)


def sum_error(dtype: torch.dtype) -> float:
    """What is allowed in a sum of products of this type, as a share of the sum of their magnitudes."""
    if not dtype.is_floating_point:
        return 0.0
    if dtype in FP8:
        return _FP8_ERROR
    return _ERROR_IN_ULPS * torch.finfo(torch.promote_types(dtype, torch.float32)).eps


def _operand(draw: Draw, name: str, shape: tuple[int, int], dtype: torch.dtype) -> torch.Tensor:
    if draw.choice(f"{name} transposed", (False, True)):
        return draw.values(shape[::-1], dtype).T
    return draw.values(shape, dtype)
