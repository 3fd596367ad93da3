"""Loads that transpose, against tables of which lanes fetch the elements that each lane receives."""

import re

import pytest

import wavelane as wl
from tests.support.lockstep import lockstep, registers

ADDRESS = 2


def runs(*firsts, length):
    return [first + index for first in firsts for index in range(length)]


# For each run of lanes, the lanes that supply their elements. Lane n of the run gets element n of each.
CONSECUTIVE_8 = [runs(first, length=8) for first in range(0, 32, 8)]
CONSECUTIVE_16 = [runs(first, length=16) for first in range(0, 64, 16)]
CDNA5 = {
    "tr16_b128": CONSECUTIVE_8,
    "tr8_b64": [runs(first, first + 8, length=4) for first in (0, 4, 16, 20)],
    "tr6_b96": [runs(0, 8, 16, 24, length=4), runs(4, 12, 20, 28, length=4)],
    "tr4_b64": [runs(0, 16, length=8), runs(8, 24, length=8)],
}
SHARED_COLUMNS = [runs(first, length=4) for first in (0, 8, 16, 24, 4, 12, 20, 28)]
CASES = [
    (
        "gfx950",
        None,
        "ds_read_b64_tr_b16",
        [range(16 * (run // 4) + run % 4, 16 * (run // 4 + 1), 4) for run in range(16)],
    ),
    (
        "gfx950",
        None,
        "ds_read_b64_tr_b8",
        [range(16 * (run // 2) + run % 2, 16 * (run // 2 + 1), 2) for run in range(8)],
    ),
    ("gfx950", None, "ds_read_b96_tr_b6", CONSECUTIVE_16),
    ("gfx950", None, "ds_read_b64_tr_b4", CONSECUTIVE_16),
    *(("gfx1201", None, f"global_load_tr_b{bits}", CONSECUTIVE_8) for bits in (64, 128)),
    *(("gfx1201", 64, f"global_load_tr_b{bits}", SHARED_COLUMNS) for bits in (64, 128)),
    *(
        ("gfx1250", None, f"{space}_load_{name}", table)
        for space in ("ds", "global")
        for name, table in CDNA5.items()
    ),
]


@pytest.mark.parametrize(
    ("target", "wave_size", "mnemonic", "suppliers"),
    CASES,
    ids=["-".join(map(str, case[:3])) for case in CASES],
)
def test_transposing_load(target, wave_size, mnemonic, suppliers):
    size, is_lds = int(re.search(r"_b(64|96|128)", mnemonic)[1]) // 8, mnemonic.startswith("ds")
    run = (wave_size or (64 if target == "gfx950" else 32)) // len(suppliers)
    bits = 8 * size // run
    dwords = len(suppliers[0]) * bits // 32
    line = f"{mnemonic} {registers('v', ADDRESS, dwords)}, v{ADDRESS}{'' if is_lds else ', s[8:9]'} offset:32"
    with lockstep(target, [line], wave_size=wave_size) as bench:
        state, offsets = bench.random_state(), (16 * bench.rng.permutation(bench.lanes)).tolist()
        state.fill_v(ADDRESS, offsets)
        state.set_s(8, state.starts[0], 2)
        places = [
            state.in_lds(32 + at, size) if is_lds else state.in_global(state.starts[0] + 32 + at, size)
            for at in offsets
        ]
        state.exec = 0
        with bench.executing(line, state, "with no lanes"):
            pass
        state.exec = 0xFFFF
        if not mnemonic.startswith("ds_load"):  # elsewhere the manuals ask for all lanes
            bench.refuses(line, state, wl.Unsupported)
            state.exec = -1
        with bench.executing(line, state):
            for lane in range(bench.lanes):
                elements = [
                    state.read(places[each]) >> lane % run * bits & 2**bits - 1
                    for each in suppliers[lane // run]
                ]
                state.set_v(
                    ADDRESS, lane, sum(each << index * bits for index, each in enumerate(elements)), dwords
                )
