"""Loads, stores and atomics in the local data share."""

import re

import pytest

import wavelane as wl
from tests.support.lockstep import (
    LDS_BYTES,
    generation,
    lockstep,
    mnemonics,
    pick,
    registers,
    signed,
    targets_with,
)
from tests.support.memory_model import (
    ATOMIC_NAME,
    PATTERNS,
    Atomic,
    Move,
    Pattern,
    atomic_states,
    check_atomic,
    check_move,
    silence_overlaps,
)
from wavelane.isa import TARGETS
from wavelane.isa.operands import M0

ADDRESS, DATA, DATA1, RESULT = 2, 8, 12, 16
OFFSET, OFFSET0, OFFSET1 = 48, 5, 2
MOVES = r"ds_(read|write|load|store)_[biu]\d+(_d16|_d16_hi)?"
PAIRS = r"ds_(read|write|load|store|wrxchg|storexchg)_?2(st64|addr|addr_stride64)?(_rtn)?_b\d+"
WAVES = [*((target, None) for target in TARGETS), ("gfx1100", 64)]


def place_at(state, address, offset, size):
    """Before gfx9 the low bits are ignored and M0 is a limit. On gfx6 the address must not be negative."""
    if generation(state.target) == 6 and address >> 31:
        return None
    address = (address + offset) % 2**32
    if generation(state.target) >= 9:
        return state.in_lds(address, size)
    return state.in_lds(address - address % (16 if size == 12 else size), size, min(LDS_BYTES, state.s(M0)))


def spread(bench, state, pattern, size):
    """Lanes that stray have a negative address, which the offset may mend, or one beyond the LDS."""
    addresses = pattern.offsets(bench, size, 4096)
    if pattern.strays:
        addresses[1:9] = [2**32 - 16, 2**32 - 4096, LDS_BYTES - OFFSET, LDS_BYTES, 1 << 20, 1 << 31, 0, 16]
        state.exec |= 0x1FE
        state.set_s(M0, 3072)
    state.fill_v(ADDRESS, addresses)
    return addresses


def destination(target, mnemonic):
    return pick((ADDRESS, RESULT), target, mnemonic)


@pytest.mark.parametrize(("target", "wave_size"), WAVES)
def test_loads_and_stores(target, wave_size):
    cases = {}
    for mnemonic in mnemonics(target, MOVES):
        move = Move.named(mnemonic)
        register = destination(target, mnemonic) if move.is_load else DATA
        operands = [registers("v", register, move.dwords), f"v{ADDRESS}"][:: 1 if move.is_load else -1]
        cases[f"{mnemonic} {', '.join(operands)} offset:{OFFSET}"] = move, register
    with lockstep(target, cases, wave_size=wave_size) as bench:
        for line, (move, register) in cases.items():
            for pattern in PATTERNS:
                state = pattern.state(bench)
                places = [
                    [place_at(state, at, OFFSET, move.size)]
                    for at in spread(bench, state, pattern, move.size)
                ]
                check_move(bench, line, state, move, register, places, pattern)


def pair_line(mnemonic, dwords, result, second_offset=OFFSET1):
    data = [registers("v", register, dwords) for register in (DATA, DATA1)]
    operands = [registers("v", result, 2 * dwords)] * bool(re.search("read|load|xchg", mnemonic))
    operands += [f"v{ADDRESS}"] + data * bool(re.search("write|store|xchg", mnemonic))
    return f"{mnemonic} {', '.join(operands)} offset0:{OFFSET0} offset1:{second_offset}"


def check_pair(bench, line, pattern, result, second_offset=OFFSET1):
    mnemonic, state = line.split()[0], pattern.state(bench)
    size, writes = int(mnemonic[-2:]) // 8, f"v{ADDRESS}, v" in line
    unit = size * (64 if re.search("st64|stride64", mnemonic) else 1)
    places = [
        [place_at(state, address, offset * unit, size) for offset in (OFFSET0, second_offset)]
        for address in spread(bench, state, pattern, size)
    ]
    if writes:
        silence_overlaps(state, places)
    with bench.executing(line, state, pattern):
        for lane in state.active:
            first, second = map(state.read, places[lane])
            for place, register in zip(places[lane], (DATA, DATA1), strict=True):
                state.write(place if writes else None, state.v(register, lane, size // 4))
            if re.search("read|load|xchg", mnemonic):
                state.set_v(result, lane, first | second << 8 * size, size // 2)


@pytest.mark.parametrize(("target", "wave_size"), WAVES)
def test_two_addresses(target, wave_size):
    results = {mnemonic: destination(target, mnemonic) for mnemonic in mnemonics(target, PAIRS)}
    cases = {pair_line(name, int(name[-2:]) // 32, result): result for name, result in results.items()}
    with lockstep(target, cases, wave_size=wave_size) as bench:
        for line, result in cases.items():
            for pattern in PATTERNS:
                if not (pattern.is_unaligned and "xchg" in line):
                    check_pair(bench, line, pattern, result)


def test_exchanging_twice_at_one_address_returns_the_old_value_twice():
    line = pair_line("ds_wrxchg2_rtn_b32", 1, RESULT, OFFSET0)
    with lockstep("gfx900", [line]) as bench:
        check_pair(bench, line, Pattern("consecutive"), RESULT, OFFSET0)


@pytest.mark.parametrize("target", targets_with("ds_.*addtid.*"))
def test_addresses_from_m0_and_the_lane_number(target):
    lines = [f"{mnemonic} v{DATA} offset:{OFFSET}" for mnemonic in mnemonics(target, "ds_.*addtid.*")]
    with lockstep(target, lines) as bench:
        for line in lines:
            for pattern in PATTERNS[:3]:
                state = pattern.state(bench)
                state.set_s(M0, 0xFF00_0000 + 1000)
                places = [[state.in_lds(1000 + OFFSET + 4 * lane, 4)] for lane in range(bench.lanes)]
                check_move(bench, line, state, Move.named(line), DATA, places)


@pytest.mark.parametrize("bits", ["32|16", "64"])
@pytest.mark.parametrize("target", TARGETS)
def test_atomics(target, bits):
    cases = {}
    for mnemonic in mnemonics(target, rf"(?!ds_write|.*src2)(?=.*({bits})$)ds_{ATOMIC_NAME}"):
        atomic = Atomic(mnemonic)
        data = (DATA, DATA1)[: atomic.operands]
        result = pick((ADDRESS, DATA, RESULT), target, mnemonic) if "_rtn" in mnemonic else None
        operands = [f"v{ADDRESS}", *(registers("v", register, atomic.dwords) for register in data)]
        operands[:0] = [registers("v", result, atomic.dwords)] if result else []
        cases[f"{mnemonic} {', '.join(operands)} offset:{OFFSET}"] = atomic, data, result
    with lockstep(target, cases) as bench:
        for line, (atomic, data, result) in cases.items():
            for pattern, state in atomic_states(bench, atomic):
                addresses = spread(bench, state, pattern, atomic.size)
                places = [[place_at(state, address, OFFSET, atomic.size)] for address in addresses]
                check_atomic(bench, line, state, atomic, places, data, result, note=pattern)


def test_a_misaligned_atomic_faults():
    line = f"ds_add_u32 v{ADDRESS}, v{DATA}"
    with lockstep("gfx1100", [line]) as bench:
        state = bench.random_state()
        state.fill_v(ADDRESS, [*range(0, 124, 4), 126])
        bench.refuses(line, state, wl.KernelFault, "not aligned")


def test_the_global_data_share_is_unsupported():
    line = f"ds_add_u32 v{ADDRESS}, v{DATA} gds"
    with lockstep("gfx900", [line]) as bench:
        bench.refuses(line, bench.random_state(), wl.Unsupported, "gds")


@pytest.mark.parametrize("target", targets_with("ds_.*src2.*"))
def test_atomics_with_their_operand_in_the_lds(target):
    """It is a signed number of dwords away, from the offset or, with its bit 15, from the address's top."""
    distances = {600: [600] * 64, 0x8000 - 600: [-600] * 64, 0x8000: [600, -700] * 32}
    names = mnemonics(target, "ds_.*src2.*")
    with lockstep(
        target, [f"{name} v{ADDRESS} offset:{offset}" for name in names for offset in distances]
    ) as bench:
        for name, offset in ((name, offset) for name in names for offset in distances):
            atomic, state = Atomic(name), Pattern("consecutive", "some").state(bench)
            firsts = [4096 + 8 * lane for lane in range(bench.lanes)]
            seconds = [
                first + 4 * distance for first, distance in zip(firsts, distances[offset], strict=False)
            ]
            tops = distances[offset] if offset == 0x8000 else [0] * 64
            state.fill_v(ADDRESS, [first | top << 17 for first, top in zip(firsts, tops, strict=False)])
            places = [state.in_lds(address, atomic.size) for address in firsts + seconds]
            for place, value in zip(places, atomic.samples(bench.rng, len(places)), strict=True):
                state.write(place, value)
            with bench.executing(f"{name} v{ADDRESS} offset:{offset}", state):
                for lane in state.active:
                    first, second = places[lane], places[bench.lanes + lane]
                    state.write(first, atomic.result(state, True, state.read(first), [state.read(second)]))


@pytest.mark.parametrize("target", TARGETS)
def test_append_and_consume(target):
    signs = {f"ds_append v{RESULT} offset:{OFFSET}": 1, f"ds_consume v{RESULT} offset:{OFFSET}": -1}
    with lockstep(target, signs) as bench:
        for line, sign in signs.items():
            for active in ("all", "some", "none"):
                state = Pattern("broadcast", active).state(bench)
                counter = state.in_lds(OFFSET, 4)
                with bench.executing(line, state):
                    for lane in state.active:
                        state.set_v(RESULT, lane, state.read(counter))
                    state.write(counter, state.read(counter) + sign * len(state.active))


@pytest.mark.parametrize("target", targets_with("ds_condxchg32_rtn_b64"))
def test_conditional_exchange(target):
    line = f"ds_condxchg32_rtn_b64 v[{RESULT}:{RESULT + 1}], v{ADDRESS}, v[{DATA}:{DATA + 1}] offset:{OFFSET}"
    with lockstep(target, [line]) as bench:
        for pattern in (each for each in PATTERNS if not each.strays):
            state = pattern.state(bench)
            addresses = [(address + OFFSET) & ~7 for address in spread(bench, state, pattern, 8)]
            with bench.executing(line, state, pattern):
                for lane, dword in ((lane, dword) for lane in state.active for dword in range(2)):
                    place, new = state.in_lds(addresses[lane] + 4 * dword, 4), state.v(DATA + dword, lane)
                    state.set_v(RESULT + dword, lane, state.read(place))
                    state.write(place if new >> 31 else None, new - (1 << 31))


@pytest.mark.parametrize("target", targets_with("l?ds_direct_load"))
def test_a_direct_load_fills_whole_quads(target):
    (line,) = (f"{mnemonic} v{RESULT}" for mnemonic in mnemonics(target, "l?ds_direct_load"))
    with lockstep(target, [line]) as bench:
        for kind, size in {0: 1, 1: 2, 2: 4, 4: 1, 5: 2}.items():
            state = bench.random_state()
            state.exec, place = 0x0802_0F01, state.in_lds(200, size)
            state.write(place, 0x1234_8685)
            state.set_s(M0, kind << 16 | 200)
            with bench.executing(line, state, kind):
                value = signed(state.read(place), 8 * size) if kind >= 4 else state.read(place)
                for lane in (*range(4), *range(8, 12), *range(16, 20), *range(24, 28)):
                    state.set_v(RESULT, lane, value)
        state.set_s(M0, 3 << 16)
        bench.refuses(line, state, wl.Unsupported)


def barrier_word(pending, phase, initial):
    return pending | phase % 8 << 29 | initial << 32


def test_barriers_in_the_lds_change_phase_when_all_have_arrived():
    returning = f"ds_atomic_barrier_arrive_rtn_b64 v[16:17], v{ADDRESS}, v[{DATA}:{DATA + 1}] offset:{OFFSET}"
    counts = {returning: 2, f"ds_atomic_async_barrier_arrive_b64 v{ADDRESS} offset:{OFFSET}": 1}
    with lockstep("gfx1250", counts) as bench:
        for line, count in counts.items():
            state, pending, phase = Pattern("broadcast", "some").state(bench), 3, 1
            state.fill_v(ADDRESS, [64] * 32)
            state.fill_v(DATA, [count] * 32)
            place = state.in_lds(64 + OFFSET, 8)
            state.write(place, barrier_word(pending, phase, 5))
            with bench.executing(line, state):
                for lane in state.active:
                    if line == returning:
                        state.set_v(RESULT, lane, barrier_word(pending, phase, 5), 2)
                    pending, phase = (pending - count, phase) if pending >= count else (5, phase - 1)
                state.write(place, barrier_word(pending, phase, 5))
