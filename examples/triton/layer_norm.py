"""Layer normalisation of each row, computed in FP32 whatever the type of the data."""

import torch
import triton
import triton.language as tl


@triton.jit
def layer_norm_kernel(x, weight, bias, out, width, epsilon, BLOCK: tl.constexpr):
    columns = tl.arange(0, BLOCK)
    places, inside = tl.program_id(0) * width + columns, columns < width
    values = tl.load(x + places, inside, other=0).to(tl.float32)
    centred = tl.where(inside, values - tl.sum(values) / width, 0)
    normal = centred * tl.rsqrt(tl.sum(centred * centred) / width + epsilon)
    tl.store(
        out + places, normal * tl.load(weight + columns, inside) + tl.load(bias + columns, inside), inside
    )


def layer_norm(x, weight, bias, epsilon=1e-5):
    rows, width = x.shape
    out = torch.empty_like(x)
    layer_norm_kernel[(rows,)](x, weight, bias, out, width, epsilon, triton.next_power_of_2(width))
    return out


if __name__ == "__main__":
    x = torch.randn(256, 1000, device="cuda")
    weight, bias = torch.rand(2, 1000, device="cuda")
    expected = torch.nn.functional.layer_norm(x, [1000], weight, bias)
    torch.testing.assert_close(layer_norm(x, weight, bias), expected)
    print("layer norm matches PyTorch")
