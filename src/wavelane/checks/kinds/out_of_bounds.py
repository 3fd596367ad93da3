"""Accesses outside an allocation, the LDS or scratch memory."""

from wavelane.checks.records import Cause, Checker
from wavelane.checks.tracking.reporting import report, report_for
from wavelane.engine.state import Direction
from wavelane.native import native
from wavelane.semantics.wave import LDS_DISCARD, LDS_DISCARD_BYTES, Space


@native
def note_outside(checker: Checker, space: int, address: int, lanes: int, bytes_inside: int) -> None:
    """A load that starts inside may have been widened. Its other bytes are a finding once they are used."""
    if space == Space.LDS and 0 <= (address & 0xFFFF_FFFF) - LDS_DISCARD < LDS_DISCARD_BYTES:
        return
    request, step = checker.context.request, checker.step
    if request.direction == Direction.LOAD and bytes_inside:
        details = report(checker, step, Cause.FROM_PAST_END, lanes)
        checker.origin = report_for(checker, step, Cause.FROM_PAST_END)
    else:
        details = report(checker, step, Cause.OUTSIDE, lanes)
        checker.bad_accesses += 1
    details.space, details.accessed, details.size = space, address, request.size
    details.writes = request.direction != Direction.LOAD
