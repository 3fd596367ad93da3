"""The kernels in examples/triton, at sizes that do not fill their last tile."""

import functools
from collections.abc import Callable

import torch
from torch.nn import functional

from examples.triton import attention, histogram, layer_norm, matmul, scan, softmax, vector_add
from tools.triton_cases.dots import sum_error
from tools.triton_cases.draw import Comparison, Draw


def _vector_add(draw: Draw) -> Comparison:
    x, y = draw.values([2, 5001], torch.float32)
    return Comparison(vector_add.add(x, y), x + y)


def _softmax(draw: Draw) -> Comparison:
    x = draw.values([9, 800], torch.float32)[:, :781]
    expected = x.double().softmax(dim=1)
    return Comparison(softmax.softmax(x), expected, 1e-5 * expected)


def _layer_norm(draw: Draw) -> Comparison:
    x, (weight, bias) = draw.values([9, 1000], torch.float32), draw.values([2, 1000], torch.float32)
    expected = functional.layer_norm(x.double(), [1000], weight.double(), bias.double())
    return Comparison(layer_norm.layer_norm(x, weight, bias), expected, 1e-5)


def _matmul(dtype: torch.dtype, draw: Draw) -> Comparison:
    a, b = draw.values([100, 208], dtype), draw.values([80, 208], dtype).T
    tolerance = sum_error(dtype) * (a.double().abs() @ b.double().abs())
    return Comparison(matmul.matmul(a, b, TILE=64, DEPTH=64), a.double() @ b.double(), tolerance)


def _histogram(draw: Draw) -> Comparison:
    bins, values = draw.whole([3000], torch.int64, 0, 49), draw.whole([3000], torch.float32, -999, 999)
    expected = [
        bins.bincount(),
        bins.bincount(values),
        torch.zeros(50).scatter_reduce(0, bins, values, "amax", include_self=False),
    ]
    return Comparison(torch.stack(histogram.histogram(bins, values, 50)), torch.stack(expected))


def _scan(draw: Draw) -> Comparison:
    x = draw.values([5, 1300], torch.int32)
    return Comparison(scan.scan(x), x.cumsum(dim=1, dtype=torch.int32))


def _attention(draw: Draw) -> Comparison:
    q, k, v = draw.values([3, 2, 150, 64], torch.float16) / 4
    expected = functional.scaled_dot_product_attention(q.double(), k.double(), v.double(), is_causal=True)
    return Comparison(attention.attention(q, k, v), expected, 2e-3)


_MATMUL_TYPES = {
    "fp16": torch.float16,
    "bf16": torch.bfloat16,
    "e4m3": torch.float8_e4m3fn,
    "e5m2": torch.float8_e5m2,
    "e4m3fnuz": torch.float8_e4m3fnuz,
}
KERNELS: dict[str, Callable[[Draw], Comparison]] = {
    "vector_add": _vector_add,
    "softmax": _softmax,
    "layer_norm": _layer_norm,
    **{f"matmul_{name}": functools.partial(_matmul, dtype) for name, dtype in _MATMUL_TYPES.items()},
    "histogram": _histogram,
    "scan": _scan,
    "attention": _attention,
}
