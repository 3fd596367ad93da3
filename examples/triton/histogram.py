"""Atomics: the count, the total and the largest of the values that fall in each bin."""

import torch
import triton
import triton.language as tl

BLOCK = 256


@triton.jit
def histogram_kernel(bins, values, counts, totals, largest, length, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = places < length
    where, value = tl.load(bins + places, inside), tl.load(values + places, inside)
    tl.atomic_add(counts + where, 1, inside, sem="relaxed")
    tl.atomic_add(totals + where, value, inside, sem="relaxed")
    tl.atomic_max(largest + where, value, inside, sem="relaxed")


def histogram(bins, values, size):
    counts, totals, largest = (
        bins.new_zeros(size),
        values.new_zeros(size),
        values.new_full([size], -torch.inf),
    )
    histogram_kernel[(triton.cdiv(len(bins), BLOCK),)](
        bins, values, counts, totals, largest, len(bins), BLOCK
    )
    return counts, totals, largest


if __name__ == "__main__":
    bins, values = torch.randint(100, [50_000], device="cuda"), torch.randn(50_000, device="cuda")
    counts, _, _ = histogram(bins, values, 100)
    torch.testing.assert_close(counts, bins.bincount())
    print("the histogram matches PyTorch")
