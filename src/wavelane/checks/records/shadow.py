"""What the checker remembers about memory, and about how waves have synchronised."""

from wavelane.checks.records.steps import Manner, Report
from wavelane.native import Array, Bytes, Refs, Struct, inline

LINE_SHIFT = 6
LINE_BYTES = 1 << LINE_SHIFT  # so that a word has a bit for each byte
LINES_PER_PAGE = 64
MOST_NODES = 1 << 22


class Node(Struct):
    """A set of accesses that are ordered before whoever knows the node: a release's, and those of `left` and
    `right`."""

    time: int
    left: "Node | None"
    right: "Node | None"
    stamp: int  # of the last search that came here
    taken_by: int  # the serial number of the last wave to acquire it, plus one
    is_release: bool
    wave: int
    # The wave's earlier loads and stores were complete, and its group's accesses lay before a barrier.
    loads_before: int
    stores_before: int
    group_before: int
    written_back_before: int


class Search(Struct):
    """A walk from `root` to ever older nodes, which goes on where it stopped until the root changes."""

    nodes: Array[Node]
    node_count: int
    is_overwhelmed: bool
    root: Node | None
    stamp: int
    heap: Refs[Node]
    heap_size: int
    # The latest release that it has met, by serial number and by group, modulo MOST_NODES.
    by_wave: Refs[Node]
    by_group: Refs[Node]


class Access(Struct):
    """An earlier access to some bytes of a line, which a later one could still race with."""

    bytes: int
    time: int
    wave: int
    manner: Manner
    release: Node | None
    next: "Access | None"


class Line(Struct):
    """The masks sum up its history."""

    latest: Access | None
    plain: int  # has had an access that does not just accumulate
    written: int
    epoch: int
    # Within the epoch: the last wave to come here (or group, in global memory), its bytes, and the others'.
    visitor: int
    by_visitor: int
    by_others: int
    by_two: int


class Page(Struct):
    lines: Array[Line] = inline(LINES_PER_PAGE)


class Region(Struct):
    """An allocation, a group's LDS or a wave's scratch memory."""

    space: int
    start: int
    size: int
    writable_size: int
    host: Bytes
    pages: Refs[Page]  # each made at its first access; none for scratch memory and constants
    epoch: int  # each barrier begins a new one in the LDS
    settled_epoch: int  # the accesses of earlier ones are complete, and ordered before all to come
    defined: Array[int]  # a bit for each byte; none if all are
    # Only LDS and scratch memory hold undefined values that a wave has stored.
    has_doubt: Array[int]  # a bit for each byte whose entry in `doubts` holds
    doubts: Bytes  # the bits that are undefined
    origins: Refs[Report]  # by line


class Span(Struct):
    """Bytes in a row that the current instruction accesses."""

    region: Region
    offset: int
    length: int
    lanes: int
    size: int  # of one lane's access
    direction: int
    saved: int  # where the checker keeps copies of them
    is_undefined: bool  # in part, and read
