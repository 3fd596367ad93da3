"""Triton kernels, and their compilation ahead of time. Importing this needs Triton, but no GPU or PyTorch."""

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource

from wavelane.isa import TARGETS


@triton.jit
def matmul(a, b, c, m, n, k, TILE_M: tl.constexpr, TILE_N: tl.constexpr, TILE_K: tl.constexpr):  # noqa: N803
    rows = tl.program_id(0) * TILE_M + tl.arange(0, TILE_M)[:, None]
    columns = tl.program_id(1) * TILE_N + tl.arange(0, TILE_N)[None, :]
    sums = tl.zeros((TILE_M, TILE_N), c.dtype.element_ty)
    for start in range(0, k, TILE_K):
        depths = start + tl.arange(0, TILE_K)
        a_tile = tl.load(a + rows * k + depths[None, :], (rows < m) & (depths[None, :] < k), other=0.0)
        b_tile = tl.load(b + depths[:, None] * n + columns, (depths[:, None] < k) & (columns < n), other=0.0)
        sums = tl.dot(a_tile, b_tile, sums, out_dtype=c.dtype.element_ty)
    tl.store(c + rows * n + columns, sums, (rows < m) & (columns < n))


@triton.jit
def softmax(source, result, length, BLOCK: tl.constexpr):  # noqa: N803
    columns = tl.arange(0, BLOCK)
    places, inside = tl.program_id(0) * length + columns, columns < length
    row = tl.load(source + places, inside, other=-float("inf"))
    powers = tl.exp(row - tl.max(row))
    tl.store(result + places, powers / tl.sum(powers), inside)


@triton.jit
def scaled_matmul(a, a_scales, b, b_scales, c, SIDE: tl.constexpr, DEPTH: tl.constexpr):  # noqa: N803
    """FP8 matrices, with a power of two for each 32 elements along k."""
    sides, depths, blocks = tl.arange(0, SIDE), tl.arange(0, DEPTH), tl.arange(0, DEPTH // 32)
    scale_places = sides[:, None] * (DEPTH // 32) + blocks[None, :]
    a_tile = tl.load(a + sides[:, None] * DEPTH + depths[None, :])
    b_tile = tl.load(b + depths[:, None] * SIDE + sides[None, :])
    sums = tl.dot_scaled(
        a_tile, tl.load(a_scales + scale_places), "e4m3", b_tile, tl.load(b_scales + scale_places), "e4m3"
    )
    tl.store(c + sides[:, None] * SIDE + sides[None, :], sums)


def launch(gpu, target, function, signature, constants, groups, args, **options):
    """Compile `function` and run its code object. `signature` gives Triton's type for each of `args`.

    Arrays, and numbers that are multiples of 16, are declared so, as Triton's own launcher would.
    """
    wave_size = TARGETS[target].default_wave_size
    types = dict(zip(function.arg_names, signature.split() + ["constexpr"] * len(constants), strict=True))
    aligned = [index for index, arg in enumerate(args) if arg.ndim or arg % 16 == 0]
    source = ASTSource(function, types, constants, {(index,): [["tt.divisibility", 16]] for index in aligned})
    compiled = triton.compile(source, GPUTarget("hip", target, wave_size), options)
    kernel = gpu.load(compiled.asm["hsaco"])[compiled.metadata.name]
    scratch_pointers = [None, None]
    group_size = compiled.metadata.num_warps * wave_size
    return kernel.run(groups, group_size, [*args, *scratch_pointers], lds=compiled.metadata.shared)
