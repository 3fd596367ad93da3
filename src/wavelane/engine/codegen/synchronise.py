"""Atomic operations on host memory."""

from wavelane.semantics.language import U64, Integer, N, Pointer
from wavelane.semantics.language.emission import builder


def fence(ordering: str) -> None:
    builder().fence(ordering)


def fetch_and_add(place: Pointer, amount: U64) -> U64:
    return U64(builder().atomic_rmw("add", place.raw, amount.raw, "monotonic"))


def load_atomically(place: Pointer, kind: type[N]) -> N:
    return kind(builder().load_atomic(place.raw, "seq_cst", kind.BITS // 8, typ=kind.ELEMENT))


def compare_and_swap(place: Pointer, expected: Integer, new: Integer) -> Integer:
    """Returns what was found."""
    outcome = builder().cmpxchg(place.raw, expected.raw, new.raw, "seq_cst")
    return type(expected)(builder().extract_value(outcome, 0))
