"""Cases in which each element goes its own way: arithmetic, casts and masks."""

import torch
import triton
import triton.language as tl

from tools.triton_cases.draw import FLOATS, FP8, INTEGERS, Comparison, Draw

_BLOCKS = (32, 128, 512, 1024)
_FOR_ALL = {
    "add": torch.add,
    "subtract": torch.sub,
    "multiply": torch.mul,
    "maximum": torch.maximum,
    "select": lambda x, y: torch.where(x < y, x, -y),
}
_FOR_INTEGERS = {
    "quotient": lambda x, y: torch.div(x, y, rounding_mode="trunc"),
    "remainder": torch.fmod,
    "bits": lambda x, y: (x & y) ^ (x | ~y),
    "shift": lambda x, y: (x >> (y & 7)) + (x << (y & 3)),
}
_APPROXIMATE = {
    "divide": torch.div,
    "exp": lambda x, y: torch.exp(x),
    "log": lambda x, y: torch.log(x.abs()),
    "sqrt": lambda x, y: torch.sqrt(x.abs()),
    "sin": lambda x, y: torch.sin(x),
}
# exp(x) is 2^(x log2(e)), which magnifies the rounding of the product by x.
_MOST_ULPS = 16


@triton.jit
def _operate(x, y, OPERATION: tl.constexpr):
    if OPERATION == "add":
        return x + y
    elif OPERATION == "subtract":
        return x - y
    elif OPERATION == "multiply":
        return x * y
    elif OPERATION == "maximum":
        return tl.maximum(x, y)
    elif OPERATION == "select":
        return tl.where(x < y, x, -y)
    elif OPERATION == "quotient":
        return x // y
    elif OPERATION == "remainder":
        return x % y
    elif OPERATION == "bits":
        return (x & y) ^ (x | ~y)
    elif OPERATION == "shift":
        return (x >> (y & 7)) + (x << (y & 3))
    elif OPERATION == "divide":
        return x / y
    elif OPERATION == "exp":
        return tl.exp(x)
    elif OPERATION == "log":
        return tl.log(tl.abs(x))
    elif OPERATION == "sqrt":
        return tl.sqrt(tl.abs(x))
    else:
        return tl.sin(x)


@triton.jit
def _arithmetic(x, y, out, length, OPERATION: tl.constexpr, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    inside = places < length
    result = _operate(tl.load(x + places, inside, other=1), tl.load(y + places, inside, other=1), OPERATION)
    tl.store(out + places, result, inside)


def arithmetic(draw: Draw) -> Comparison:
    dtype = draw.choice("dtype", INTEGERS + FLOATS)
    operations = _FOR_ALL | (
        _FOR_INTEGERS if dtype in INTEGERS else _APPROXIMATE if dtype.itemsize > 2 else {}
    )
    name, block = draw.choice("operation", list(operations)), draw.choice("block", _BLOCKS)
    length = draw.choice("length", range(1, 3000))
    x, y = draw.values([length], dtype), draw.values([length], dtype)
    if name in ("quotient", "remainder"):
        y = y >> draw.choice("narrowing", range(8 * dtype.itemsize - 2))
        y[(y == 0) | (y == -1)] = 3
    out = torch.empty_like(x)
    _arithmetic[(triton.cdiv(length, block),)](x, y, out, length, name, block, num_warps=draw.waves())
    if name not in _APPROXIMATE:
        return Comparison(out, operations[name](x, y))
    expected = operations[name](x.double(), y.double())
    return Comparison(out, expected, _MOST_ULPS * torch.finfo(dtype).eps * expected.abs())


@triton.jit
def _cast(x, out, length, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + places, tl.load(x + places, places < length).to(out.dtype.element_ty), places < length)


def cast(draw: Draw) -> Comparison:
    source = draw.choice("from", INTEGERS + FLOATS + FP8)
    partners_of_fp8 = FLOATS[:3]
    targets = partners_of_fp8 if source in FP8 else INTEGERS + FLOATS + FP8 * (source in partners_of_fp8)
    target = draw.choice("to", [each for each in targets if each != source])
    length, block = draw.choice("length", range(1, 3000)), draw.choice("block", _BLOCKS)
    x = draw.values([length], source)
    if source.is_floating_point and not target.is_signed:
        x = x.abs()  # a value that does not fit has no defined result
    out = torch.empty(length, dtype=target)
    _cast[(triton.cdiv(length, block),)](x, out, length, block, num_warps=draw.waves())
    return Comparison(out, x.to(target))


@triton.jit
def _masked_copy(x, readable, writable, out, x_strides, out_strides, shape, TILE: tl.constexpr):
    rows = tl.program_id(0) * TILE + tl.arange(0, TILE)[:, None]
    columns = tl.program_id(1) * TILE + tl.arange(0, TILE)[None, :]
    inside, flat = (rows < shape[0]) & (columns < shape[1]), rows * shape[1] + columns
    reads, writes = tl.load(readable + flat, inside, other=0), tl.load(writable + flat, inside, other=0)
    values = tl.load(x + rows * x_strides[0] + columns * x_strides[1], reads, other=7)
    tl.store(out + rows * out_strides[0] + columns * out_strides[1], values, writes)


def _view(storage: torch.Tensor, layout: str, rows: int, columns: int) -> torch.Tensor:
    corners = {"rows": storage, "columns": storage.T, "offset": storage[3:, 1:], "steps": storage[::2, ::2]}
    return corners[layout][:rows, :columns]


def masks(draw: Draw) -> Comparison:
    """The whole storage is compared, so a write outside the mask or the view shows."""
    dtype, tile = draw.choice("dtype", INTEGERS + FLOATS), draw.choice("tile", (8, 16, 32))
    shape = draw.choice("rows", range(1, 65)), draw.choice("columns", range(1, 65))
    layouts = ("rows", "columns", "offset", "steps")
    source, storage = draw.values([128, 128], dtype), draw.values([128, 128], dtype)
    x, layout = _view(source, draw.choice("source", layouts), *shape), draw.choice("target", layouts)
    readable, writable = draw.mask(shape), draw.mask(shape)
    expected, out = storage.clone(), _view(storage, layout, *shape)
    _view(expected, layout, *shape)[writable] = torch.where(readable, x, 7)[writable]
    grid = [triton.cdiv(length, tile) for length in shape]
    _masked_copy[grid](
        x, readable, writable, out, x.stride(), out.stride(), shape, tile, num_warps=draw.waves()
    )
    return Comparison(storage, expected)
