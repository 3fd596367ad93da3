"""Hosts without instructions for half precision convert it in integer arithmetic."""

from ctypes import CFUNCTYPE, c_uint32, c_void_p

import numpy as np
import pytest
from llvmlite import ir

from wavelane.engine.codegen.routines import Routine
from wavelane.engine.jit import jit
from wavelane.semantics.language import CHUNK, F16, F32, U32, Pointer, counting, floats

HALVES = np.arange(2**16, dtype=np.uint16).view(np.float16)


@pytest.fixture(autouse=True)
def host_without_halves(monkeypatch):
    monkeypatch.setattr(floats, "host_converts_halves", lambda: False)


def converted(values, source, result):
    @Routine
    def convert(inputs: Pointer, outputs: Pointer, count: U32) -> None:
        with counting(count, CHUNK) as index:
            value = (inputs + index * (source.BITS // 8)).load(source, CHUNK)
            (outputs + index * (result.BITS // 8)).store(value.to(result))

    module = ir.Module()
    convert.define_in(module)
    assert " half" not in str(module)
    address = jit().address(jit().request(str(module), {}, lambda _: module), "convert")
    results = np.empty(len(values), f"float{result.BITS}")
    CFUNCTYPE(None, c_void_p, c_void_p, c_uint32)(address)(
        values.ctypes.data, results.ctypes.data, len(values)
    )
    return results


def assert_same(actual, expected):
    np.testing.assert_array_equal(actual, expected)
    np.testing.assert_array_equal(np.signbit(actual), np.signbit(expected))


@np.errstate(all="ignore")
def test_every_half_widens():
    assert_same(converted(HALVES, F16, F32), HALVES.astype(np.float32))


@np.errstate(all="ignore")
def test_singles_narrow_to_the_nearest_half():
    exact = HALVES.astype(np.float32)
    ties = exact + np.spacing(HALVES).astype(np.float32).clip(-32, 32) / 2
    noise = np.random.default_rng(0).integers(0, 2**32, 2**16, np.uint32).view(np.float32)
    singles = np.concatenate([exact, ties, np.nextafter(ties, 0), np.nextafter(ties, ties * 2), noise])
    assert_same(converted(singles, F32, F16), singles.astype(np.float16))
