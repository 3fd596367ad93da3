"""Runs single matrix instructions on NumPy matrices.

The register layouts are those of the ISA manuals and AMD's matrix instruction calculator, as formulas that
give an element's lane and its item (its place among the elements of that lane).
"""

import re
from dataclasses import dataclass, field

import ml_dtypes
import numpy as np

from tests.support.assembly import one_wave

DTYPES = {
    "f64": np.float64, "f32": np.float32, "xf32": np.float32, "f16": np.float16, "bf16": ml_dtypes.bfloat16,
    "fp8": ml_dtypes.float8_e4m3fn, "bf8": ml_dtypes.float8_e5m2, "fp6": ml_dtypes.float6_e2m3fn,
    "bf6": ml_dtypes.float6_e3m2fn, "f4": ml_dtypes.float4_e2m1fn, "i32": np.int32, "i8": np.int8,
    "u8": np.uint8, "i4": ml_dtypes.int4, "u4": ml_dtypes.uint4,
}  # fmt: skip
FNUZ_DTYPES = {"fp8": ml_dtypes.float8_e4m3fnuz, "bf8": ml_dtypes.float8_e5m2fnuz}
DEFAULT_TYPES = {"f8f6f4": "fp8", "iu8": "u8", "iu4": "u4"}
FIRST_REGISTER = {"a": 0, "b": 16, "c": 32, "d": 64, "indices": 96, "a_scales": 98, "b_scales": 100}
FIRST_AGPR = 256
# The older mnemonics with several blocks.
BLOCKS = {
    "32x32x1f32": 2, "16x16x1f32": 4, "4x4x1f32": 16, "32x32x4f16": 2, "16x16x4f16": 4, "4x4x4f16": 16,
    "32x32x4i8": 2, "16x16x4i8": 4, "4x4x4i8": 16, "32x32x2bf16": 2, "16x16x2bf16": 4, "4x4x2bf16": 16,
    "32x32x4bf16_1k": 2, "16x16x4bf16_1k": 4, "4x4x4bf16_1k": 16, "4x4x4f64": 4,
}  # fmt: skip


def bits_of(name):
    return int(re.search(r"\d+", name)[0])


def bit(number, position):
    return number >> position & 1


class Shape:
    """An instruction on a target. `types` replaces the input types of one whose modifiers choose them."""

    def __init__(self, target, mnemonic, wave_size=None, types=None):
        self.target, self.mnemonic = target, mnemonic
        self.is_mfma = target.startswith("gfx9")
        self.wave_size = wave_size or (64 if self.is_mfma else 32)
        self.is_sparse = "mac_" in mnemonic
        self.scale_block = 16 if "scale16" in mnemonic else 32 if "scale" in mnemonic else None
        result, tail, *sizes, blocks, inputs = re.search(
            r"_([a-z0-9]+)_((\d+)x(\d+)x(\d+)(?:_(\d+)b)?_?(.*))", mnemonic
        ).groups()
        self.m, self.n, self.k = map(int, sizes)
        self.blocks = int(blocks or BLOCKS.get(tail, 1))
        names = [DEFAULT_TYPES.get(name, name) for name in inputs.removesuffix("_1k").split("_")]
        a, b = types or (names[0], names[-1])
        c, d = ("f32", "bf16") if result == "bf16f32" else (result, result)
        self.types = {"a": a, "b": b, "c": c, "d": d}
        self.stored_k = self.k // 2 if self.is_sparse else self.k
        self.is_rdna3 = target.startswith("gfx11")
        self.is_cdna5 = not self.is_mfma and (self.stored_k > (32 if a in ("i4", "u4") else 16) or a == "f32")

    def dtype(self, role):
        return (DTYPES | (FNUZ_DTYPES if self.target == "gfx942" else {}))[self.types[role]]

    def size(self, role):
        """Of an operand's array. Each has its own rows first and k last, so B is given transposed."""
        rows = self.n if role.startswith("b") else self.m
        if role.endswith("scales"):
            return self.blocks, rows, self.k // self.scale_block
        return self.blocks, rows, {"b": self.k, "c": self.n, "d": self.n}.get(role, self.stored_k)

    def item_bits(self, role):
        if role in self.types:
            return 32 if self.is_rdna3 and role in "cd" else bits_of(self.types[role])
        return 2 if role == "indices" else 8

    def places(self, role):
        """The lane and the item of each element."""
        block, row, column = np.indices(self.size(role))
        if role in "cd":
            return self._mfma_sum(block, row, column) if self.is_mfma else self._wmma_sum(row, column)
        if role.endswith("scales"):
            return (row + self.m * column, 0 * row) if self.is_mfma else (row, column)
        if self.is_mfma:
            return self._mfma_input(role, block, row, column)
        if self.is_rdna3:
            return row, column
        group, item = self._cdna5_input(role, column) if self.is_cdna5 else self._rdna4_input(role, column)
        return row % 16 + 16 * group, item + row // 16 * 64

    def _mfma_input(self, role, block, row, k):
        depth = self.size(role)[2]
        per_lane = depth // (64 // (self.m * self.blocks))
        if role != "indices" and per_lane * self.item_bits(role) == 256:
            # Eight registers are two operands of four, each for half of k.
            half, k, per_lane = k // (depth // 2), k % (depth // 2), per_lane // 2
            return row + self.m * (k // per_lane), k % per_lane + half * per_lane
        return row + self.m * (block + self.blocks * (k // per_lane)), k % per_lane

    def _mfma_sum(self, block, i, j):
        height = 1 if self.types["d"] == "f64" else 4
        if (self.types["d"], self.m) == ("f64", 4):
            return j + 4 * block + 16 * i, 0 * i  # the calculator's, where the manual's formula differs
        blocks_per_item = -(-64 // (self.n * self.m // height))
        rows_per_item = 64 // blocks_per_item // self.n
        groups = self.m // (height * rows_per_item)
        lane = j + self.n * (i // height % rows_per_item + rows_per_item * (block % blocks_per_item))
        return lane, i % height + height * (
            i // (height * rows_per_item) + groups * (block // blocks_per_item)
        )

    def _wmma_sum(self, i, j):
        if self.is_rdna3:
            return j + 16 * (i % (self.wave_size // 16)), i // (self.wave_size // 16)
        if self.wave_size == 64:
            return j + 16 * bit(i, 3) + 32 * bit(i, 2), i % 4
        return j + 16 * bit(i, 3), i % 8 + i // 16 * 8

    def _rdna4_input(self, role, k):
        """The group of 16 lanes, and the item."""
        bits, depth = self.item_bits("a"), self.size(role)[2]
        quarter, half = depth // 4, depth // 2
        if bits == 16:
            if self.wave_size == 64:
                return k // quarter, k % quarter
            return k // quarter % 2, k % quarter + k // half * quarter
        if self.wave_size == 32 or (bits, depth) == (4, 16):
            return k // half, k % half
        return k // half + 2 * (k // quarter % 2), k % quarter

    def _cdna5_input(self, role, k):
        bits, depth = self.item_bits(role), self.size(role)[2]
        if role == "indices" or bits == 32:
            run = depth // 2
        elif self.is_sparse:
            run = {16: 8, 8: 16}[bits] * (2 if role == "b" else 1)
        elif "f8f6f4" in self.mnemonic or bits == 4:
            run = 16 if bits == 8 else 32
        else:
            run = 8
        return k // run % 2, k % run + k // (2 * run) * run

    def dwords(self, role):
        if role == "d" and self.is_sparse:
            role = "c"
        return -(-(self.places(role)[1].max() + 1) * self.item_bits(role) // 32)

    def random(self, role, rng):
        """Values whose sums are exact, in any order."""
        if role == "indices":
            blocks, rows, depth = self.size(role)
            pairs = np.sort(
                rng.permuted(np.tile(np.arange(4), (blocks, rows, depth // 2, 1)), axis=3)[..., :2]
            )
            return pairs.reshape(blocks, rows, depth).astype(np.uint8)
        if role.endswith("scales"):
            return rng.integers(126, 129, self.size(role), np.uint8)
        if self.types["d"] == "i32":
            limits = ml_dtypes.iinfo(self.dtype(role))
            return rng.integers(limits.min, limits.max + 1, self.size(role)).astype(self.dtype(role))
        return (rng.integers(-12, 13, self.size(role)) / 2).astype(self.dtype(role))


@dataclass
class Case:
    """One instruction and its inputs, which are random unless `given`."""

    shape: Shape
    modifiers: str = ""
    given: dict = field(default_factory=dict)  # arrays by role
    texts: dict = field(default_factory=dict)  # operands in assembly, in place of the usual registers
    first_registers: dict = field(default_factory=dict)
    first_bits: dict = field(default_factory=dict)
    first_lanes: dict = field(default_factory=dict)
    agprs: str = "c d"  # the operands of an MFMA that are accumulation registers

    def __post_init__(self):
        shape, rng = self.shape, np.random.default_rng(1)
        scales = ["a_scales", "b_scales"] if shape.scale_block else []
        self.sources = ["a", "b", "indices" if shape.is_sparse else "c", *scales]
        self.inputs = {role: shape.random(role, rng) for role in dict.fromkeys([*self.sources, "c"])}
        for role, values in self.given.items():
            self.inputs[role] = np.broadcast_to(values, shape.size(role)).astype(self.inputs[role].dtype)
        self.first_registers = FIRST_REGISTER | self.first_registers
        if shape.is_sparse:
            self.first_registers["c"] = self.first_registers["d"]

    @property
    def line(self):
        operands = ", ".join(self.texts.get(role) or self._text(role) for role in ["d", *self.sources])
        return f"{self.shape.mnemonic} {operands} {self.modifiers}"

    def _is_agpr(self, role):
        return self.shape.is_mfma and role in self.agprs.split()

    def _text(self, role):
        first = self.first_registers[role]
        return f"{'a' if self._is_agpr(role) else 'v'}[{first}:{first + self.shape.dwords(role) - 1}]"

    def _bit_places(self, role, bits):
        """The register, the lane and the position of every bit of an operand."""
        lane, item = self.shape.places(role)
        position = (
            item[..., None] * self.shape.item_bits(role) + self.first_bits.get(role, 0) + np.arange(bits)
        )
        first = self.first_registers[role] + FIRST_AGPR * self._is_agpr(role)
        return first + position // 32, lane[..., None] + self.first_lanes.get(role, 0), position % 32

    def _element_bits(self, role):
        return bits_of(self.shape.types[role]) if role in self.shape.types else self.shape.item_bits(role)

    def place_inputs(self, register_bits):
        for role, values in self.inputs.items():
            bits = self._element_bits(role)
            register, lane, position = self._bit_places(role, bits)
            data = np.unpackbits(values[..., None].view(np.uint8), axis=-1, bitorder="little")[..., :bits]
            for copy in range(0, self.shape.wave_size if self.shape.is_rdna3 and role in "ab" else 1, 16):
                register_bits[register, lane + copy, position] = data

    def take_result(self, before, after):
        """Also checks that no other bit has changed."""
        places = self._bit_places("d", self._element_bits("d"))
        before[places] = after[places]
        assert np.array_equal(before, after), f"{self.line} writes outside its result"
        return np.packbits(after[places], axis=-1, bitorder="little").view(self.shape.dtype("d"))[..., 0]

    def expected(self, **replaced):
        """By NumPy, in doubles. Keywords replace inputs, or give the values of scales."""
        shape = self.shape
        values = {
            role: np.asarray(value).astype(np.float64) for role, value in (self.inputs | replaced).items()
        }
        a, b = values["a"], values["b"]
        if shape.is_sparse:
            a = np.zeros((shape.blocks, shape.m, shape.k))
            ks = np.arange(shape.stored_k) // 2 * 4 + self.inputs["indices"]
            np.put_along_axis(a, ks, values["a"], axis=2)
        if shape.scale_block:
            a, b = (
                factor
                * np.repeat(
                    values[role] if role in replaced else 2 ** (values[role] - 127), shape.scale_block, 2
                )
                for factor, role in ((a, "a_scales"), (b, "b_scales"))
            )
        return a @ b.transpose(0, 2, 1) + values["c"]

    def assert_gives(self, result, expected):
        if self.shape.types["d"] == "i32":
            expected = expected.astype(np.int64)
        rounded = expected.astype(self.shape.dtype("d"))
        np.testing.assert_array_equal(
            result.astype(np.float64), rounded.astype(np.float64), err_msg=self.line
        )


def _to_bits(vgprs):
    return np.unpackbits(np.array(vgprs)[..., None].view(np.uint8), axis=-1, bitorder="little")


def run(cases, *, prologue=(), **directives):
    """The result of each case. All share a target and wave size, and start from registers full of noise."""
    shape, rng, results = cases[0].shape, np.random.default_rng(2), []
    body = "\n".join([*prologue, *(case.line for case in cases)])
    wave_size = None if shape.is_mfma else shape.wave_size
    with one_wave(shape.target, body, wave_size=wave_size, **directives) as wave:
        for _ in prologue:
            wave.step()
        for case in cases:
            before = _to_bits(rng.integers(0, 1 << 32, wave.vgprs.shape, np.uint32))
            case.place_inputs(before)
            wave.vgprs[:] = np.packbits(before, axis=-1, bitorder="little").view(np.uint32)[..., 0]
            wave.step()
            results.append(case.take_result(before, _to_bits(wave.vgprs)))
    return results


def check(expectations, **options):
    """Run each `(case, expected)`."""
    cases = [case for case, _ in expectations]
    for (case, expected), result in zip(expectations, run(cases, **options), strict=True):
        case.assert_gives(result, expected)
