"""Moves one host vector of lanes, or a single lane, between memory's layout and the registers'."""

from collections.abc import Sequence

from wavelane.semantics.language import U32, UNSIGNED, Pointer


def dwords_in(size: int) -> int:
    return -(-size // 4)


def read_consecutive(place: Pointer, size: int, lanes: int = 1) -> list[U32]:
    """Each of `lanes` lanes reads the `size` bytes after those of the lane before."""
    if size <= 4:
        return [place.load(UNSIGNED[8 * size], lanes).to(U32)]
    count = dwords_in(size)
    together = place.load(U32, lanes * count)
    if lanes == 1:
        return [together.lane(dword) for dword in range(count)]
    return [together.shuffled(range(dword, lanes * count, count)) for dword in range(count)]


def write_consecutive(place: Pointer, size: int, dwords: Sequence[U32], lanes: int = 1) -> None:
    if size <= 4:
        place.store(dwords[0].broadcast(lanes).to(UNSIGNED[8 * size]))
        return
    count = dwords_in(size)
    together = U32.concatenated([dword.broadcast(lanes) for dword in dwords[:count]])
    place.store(together.shuffled([dword * lanes + lane for lane in range(lanes) for dword in range(count)]))
