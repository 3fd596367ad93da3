"""Causal flash attention. The softmax is rescaled as each tile of keys arrives, so no scores are stored."""

import torch
import triton
import triton.language as tl

TILE = 64


@triton.jit
def attention_kernel(q, k, v, out, length, scale, WIDTH: tl.constexpr, TILE: tl.constexpr):
    head = tl.program_id(1) * length * WIDTH
    rows, features = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None], tl.arange(0, WIDTH)[None, :]
    queries = tl.load(q + head + rows * WIDTH + features, rows < length, other=0.0)
    highest = tl.full((TILE, 1), -float("inf"), tl.float32)
    total, sums = tl.zeros((TILE, 1), tl.float32), tl.zeros((TILE, WIDTH), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * TILE, TILE):
        others = start + tl.arange(0, TILE)
        places, inside = head + others[:, None] * WIDTH + features, others[:, None] < length
        scores = tl.dot(queries, tl.load(k + places, inside, other=0.0).T) * scale
        scores = tl.where(others[None, :] <= rows, scores, -float("inf"))
        new_highest = tl.maximum(highest, tl.max(scores, axis=1, keep_dims=True))
        weights, shrinkage = tl.exp(scores - new_highest), tl.exp(highest - new_highest)
        total = total * shrinkage + tl.sum(weights, axis=1, keep_dims=True)
        sums = tl.dot(weights.to(queries.dtype), tl.load(v + places, inside, other=0.0), sums * shrinkage)
        highest = new_highest
    tl.store(out + head + rows * WIDTH + features, sums / total, rows < length)


def attention(q, k, v):
    heads, length, width = q.shape
    out = torch.empty_like(q)
    attention_kernel[triton.cdiv(length, TILE), heads](q, k, v, out, length, width**-0.5, width, TILE)
    return out


if __name__ == "__main__":
    q, k, v = torch.randn(3, 4, 300, 64, dtype=torch.float16, device="cuda")
    expected = torch.nn.functional.scaled_dot_product_attention(
        q.float(), k.float(), v.float(), is_causal=True
    )
    torch.testing.assert_close(attention(q, k, v).float(), expected, rtol=0, atol=2e-3)
    print("attention matches PyTorch")
