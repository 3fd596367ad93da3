"""Code objects from Triton's compiler, which knows the matrix layouts independently of us."""

import importlib

import ml_dtypes
import numpy as np
import pytest

from tests.support.assembly import gpu_for

TARGETS = ("gfx908", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201", "gfx1250")
INPUT_TYPES = {
    "fp16": (np.float16, TARGETS),
    "bf16": (ml_dtypes.bfloat16, TARGETS),
    "fp8e4b8": (ml_dtypes.float8_e4m3fnuz, ["gfx942"]),
    "fp8e4nv": (ml_dtypes.float8_e4m3fn, ["gfx950", "gfx1201", "gfx1250"]),
}


@pytest.fixture(scope="module")
def kernels(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TRITON_HOME", str(tmp_path_factory.mktemp("triton")))
        patch.setenv("TRITON_DEFAULT_FP_FUSION", "1")
        pytest.importorskip("triton", reason="needs Triton: pip install --no-deps 'triton==3.9.*'")
        yield importlib.import_module("tests.support.triton_kernels")


@pytest.mark.parametrize(
    ("target", "name"), [(target, name) for name, (_, targets) in INPUT_TYPES.items() for target in targets]
)
def test_matmul(kernels, target, name):
    m, n, k = 100, 80, 144  # no multiples of the tile
    rng, dtype = np.random.default_rng(1), INPUT_TYPES[name][0]
    a, b = rng.normal(size=(m, k)).astype(dtype), rng.normal(size=(k, n)).astype(dtype)
    c = np.full((m, n), np.nan, np.float32)

    result = kernels.launch(
        gpu_for(target),
        target,
        kernels.matmul,
        f"*{name} *{name} *fp32 i32 i32 i32",
        {"TILE_M": 64, "TILE_N": 64, "TILE_K": 64},
        (2, 2),
        [a, b, c, *np.int32([m, n, k])],
    )

    assert any(mnemonic.startswith(("v_mfma", "v_wmma")) for mnemonic in result.mnemonics)
    np.testing.assert_allclose(c, a.astype(np.float64) @ b.astype(np.float64), rtol=0, atol=1e-3)


@pytest.mark.parametrize("target", TARGETS)
def test_softmax(kernels, target):
    rows, length = 5, 781
    source = np.random.default_rng(2).normal(scale=3, size=(rows, length)).astype(np.float32)
    result = np.full_like(source, np.nan)

    arguments = [source, result, np.int32(length)]
    kernels.launch(
        gpu_for(target), target, kernels.softmax, "*fp32 *fp32 i32", {"BLOCK": 1024}, rows, arguments
    )

    powers = np.exp(source.astype(np.float64))
    np.testing.assert_allclose(result, powers / powers.sum(axis=1, keepdims=True), rtol=1e-5)


@pytest.mark.parametrize("target", ["gfx950", "gfx1250"])
def test_scaled_matmul(kernels, target):
    side, depth, rng = 64, 128, np.random.default_rng(3)
    a, b = rng.normal(size=(2, side, depth)).astype(ml_dtypes.float8_e4m3fn)
    scales = rng.integers(124, 130, (2, side, depth // 32), np.uint8)
    c = np.full((side, side), np.nan, np.float32)

    arguments = [a, scales[0], b.T.copy(), scales[1], c]
    signature, constants = "*u8 *u8 *u8 *u8 *fp32", {"SIDE": side, "DEPTH": depth}
    result = kernels.launch(
        gpu_for(target), target, kernels.scaled_matmul, signature, constants, 1, arguments
    )

    assert any("_scale_" in mnemonic for mnemonic in result.mnemonics)
    left, right = np.float64([a, b]) * np.repeat(2.0 ** (scales - 127.0), 32, axis=2)
    np.testing.assert_allclose(c, left @ right.T, rtol=1e-5, atol=1e-4)
