"""Follows undefined bits by executing an instruction twice: once as it is, and once with those bits flipped.

The bits in which the two results differ are undefined in turn. That takes no rule for each instruction, and
never calls a result undefined that does not depend on them.
"""

from wavelane.checks.records import Checker, Region, Use
from wavelane.checks.records.shadow import LINE_BYTES, LINE_SHIFT
from wavelane.checks.records.steps import FIRST_VGPR_ENTRY, SCC_ENTRY, WHOLE_DWORD
from wavelane.engine.state import VGPRS_START, Direction
from wavelane.native import call, native

_STATE_DWORDS = VGPRS_START // 4


@native
def first_dword(checker: Checker, entry: int) -> int:
    """Of a vector register, within its wave."""
    return _STATE_DWORDS + (entry - FIRST_VGPR_ENTRY) * checker.lanes


@native
def doubt_in_lane(checker: Checker, entry: int, lane: int) -> int:
    """Has no branch, so that loops over the lanes vectorise."""
    wave = checker.wave
    untraced = 0 if wave.origins[entry] else WHOLE_DWORD
    doubt: int = wave.doubts[first_dword(checker, entry) + lane] | untraced
    return doubt & -(wave.undefined[entry] >> lane & 1)


@native
def doubt_in_byte(region: Region, offset: int) -> int:
    line, bit = offset >> LINE_SHIFT, offset % LINE_BYTES
    if region.defined[line] >> bit & 1:
        return 0
    return region.doubts[offset] if region.has_doubt and region.has_doubt[line] >> bit & 1 else 0xFF


@native
def _copy_flipped(checker: Checker, use: Use) -> None:
    wave, twin, entry = checker.wave, checker.twin, use.entry
    if entry < SCC_ENTRY:
        twin.sgprs[entry] = wave.state.sgprs[entry] ^ wave.undefined[entry]
    elif entry == SCC_ENTRY:
        twin.scc = wave.state.scc ^ wave.undefined[entry]
    else:
        first, copy, real = first_dword(checker, entry), checker.twin_dwords, wave.dwords
        for index in range(first, first + checker.lanes):
            copy[index] = real[index]
        if wave.undefined[entry]:
            for lane in range(checker.lanes):
                copy[first + lane] ^= doubt_in_lane(checker, entry, lane)


@native
def make_twin(checker: Checker) -> None:
    """Before the instruction changes anything. The twin shares the wave's LDS and scratch memory."""
    wave, twin, copy = checker.wave, checker.twin, checker.twin_dwords
    real = wave.dwords
    for index in range(_STATE_DWORDS):
        copy[index] = real[index]
    twin.group += wave.past_twin
    twin.lds += wave.past_twin
    twin.scratch += wave.past_twin
    for index in range(checker.step.use_count):
        _copy_flipped(checker, checker.uses[index])
    checker.has_twin = True


@native
def run_twin(checker: Checker) -> None:
    """After the instruction. `checker.doubts` then has the undefined bits of each span that was written."""
    before, after, doubts = checker.before, checker.after, checker.doubts
    for number in range(checker.span_count):
        span = checker.spans[number]
        for index in range(span.length):
            after[span.saved + index] = span.region.host[span.offset + index]
    for number in range(checker.span_count):
        span = checker.spans[number]
        if span.direction == Direction.ATOMIC or span.is_undefined:
            found = after if span.direction == Direction.LOAD else before
            for index in range(span.length):
                doubt = doubt_in_byte(span.region, span.offset + index) if span.is_undefined else 0
                span.region.host[span.offset + index] = found[span.saved + index] ^ doubt
    call(checker.resume, checker.twin, checker.twin_context, 1)
    for number in range(checker.span_count):
        span = checker.spans[number]
        for index in range(span.length):
            doubts[span.saved + index] = span.region.host[span.offset + index] ^ after[span.saved + index]
    for number in range(checker.span_count):
        span = checker.spans[number]
        if span.direction != Direction.LOAD or span.is_undefined:
            for index in range(span.length):
                span.region.host[span.offset + index] = after[span.saved + index]
