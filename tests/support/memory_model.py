"""What loads, stores and atomics do, once each lane's place in memory is known."""

import re
from typing import NamedTuple

import ml_dtypes
import numpy as np

from tests.support.lockstep import generation, pick, signed

ECC_TARGETS = ("gfx908", "gfx90a", "gfx942", "gfx950", "gfx1250")
_FLUSHING_MODES = (0x00, 0x00, 0x90, 0x60)  # bits 7:4 of MODE
_BYTES = {"byte": 1, "short": 2, "dword": 4}


class Pattern(NamedTuple):
    """How the lanes spread over memory. The engine has a path for each."""

    order: str
    active: str = "all"
    is_unaligned: bool = False
    strays: bool = False  # some lanes go elsewhere: another allocation or aperture, or out of range

    def offsets(self, bench, size, room):
        slot = max(16, size) if self.is_unaligned or self.order == "scattered" else size
        if self.order == "consecutive":
            offsets = np.arange(bench.lanes) * slot % (room - room % slot)
        elif self.order == "broadcast":
            offsets = np.full(bench.lanes, 3 * slot)
        else:
            offsets = np.resize(bench.rng.permutation(room // slot - 1), bench.lanes) * slot
        return (offsets + self.is_unaligned * bench.rng.integers(0, 4, bench.lanes)).tolist()

    def state(self, bench):
        state = bench.random_state()
        state.exec = {"all": -1, "some": bench.random_mask(), "none": 0}[self.active]
        return state


PATTERNS = (
    Pattern("consecutive"),
    Pattern("broadcast"),
    Pattern("scattered", "some"),
    Pattern("scattered", "some", strays=True),
    Pattern("scattered", is_unaligned=True),
    Pattern("consecutive", "none"),
)


class Move(NamedTuple):
    """A load or a store."""

    is_load: bool
    size: int
    is_signed: bool
    half: int | None

    @classmethod
    def named(cls, mnemonic):
        if old := re.search(r"_([us]?)(byte|short|dword)(?:x(\d+))?", mnemonic):
            size, is_signed = _BYTES[old[2]] * int(old[3] or 1), old[1] == "s"
        else:
            new = re.search(r"_([biu])(\d+)", mnemonic)
            size, is_signed = int(new[2]) // 8, new[1] == "i"
        half = int("d16_hi" in mnemonic) if "d16" in mnemonic else None
        return cls(bool(re.search("load|read", mnemonic)), size, is_signed, half)

    @property
    def dwords(self):
        return -(-self.size // 4)

    def extended(self, value):
        return signed(value, 8 * self.size) & 0xFFFF_FFFF if self.is_signed else value

    def put(self, state, register, lane, value):
        value = self.extended(value)
        if self.half is not None:
            other = (
                0 if state.target in ECC_TARGETS else state.v(register, lane) & 0xFFFF_0000 >> 16 * self.half
            )
            value = other | (value & 0xFFFF) << 16 * self.half
        state.set_v(register, lane, value, self.dwords)

    def take(self, state, register, lane):
        return state.v(register, lane, self.dwords) >> 16 * (self.half or 0)

    def apply(self, state, register, places):
        """Each lane has one place for all its bytes, or one for each dword."""
        for lane in state.active:
            if self.is_load:
                self.put(state, register, lane, gathered(state, places[lane]))
            else:
                for index, place in enumerate(places[lane]):
                    state.write(place, self.take(state, register, lane) >> 32 * index)


def gathered(state, places):
    return sum(state.read(place) << 32 * index for index, place in enumerate(places))


def silence_overlaps(state, places):
    """No manual says which of two stores to one byte wins, so only the first such lane stays active."""
    taken, kept = set(), 0
    for lane in state.active:
        wanted = {(place[0], position) for place in places[lane] if place for position in place[1]}
        if taken.isdisjoint(wanted):
            taken |= wanted
            kept |= 1 << lane
    state.exec = kept


def check_move(bench, line, state, move, register, places, note=""):
    if not move.is_load:
        silence_overlaps(state, places)
    with bench.executing(line, state, note):
        move.apply(state, register, places)


_INTEGER_ATOMICS = {
    "swap|wrxchg|storexchg|write": lambda old, a: a,
    "cmpswap|cmpstore": lambda old, new, expected: new if old == expected else old,
    "cmpst": lambda old, expected, new: new if old == expected else old,
    "add": lambda old, a: old + a,
    "sub": lambda old, a: old - a,
    "rsub": lambda old, a: a - old,
    "csub|sub_clamp": lambda old, a: max(old - a, 0),
    "cond_sub": lambda old, a: old - a if old >= a else old,
    "wrap": lambda old, a, b: old - a if old >= a else old + b,
    "inc": lambda old, a: 0 if old >= a else old + 1,
    "dec": lambda old, a: a if old == 0 or old > a else old - 1,
    "[su]?min": min,
    "[su]?max": max,
    "and": lambda old, a: old & a,
    "or": lambda old, a: old | a,
    "xor": lambda old, a: old ^ a,
    "mskor": lambda old, mask, a: old & ~mask | a,
}
_FLOATS = {"f16": np.float16, "bf16": ml_dtypes.bfloat16, "f32": np.float32, "f64": np.float64}
ATOMIC_NAME = (
    rf"(?P<name>{'|'.join(_INTEGER_ATOMICS)}|pk_add|fmin|fmax|fcmpswap|min_num|max_num)"
    r"(_rtn|_src2)?(?P<type>|_x2|_[biuf]\d\d|_bf16)"
)


class FloatBits:
    """A float format, seen through its bits."""

    def __init__(self, dtype):
        info = ml_dtypes.finfo(dtype)
        self.dtype, self.bits, self._unsigned = dtype, info.bits, np.dtype(f"u{info.bits // 8}")
        self.sign, self.quiet, self._normal = 1 << info.bits - 1, 1 << info.nmant - 1, 1 << info.nmant
        self.infinity = self.sign - self._normal

    def value(self, bits):
        return self._unsigned.type(bits).view(self.dtype)

    def of(self, value):
        return int(self.dtype(value).view(self._unsigned))

    def is_nan(self, bits):
        return bits & ~self.sign > self.infinity

    def flushed(self, bits, keeps):
        return bits if keeps or bits & self.infinity else bits & self.sign

    def rank(self, bits):
        """Orders numbers, with -0 below +0."""
        return -1 - (bits ^ self.sign) if bits & self.sign else bits

    def samples(self):
        numbers = [
            0,
            1,
            5,
            self._normal,
            self._normal + 3,
            *map(self.of, (1, 1.5, 0.3, 1000.7)),
            self.infinity,
        ]
        nans = [self.infinity + 1, self.infinity + self.quiet + 2]
        return [*numbers, *(self.sign | bits for bits in numbers), self.infinity - 1, *nans]


class Atomic:
    def __init__(self, mnemonic):
        match = re.fullmatch(rf"(?:ds|\w+_atomic)_{ATOMIC_NAME}", mnemonic)
        self.mnemonic, self.name, suffix = mnemonic, match["name"], match["type"][1:]
        self.size = 8 if suffix == "x2" or suffix.endswith("64") else 4
        self.dwords = self.size // 4
        self.operands = 2 if re.search("cmp|wrap|mskor", self.name) else 1
        self._is_signed = suffix.startswith("i") or self.name in ("smin", "smax")
        dtype = _FLOATS.get(f"f{8 * self.size}" if self.name.startswith("f") else suffix)
        self.float = dtype and FloatBits(dtype)
        self._integer = next(
            (f for name, f in _INTEGER_ATOMICS.items() if re.fullmatch(name, self.name)), None
        )

    def samples(self, rng, count):
        """Edge cases, and few enough of them that comparisons often find equal values."""
        top = 1 << 8 * self.size
        pool = (
            self.float.samples()
            if self.float
            else [0, 1, 7, top // 2 - 1, top // 2, top - 1, top // 3, 1 << 31]
        )
        chosen = [pool[index] for index in rng.integers(0, len(pool), 2 * count)]
        if self.name == "pk_add":
            return [low | high << 16 for low, high in zip(chosen[:count], chosen[count:], strict=True)]
        return chosen[:count]

    def result(self, state, is_lds, old, operands):
        if self.name == "pk_add":
            halves = ((old >> shift & 0xFFFF, operands[0] >> shift & 0xFFFF) for shift in (0, 16))
            low, high = (self._sum(*pair, self._denormals(state, is_lds)) for pair in halves)
            return low | high << 16
        if self.float:
            return self._on_floats(state, self._denormals(state, is_lds), old, *operands)
        bits = 8 * self.size
        return self._integer(*(signed(x, bits) if self._is_signed else x for x in (old, *operands))) % (
            1 << bits
        )

    def _denormals(self, state, is_lds):
        """Bit 0 keeps them in inputs, and bit 1 in results."""
        by_mode, adds = state.mode >> (4 if self.float.bits == 32 else 6) & 3, "add" in self.name
        if is_lds:
            return 3 if adds and self.float.bits == 64 else by_mode
        if generation(state.target) == 12:
            return 3
        if adds:
            return 0 if self.float.bits == 32 else 3
        return 3 if state.target in ECC_TARGETS else by_mode

    def _sum(self, old, a, denormals):
        kind = self.float
        if nans := [bits for bits in (old, a) if kind.is_nan(bits)]:
            return nans[0] | kind.quiet
        with np.errstate(all="ignore"):
            total = kind.of(
                kind.value(kind.flushed(old, denormals & 1)) + kind.value(kind.flushed(a, denormals & 1))
            )
        return (
            kind.sign | kind.infinity | kind.quiet
            if kind.is_nan(total)
            else kind.flushed(total, denormals & 2)
        )

    def _on_floats(self, state, denormals, old, *operands):
        kind = self.float

        def seen(bits):
            return kind.flushed(bits, denormals & 1)

        if self.name == "add":
            return self._sum(old, *operands, denormals)
        if "cmp" in self.name:
            new, expected = operands[::-1] if self.name == "cmpst" else operands
            return seen(new) if kind.value(seen(old)) == kind.value(seen(expected)) else old
        both = [old, *operands]
        signalling = [bits for bits in both if kind.is_nan(bits) and not bits & kind.quiet]
        if signalling and "_num" not in self.name:
            return signalling[0] | kind.quiet
        numbers = [bits for bits in both if not kind.is_nan(bits)]
        if not numbers:
            return old | kind.quiet
        winner = (min if "min" in self.name else max)(numbers, key=lambda bits: kind.rank(seen(bits)))
        return seen(winner) if generation(state.target) == 12 else winner


def check_atomic(bench, line, state, atomic, places, data, result, *, is_flat=False, note=""):
    """Lanes that collide may go in any order. This takes them from the lowest, as the engine does."""
    for (place,), value in zip(places, atomic.samples(bench.rng, bench.lanes), strict=True):
        state.write(place, value)
    for register in data:
        state.fill_v(register, atomic.samples(bench.rng, bench.lanes), atomic.dwords)
    # From gfx12 a flat atomic treats denormals in the LDS as it does elsewhere.
    lds_differs = not (is_flat and generation(state.target) == 12)
    with bench.executing(line, state, f"{note} with MODE {state.mode:#x}"):
        for lane in state.active:
            (place,) = places[lane]
            old, operands = state.read(place), [state.v(register, lane, atomic.dwords) for register in data]
            is_lds = lds_differs and place is not None and place[0] == "lds"
            state.write(place, atomic.result(state, is_lds, old, operands))
            if result is not None:
                state.set_v(result, lane, old, atomic.dwords)


def atomic_states(bench, atomic):
    """A pattern and a state for each trial. Those of float atomics differ in their denormal mode too."""
    for index, pattern in enumerate(each for each in PATTERNS if not each.is_unaligned):
        state = pattern.state(bench)
        if atomic.float and index % 2:
            state.mode = state.mode & ~0xF0 | pick(_FLUSHING_MODES, atomic.mnemonic)
        yield pattern, state


def returning_flag(target):
    return (
        "th:TH_ATOMIC_RETURN"
        if generation(target) == 12
        else "sc0"
        if target in ("gfx942", "gfx950")
        else "glc"
    )


def can_return(target, mnemonic):
    """The choices that an atomic in memory has."""
    if "csub" in mnemonic:
        return (True,)
    return (False,) if target == "gfx908" and re.search("_f(16|32)", mnemonic) else (True, False)
