"""Triton's kernels, compiled ahead of time. Importing this needs Triton, but not PyTorch."""

from typing import Any

import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

import wavelane as wl
from benchmarks.suite.work import Work, generator

_SCRATCH_POINTERS = [None, None]


@triton.jit
def _attention(q, k, v, output, length, TILE: tl.constexpr, WIDTH: tl.constexpr):  # noqa: N803
    tile = tl.arange(0, TILE)[:, None] * WIDTH + tl.arange(0, WIDTH)[None, :]
    head = tl.program_id(1) * length * WIDTH
    own = head + tl.program_id(0) * TILE * WIDTH + tile
    queries = tl.load(q + own)
    largest, total = tl.full((TILE,), -float("inf"), tl.float32), tl.zeros((TILE,), tl.float32)
    sums = tl.zeros((TILE, WIDTH), tl.float32)
    for start in range(0, length, TILE):
        places = head + start * WIDTH + tile
        scores = tl.dot(queries, tl.trans(tl.load(k + places))) * WIDTH**-0.5
        new_largest = tl.maximum(largest, tl.max(scores, 1))
        weights, shrink = tl.exp(scores - new_largest[:, None]), tl.exp(largest - new_largest)
        largest, total = new_largest, total * shrink + tl.sum(weights, 1)
        sums = tl.dot(weights.to(tl.float16), tl.load(v + places), sums * shrink[:, None])
    tl.store(output + own, sums / total[:, None])


@triton.jit
def _matmul(a, b, c, side, TILE: tl.constexpr, DEPTH: tl.constexpr):  # noqa: N803
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    sums = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, side, DEPTH):
        depths = start + tl.arange(0, DEPTH)
        from_a = tl.load(a + rows * side + depths[None, :], depths[None, :] < side, other=0.0)
        from_b = tl.load(b + depths[:, None] * side + columns, depths[:, None] < side, other=0.0)
        sums = tl.dot(from_a, from_b, sums)
    tl.store(c + rows * side + columns, sums.to(tl.float16))


def _launch(
    gpu: wl.Gpu, function: Any, signature: str, constants: dict[str, int], arguments: list[Any]
) -> dict[str, Any]:
    """All arguments are declared multiples of 16, as Triton's launcher would find them."""
    target = gpu.chip.target
    types = dict(zip(function.arg_names, signature.split() + ["constexpr"] * len(constants), strict=True))
    aligned = {(index,): [["tt.divisibility", 16]] for index in range(len(arguments))}
    source = ASTSource(function, types, constants, aligned)
    compiled = triton.compile(source, GPUTarget("hip", target.name, target.default_wave_size))
    return {
        "kernel": gpu.load(compiled.asm["hsaco"])[compiled.metadata.name],
        "group_size": compiled.metadata.num_warps * target.default_wave_size,
        "arguments": arguments + _SCRATCH_POINTERS,
        "lds": compiled.metadata.shared,
    }


def attention(gpu: wl.Gpu, scale: float) -> Work:
    heads, length, tile, width = max(1, round(8 * scale)), 256, 64, 64
    q, k, v = generator().standard_normal((3, heads, length, width)).astype(np.float16)
    output = np.zeros(q.shape, np.float32)

    def expected() -> np.ndarray:
        weights = np.exp(q.astype(float) @ k.transpose(0, 2, 1) / np.sqrt(width))
        return weights @ v / weights.sum(axis=2, keepdims=True)

    signature, arguments = "*fp16 *fp16 *fp16 *fp32 i32", [q, k, v, output, np.int32(length)]
    launch = _launch(gpu, _attention, signature, {"TILE": tile, "WIDTH": width}, arguments)
    return Work(groups=(length // tile, heads), output=output, expected=expected, tolerance=2e-3, **launch)


def matmul(gpu: wl.Gpu, side: int) -> Work:
    tile = 128
    a, b = (generator().standard_normal((2, side, side), np.float32) / 4).astype(np.float16)
    c = np.zeros((side, side), np.float16)
    constants, arguments = {"TILE": tile, "DEPTH": 64}, [a, b, c, np.int32(side)]
    launch = _launch(gpu, _matmul, "*fp16 *fp16 *fp16 i32", constants, arguments)

    def expected() -> np.ndarray:
        return a.astype(np.float32) @ b.astype(np.float32)

    return Work(groups=(side // tile,) * 2, output=c, expected=expected, tolerance=2e-3, **launch)
