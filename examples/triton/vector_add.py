"""wavelane exec --gpu mi300x --profile -- python examples/triton/vector_add.py"""

import torch
import triton
import triton.language as tl

BLOCK = 1024


@triton.jit
def add_kernel(x, y, out, length, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = places < length
    tl.store(out + places, tl.load(x + places, inside) + tl.load(y + places, inside), inside)


def add(x, y):
    out = torch.empty_like(x)
    add_kernel[(triton.cdiv(len(x), BLOCK),)](x, y, out, len(x), BLOCK)
    return out


if __name__ == "__main__":
    x, y = torch.rand(2, 1 << 20, device="cuda")
    torch.testing.assert_close(add(x, y), x + y)
    milliseconds = triton.testing.do_bench(lambda: add(x, y))
    print(f"{torch.cuda.get_device_name()}: {3 * x.nbytes / milliseconds / 1e6:.0f} GB/s")
