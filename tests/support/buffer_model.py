"""Buffer descriptors, and where the manuals say that a buffer instruction's data lies."""

from dataclasses import dataclass
from typing import NamedTuple

from tests.support.lockstep import generation, registers

ADDRESS = 2
RESOURCE, SCALAR_OFFSET = 12, 20
IDENTITY = (4, 5, 6, 7)
_STRIDE_SCALES = (1, 4, 8, 32)


@dataclass(frozen=True)
class Descriptor:
    base: int
    records: int
    stride: int = 0
    stride_scale: int = 0  # from gfx12
    element: int = 0  # bytes; zero unless swizzled
    row: int = 8
    adds_lane: bool = False
    check: int = 3  # OOB_SELECT, of which gfx1250 has only the low bit
    format: int | None = None  # its seven bits; by default some valid one
    selects: tuple[int, ...] = IDENTITY

    def encoded(self, target):
        level = generation(target)
        if target == "gfx1250":
            flags = self.stride << 108 | self.stride_scale << 122 | bool(self.element) << 124
            return self.base | self.records << 57 | flags | (self.check & 1) << 125
        # On gfx8 and gfx9 the format of a scratch buffer would extend its stride.
        usual = 22 if level >= 10 else 0 if self.adds_lane and level >= 8 else 0x27
        flags = sum(choice << 3 * index for index, choice in enumerate(self.selects))
        flags |= (usual if self.format is None else self.format) << 12 | self.stride_scale << 18
        flags |= (self.row.bit_length() - 4) << 21 | self.adds_lane << 23 | self.check * (level >= 10) << 28
        size_code = max(self.element.bit_length() - 2, 0)
        flags |= size_code << 19 if level <= 8 else 0
        swizzle = size_code << 62 if level >= 11 else bool(self.element) << 63
        return self.base | self.stride << 48 | swizzle | self.records << 64 | flags << 96

    @property
    def full_stride(self):
        return self.stride * _STRIDE_SCALES[self.stride_scale]

    def position(self, index, offset):
        if not self.element:
            return index * self.full_stride + offset
        (block, within_row), (element, within) = divmod(index, self.row), divmod(offset, self.element)
        return (
            (block * self.full_stride + element * self.element) * self.row
            + within_row * self.element
            + within
        )

    def holds(self, target, index, offset, scalar, size, is_indexed):
        level, stride, records = generation(target), self.full_stride, self.records
        if target == "gfx1250":
            end = offset + scalar + size
            return bool(self.element) or (
                index * stride + end <= records and (not self.check & 1 or end <= stride)
            )
        if self.format == 0 and not self.adds_lane:
            return False
        last = offset + size - 1 if level in (9, 11, 12) else offset + (size - 1) // 4 * 4
        if level >= 10:
            structured = index < records and last < stride
            raw = structured if self.element and stride else last + scalar < records
            return (structured, index < records, records != 0, raw)[self.check]
        if level == 9:
            if is_indexed and stride:
                return index < records
            return (self.adds_lane and not is_indexed) or last + scalar < records
        if stride and (level < 8 or self.element):
            return index < records and (last < stride or not (is_indexed or self.adds_lane))
        return index * stride + last + scalar * (level == 8) < records


class Form(NamedTuple):
    flags: str  # idxen, offen, both, addr64 or none
    offset: int = 8

    def line(self, mnemonic, data, flags=""):
        count = 2 if self.flags == "addr64" else len(self.flags.split())
        operands = [
            *data,
            registers("v", ADDRESS, count) if count else "off",
            f"s[{RESOURCE}:{RESOURCE + 3}]",
        ]
        return f"{mnemonic} {', '.join(operands)}, s{SCALAR_OFFSET} {self.flags} offset:{self.offset} {flags}"

    def aim(self, state, descriptor, indices, offsets, scalar, size, *, is_whole=False):
        """Set the registers, and give each lane's places: one for each dword, or None out of range.

        With `is_whole`, all of them are in range or none.
        """
        state.set_s(RESOURCE, descriptor.encoded(state.target), 4)
        state.set_s(SCALAR_OFFSET, scalar)
        if self.flags == "addr64":
            state.fill_v(ADDRESS, offsets, 2)
        else:
            is_indexed, has_offset = "idxen" in self.flags, "offen" in self.flags
            state.fill_v(ADDRESS, indices if is_indexed else offsets)
            state.fill_v(ADDRESS + 1, offsets)
            indices = [index * is_indexed + lane * descriptor.adds_lane for lane, index in enumerate(indices)]
            offsets = [offset % 2**32 * has_offset for offset in offsets]
        return [
            [
                self._place(state, descriptor, index, offset, scalar, start, min(size, 4), size * is_whole)
                for start in range(0, size, 4)
            ]
            for index, offset in zip(indices, offsets, strict=True)
        ]

    def _place(self, state, descriptor, index, offset, scalar, start, size, whole_size):
        offset += self.offset
        if self.flags == "addr64":
            address = descriptor.base + scalar + offset + start
        else:
            offset %= 2**45 if state.target == "gfx1250" else 2**32
            checked = (offset, scalar, whole_size) if whole_size else (offset + start, scalar, size)
            if not descriptor.holds(state.target, index, *checked, "idxen" in self.flags):
                return None
            inside, outside = (scalar, 0) if state.target == "gfx1250" else (0, scalar)
            address = descriptor.base + outside + descriptor.position(index, offset + start + inside)
        return state.in_global(address - address % size * (generation(state.target) == 6), size)


def forms(target):
    return [*map(Form, ("offen", "idxen", "idxen offen", "")), *[Form("addr64")] * (generation(target) < 8)]


def descriptors(target, base):
    """Every way of laying out and checking a buffer, with sizes that leave some lanes out of range."""
    level = generation(target)
    if target == "gfx1250":
        layouts = [
            {},
            {"stride": 32},
            {"stride": 8, "stride_scale": 1},
            {"stride": 32, "element": 16, "row": 32},
        ]
        counts = [{"records": records, "check": check} for records in (0, 302, 1000) for check in (0, 1)]
    else:
        layouts = [{}, {"stride": 32}, {"stride": 32, "element": 4}, {"stride": 16, "adds_lane": True}]
        layouts += [{"element": 4, "row": 64, "adds_lane": True}, {"stride": 32, "format": 0}]
        layouts += [{"stride": 32, "element": 16, "row": 16}] * (level not in (9, 10))
        layouts += [{"stride": 4, "stride_scale": 2}] * (level == 12)
        checks = range(4) if level >= 10 else [0]
        counts = [{"records": records, "check": check} for records in (0, 38, 302) for check in checks]
    return [Descriptor(base, **layout, **count) for layout in layouts for count in counts]
