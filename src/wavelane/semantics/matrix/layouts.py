"""Where the elements of each matrix lie in the registers of a wave.

Every matrix is seen as rows of `width` elements that lie side by side in neighbouring lanes. For B, C and D
these are the matrix's own rows; A is transposed, so that its rows, like B's, go along k. The blocks of an
instruction lie next to each other in the rows.
"""

from typing import NamedTuple

from wavelane.semantics.matrix.operation import Family, Operation

WMMA_LANES = 16
_MFMA_LANES = 64
_SIX_BIT_RUN = 32


class Layout(NamedTuple):
    """The first `across` lanes hold consecutive columns. Each higher bit of the lane number moves down by
    one of `steps` rows. A lane's own items count through the rows that are left, then through the columns."""

    depth: int
    width: int
    across: int
    steps: tuple[int, ...] = ()

    @property
    def lanes(self) -> int:
        """How many lanes are in use."""
        return self.across << len(self.steps)

    @property
    def items(self) -> int:
        return self.depth * self.width // self.lanes

    @property
    def lane_strides(self) -> list[int]:
        """What each bit of the lane number adds to `row * width + column`."""
        return _powers_of_two(self.across) + [step * self.width for step in self.steps]

    @property
    def item_strides(self) -> list[int]:
        rows = [step * self.width for step in _powers_of_two(self.depth)]
        return [stride for stride in rows + _powers_of_two(self.width) if stride not in self.lane_strides]


def _powers_of_two(limit: int) -> list[int]:
    return [1 << bit for bit in range(limit.bit_length() - 1)]


def _dealt(depth: int, width: int, across: int, lanes: int, longest_run: int) -> Layout:
    """Groups of `across` lanes take turns, each at a run of rows that is as long as can be."""
    groups = lanes // across
    run = min(depth // groups, longest_run)
    return Layout(depth, width, across, tuple(run * group for group in _powers_of_two(groups)))


def _spread(layout: Layout, wave_size: int, bits: int) -> Layout:
    """RDNA 4's wave64 moves the second half of each lane's registers 32 lanes up, if there are several."""
    if wave_size == layout.lanes or layout.items * bits <= 32:
        return layout
    return layout._replace(steps=(*layout.steps, layout.item_strides[-1] // layout.width))


def _input(
    operation: Operation, depth: int, side: int, bits: int, wave_size: int, *, doubled: bool
) -> Layout:
    def run_of(run_bits: int) -> int:
        return _SIX_BIT_RUN if bits == 6 else run_bits // bits

    width, stretch = side * operation.blocks, 2 if doubled else 1
    match operation.family:
        case Family.MFMA:
            return _dealt(depth, width, width, _MFMA_LANES, run_of(128))
        case Family.RDNA3:
            return Layout(depth, width, WMMA_LANES)
        case Family.RDNA4:
            return _spread(_dealt(depth, width, WMMA_LANES, 32, run_of(64 * stretch)), wave_size, bits)
        case Family.CDNA5:
            return _dealt(depth, width, WMMA_LANES, 32, run_of(128 * stretch))


def of_a(operation: Operation, bits: int, wave_size: int) -> Layout:
    return _input(operation, operation.stored_k, operation.m, bits, wave_size, doubled=False)


def of_b(operation: Operation, bits: int, wave_size: int) -> Layout:
    return _input(operation, operation.k, operation.n, bits, wave_size, doubled=operation.is_sparse)


def of_sums(operation: Operation, wave_size: int) -> Layout:
    """C and D."""
    depth, width = operation.m, operation.n * operation.blocks
    match operation.family:
        case Family.MFMA:
            run = 1 if operation.d_type == "f64" else 4
            return _dealt(depth, width, max(operation.n, _MFMA_LANES * run // depth), _MFMA_LANES, run)
        case Family.RDNA3:
            return _dealt(depth, width, WMMA_LANES, wave_size, 1)
        case Family.RDNA4 | Family.CDNA5:
            return _spread(_dealt(depth, width, WMMA_LANES, 32, 8), wave_size, 32)


def of_indices(operation: Operation, bits: int, wave_size: int) -> Layout:
    """For each value of a sparse A, which of its four places along k it stands for."""
    layout = of_a(operation, bits, wave_size)
    if operation.family is Family.CDNA5:
        return _dealt(layout.depth, layout.width, WMMA_LANES, 32, layout.depth)
    return layout


def of_scales(operation: Operation, side: int, depth: int) -> Layout:
    if operation.family is Family.MFMA:
        return _dealt(depth, side, side, _MFMA_LANES, 1)
    return Layout(depth, side, side)
