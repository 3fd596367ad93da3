"""Buffer resources: where an index and an offset lie in memory, and whether they are in range."""

from typing import NamedTuple

from wavelane.isa.features import Feature
from wavelane.semantics.apply.operands import uniform_dwords
from wavelane.semantics.language import U32, U64, Bool, N, first_of, join, select, to_dwords
from wavelane.semantics.wave import Place, Wave


class Reference(NamedTuple):
    """How an instruction names a lane's data within a buffer."""

    record: U32
    lane_offset: U32
    immediate: U32
    scalar_offset: U32
    is_indexed: bool


def _scaled(stride: U32, scale: U32) -> U32:
    """By 1, 4, 8 or 32."""
    return stride << first_of((scale == 0, scale), (scale == 3, U32(5)), otherwise=scale + 1)


def _swizzled(index: N, offset: N, stride: N, row_shift: U32 | int, element_shift: U32 | int) -> N:
    """Within a row of records, the same element of each lies side by side."""
    row_start, element_start = (index >> row_shift) << row_shift, (offset >> element_shift) << element_shift
    within = ((index - row_start) << element_shift) + (offset - element_start)
    return row_start * stride + (element_start << row_shift) + within


class Resource:
    """The descriptor in four scalar registers, with a 48-bit base."""

    POSITION_DWORDS = 1

    def __init__(self, wave: Wave, place: Place, *, is_typed: bool) -> None:
        self._has = has = wave.target.has
        low, high, self._records, self._flags = uniform_dwords(wave, place)
        self.base = join(low, high).field(0, 48)
        self.adds_lane = self._flags.bit(23)
        self.format = self._flags.field(12, 6 if has(Feature.BUFFER_TWO_BIT_SWIZZLE) else 7)
        self.selects = self._flags.field(0, 12)  # three bits for each component
        self._data_format = self.format if has(Feature.BUFFER_OOB_SELECT) else self.format >> 3
        self._row_shift = self._flags.field(21, 2) + 3
        self._plain_stride = self._stride = high.field(16, 14)
        if has(Feature.BUFFER_STRIDE_SCALE):
            self._stride = _scaled(self._stride, self._flags.field(18, 2))
        if has(Feature.BUFFER_LONG_STRIDE) and not is_typed:
            self._stride |= select(self.adds_lane, self._data_format << 14, 0)
        if has(Feature.BUFFER_TWO_BIT_SWIZZLE):
            self.is_swizzled, self._element_shift = high >> 30 != 0, (high >> 30) + 1
        else:
            has_field = has(Feature.BUFFER_ELEMENT_SIZE_FIELD)
            self.is_swizzled = high.bit(31)
            self._element_shift = self._flags.field(19, 2) + 1 if has_field else U32(2)

    @property
    def is_bound(self) -> Bool:
        """A resource without a format has nothing in range."""
        return (self._data_format != 0) | self.adds_lane

    @property
    def scalar_bytes(self) -> U64:
        """How far scalar instructions may reach."""
        return self._records.to(U64) * self._plain_stride.max(1).to(U64)

    def interleaves(self, lanes: int) -> Bool:
        """Whether it lays out a wave's lanes as scratch memory does."""
        return (
            self.is_swizzled
            & self.adds_lane
            & (self._element_shift == 2)
            & (U32(1) << self._row_shift == lanes)
        )

    def origin(self, scalar_offset: U32) -> U64:
        return self.base + scalar_offset.to(U64)

    def position(self, reference: Reference, start: U32) -> list[U32]:
        """From the origin to the byte that is `start` bytes into the lane's data."""
        index, offset = reference.record, reference.lane_offset + reference.immediate + start
        swizzled = _swizzled(index, offset, self._stride, self._row_shift, self._element_shift)
        return [select(self.is_swizzled, swizzled, index * self._stride + offset)]

    def holds(self, reference: Reference, extent: U32) -> Bool:
        """Whether the first `extent` bytes of a lane's data are in range. Some generations look only at where
        the last dword starts."""
        last = extent - 1 if self._has(Feature.BUFFER_CHECK_COUNTS_SIZE) else (extent - 1) & ~3
        offset = (reference.lane_offset + reference.immediate).saturating_add(last)
        check = self._selected_check if self._has(Feature.BUFFER_OOB_SELECT) else self._implied_check
        return self.is_bound & check(reference, offset)

    def _selected_check(self, reference: Reference, offset: U32) -> Bool:
        test, is_record = self._flags.field(28, 2), reference.record < self._records
        return first_of(
            (test == 1, is_record),
            (test == 2, self._records != 0),
            ((test == 0) | (self.is_swizzled & (self._stride != 0)), is_record & (offset < self._stride)),
            otherwise=offset < self._byte_limit(reference),
        )

    def _implied_check(self, reference: Reference, offset: U32) -> Bool:
        is_record, counts_records = reference.record < self._records, self._stride != 0
        if self._has(Feature.BUFFER_RECORDS_NEED_INDEX):
            in_bytes = offset < self._byte_limit(reference)
            return (
                select(counts_records, is_record, in_bytes)
                if reference.is_indexed
                else self.adds_lane | in_bytes
            )
        if self._has(Feature.BUFFER_RECORDS_IN_BYTES):
            counts_records &= self.is_swizzled
        in_record = (offset < self._stride) | ~(self.adds_lane | reference.is_indexed)
        in_bytes = offset.saturating_add(reference.record * self._stride) < self._byte_limit(reference)
        return select(counts_records, is_record & in_record, in_bytes)

    def _byte_limit(self, reference: Reference) -> U32:
        counts = self._has(Feature.BUFFER_CHECK_COUNTS_SOFFSET)
        return self._records.saturating_sub(reference.scalar_offset) if counts else self._records


class WideResource:
    """The descriptor with a 57-bit base, which counts bytes with 45 bits and has no format."""

    POSITION_DWORDS = 2
    _ROW_SHIFT, _ELEMENT_SHIFT = 5, 4

    def __init__(self, wave: Wave, place: Place) -> None:
        low, high, records, flags = uniform_dwords(wave, place)
        self.base = join(low, high).field(0, 57)
        self.scalar_bytes = (high >> 25).to(U64) | (join(records, flags).field(0, 38) << 7)
        self.adds_lane, self.is_swizzled = Bool(False), flags.bit(28)
        self._stride = _scaled(flags.field(12, 14), flags.field(26, 2)).to(U64)
        self._checks_stride = flags.bit(29)

    def origin(self, scalar_offset: U32) -> U64:
        """Here the scalar offset is swizzled with the others."""
        return self.base

    def position(self, reference: Reference, start: U32) -> list[U32]:
        index, offset = reference.record.to(U64), self._offset(reference) + start.to(U64)
        swizzled = _swizzled(index, offset, self._stride, self._ROW_SHIFT, self._ELEMENT_SHIFT)
        return to_dwords(select(self.is_swizzled, swizzled, index * self._stride + offset))

    def holds(self, reference: Reference, extent: U32) -> Bool:
        end = self._offset(reference) + extent.to(U64)
        in_buffer = reference.record.to(U64) * self._stride + end <= self.scalar_bytes
        return self.is_swizzled | (in_buffer & (~self._checks_stride | (end <= self._stride)))

    @staticmethod
    def _offset(reference: Reference) -> U64:
        return reference.lane_offset.to(U64) + (reference.immediate.to(U64) + reference.scalar_offset.to(U64))


def untyped_resource(wave: Wave, place: Place) -> Resource | WideResource:
    if wave.target.has(Feature.BUFFER_WIDE_DESCRIPTOR):
        return WideResource(wave, place)
    return Resource(wave, place, is_typed=False)
