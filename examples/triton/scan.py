"""Running sums along each row, a block at a time."""

import torch
import triton
import triton.language as tl


@triton.jit
def scan_kernel(x, out, width, BLOCK: tl.constexpr):
    row = tl.program_id(0) * width
    carried = tl.zeros((), out.dtype.element_ty)
    for start in range(0, width, BLOCK):
        columns = start + tl.arange(0, BLOCK)
        values = tl.load(x + row + columns, columns < width, other=0)
        tl.store(out + row + columns, carried + tl.cumsum(values), columns < width)
        carried += tl.sum(values)


def scan(x):
    rows, width = x.shape
    out = torch.empty_like(x)
    scan_kernel[(rows,)](x, out, width, BLOCK=512)
    return out


if __name__ == "__main__":
    x = torch.randint(1000, (64, 5000), dtype=torch.int32, device="cuda")
    torch.testing.assert_close(scan(x), x.cumsum(dim=1, dtype=torch.int32))
    print("the scan matches PyTorch")
