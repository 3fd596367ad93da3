"""Cases in which elements meet: reductions, scans and atomics."""

import torch
import triton
import triton.language as tl

from tools.triton_cases.draw import FLOATS, INTEGERS, Comparison, Draw

_SIDES = (1, 2, 8, 16, 32, 64, 128)
_MOST_ELEMENTS = 4096
_REDUCTIONS = {
    "sum": torch.sum,
    "max": torch.amax,
    "min": torch.amin,
    "argmax": torch.argmax,
    "argmin": torch.argmin,
}
_SCANS = {"sum": torch.cumsum, "product": torch.cumprod, "max": lambda x, axis: torch.cummax(x, axis).values}
_ATOMICS = {
    "add": torch.add,
    "max": torch.maximum,
    "min": torch.minimum,
    "and": torch.bitwise_and,
    "or": torch.bitwise_or,
    "xor": torch.bitwise_xor,
}


def _tile_shape(draw: Draw) -> tuple[int, int]:
    rows = draw.choice("rows", _SIDES)
    return rows, draw.choice("columns", [side for side in _SIDES[1:] if rows * side <= _MOST_ELEMENTS])


@triton.jit
def _places(ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    return tl.arange(0, ROWS)[:, None] * COLUMNS + tl.arange(0, COLUMNS)[None, :]


@triton.jit
def _reduce(x, out, OPERATION: tl.constexpr, AXIS: tl.constexpr, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    tile = tl.load(x + _places(ROWS, COLUMNS))
    if OPERATION == "sum":
        result = tl.sum(tile, AXIS)
    elif OPERATION == "max":
        result = tl.max(tile, AXIS)
    elif OPERATION == "min":
        result = tl.min(tile, AXIS)
    elif OPERATION == "argmax":
        result = tl.argmax(tile, AXIS)
    else:
        result = tl.argmin(tile, AXIS)
    tl.store(out + tl.arange(0, result.shape[0]), result)


def reduction(draw: Draw) -> Comparison:
    dtype, name = draw.choice("dtype", INTEGERS + FLOATS), draw.choice("operation", list(_REDUCTIONS))
    shape, axis = _tile_shape(draw), draw.choice("axis", (0, 1))
    x = draw.whole(shape, dtype, -2, 2) if name == "sum" else draw.values(shape, dtype)
    expected = _REDUCTIONS[name](x, axis)
    out = torch.empty_like(expected)
    _reduce[(1,)](x, out, name, axis, *shape, num_warps=draw.waves())
    return Comparison(out, expected)


@triton.jit
def _larger(a, b):
    return tl.where(a > b, a, b)


@triton.jit
def _scan(x, out, OPERATION: tl.constexpr, AXIS: tl.constexpr, REVERSE: tl.constexpr, SHAPE: tl.constexpr):
    places = _places(SHAPE[0], SHAPE[1])
    tile = tl.load(x + places)
    if OPERATION == "sum":
        result = tl.cumsum(tile, AXIS, REVERSE)
    elif OPERATION == "product":
        result = tl.cumprod(tile, AXIS, REVERSE)
    else:
        result = tl.associative_scan(tile, AXIS, _larger, REVERSE)
    tl.store(out + places, result)


def scan(draw: Draw) -> Comparison:
    dtype, name = draw.choice("dtype", INTEGERS + FLOATS), draw.choice("operation", list(_SCANS))
    shape, axis, reverse = (
        _tile_shape(draw),
        draw.choice("axis", (0, 1)),
        draw.choice("reverse", (False, True)),
    )
    if name == "product" and dtype in FLOATS:
        x = 2 * draw.whole(shape, dtype, 0, 1) - 1
    elif name == "product":
        x = draw.values(shape, dtype) | 1  # or the product would soon wrap to zero
    else:
        x = draw.whole(shape, dtype, -2, 2) if name == "sum" else draw.values(shape, dtype)
    out, flips = torch.empty_like(x), [axis] * reverse
    _scan[(1,)](x, out, name, axis, reverse, shape, num_warps=draw.waves())
    return Comparison(out, _SCANS[name](x.flip(flips), axis).flip(flips).to(dtype))


@triton.jit
def _update(x, enabled, out, OPERATION: tl.constexpr, ORDER: tl.constexpr, SHAPE: tl.constexpr):
    """Each column of each group's tile goes to one element."""
    within = _places(SHAPE[0], SHAPE[1])
    places, targets = tl.program_id(0) * within.numel + within, out + within % SHAPE[1]
    values, mask = tl.load(x + places), tl.load(enabled + places)
    if OPERATION == "add":
        tl.atomic_add(targets, values, mask, ORDER)
    elif OPERATION == "max":
        tl.atomic_max(targets, values, mask, ORDER)
    elif OPERATION == "min":
        tl.atomic_min(targets, values, mask, ORDER)
    elif OPERATION == "and":
        tl.atomic_and(targets, values, mask, ORDER)
    elif OPERATION == "or":
        tl.atomic_or(targets, values, mask, ORDER)
    else:
        tl.atomic_xor(targets, values, mask, ORDER)


def atomic(draw: Draw) -> Comparison:
    name = draw.choice("operation", ["add", "add", *_ATOMICS])
    floats = {"add": FLOATS, "max": FLOATS[2:], "min": FLOATS[2:]}.get(name, ())
    dtype = draw.choice("dtype", (torch.int32, torch.int64, *floats))
    groups, rows = draw.choice("groups", (1, 3, 7)), draw.choice("rows", (1, 2, 8))
    columns = draw.choice("columns", _SIDES)
    shape = (groups * rows + 1, columns)
    is_rounded = name == "add" and dtype in FLOATS
    values = draw.whole(shape, dtype, -4, 4) if is_rounded else draw.values(shape, dtype)
    x, expected, enabled = values[:-1], values[-1], draw.mask(shape)[:-1]
    out, order = expected.clone(), draw.choice("order", ("relaxed", "acquire", "release", "acq_rel"))
    _update[(groups,)](x, enabled, out, name, order, (rows, columns), num_warps=draw.waves())
    for row, mask in zip(x, enabled, strict=True):
        expected = torch.where(mask, _ATOMICS[name](expected, row), expected)
    return Comparison(out, expected)
