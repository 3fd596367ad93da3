"""Sources taken from other lanes (DPP) and from parts of registers (SDWA)."""

import itertools

import numpy as np
import pytest

from tests.support.alu.bench import EXEC, VCC, bench, generation, to_mask
from tests.support.alu.checking import check
from tests.support.alu.numbers import product
from tests.support.alu.rules import Rule


def in_row(column_of):
    def source(lane):
        column = column_of(lane % 16)
        return lane // 16 * 16 + column if 0 <= column < 16 else None

    return source


EVERYWHERE = {
    "quad_perm:[2,2,3,0]": lambda lane: lane // 4 * 4 + (2, 2, 3, 0)[lane % 4],
    **{f"row_shl:{count}": in_row(lambda column, count=count: column + count) for count in (1, 15)},
    **{f"row_shr:{count}": in_row(lambda column, count=count: column - count) for count in (1, 6)},
    "row_ror:5": in_row(lambda column: (column - 5) % 16),
    "row_mirror": in_row(lambda column: 15 - column),
    "row_half_mirror": in_row(lambda column: column // 8 * 8 + 7 - column % 8),
}
GCN = {
    "wave_shl:1": lambda lane: lane + 1 if lane < 63 else None,
    "wave_rol:1": lambda lane: (lane + 1) % 64,
    "wave_shr:1": lambda lane: lane - 1 if lane > 0 else None,
    "wave_ror:1": lambda lane: (lane - 1) % 64,
    "row_bcast:15": lambda lane: lane // 16 * 16 - 1 if lane >= 16 else None,
    "row_bcast:31": lambda lane: 31 if lane >= 32 else None,
}
RDNA = {"row_share:11": in_row(lambda column: 11), "row_xmask:9": in_row(lambda column: column ^ 9)}
WAVES = [("gfx803", 64), ("gfx942", 64), ("gfx1030", 32), ("gfx1100", 64), ("gfx1250", 32)]


def moved(values, active, source_of, *, fetches_inactive=False):
    """What each lane gets, with zero where it is invalid, and where it is valid."""
    sources = [source_of(lane) for lane in range(len(active))]
    valid = np.array([source is not None and (fetches_inactive or active[source]) for source in sources])
    return np.where(valid, values[..., [source or 0 for source in sources]], 0), valid


@pytest.mark.parametrize(("target", "wave_size"), WAVES)
def test_every_dpp16_control(target, wave_size):
    controls = EVERYWHERE | (GCN if generation(target) < 10 else RDNA)
    if target == "gfx942":
        controls["row_newbcast:3"] = in_row(lambda column: 3)
    options = itertools.cycle(
        ["", "bound_ctrl:1", *(["fi:1", "bound_ctrl:1 fi:1"] if generation(target) >= 10 else [])]
    )
    lines = {f"v_xor_b32_dpp v1, v1, v2 {control} {next(options)}": controls[control] for control in controls}
    with bench(target, lines, wave_size=wave_size) as wave:
        for (line, source_of), share in itertools.product(lines.items(), (1, 0.7)):
            before, active = wave.scramble(), wave.activate(share)
            wave.run(line)
            values, valid = moved(before[1], active, source_of, fetches_inactive="fi:1" in line)
            writes = active & (valid | ("bound_ctrl" in line))
            assert np.array_equal(wave.v[1], np.where(writes, values ^ before[2], before[1])), line


@pytest.mark.parametrize(("target", "wave_size"), WAVES)
def test_row_and_bank_masks_stop_writes_but_not_reads(target, wave_size):
    line = "v_add_f32_dpp v0, -v1, |v2| row_mirror row_mask:0x9 bank_mask:0x3"
    with bench(target, [line], wave_size=wave_size) as wave:
        floats, lane = wave.v.view(np.float32), np.arange(wave_size)
        floats[:3] = before = wave.rng.normal(size=(3, wave_size)).astype(np.float32)
        wave.run(line)
        writes = np.isin(lane // 16, (0, 3)) & (lane % 16 < 8)
        assert np.array_equal(floats[0], np.where(writes, abs(before[2]) - before[1, lane ^ 15], before[0]))


@pytest.mark.parametrize(("target", "wave_size"), WAVES[2:])
def test_dpp8(target, wave_size):
    order = [7, 7, 0, 2, 1, 6, 3, 4]
    lines = [f"v_xor_b32_dpp v1, v1, v2 dpp8:{order} {option}" for option in ("", "fi:1")]
    with bench(target, lines, wave_size=wave_size) as wave:
        for line in lines:
            before, active = wave.scramble(), wave.activate(0.6)
            wave.run(line)
            values, _ = moved(
                before[1],
                active,
                lambda lane: lane // 8 * 8 + order[lane % 8],
                fetches_inactive="fi:1" in line,
            )
            assert np.array_equal(wave.v[1], np.where(active, values ^ before[2], before[1])), line


def test_dpp_moves_both_registers_of_a_64_bit_source():
    line = "v_mov_b64_dpp v[0:1], v[0:1] row_newbcast:9"
    with bench("gfx942", [line]) as wave:
        before = wave.scramble()
        wave.run(line)
        assert np.array_equal(wave.v[:2], before[:2, np.arange(64) // 16 * 16 + 9])


def test_dpp_on_three_sources_and_on_a_half():
    three, half = "v_add3_u32_e64_dpp v0, v1, v2, s8 row_xmask:1", "v_mov_b16_dpp v3.l, v1.h row_xmask:1"
    with bench("gfx1201", [three, half]) as wave:
        before, wave.s[8] = wave.scramble(), 77
        wave.run(three)
        wave.run(half)
        neighbours = before[1, np.arange(32) ^ 1]
        assert np.array_equal(wave.v[0], neighbours + before[2] + 77)
        assert np.array_equal(wave.v[3], before[3] & 0xFFFF_0000 | neighbours >> 16)


def test_a_lane_without_a_valid_source_compares_as_false():
    lines = {"v_cmp_ne_u32_dpp vcc_lo, v1, v2 row_shr:3": VCC, "v_cmpx_ne_u32_dpp v1, v2 row_shr:3": EXEC}
    with bench("gfx1100", lines) as wave:
        for line, register in lines.items():
            before, active = wave.scramble(), wave.activate(0.8)
            wave.set_mask(VCC, 2**32 - 1)
            wave.run(line)
            _, valid = moved(before[1], active, in_row(lambda column: column - 3))
            assert wave.mask(register) == to_mask(active & valid)


PARTS = {
    **{f"BYTE_{byte}": (8 * byte, 8) for byte in range(4)},
    "WORD_0": (0, 16),
    "WORD_1": (16, 16),
    "DWORD": (0, 32),
}


def part_of(value, name, *, signed=False):
    start, width = PARTS[name]
    value = (value >> start) % 2**width
    return value - 2**width if signed and value >= 2 ** (width - 1) else value


def sdwa_rule(first, second, destination, unused):
    start, width = PARTS[destination]

    def function(a, b, old):
        result = part_of(a, first, signed=True) ^ part_of(b, second)
        placed = result % 2**width << start
        return {
            "PAD": placed,
            "SEXT": part_of(placed, destination, signed=True) << start,
            "PRESERVE": old - (part_of(old, destination) << start) + placed,
        }[unused]

    modifiers = f"dst_sel:{destination} dst_unused:UNUSED_{unused} src0_sel:{first} src1_sel:{second}"
    return Rule("v_xor_b32", "t = t t @t", function, modifiers, around=("sext({})",))


NAMES = list(PARTS)
SDWA = [
    *(
        sdwa_rule(
            NAMES[index % 7],
            NAMES[(index + 3) % 7],
            NAMES[(index + 5) % 7],
            ("PAD", "SEXT", "PRESERVE")[index % 3],
        )
        for index in range(11)
    ),
    Rule(
        "v_mul_f16",
        "2xt = 2xt 2xt @2xt",
        lambda a, b, old: [old[0], product(-a[1], abs(b[0]))],
        "dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:WORD_1 src1_sel:WORD_0",
        around=("-{}", "|{}|"),
    ),
    Rule(
        "v_add_u16|v_add_nc_u32",
        "u32 = 4xu8 4xu8",
        lambda a, b: a[3] + b[1],
        "dst_sel:DWORD src0_sel:BYTE_3 src1_sel:BYTE_1",
    ),
    Rule("v_cvt_f32_f16", "f32 = 2xt", lambda a: a[1] * 1, "src0_sel:WORD_1"),
    Rule("v_cmp_lt_u32", "flag = 4xu8 2xu16", lambda a, b: a[2] < b[1], "src0_sel:BYTE_2 src1_sel:WORD_1"),
]


@pytest.mark.parametrize("target", ["gfx803", "gfx900", "gfx1030"])
def test_sdwa(target):
    check(SDWA, target)
