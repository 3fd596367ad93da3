"""Happens-before. Within a group barriers give it; atomics and flags give a graph of `Node`s.

Vector clocks would grow with the number of waves. The graph is searched only when two accesses conflict.
"""

from enum import IntEnum

from wavelane.checks.records import Access, Checker, Node, Queue, Reach, Search, Wave
from wavelane.checks.records.shadow import MOST_NODES
from wavelane.checks.records.waves import KNOWN, WAVE_BITS
from wavelane.native import native


class Order(IntEnum):
    NONE = 0
    UNFENCED = 1  # a release follows the access, but did not wait for it
    BEFORE = 2


@native
def share_group(wave: Wave, earlier: Access) -> bool:
    return (wave.serial ^ earlier.wave) >> WAVE_BITS == 0


@native
def index_in_group(earlier: Access) -> int:
    return earlier.wave & (1 << WAVE_BITS) - 1


@native
def _new_node(checker: Checker) -> Node:
    """The last one stands for all that do not fit."""
    search = checker.search
    search.is_overwhelmed = search.node_count == MOST_NODES
    search.node_count = min(search.node_count + 1, MOST_NODES)
    node = search.nodes[search.node_count - 1]
    node.time = checker.time
    return node


@native
def join(checker: Checker, first: Node | None, second: Node | None) -> Node | None:
    if not first or not second:
        return first or second
    if first == second or first.left == second or first.right == second:
        return first
    if second.left == first or second.right == first:
        return second
    node = _new_node(checker)
    node.left, node.right = first, second
    return node


@native
def release(checker: Checker, wave: Wave) -> Node:
    """All that the wave orders before the current instruction."""
    known = checker.release
    if known:
        return known
    node = checker.release = _new_node(checker)
    node.is_release, node.wave, node.left = True, wave.serial, wave.knowledge[KNOWN]
    node.loads_before = wave.backlogs[Queue.LOADS].complete_before
    node.stores_before = wave.backlogs[Queue.STORES].complete_before
    node.written_back_before = wave.group.written_back_at
    meeting = wave.passed
    node.group_before = meeting.passed_at if meeting else 0
    return node


@native
def acquire(checker: Checker, wave: Wave, node: Node | None) -> None:
    if node and node.taken_by != wave.serial + 1:
        node.taken_by = wave.serial + 1
        wave.knowledge[KNOWN] = join(checker, wave.knowledge[KNOWN], node)


@native
def is_plainly_before(wave: Wave, earlier: Access) -> bool:
    """By program order, or by a barrier."""
    if earlier.wave == wave.serial:
        return True
    meeting = wave.passed
    if not meeting or not share_group(wave, earlier):
        return False
    index = index_in_group(earlier)
    had_ended = wave.group.waves[index].signals < meeting.number
    return had_ended or earlier.time < meeting.arrivals[index].time


@native
def _push(search: Search, node: Node | None) -> None:
    if not node or node.stamp == search.stamp:
        return
    place = search.heap_size
    search.heap_size += 1
    while place and search.heap[place - 1 >> 1].time < node.time:
        search.heap[place] = search.heap[place - 1 >> 1]
        place = place - 1 >> 1
    search.heap[place] = node


@native
def _pop_latest(search: Search) -> Node:
    heap, size = search.heap, search.heap_size - 1
    latest, moved, place = heap[0], heap[size], 0
    search.heap_size = size
    while 2 * place + 1 < size:
        child = 2 * place + 1
        child += child + 1 < size and heap[child + 1].time > heap[child].time
        if heap[child].time <= moved.time:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = moved
    return latest


@native
def _is_met(search: Search, node: Node | None, serial: int, shift: int) -> bool:
    """Whether this search has met the node, and it is a release of that wave or, with a shift, its group."""
    if not node:
        return False
    return node.stamp == search.stamp and (node.wave ^ serial) >> shift == 0


@native
def _visit(search: Search, node: Node) -> None:
    if node.stamp == search.stamp:
        return
    _push(search, node.left)
    _push(search, node.right)
    if node.is_release:
        wave, group = node.wave % MOST_NODES, (node.wave >> WAVE_BITS) % MOST_NODES
        if not _is_met(search, search.by_wave[wave], node.wave, 0):
            search.by_wave[wave] = node
        if not _is_met(search, search.by_group[group], node.wave, WAVE_BITS):
            search.by_group[group] = node
    node.stamp = search.stamp


@native
def _order_so_far(search: Search, earlier: Access, is_inside: bool) -> int:
    own = earlier.release
    if own and own.stamp == search.stamp:
        return Order.BEFORE
    node = search.by_group[(earlier.wave >> WAVE_BITS) % MOST_NODES]
    if _is_met(search, node, earlier.wave, WAVE_BITS) and earlier.time < node.group_before:
        return Order.BEFORE
    node, manner = search.by_wave[earlier.wave % MOST_NODES], earlier.manner
    if not _is_met(search, node, earlier.wave, 0) or earlier.time > node.time:
        return Order.NONE
    # One CU keeps its accesses in order, so only other groups need a wait.
    if is_inside or manner.reach == Reach.DEVICE or manner.queue > Queue.STORES:
        return Order.BEFORE
    complete_before = node.stores_before if manner.queue == Queue.STORES else node.loads_before
    return Order.BEFORE if earlier.time < complete_before else Order.UNFENCED


@native
def order_within(search: Search, known: Node | None, earlier: Access, is_inside: bool) -> int:
    """How an access is ordered before a wave that has some knowledge."""
    if not known:
        return Order.NONE
    if search.is_overwhelmed:
        return Order.BEFORE
    if search.root != known:
        search.root, search.heap_size = known, 0
        search.stamp += 1
        _push(search, known)
    while True:
        order = _order_so_far(search, earlier, is_inside)
        if order == Order.BEFORE or not search.heap_size or search.heap[0].time < earlier.time:
            return order
        _visit(search, _pop_latest(search))


@native
def was_written_back(search: Search, earlier: Access) -> bool:
    """Before the release by which the last search reached the access."""
    node = search.by_group[(earlier.wave >> WAVE_BITS) % MOST_NODES]
    is_met = _is_met(search, node, earlier.wave, WAVE_BITS) and not search.is_overwhelmed
    return not is_met or earlier.time < node.written_back_before
