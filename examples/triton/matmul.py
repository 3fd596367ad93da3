"""A matrix product on the matrix cores, tuned for whichever chip runs it."""

import torch
import triton
import triton.language as tl


@triton.jit
def matmul_kernel(a, b, c, m, n, k, a_strides, b_strides, TILE: tl.constexpr, DEPTH: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    sums = tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, k, DEPTH):
        across, down = start + tl.arange(0, DEPTH)[None, :], start + tl.arange(0, DEPTH)[:, None]
        a_tile = tl.load(a + rows * a_strides[0] + across * a_strides[1], (rows < m) & (across < k), 0.0)
        b_tile = tl.load(b + down * b_strides[0] + columns * b_strides[1], (down < k) & (columns < n), 0.0)
        sums = tl.dot(a_tile, b_tile, sums)
    tl.store(c + rows * n + columns, sums, (rows < m) & (columns < n))


CONFIGURATIONS = [
    triton.Config({"TILE": tile, "DEPTH": depth}) for tile in (32, 64, 128) for depth in (32, 64)
]
tuned_kernel = triton.autotune(CONFIGURATIONS, key=["m", "n", "k"])(matmul_kernel)


def matmul(a, b, **tiling):
    """In FP32. Without TILE and DEPTH, the autotuner chooses them."""
    (m, k), n = a.shape, b.shape[1]
    c = torch.empty(m, n, device=a.device)

    def grid(chosen):
        return triton.cdiv(m, chosen["TILE"]), triton.cdiv(n, chosen["TILE"])

    kernel = matmul_kernel if tiling else tuned_kernel
    kernel[grid](a, b, c, m, n, k, a.stride(), b.stride(), **tiling)
    return c


if __name__ == "__main__":
    a, b = torch.randn(2, 512, 512, dtype=torch.float16).cuda()
    torch.testing.assert_close(matmul(a, b), a.float() @ b.float(), rtol=0, atol=1e-3)
    for configuration, (milliseconds, *_) in tuned_kernel.configs_timings.items():
        print(f"{configuration.kwargs}: {1e3 * milliseconds:.1f} us")
    print(f"{torch.cuda.get_device_name()} prefers {tuned_kernel.best_config.kwargs}")
