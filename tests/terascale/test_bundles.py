"""The rules of bundles and of the branch stack, and each operation, on programs encoded here."""

import numpy as np
import pytest

import wavelane as wl
from tests.terascale import encoding as cf
from tests.terascale.encoding import Clause, Control, Slot, W, X, Y, Z, data, previous, run

ADD, MOV, ADD_INT, PRED_SETE_INT, PRED_SETGT_INT = 0x00, 0x19, 0x34, 0x42, 0x43
COUNTING = np.arange(64 * 4, dtype=np.int32).reshape(64, 4)


def condition(opcode, *sources):
    """A clause that pushes, and leaves active the lanes for which a comparison holds."""
    return Clause([[Slot(opcode, X, sources, writes=False, updates_exec=True)]], cf.ALU_PUSH_BEFORE)


def adding(channel, amount, opcode=cf.ALU):
    return Clause([[Slot(ADD_INT, channel, (data(channel), amount))]], opcode)


def test_every_slot_reads_before_any_writes():
    for turn in (1, 2, 3):
        bundle = [Slot(MOV, channel, (data((channel + turn) % 4),)) for channel in range(4)]
        np.testing.assert_array_equal(run([Clause([bundle])], COUNTING), np.roll(COUNTING, -turn, axis=1))


def test_the_next_bundle_gets_results_that_no_register_keeps():
    sums = [Slot(ADD_INT, channel, (data(channel), 100), writes=False) for channel in (X, Y)]
    crossed = [Slot(ADD_INT, X, (previous(Y), 1), writes=False), Slot(MOV, Y, (previous(X),), writes=False)]
    kept = [Slot(MOV, Z, (previous(X),)), Slot(MOV, W, (previous(Y),))]
    x, y, _, _ = COUNTING.T
    np.testing.assert_array_equal(run([Clause([sums, crossed, kept])], COUNTING).T, [x, y, y + 101, x + 100])


def test_a_predicate_chooses_the_lanes_that_write():
    test = Slot(PRED_SETGT_INT, X, (data(X), 99), writes=False, updates_predicate=True)
    writes = [Slot(MOV, Y, (7,), predicate=cf.WHERE_TRUE), Slot(MOV, Z, (8,), predicate=cf.WHERE_FALSE)]
    x, y, z, w = COUNTING.T
    wanted = [x, np.where(x > 99, 7, y), np.where(x > 99, z, 8), w]
    np.testing.assert_array_equal(run([Clause([[test], writes])], COUNTING).T, wanted)


def test_modifiers():
    bundle = [
        Slot(ADD, X, (data(X, neg=True, abs=True), data(Y, neg=True))),
        Slot(ADD, Y, (data(X), data(Y)), omod=2),
        Slot(ADD, Z, (data(X), data(Y)), omod=3, clamp=True),
        Slot(MOV, W, (data(X, neg=True),), clamp=True),
    ]
    result = run([Clause([bundle])], np.float32([[-0.5, 2, 0, 0], [3, 1, 0, 0]]))
    assert result.tolist() == [[-2.5, 6, 0.75, 0.5], [-4, 16, 1, 0]]


@pytest.mark.parametrize("limit", [0xFFFF_FFFF, 99, 1000], ids=["all", "some", "none"])
def test_if_and_else(limit):
    program = [
        condition(PRED_SETGT_INT, data(X), limit),
        Control(cf.JUMP, 3),
        adding(Y, 1000),
        Control(cf.ELSE, 5, pops=1),
        adding(Z, 2000, cf.ALU_POP_AFTER),
        adding(W, 3000),
    ]
    x, y, z, w = COUNTING.T
    taken = x > np.uint32(limit).astype(np.int32)
    np.testing.assert_array_equal(
        run(program, COUNTING).T, [x, y + 1000 * taken, z + 2000 * ~taken, w + 3000]
    )


def test_lanes_leave_a_loop_and_skip_a_lap_one_by_one():
    program = [
        Control(cf.LOOP_START, 12),
        adding(Y, 1),
        *(condition(PRED_SETGT_INT, data(Y), data(X)), Control(cf.JUMP, 6, pops=1)),
        *(Control(cf.BREAK, 11), Control(cf.POP, 6, pops=1)),
        *(condition(PRED_SETE_INT, data(Y), 3), Control(cf.JUMP, 10, pops=1)),
        *(Control(cf.CONTINUE, 11), Control(cf.POP, 10, pops=1)),
        adding(Z, 1),
        Control(cf.END_LOOP, 1),
        adding(W, 5),
    ]
    laps = np.arange(64, dtype=np.int32) % 7
    result = run(program, np.stack([laps, *[0 * laps] * 3], axis=1))
    np.testing.assert_array_equal(result.T, [laps, laps + 1, laps - (laps >= 3), 0 * laps + 5])


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ([Control(cf.POP, 1, pops=1)], "has not entered"),
        ([Control(cf.JUMP, 2), condition(PRED_SETE_INT, 0, 0), Control(cf.POP, 3, 1)], "into or out of"),
        ([Clause([[Slot(0xC4, X, (data(X), data(Y)))]])], "OP2_0xc4"),
        ([Clause([[Slot(MOV, X, (previous(Y),))]])], "PV.Y"),
    ],
)
def test_what_has_no_meaning_here_is_refused(program, cause):
    with pytest.raises(wl.Unsupported, match=cause):
        run(program, COUNTING)


def bits(value, first, count):
    return value >> (first & 31) & (1 << (count & 31)) - 1


def signed(value, width=32):
    return (value + (1 << width - 1)) % (1 << width) - (1 << width - 1)


OF_INTEGERS = {
    0x15: lambda a, b: signed(a) >> b % 32,
    0x16: lambda a, b: a >> b % 32,
    0x17: lambda a, b: a << b % 32,
    0x35: lambda a, b: a - b,
    0x36: lambda a, b: max(a, b, key=signed),
    0x39: min,
    0x3B: lambda a, b: -(signed(a) > signed(b)),
    0x3F: lambda a, b: -(a >= b),
    0x52: lambda a, b: a + b >> 32,
    0x53: lambda a, b: int(a < b),
    0x5B: lambda a, b: signed(a, 24) * signed(b, 24),
    0x5C: lambda a, b: signed(a, 24) * signed(b, 24) >> 32,
    0x90: lambda a, b: signed(a) * signed(b) >> 32,
    0x92: lambda a, b: a * b >> 32,
    0xA0: lambda a, b: (1 << a % 32) - 1 << b % 32,
    0xAA: lambda a, _: a.bit_count(),
    0xAB: lambda a, _: 32 - a.bit_length() if a else -1,
    0xAC: lambda a, _: (a & -a).bit_length() - 1,
    0xB2: lambda a, b: bits(a, 0, 24) * bits(b, 0, 24) >> 32,
    0xB5: lambda a, b: bits(a, 0, 24) * bits(b, 0, 24),
}
OF_THREE_INTEGERS = {
    0x04: bits,
    0x06: lambda a, b, c: a & b | ~a & c,
    0x08: lambda a, b, c: signed(a, 24) * signed(b, 24) + c,
    0x0C: lambda a, b, c: (a << 32 | b) >> c % 32,
    0x10: lambda a, b, c: bits(a, 0, 24) * bits(b, 0, 24) + c,
    0x1D: lambda a, b, c: b if signed(a) > 0 else c,
    0x1E: lambda a, b, c: b if signed(a) >= 0 else c,
}
OF_FLOATS = {
    0x01: lambda a, b: np.where((a == 0) | (b == 0), 0, a * b),
    0x02: np.multiply,
    0x05: np.fmax,
    0x06: np.fmin,
    0x09: np.greater,
    0x0B: np.not_equal,
    0x11: lambda a, _: np.trunc(a),
    0x12: lambda a, _: np.ceil(a),
    0x13: lambda a, _: np.rint(a),
    0x81: lambda a, _: np.exp2(a),
    0x83: lambda a, _: np.log2(a),
    0x86: lambda a, _: 1 / a,
    0x89: lambda a, _: 1 / np.sqrt(a),
    0x8D: lambda a, _: np.sin(2 * np.pi * a.astype(float)),
}


def result_of(opcode, sources, values):
    return run([Clause([[Slot(opcode, W, tuple(map(data, range(sources))))]])], values)[:, W]


@pytest.mark.parametrize(
    ("sources", "table"), [(2, OF_INTEGERS), (3, OF_THREE_INTEGERS)], ids=["two", "three"]
)
def test_integer_operations(sources, table):
    random = np.random.default_rng(0)
    pool = [0, 1, 31, 32, 1 << 23, 1 << 31, (1 << 32) - 1, *random.integers(1 << 32, size=9)]
    values = random.choice(np.uint32(pool), (256, 4))
    for opcode, function in table.items():
        wanted = [function(*row[:sources]) % (1 << 32) for row in values.tolist()]
        assert result_of(opcode, sources, values).tolist() == wanted, hex(opcode)


def test_float_operations():
    pool = np.float32([0, 0.3, -0.5, 1, 1.5, 2.5, -7.75, 20, np.inf, np.nan])
    values = np.random.default_rng(0).choice(pool, (256, 4))
    for opcode, function in OF_FLOATS.items():
        with np.errstate(all="ignore"):
            wanted = function(values[:, X], values[:, Y])
        np.testing.assert_allclose(result_of(opcode, 2, values), wanted, 3e-7, 1e-7, err_msg=hex(opcode))
