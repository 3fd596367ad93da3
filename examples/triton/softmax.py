"""The softmax of each row. A group holds a whole row in its registers."""

import torch
import triton
import triton.language as tl


@triton.jit
def softmax_kernel(x, out, row_stride, width, BLOCK: tl.constexpr):
    row, columns = tl.program_id(0), tl.arange(0, BLOCK)
    values = tl.load(x + row * row_stride + columns, columns < width, other=-float("inf"))
    powers = tl.exp(values - tl.max(values))
    tl.store(out + row * width + columns, powers / tl.sum(powers), columns < width)


def softmax(x):
    rows, width = x.shape
    out = x.new_empty(rows, width)
    softmax_kernel[(rows,)](x, out, x.stride(0), width, triton.next_power_of_2(width))
    return out


if __name__ == "__main__":
    x = torch.randn(512, 781, device="cuda")
    torch.testing.assert_close(softmax(x), x.softmax(dim=1))
    print("softmax matches PyTorch")
