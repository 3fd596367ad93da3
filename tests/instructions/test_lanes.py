"""Instructions that move data between lanes or register files, or depend on a lane's position."""

import numpy as np
import pytest

from tests.support.alu.bench import EXEC, bench, generation, targets_from
from wavelane.isa import TARGETS
from wavelane.isa.operands import M0


def waves(targets):
    """Each target in each size of wave that it runs."""
    sizes = {
        target: {TARGETS[target].default_wave_size, 32 if target == "gfx1250" else 64} for target in targets
    }
    return pytest.mark.parametrize(
        ("target", "wave_size"), [(each, size) for each in targets for size in sorted(sizes[each])]
    )


def assert_active_lanes_get(wave, register, expected, before, active, line):
    wanted = before.copy()
    wanted[register] = np.where(active, expected, before[register])
    assert np.array_equal(wave.v[: len(before)], wanted), line


@waves(TARGETS)
def test_single_lanes_and_counts_of_lower_lanes(target, wave_size):
    read, first, write = (
        "v_readlane_b32 s8, v1, s9",
        "v_readfirstlane_b32 s8, v1",
        "v_writelane_b32 v1, s8, m0",
    )
    counts = ["v_mbcnt_lo_u32_b32 v0, s8, v1", "v_mbcnt_hi_u32_b32 v1, s9, v1"]
    with bench(target, [read, first, write, *counts], wave_size=wave_size) as wave:
        for selector in (0, 5, 31, 32, 63, 64 + 7):
            before, active = wave.scramble(), wave.activate(0.2)
            wave.s[9] = wave.s[M0] = selector
            wave.run(read)
            assert wave.s[8] == before[1, selector % wave_size]
            wave.run(first)
            assert wave.s[8] == before[1, np.argmax(active)]
            wave.s[8] = before[1, selector % wave_size] = 12345
            wave.run(write)
            assert np.array_equal(wave.v[:16], before)

        wave.set_mask(EXEC, 0)
        wave.run(first)
        assert wave.s[8] == wave.v[1, 0]

        mask = 0xF0F0_3137_8BAD_F00D
        wave.s[8:10] = mask % 2**32, mask >> 32
        for line, destination, half in zip(counts, (0, 1), (2**32 - 1, 2**64 - 2**32), strict=True):
            before, active = wave.scramble(), wave.activate(0.7)
            wave.run(line)
            lower = np.array(
                [(mask & half & 2**lane - 1).bit_count() for lane in range(wave_size)], np.uint32
            )
            assert_active_lanes_get(wave, destination, before[1] + lower, before, active, line)


@pytest.mark.parametrize("target", ["gfx908", "gfx90a", "gfx942", "gfx950"])
def test_values_pass_through_accumulation_registers(target):
    moves = ["v_accvgpr_write_b32 a1, v1", "v_accvgpr_read_b32 v2, a1"]
    if target != "gfx908":
        moves[1:] = ["v_accvgpr_mov_b32 a2, a1", "v_accvgpr_read_b32 v2, a2"]
    with bench(target, moves) as wave:
        before, active = wave.scramble(), wave.activate(0.7)
        for line in moves:
            wave.run(line)
        assert_active_lanes_get(wave, 2, before[1], before, active, moves)


@waves(targets_from(10))
def test_permutes_within_and_across_rows(target, wave_size):
    lines = {
        f"v_permlane{cross}16{variant}_b32 v1, v1, {selectors} op_sel:[{fetches},{zeroes}]": (
            cross,
            variant,
            fetches,
            zeroes,
        )
        for cross in ("", "x")
        for variant, selectors in (("", "s8, s9"), ("_var", "v2"))[: 1 + (generation(target) >= 12)]
        for fetches, zeroes in ((0, 0), (0, 1), (1, 0))
    }
    lane = np.arange(wave_size)
    with bench(target, lines, wave_size=wave_size) as wave:
        for line, (cross, variant, fetches_inactive, zeroes) in lines.items():
            before, active, columns = wave.scramble(), wave.activate(0.7), wave.rng.integers(0, 16, 16)
            wave.s[8:10] = (columns.reshape(2, 8) << 4 * np.arange(8)).sum(axis=1)
            wave.run(line)
            source = 16 * (lane // 16 ^ bool(cross)) + (before[2] % 16 if variant else columns[lane % 16])
            expected = np.where(
                active[source] | bool(fetches_inactive), before[1, source], 0 if zeroes else before[1]
            )
            assert_active_lanes_get(wave, 1, expected, before, active, line)


@waves(targets_from(11))
def test_permlane64_swaps_halves_and_does_nothing_in_wave32(target, wave_size):
    line = "v_permlane64_b32 v0, v1"
    with bench(target, [line], wave_size=wave_size) as wave:
        before, active = wave.scramble(), wave.activate(0.7)
        wave.run(line)
        assert_active_lanes_get(
            wave, 0, np.roll(before[1], 32) if wave_size == 64 else before[0], before, active, line
        )


@pytest.mark.parametrize(("target", "distance"), [("gfx950", 16), ("gfx950", 32), ("gfx1250", 16)])
def test_rows_of_two_registers_change_places(target, distance):
    lines = {f"v_permlane{distance}_swap_b32 v0, v{source}": source for source in (0, 1)}
    with bench(target, lines) as wave:
        for line, source in lines.items():
            before, active = wave.scramble(), wave.activate(0.8)
            wave.run(line)
            swapped = before.copy()
            old, new = (each.reshape(16, -1, 2, distance) for each in (before, swapped))
            new[0, :, 1], new[source, :, 0] = old[source, :, 0], old[0, :, 1]
            assert np.array_equal(wave.v[:16], np.where(active, swapped, before)), line


def xor_partner(lane, mask, width):
    return lane ^ mask if mask < 32 and lane ^ mask < lane - lane % width + width else lane


GROUP_SOURCES = {
    "bcast": lambda lane, member, width: lane - lane % width + member % width,
    "up": lambda lane, distance, width: lane - distance if lane % width >= distance else lane,
    "down": lambda lane, distance, width: lane + distance if lane % width + distance < width else lane,
    "xor": xor_partner,
}


def test_permutes_within_groups_of_any_width():
    lines = {f"v_permlane_{name}_b32 v1, v1, s8, s9": source for name, source in GROUP_SOURCES.items()}
    indices = "v_permlane_idx_gen_b32 v0, v1, s9"
    with bench("gfx1250", [*lines, indices]) as wave:
        for width in (1, 4, 16, 32):
            for amount in (0, 1, 3, 4, 17, 32, 2**32 - 1):
                wave.s[8:10] = amount, width
                for line, source in lines.items():
                    before, active = wave.scramble(), wave.activate(0.7)
                    wave.run(line)
                    expected = before[1, [source(lane, amount, width) for lane in range(32)]]
                    assert_active_lanes_get(wave, 1, expected, before, active, f"{line} {amount} {width}")
            before, active = wave.scramble(), wave.activate(0.7)
            wave.run(indices)
            expected = 4 * (np.arange(32) // width * width + before[1] % width)
            assert_active_lanes_get(wave, 0, expected, before, active, indices)


@waves(targets_from(8))
def test_permutes_through_the_lds_crossbar(target, wave_size):
    pulls = ["ds_bpermute_b32 v1, v2, v1 offset:8"] + ["ds_bpermute_fi_b32 v1, v2, v1 offset:8"] * (
        generation(target) >= 12
    )
    push = "ds_permute_b32 v1, v2, v1 offset:8"
    reach = 32 if generation(target) in (10, 11) else wave_size
    with bench(target, [*pulls, push], wave_size=wave_size) as wave:
        for line in [*pulls, push]:
            before, active = wave.scramble(), wave.activate(0.7)
            wave.run(line)
            other = np.arange(wave_size) // reach * reach + (before[2] // 4 + 2) % reach
            expected = np.where(active[other] | ("_fi_" in line), before[1, other], 0)
            if line == push:
                received = dict(zip(other[active], before[1, active], strict=True))
                expected = [received.get(lane, 0) for lane in range(wave_size)]
            assert_active_lanes_get(wave, 1, expected, before, active, line)


SWIZZLES = {
    "QUAD_PERM, 3, 0, 0, 1": lambda lane: lane // 4 * 4 + (3, 0, 0, 1)[lane % 4],
    "SWAP, 4": lambda lane: lane ^ 4,
    "REVERSE, 8": lambda lane: lane // 8 * 8 + 7 - lane % 8,
    "BROADCAST, 16, 5": lambda lane: lane // 16 * 16 + 5,
}
LATER_SWIZZLES = {
    "ROTATE, 0, 3": lambda lane: (lane + 3) % 32,
    "ROTATE, 1, 3": lambda lane: (lane - 3) % 32,
    "FFT, 0": lambda lane: int(f"{lane:05b}"[::-1], 2),
}


@pytest.mark.parametrize("target", TARGETS)
def test_swizzles(target):
    patterns = SWIZZLES | (LATER_SWIZZLES if generation(target) >= 9 else {})
    lines = {f"ds_swizzle_b32 v1, v1 offset:swizzle({name})": source for name, source in patterns.items()}
    with bench(target, lines) as wave:
        for line, source_of in lines.items():
            before, active = wave.scramble(), wave.activate(0.7)
            wave.run(line)
            source = [lane // 32 * 32 + source_of(lane % 32) for lane in range(wave.lanes)]
            assert_active_lanes_get(
                wave, 1, np.where(active[source], before[1, source], 0), before, active, line
            )
