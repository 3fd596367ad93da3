"""Global, scratch and flat instructions, in each of their addressing modes."""

from typing import NamedTuple

import pytest

import wavelane as wl
from tests.support.lockstep import (
    ALLOCATION_BYTES,
    LDS_BYTES,
    PRIVATE_BASE,
    SHARED_BASE,
    generation,
    lockstep,
    mnemonics,
    pick,
    registers,
    targets_with,
)
from tests.support.memory_model import (
    ATOMIC_NAME,
    PATTERNS,
    Atomic,
    Move,
    Pattern,
    atomic_states,
    can_return,
    check_atomic,
    check_move,
    gathered,
    returning_flag,
    silence_overlaps,
)
from wavelane.isa.operands import FLAT_SCRATCH, M0

ADDRESS, DATA, RESULT, LDS_ADDRESS = 2, 8, 16, 6
SCALAR = 8
MOVES = r"_(load|store)(_monitor)?_(?!lds|tr|async|block|addtid|dword_addtid)\w+"
SCRATCH_BASE_READ = f"s_mov_b64 s[{SCALAR}:{SCALAR + 1}], src_flat_scratch_base_lo"


class Form(NamedTuple):
    """An addressing mode, by the number of VGPRs and SGPRs that it takes."""

    space: str
    vgprs: int
    sgprs: int
    offset: int
    scales: bool = False

    def line(self, mnemonic, before=(), after=(), flags=""):
        vaddr = registers("v", ADDRESS, self.vgprs) if self.vgprs else "off"
        saddr = [registers("s", SCALAR, self.sgprs)] if self.sgprs else ["off"] * (self.space != "flat")
        modifiers = f"offset:{self.offset} " * bool(self.offset) + "scale_offset " * self.scales
        return f"{mnemonic} {', '.join([*before, vaddr, *after, *saddr])} {modifiers}{flags}"

    def aim(self, state, addresses, size):
        """Set the registers so that lanes come as near to these addresses as they can, and say where."""
        scale = size if self.scales else 1
        # Only gfx1250 extends the sign of a lane's offset to 64 bits.
        may_be_negative = state.target == "gfx1250" or self.space == "scratch"
        base = sorted(addresses)[len(addresses) // 2 if may_be_negative else 0] if self.sgprs else self.offset
        state.set_s(SCALAR, base - self.offset, 2)
        steps = [(address - base) // scale * bool(self.vgprs) for address in addresses]
        state.fill_v(ADDRESS, steps, self.vgprs)
        return [base + step * scale for step in steps]


def forms(target, mnemonic):
    space = mnemonic.partition("_")[0].replace("cluster", "global")
    if space == "flat":
        offset = -24 if generation(target) == 12 else 24 * (generation(target) >= 9)
        options = [Form(space, 2, 0, offset), *[Form(space, 1, 2, offset)] * (target == "gfx1250")]
    elif space == "global":
        options = [Form(space, 2, 0, -24), Form(space, 1, 2, -24)]
    else:
        options = [Form(space, 1, 0, 16), Form(space, 0, 1, -16)]
        if generation(target) >= 11 or target in ("gfx942", "gfx950"):
            options += [Form(space, 1, 1, -16), Form(space, 0, 0, 32)]
    if target == "gfx1250":
        options += [form._replace(scales=True) for form in options if form.vgprs == 1]
    return options


class Spread:
    """Chooses each lane's address, and finds its place in memory."""

    def __init__(self, bench):
        self._bench, self._private_bases = bench, [PRIVATE_BASE] * bench.lanes
        if bench.target == "gfx1250":
            state = bench.random_state()
            with bench.executing(SCRATCH_BASE_READ, state) as wave:
                state.sgprs[SCALAR : SCALAR + 2] = wave.sgprs[SCALAR : SCALAR + 2].tolist()
            self._private_bases = [state.s(SCALAR, 2) + (lane << 52) for lane in range(bench.lanes)]

    def places(self, state, form, pattern, size, *, is_atomic=False):
        if form.space == "scratch":
            addresses = form.aim(state, [48 + at for at in pattern.offsets(self._bench, size, 64)], size)
            return [[state.in_scratch(lane, address, size)] for lane, address in enumerate(addresses)]
        offsets = pattern.offsets(self._bench, size, ALLOCATION_BYTES // 2)
        bases = [state.starts[0]] * len(offsets)
        if form.space == "flat" and form.vgprs == 2 and pattern.order == "consecutive":
            bases = [pick((state.starts[0], SHARED_BASE), size, state.target)] * len(offsets)
        if pattern.strays and form.vgprs == 2:
            bases[1::4] = [state.starts[1]] * (len(bases) // 4)
            if form.space == "flat":
                bases[2::4] = [SHARED_BASE] * (len(bases) // 4)
                for lane in () if is_atomic else range(3, len(bases), 4):
                    bases[lane], offsets[lane] = self._private_bases[lane], lane
        wanted = [base + 64 + offset for base, offset in zip(bases, offsets, strict=True)]
        return [[self._place(state, lane, at, size)] for lane, at in enumerate(form.aim(state, wanted, size))]

    def _place(self, state, lane, address, size):
        if 0 <= address - SHARED_BASE < LDS_BYTES:
            return state.in_lds(address - SHARED_BASE, size)
        if 0 <= address - self._private_bases[lane] < 1 << 32:
            return state.in_scratch(lane, address - self._private_bases[lane], size)
        return state.in_global(address, size)


def bench_for(target, lines, **options):
    return lockstep(target, [*lines, *[SCRATCH_BASE_READ] * (target == "gfx1250")], **options)


def check_moves(target, choices, **options):
    cases = {}
    for mnemonic, form in choices:
        move = Move.named(mnemonic)
        register = pick((ADDRESS, RESULT), target, mnemonic) if move.is_load else DATA
        operand = {"before" if move.is_load else "after": [registers("v", register, move.dwords)]}
        cases[form.line(mnemonic, **operand)] = move, form, register
    with bench_for(target, cases, **options) as bench:
        spread = Spread(bench)
        for line, (move, form, register) in cases.items():
            for pattern in (each for each in PATTERNS if not (each.is_unaligned and "monitor" in line)):
                state = pattern.state(bench)
                check_move(
                    bench,
                    line,
                    state,
                    move,
                    register,
                    spread.places(state, form, pattern, move.size),
                    pattern,
                )


def families(spaces, pattern):
    return [(target, space) for space in spaces for target in targets_with(space + pattern)]


@pytest.mark.parametrize(("target", "space"), families(("flat", "global", "scratch", "cluster"), MOVES))
def test_loads_and_stores(target, space):
    check_moves(
        target, [(name, pick(forms(target, name), name)) for name in mnemonics(target, space + MOVES)]
    )


@pytest.mark.parametrize(
    ("target", "wave_size"),
    [("gfx900", 64), ("gfx942", 64), ("gfx1030", 64), ("gfx1201", 64), ("gfx1250", 32)],
)
def test_every_addressing_mode(target, wave_size):
    names = mnemonics(target, "(flat|global|scratch)_(load_(dwordx3|b96)|store_(short|b16))")
    choices = [(name, form) for name in names for form in forms(target, name)]
    check_moves(target, choices, wave_size=64 if wave_size == 64 and generation(target) > 9 else None)


@pytest.mark.parametrize(("target", "space"), families(("flat", "global"), "_atomic_.*"))
def test_atomics(target, space):
    cases = {}
    for mnemonic in mnemonics(target, f"{space}_atomic_{ATOMIC_NAME}"):
        atomic, form = Atomic(mnemonic), pick(forms(target, mnemonic), mnemonic)
        returns = pick(can_return(target, mnemonic), mnemonic, "returns")
        result = pick((ADDRESS, DATA, RESULT), target, mnemonic) if returns else None
        before = [registers("v", result, atomic.dwords)] if returns else []
        after = [registers("v", DATA, atomic.operands * atomic.dwords)]
        cases[form.line(mnemonic, before, after, returning_flag(target) * returns)] = atomic, form, result
    with bench_for(target, cases) as bench:
        spread = Spread(bench)
        for line, (atomic, form, result) in cases.items():
            data = [DATA + index * atomic.dwords for index in range(atomic.operands)]
            for pattern, state in atomic_states(bench, atomic):
                places = spread.places(state, form, pattern, atomic.size, is_atomic=True)
                check_atomic(bench, line, state, atomic, places, data, result, is_flat=True, note=pattern)


@pytest.mark.parametrize("target", targets_with("global_.*addtid.*"))
def test_addresses_from_the_lane_number(target):
    lines = [
        f"{name} v{DATA}, s[{SCALAR}:{SCALAR + 1}] offset:-8"
        for name in mnemonics(target, "global_.*addtid.*")
    ]
    with lockstep(target, lines) as bench:
        for line, pattern in ((line, pattern) for line in lines for pattern in PATTERNS[:3]):
            state = pattern.state(bench)
            state.set_s(SCALAR, state.starts[1] + 108, 2)
            places = [[state.in_global(state.starts[1] + 100 + 4 * lane, 4)] for lane in range(bench.lanes)]
            check_move(bench, line, state, Move.named(line), DATA, places)


@pytest.mark.parametrize("target", targets_with("global_load_dword"))
def test_loads_into_the_lds(target):
    """Lanes follow each other from M0 plus the offset, a dword each, or four if they load three or four."""
    names = mnemonics(target, "(global|scratch)_load_lds_.*")
    flag = "" if names else "lds"
    names = names or mnemonics(target, "(global|scratch)_load_(sbyte|ushort|dword)")
    choices = {name: pick(forms(target, name), name) for name in names}
    cases = {form.line(name, flags=flag): (Move.named(name), form) for name, form in choices.items()}
    with bench_for(target, cases) as bench:
        for (line, (move, form)), pattern in (
            (case, pattern) for case in cases.items() for pattern in PATTERNS
        ):
            state = pattern.state(bench)
            places = Spread(bench).places(state, form, pattern, move.size)
            state.set_s(M0, 2048)
            with bench.executing(line, state, pattern):
                for lane in state.active:
                    address = 2048 + form.offset + lane * (4 if move.size <= 4 else 16)
                    state.write(
                        state.in_lds(address, 4 * move.dwords), move.extended(gathered(state, places[lane]))
                    )


@pytest.mark.parametrize("mnemonic", mnemonics("gfx1250", "(global|cluster)_.*_async_.*"))
def test_asynchronous_transfers(mnemonic):
    """The offset is added to both addresses."""
    move, operand = Move.named(mnemonic), [f"v{LDS_ADDRESS}"]
    side = {"before" if move.is_load else "after": operand}
    choices = forms("gfx1250", mnemonic)
    cases = {form.line(mnemonic, **side): form for form in (choices[0], pick(choices[1:], mnemonic))}
    with bench_for("gfx1250", cases) as bench:
        for (line, form), pattern in ((case, pattern) for case in cases.items() for pattern in PATTERNS):
            state = pattern.state(bench)
            memory = Spread(bench).places(state, form, pattern, move.size)
            addresses = [64 + offset for offset in Pattern("scattered").offsets(bench, move.size, 4096)]
            if move.is_load:  # how compilers switch a lane off, whatever its other address
                addresses[5] = 2**31 - 1
                state.set_v(ADDRESS, 5, 1 << 30, form.vgprs)
            state.fill_v(LDS_ADDRESS, addresses)
            local = [[state.in_lds(address + form.offset, move.size)] for address in addresses]
            sources, destinations = (memory, local) if move.is_load else (local, memory)
            silence_overlaps(state, destinations)
            with bench.executing(line, state, pattern):
                for lane in state.active:
                    state.write(destinations[lane][0], gathered(state, sources[lane]))


@pytest.mark.parametrize(("target", "space"), families(("global", "scratch"), "_load_block"))
def test_blocks_move_the_registers_that_m0_selects(target, space):
    form, block = forms(target, space)[0], [registers("v", DATA, 32)]
    lines = [form.line(f"{space}_load_block", before=block), form.line(f"{space}_store_block", after=block)]
    with lockstep(target, lines) as bench:
        for line, chosen in ((line, chosen) for line in lines for chosen in (0xFFFF_FFFF, 0x8003_0A41, 0)):
            state = Pattern("consecutive", "some").state(bench)
            state.set_s(M0, chosen)
            starts = [
                state.starts[0] + 160 * lane if space == "global" else 16 + lane // 8 * 4
                for lane in range(32)
            ]
            form.aim(state, starts, 4)
            with bench.executing(line, state, hex(chosen)):
                for index in (index for index in range(32) if chosen >> index & 1):
                    places = [
                        [state.in_global(at, 4) if space == "global" else state.in_scratch(lane, at, 4)]
                        for lane, at in enumerate(start + 4 * index for start in starts)
                    ]
                    Move("load" in line, 4, False, None).apply(state, DATA + index, places)


@pytest.mark.parametrize(
    "line",
    [
        "global_load_dwordx2 v[2:3], v[2:3], off",
        "global_store_dword v[2:3], v8, off",
        "global_atomic_add v8, v[2:3], v8, off glc",
        "global_load_dword v[2:3], off lds",
    ],
)
def test_a_fault_in_the_last_lane_changes_nothing(line):
    with lockstep("gfx900", [line]) as bench:
        state = bench.random_state()
        state.fill_v(ADDRESS, [*(state.starts[0] + 8 * lane for lane in range(63)), 64], 2)
        bench.refuses(line, state, wl.KernelFault, "lane 63")


@pytest.mark.parametrize("target", ["gfx803", "gfx900"])
def test_scratch_memory_elsewhere_is_unsupported_only_where_it_is_used(target):
    line = f"flat_load_dword v{RESULT}, v[2:3]"
    with lockstep(target, [line]) as bench:
        state = bench.random_state()
        state.set_s(FLAT_SCRATCH, state.starts[1], 2)
        state.fill_v(ADDRESS, [state.starts[0]] * 64, 2)
        check_move(bench, line, state, Move.named(line), RESULT, [[state.in_global(state.starts[0], 4)]] * 64)
        state.set_v(ADDRESS, 9, PRIVATE_BASE, 2)
        bench.refuses(line, state, wl.Unsupported)


def test_the_scratch_memory_of_another_lane_is_unsupported():
    line = f"flat_load_b32 v{RESULT}, v[2:3]"
    with bench_for("gfx1250", [line]) as bench:
        state = bench.random_state()
        with bench.executing(SCRATCH_BASE_READ, state) as wave:
            state.sgprs[SCALAR : SCALAR + 2] = wave.sgprs[SCALAR : SCALAR + 2].tolist()
        state.fill_v(ADDRESS, [state.s(SCALAR, 2)] * 32, 2)
        bench.refuses(line, state, wl.Unsupported)
