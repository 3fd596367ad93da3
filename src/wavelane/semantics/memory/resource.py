"""Buffer resources: where an index and an offset lie in memory, and whether they are in range."""

from wavelane.isa.features import Feature
from wavelane.semantics.apply.operands import uniform_dwords
from wavelane.semantics.language import U32, U64, Bool, first_of, join, select
from wavelane.semantics.wave import Place, Wave


class Resource:
    """The 128-bit descriptor in four scalar registers."""

    def __init__(self, wave: Wave, place: Place) -> None:
        self._has = wave.target.has
        low, high, records, self.flags = [*uniform_dwords(wave, place), U32(0), U32(0)][:4]
        if self._has(Feature.BUFFER_WIDE_DESCRIPTOR):
            self._decode_wide(join(low, high), join(records, self.flags))
            return
        self.base = join(low, high).field(0, 48)
        self.stride = high.field(16, 14)
        self.records = records.to(U64)
        self.adds_lane = self.flags.bit(23)
        self._index_shift = self.flags.field(21, 2) + 3
        if self._has(Feature.BUFFER_TWO_BIT_SWIZZLE):
            self.is_swizzled = high >> 30 != 0
            self._element_shift = (high >> 30) + 1
        else:
            self.is_swizzled = high.bit(31)
            has_field = self._has(Feature.BUFFER_ELEMENT_SIZE_FIELD)
            self._element_shift = self.flags.field(19, 2) + 1 if has_field else U32(2)

    def _decode_wide(self, low: U64, high: U64) -> None:
        self.base = low.field(0, 57)
        self.records = (low >> 57) | (high.field(0, 38) << 7)
        scale = self.flags.field(26, 2)
        self.stride = self.flags.field(12, 14) << first_of(
            (scale == 0, U32(0)), (scale == 3, U32(5)), otherwise=scale + 1
        )
        self.adds_lane = Bool(False)
        self.is_swizzled = self.flags.bit(28)
        self._index_shift, self._element_shift = U32(5), U32(4)

    @property
    def scalar_bytes(self) -> U64:
        """How far scalar loads may reach."""
        if self._has(Feature.BUFFER_WIDE_DESCRIPTOR) or self._has(Feature.BUFFER_RECORDS_IN_BYTES):
            return self.records
        return self.records * self.stride.max(1).to(U64)

    def position(self, index: U32, offset: U32) -> U32:
        """Bytes from the base. Swizzling puts the same element of neighbouring records side by side."""
        rows, elements = self._index_shift, self._element_shift
        in_row, in_element = index & ((U32(1) << rows) - 1), offset & ((U32(1) << elements) - 1)
        swizzled = (
            (index - in_row) * self.stride
            + ((offset - in_element) << rows)
            + (in_row << elements)
            + in_element
        )
        return select(self.is_swizzled, swizzled, index * self.stride + offset)

    def holds(self, index: U32, offset: U32, size: int, scalar_offset: U32, *, is_indexed: bool) -> Bool:
        if self._has(Feature.BUFFER_WIDE_DESCRIPTOR):
            end = offset.to(U64) + scalar_offset.to(U64) + size
            fits_record = ~self.flags.bit(29) | (end <= self.stride.to(U64))
            return self.is_swizzled | (
                fits_record & (index.to(U64) * self.stride.to(U64) + end <= self.records)
            )
        records = self.records.to(U32)
        last = offset.saturating_add(size - 1) if self._has(Feature.BUFFER_CHECK_COUNTS_SIZE) else offset
        is_record = index < records
        if self._has(Feature.BUFFER_OOB_SELECT):
            test, in_record = self.flags.field(28, 2), is_record & (last < self.stride)
            return first_of(
                (test == 1, is_record),
                (test == 2, records != 0),
                ((test == 0) | (self.is_swizzled & (self.stride != 0)), in_record),
                otherwise=last < records.saturating_sub(scalar_offset),
            )
        if self._has(Feature.BUFFER_RECORDS_IN_BYTES):
            counts_records, offset = self.is_swizzled & (self.stride != 0), index * self.stride + offset
        else:
            counts_records = (self.stride != 0) & is_indexed
        is_private = self.adds_lane & (not is_indexed)
        return is_private | select(counts_records, is_record, offset < records)
