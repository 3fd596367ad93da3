"""Debian's librocrand, unmodified, against the generators as their papers define them."""

import sys
from pathlib import Path

import numpy as np
import pytest

from tests.checks.planted import on
from tests.support.command_line import wavelane_process

LIBRARY = next(Path("/usr/lib").glob("*/librocrand.so.1"), None)
pytestmark = pytest.mark.skipif(not LIBRARY, reason="needs Debian's librocrand1")

XORWOW, MRG32K3A, PHILOX = 401, 402, 404
SEED = 0x89AB_CDEF  # rocRAND's seeding of MRG32k3a overflows with a wider one
ENGINES = 512 * 256  # one for each work-item. XORWOW's and MRG32k3a's take turns in the output.
COUNT = 3 * ENGINES
DWORD = 0xFFFF_FFFF
PROGRAM = f"""
import ctypes, sys
from ctypes import byref, c_size_t, c_void_p
hip, rocrand = ctypes.CDLL("libamdhip64.so.5"), ctypes.CDLL("{LIBRARY}")
for kind in {XORWOW, MRG32K3A, PHILOX}:
    generator, numbers, copy = c_void_p(), c_void_p(), ctypes.create_string_buffer({4 * COUNT})
    assert not hip.hipMalloc(byref(numbers), c_size_t(len(copy)))
    assert not rocrand.rocrand_create_generator(byref(generator), kind)
    assert not rocrand.rocrand_set_seed(generator, ctypes.c_uint64({SEED}))
    assert not rocrand.rocrand_generate(generator, numbers, c_size_t({COUNT}))
    assert not hip.hipMemcpyDtoH(copy, numbers, c_size_t(len(copy)))
    open(f"{{sys.argv[1]}}/{{kind}}", "wb").write(copy.raw)
"""
CHOSEN_ENGINES = (0, 1, 2, 77, 4099, ENGINES - 1)


def philox(count):
    """Salmon et al., Philox-4x32-10, on the counters 0, 1, 2…"""
    a = np.arange(count // 4, dtype=np.uint64)
    b = c = d = np.zeros_like(a)
    keys = SEED & DWORD, SEED >> 32
    for _ in range(10):
        first, second = a * 0xD2511F53, c * 0xCD9E8D57
        a, b, c, d = second >> 32 ^ b ^ keys[0], second & DWORD, first >> 32 ^ d ^ keys[1], first & DWORD
        keys = keys[0] + 0x9E3779B9 & DWORD, keys[1] + 0xBB67AE85 & DWORD
    return np.stack([a, b, c, d], axis=1).ravel()


def matrix_power(matrix, exponent, modulus):
    result = np.identity(len(matrix), matrix.dtype)
    while exponent:
        result = result @ matrix % modulus if exponent & 1 else result
        matrix, exponent = matrix @ matrix % modulus, exponent >> 1
    return result


def xorshift(words):
    mixed = words[0] ^ words[0] >> 2
    return [*words[1:], (words[4] ^ words[4] << 4 ^ mixed ^ mixed << 1) & DWORD]


def xorwow(engine):
    """Marsaglia's, from rocRAND's way of seeding it, 2^67 steps on for each engine."""

    def bits(words):
        return np.unpackbits(np.array(words, "<u4").view(np.uint8), bitorder="little").astype(float)

    def words_of(bits):
        return np.packbits(bits.astype(np.uint8), bitorder="little").view("<u4").tolist()

    low, high = (
        1228688033 * (SEED & DWORD ^ 0x2C7F967F) & DWORD,
        2073658381 * (SEED >> 32 ^ 0xA03697CB) & DWORD,
    )
    words = [123456789 + low, 362436069 ^ low, 521288629 + high, 88675123 ^ high, 5783321 + low]
    step = np.stack([bits(xorshift(words_of(unit))) for unit in np.identity(160)], axis=1)
    words = words_of(matrix_power(step, engine << 67, 2) @ bits([word & DWORD for word in words]) % 2)
    for turn in range(1, 4):
        words = xorshift(words)
        yield 6615241 + low + high + 362437 * turn + words[4] & DWORD


def mrg32k3a(engine):
    """L'Ecuyer's, likewise, 2^76 steps on for each engine, and stretched over the dwords."""
    moduli = 4294967087, 4294944443
    recurrences = [-810728, 1403580, 0], [-1370589, 0, 527612]
    low, high = SEED & DWORD ^ 0x55555555, SEED >> 32 ^ 0xAAAAAAAA
    factors = (low, high, low), (high, low, high)
    for turn in range(1, 4):
        first, second = (
            (
                matrix_power(np.array([[0, 1, 0], [0, 0, 1], row], object), (engine << 76) + turn, modulus)
                @ [each * SEED for each in own]
            )[2]
            % modulus
            for row, own, modulus in zip(recurrences, factors, moduli, strict=True)
        )
        yield int((first - second - 1) % moduli[0] * (DWORD / (moduli[0] - 1)))


@pytest.mark.parametrize("mode", ["", pytest.param("--check", marks=pytest.mark.exhaustive)])
@on("gfx900", thorough=["gfx803", "gfx90a", "gfx1030"])
def test_the_generators(target, mode, tmp_path):
    command = ["exec", "--gpu", target, *mode.split(), "--", sys.executable, "-c", PROGRAM, tmp_path]
    wavelane_process(*command, timeout=900).succeeded()
    np.testing.assert_array_equal(np.fromfile(tmp_path / str(PHILOX), np.uint32), philox(COUNT))
    for kind, generator in ((XORWOW, xorwow), (MRG32K3A, mrg32k3a)):
        numbers = np.fromfile(tmp_path / str(kind), np.uint32).reshape(-1, ENGINES)
        for engine in CHOSEN_ENGINES:
            assert numbers[:, engine].tolist() == list(generator(engine)), (kind, engine)
