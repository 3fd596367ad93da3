"""The loops of a matrix product. How products are added up is left to the caller."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from wavelane.semantics.language import CHUNK, I32, U32, V, Variable, counting
from wavelane.semantics.matrix.elements import Element
from wavelane.semantics.matrix.matrices import Matrix
from wavelane.semantics.matrix.operation import Operation


@dataclass(frozen=True)
class Product:
    operation: Operation
    a: Matrix[Any]
    b: Matrix[Any]
    a_element: Element
    b_element: Element
    indices: Matrix[I32] | None

    def accumulate(
        self,
        sums: Matrix[V],
        add: Callable[["Strip", U32, V], V],
        *,
        group: int = 1,
        rows: int = 4,
        columns: int = 2 * CHUNK,
    ) -> None:
        """`add(strip, k, total)` gives the total with the `group` products from `k` on added.

        The totals of `rows` x `columns` elements are worked on together, and should fit the host's registers.
        """
        with counting(sums.depth, rows) as top, counting(sums.width, columns) as column:
            strips = [Strip(self, top + row, column, columns) for row in range(rows)]
            totals = [Variable(sums.load(strip.row * sums.width + column, columns)) for strip in strips]
            with counting(self.operation.stored_k, group) as k:
                for strip, total in zip(strips, totals, strict=True):
                    total.value = add(strip, k, total.value)
            for strip, total in zip(strips, totals, strict=True):
                sums.store(strip.row * sums.width + column, total.value)


@dataclass(frozen=True, eq=False)
class Strip:
    """Some neighbouring elements in a row of D, and the factors that belong to them."""

    product: Product
    row: U32
    column: U32
    count: int

    def from_a(self, matrix: Matrix[V], k: U32) -> V:
        """From A, or a matrix of its shape."""
        operation = self.product.operation
        first = k * matrix.width + self.row
        if operation.blocks > 1:
            first += self.column & -operation.n
        if self.count <= operation.n:
            return matrix.load(first, 1)
        values = [matrix.load(first + start, 1) for start in range(0, self.count, operation.n)]
        return matrix.kind.concatenated(values).shuffled([lane // operation.n for lane in range(self.count)])

    def from_b(self, matrix: Matrix[V], k: U32) -> V:
        if self.product.indices is not None:
            k = (k >> 1) * 4 + self.from_a(self.product.indices, k).to(U32)
        return matrix.load(k * matrix.width + self.column, self.count)

    def a(self, k: U32) -> Any:
        return self.from_a(self.product.a, k)

    def b(self, k: U32) -> Any:
        return self.from_b(self.product.b, k)
