"""Any chip that passes validation gives right results or a `wl.Error`.

WAVELANE_FUZZ=N tries N times as many.
"""

import dataclasses
import math
import os
import random

import numpy as np
import pytest

import wavelane as wl
from tests.support.assembly import FIRST_TARGETS, assemble
from tests.support.profiles import checked, small_gpu, with_pointer
from wavelane.chips.schema import Hardware

SCALE = int(os.environ.get("WAVELANE_FUZZ", "1"))
# These multiply the host memory that a chip takes, so they stay small enough for a test.
CEILINGS = {"cus": 12, "size": 1 << 20}

# Each group writes its first 100 dwords in reverse to the next 100, and counts its lanes in the one after.
REVERSE = """
    v_lshlrev_b32 v1, 2, v0
    global_load_dword v2, v1, s[4:5]
    s_waitcnt vmcnt(0)
    ds_write_b32 v1, v2
    s_waitcnt lgkmcnt(0)
    s_barrier
    v_mad_i32_i24 v3, v0, -4, s6
    ds_read_b32 v2, v3
    s_waitcnt lgkmcnt(0)
    global_store_dword v1, v2, s[4:5] offset:400
    global_load_dwordx4 v[4:7], v1, s[4:5]
    v_mov_b32 v1, 0
    v_mov_b32 v2, 1
    global_atomic_add v1, v2, s[4:5] offset:800
"""


def parameters(section=Hardware, prefix=""):
    for field in dataclasses.fields(section):
        if dataclasses.is_dataclass(field.type):
            yield from parameters(field.type, f"{prefix}{field.name}.")
        elif field.type is not str:
            yield prefix + field.name, field


def random_value(field, chance):
    """An end of its range, or anything between on a logarithmic scale."""
    if field.type is bool:
        return chance.random() < 0.5
    least, most = field.metadata.get("ge", 1), CEILINGS.get(field.name, field.metadata["le"])
    value = chance.choice([least, most, math.exp(chance.uniform(math.log(least or 1), math.log(most)))])
    if field.metadata.get("is_power_of_two"):
        return 1 << round(math.log2(value))
    return field.type(value)


def check_reversal(gpu, code_object):
    data = np.arange(201, dtype=np.uint32)
    profile = checked(gpu.load(code_object)["test"].profile(7, 100, [data]))
    assert data.tolist() == [*range(100), *range(99, -1, -1), 200 + 700]
    assert 0 < profile.seconds < math.inf and str(profile)
    assert all(0 <= share <= 1 for share in profile.utilisation.values())
    assert all(0 <= count < math.inf for count in profile.counters.values())


def reversal(target):
    body = with_pointer(target, "s_mov_b32 s6, 396\n" + REVERSE)
    return assemble(target, body, group_segment_fixed_size=400).build.code_object


@pytest.mark.parametrize("target", FIRST_TARGETS)
def test_random_parameters(target):
    chance, code_object, completed = random.Random(target), reversal(target), 0
    for _ in range(40 * SCALE):
        chosen = chance.sample(list(parameters()), chance.choice([3, 10, 25]))
        overrides = {key: random_value(field, chance) for key, field in chosen}
        try:
            check_reversal(small_gpu(target, overrides), code_object)
            completed += 1
        except wl.InputError:
            pass
        except Exception as error:
            error.add_note(str(overrides))
            raise
    assert completed > 10 * SCALE


@pytest.mark.parametrize("clock_mhz", [5e-324, 1e-300, 1, 1_000_000])
def test_extreme_clocks(clock_mhz):
    try:
        gpu = small_gpu("gfx900", {"clock_mhz": clock_mhz})
    except wl.InputError as error:
        assert "clock_mhz" in str(error) and clock_mhz < 1
    else:
        check_reversal(gpu, reversal("gfx900"))


@pytest.mark.parametrize(
    ("overrides", "named"),
    [
        ({"cus": 4096, "cu.simds": 64, "simd.wave_slots": 64}, "simd.wave_slots"),
        ({"cus": 64, "vector_cache.size": "4GiB"}, "vector_cache.size"),
    ],
)
def test_a_chip_too_large_for_the_host_is_refused(overrides, named):
    kernel = small_gpu("gfx900", overrides).load(reversal("gfx900"))["test"]
    with pytest.raises(wl.InputError, match=named):
        kernel.profile(1, 100, [np.zeros(201, np.uint32)])
