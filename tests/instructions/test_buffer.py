"""Untyped buffer instructions."""

import pytest

from tests.support.buffer_model import ADDRESS, Descriptor, Form, descriptors, forms
from tests.support.lockstep import generation, lockstep, mnemonics, pick, registers, targets_with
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
)
from wavelane.isa import TARGETS
from wavelane.isa.operands import M0

DATA, RESULT = 8, 16
MOVES = r"buffer_(load|store)_(?!.*format|lds)\w+"
SCRATCH_RESOURCE = 0  # s[0:3], when the kernel asks for it


def spread(bench, state, form, pattern, size, *, is_whole=False):
    """A buffer that the form indexes or offsets into. It ends among the lanes if some of them stray."""
    offsets, base = pattern.offsets(bench, size, 2048), state.starts[0] + 64
    if "idxen" not in form.flags:
        descriptor = Descriptor(
            base, 1036 if pattern.strays else 4096, check=0 if state.target == "gfx1250" else 3
        )
        return form.aim(state, descriptor, [0] * bench.lanes, offsets, 16, size, is_whole=is_whole)
    counts_bytes = state.target in ("gfx803", "gfx1250")
    records = (20 if pattern.strays else 100) * (64 if counts_bytes else 1)
    descriptor = Descriptor(base, records, stride=64, check=0 if state.target == "gfx1250" else 1)
    indices, within = [offset // 32 for offset in offsets], [offset % 32 for offset in offsets]
    return form.aim(state, descriptor, indices, within, 16, size, is_whole=is_whole)


@pytest.mark.parametrize("verb", ["load", "store"])
@pytest.mark.parametrize("target", TARGETS)
def test_loads_and_stores(target, verb):
    cases = {}
    for mnemonic in mnemonics(target, f"(?=buffer_{verb}){MOVES}"):
        move, form = Move.named(mnemonic), pick([Form("offen"), *forms(target)], mnemonic)
        register = pick((ADDRESS, RESULT), target, mnemonic) if move.is_load else DATA
        cases[form.line(mnemonic, [registers("v", register, move.dwords)])] = move, form, register
    with lockstep(target, cases) as bench:
        for line, (move, form, register) in cases.items():
            for pattern in PATTERNS:
                state = pattern.state(bench)
                check_move(
                    bench,
                    line,
                    state,
                    move,
                    register,
                    spread(bench, state, form, pattern, move.size),
                    pattern,
                )


@pytest.mark.parametrize(
    ("target", "wave_size"),
    [
        *(
            (target, None)
            for target in ("gfx600", "gfx702", "gfx803", "gfx900", "gfx942", "gfx1010", "gfx1100")
        ),
        ("gfx1201", 64),
        ("gfx1250", None),
    ],
)
def test_every_layout_and_range_check(target, wave_size):
    (load,), (store,) = (
        mnemonics(target, f"buffer_{name}") for name in ("load_(dwordx3|b96)", "store_(short|b16)")
    )
    cases = {form.line(load, [registers("v", ADDRESS, 3)]): (form, ADDRESS) for form in forms(target)}
    cases[Form("idxen offen").line(store, [f"v{DATA}"])] = Form("idxen offen"), DATA
    with lockstep(target, cases, wave_size=wave_size) as bench:
        for line, (form, register) in cases.items():
            move = Move.named(line.split()[0])
            for descriptor in descriptors(target, bench.random_state().starts[0]):
                state = Pattern("scattered", "some").state(bench)
                reach = 9 if descriptor.stride or descriptor.element else 100
                offsets = (4 * bench.rng.integers(0, reach, bench.lanes)).tolist()
                indices = bench.rng.integers(0, 64, bench.lanes).tolist()
                places = form.aim(state, descriptor, indices, offsets, pick((0, 8), descriptor), move.size)
                check_move(bench, line, state, move, register, places, descriptor)


@pytest.mark.parametrize("target", ["gfx900", "gfx1100", "gfx1250"])
def test_offsets_near_four_gigabytes(target):
    """The lane's offset and the immediate wrap around together, except on gfx1250. Nothing else does."""
    form, (mnemonic,) = Form("offen"), mnemonics(target, "buffer_load_(dwordx3|b96)")
    line = form.line(mnemonic, [registers("v", RESULT, 3)])
    with lockstep(target, [line]) as bench:
        state = bench.random_state()
        offsets = [2**32 - 4 * lane for lane in range(bench.lanes - 1)] + [1 << 31]
        descriptor = Descriptor(state.starts[0], 4096, check=0 if target == "gfx1250" else 3)
        places = form.aim(state, descriptor, [0] * bench.lanes, offsets, 16, 12)
        check_move(bench, line, state, Move.named(mnemonic), RESULT, places)


@pytest.mark.parametrize("target", ["gfx803", "gfx900"])
def test_the_format_of_a_scratch_buffer_extends_its_stride(target):
    form = Form("")
    line = form.line("buffer_load_dword", [f"v{RESULT}"])
    with lockstep(target, [line]) as bench:
        state = bench.random_state()
        state.exec = 0b10
        descriptor = Descriptor(state.starts[0] - (1 << 14), 1 << 20, stride=4, adds_lane=True, format=1 << 3)
        state.set_s(12, descriptor.encoded(target), 4)
        state.set_s(20, 0)
        with bench.executing(line, state):
            state.set_v(RESULT, 1, state.read(state.in_global(state.starts[0] + 4 + form.offset, 4)))


@pytest.mark.parametrize("target", ["gfx702", "gfx900", "gfx1030"])
def test_the_private_segment_buffer_takes_any_alignment(target):
    """Its scalar offset counts the bytes of the whole wave."""
    form = Form("offen")
    lines = [form.line("buffer_load_dwordx3", ["v[8:10]"]), form.line("buffer_store_short", ["v8"])]
    with lockstep(target, lines, user_sgpr_private_segment_buffer=1) as bench:
        for line, pattern in ((line, pattern) for line in lines for pattern in PATTERNS):
            state, move = pattern.state(bench), Move.named(line)
            offsets = pattern.offsets(bench, move.size, 64)
            state.sgprs[12:16] = bench.entry_sgprs[SCRATCH_RESOURCE : SCRATCH_RESOURCE + 4]
            state.set_s(20, 32 * bench.lanes)
            state.fill_v(ADDRESS, offsets)
            places = [
                [state.in_scratch(lane, 32 + form.offset + at, move.size)] for lane, at in enumerate(offsets)
            ]
            check_move(bench, line, state, move, DATA, places, pattern)


@pytest.mark.parametrize("target", TARGETS)
def test_atomics(target):
    cases = {}
    for mnemonic in mnemonics(target, f"buffer_atomic_{ATOMIC_NAME}"):
        atomic, form = Atomic(mnemonic), pick(forms(target), mnemonic)
        returns = pick(can_return(target, mnemonic), mnemonic, "returns")
        data = [registers("v", DATA, atomic.operands * atomic.dwords)]
        cases[form.line(mnemonic, data, returning_flag(target) * returns)] = (
            atomic,
            form,
            DATA if returns else None,
        )
    with lockstep(target, cases) as bench:
        for line, (atomic, form, result) in cases.items():
            data = [DATA + index * atomic.dwords for index in range(atomic.operands)]
            for pattern, state in atomic_states(bench, atomic):
                dwords = spread(bench, state, form, pattern, atomic.size, is_whole=True)
                places = [
                    [first and (first[0], range(first[1].start, first[1].start + atomic.size))]
                    for first, *_ in dwords
                ]
                check_atomic(bench, line, state, atomic, places, data, result, note=pattern)


@pytest.mark.parametrize("target", [target for target in TARGETS if generation(target) <= 10])
def test_loads_into_the_lds(target):
    """Lanes that are out of range write zeros."""
    form, names = (
        Form("offen"),
        ["buffer_load_dword", pick(("buffer_load_sbyte", "buffer_load_ushort"), target)],
    )
    names += ["buffer_load_dwordx3", "buffer_load_dwordx4"] * (target == "gfx950")
    lines = [form.line(name, [], "lds") for name in names]
    with lockstep(target, lines) as bench:
        for line, pattern in ((line, pattern) for line in lines for pattern in PATTERNS):
            state, move = pattern.state(bench), Move.named(line)
            places = spread(bench, state, form, pattern, move.size)
            state.set_s(M0, 2048)
            with bench.executing(line, state, pattern):
                for lane in state.active:
                    address = 2048 + form.offset + lane * (4 if move.size <= 4 else 16)
                    state.write(
                        state.in_lds(address, 4 * move.dwords), move.extended(gathered(state, places[lane]))
                    )


@pytest.mark.parametrize("target", targets_with("buffer_store_lds_dword"))
def test_a_store_from_the_lds(target):
    line = "buffer_store_lds_dword s[12:15], s20 offset:8 lds"
    with lockstep(target, [line]) as bench:
        state, zeros = Pattern("consecutive", "some").state(bench), [0] * bench.lanes
        places = Form("").aim(
            state, Descriptor(state.starts[0], 4096, stride=12, adds_lane=True), zeros, zeros, 16, 4
        )
        state.set_s(M0, 2048)
        with bench.executing(line, state):
            for lane in state.active:
                state.write(places[lane][0], state.read(state.in_lds(2048 + 8 + 4 * lane, 4)))
