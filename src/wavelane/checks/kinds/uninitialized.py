"""Values that were never set, on their way to a branch, an address or global memory."""

from wavelane.checks.records import Cause, Checker, Report, Role, Span, Step, Use, Wave
from wavelane.checks.records.shadow import LINE_BYTES, LINE_SHIFT
from wavelane.checks.records.steps import FIRST_VGPR_ENTRY, SCC_ENTRY
from wavelane.checks.tracking.bits import bytes_in_line, end_line, first_line, lanes_at
from wavelane.checks.tracking.reporting import new_report, report, report_for
from wavelane.checks.tracking.twin import doubt_in_lane, first_dword, make_twin, run_twin
from wavelane.engine.state import Direction, Status
from wavelane.isa.operands import EXEC
from wavelane.native import Array, lowest_one, native
from wavelane.semantics.wave import Space


@native
def define_results(wave: Wave, step: Step, uses: Array[Use], active: int) -> None:
    for index in range(step.read_count, step.use_count):
        use = uses[index]
        wave.undefined[use.entry] &= ~(active | use.also_lanes)


@native
def _origin_of(checker: Checker, entry: int) -> Report:
    known = checker.wave.origins[entry]
    if known:
        return known
    report(checker, checker.step, Cause.FROM_REGISTER, 0).entry = entry
    return report_for(checker, checker.step, Cause.FROM_REGISTER)


@native
def _computed_from(checker: Checker, origin: Report) -> Report:
    if origin.cause == Cause.COMPUTED:
        return origin
    computed = origin.computed
    if not computed:
        computed = origin.computed = new_report(checker, origin.step, Cause.COMPUTED)
        computed.origin = origin
    return computed


@native
def _report_use(checker: Checker, cause: int, lanes: int, origin: Report | None) -> Report:
    """With no lane active, code may well run on values that mean nothing."""
    if not checker.active:
        return checker.unwanted
    details = report(checker, checker.step, cause, lanes)
    details.origin = origin
    return details


@native
def look_at_registers(checker: Checker) -> None:
    """Before the instruction. An undefined address is reported once, and is then taken as it is."""
    wave = checker.wave
    for index in range(checker.step.read_count):
        use = checker.uses[index]
        undefined = wave.undefined[use.entry] & (checker.active | use.also_lanes)
        if undefined and use.is_address:
            lanes = undefined if use.entry >= FIRST_VGPR_ENTRY else 0
            _report_use(checker, Cause.UNSET_ADDRESS, lanes, _origin_of(checker, use.entry))
            wave.undefined[use.entry] &= ~undefined
        elif undefined and not checker.origin:
            checker.origin = _origin_of(checker, use.entry)
    if checker.origin:
        if not checker.step.only_moves:
            checker.origin = _computed_from(checker, checker.origin)
        make_twin(checker)


@native
def look_at_memory(checker: Checker, span: Span) -> None:
    """Before a span is read."""
    region = span.region
    for line in range(first_line(span), end_line(span)):
        undefined = bytes_in_line(span, line) & ~region.defined[line]
        if not undefined:
            continue
        span.is_undefined = True
        if region.has_doubt and undefined & ~region.has_doubt[line] == 0:
            checker.origin = region.origins[line]
            continue
        details = report(checker, checker.step, Cause.FROM_MEMORY, lanes_at(span, line, undefined))
        details.space, details.size = region.space, span.size
        details.accessed = region.start + (line << LINE_SHIFT) + lowest_one(undefined)
        checker.origin = report_for(checker, checker.step, Cause.FROM_MEMORY)


@native
def _spreading_lanes(checker: Checker) -> int:
    """A comparison can give the twin the same answer by chance, and a minimum or a NaN can hide a flip."""
    lanes = 0
    for index in range(checker.step.read_count):
        use = checker.uses[index]
        if use.entry < FIRST_VGPR_ENTRY:
            lanes |= -1 if checker.wave.undefined[use.entry] & use.spreads else 0
        elif use.spreads and checker.wave.undefined[use.entry]:
            for lane in range(checker.lanes):
                lanes |= (doubt_in_lane(checker, use.entry, lane) & use.spreads != 0) << lane
    return lanes


@native
def _compare_scalar(checker: Checker, use: Use, spread: int) -> None:
    wave, twin, entry = checker.wave, checker.twin, use.entry
    doubt = twin.scc ^ wave.state.scc if entry == SCC_ENTRY else twin.sgprs[entry] ^ wave.state.sgprs[entry]
    # A lane mask has a dword for the lanes that it spreads to.
    is_upper = entry != SCC_ENTRY and use.spreads >> 32 != 0
    doubt |= ((spread & checker.active & use.spreads) >> 32 * is_upper) & 0xFFFF_FFFF
    doubt |= entry == SCC_ENTRY and spread != 0
    if doubt and EXEC <= entry < SCC_ENTRY:
        _report_use(checker, Cause.UNSET_BRANCH, doubt << 32 * (entry - EXEC), checker.origin)
        doubt = 0
    wave.undefined[entry], wave.origins[entry] = doubt, checker.origin


@native
def _compare_vector(checker: Checker, use: Use, spread: int) -> None:
    wave, first, undefined = checker.wave, first_dword(checker, use.entry), 0
    # Fields are read before the loop, so that it vectorises.
    twin, real, doubts = checker.twin_dwords, wave.dwords, wave.doubts
    spread_lanes, spread_bits = spread & checker.active, use.spreads
    for lane in range(checker.lanes):
        doubt = twin[first + lane] ^ real[first + lane] | spread_bits & -(spread_lanes >> lane & 1)
        doubts[first + lane] = doubt
        undefined |= (doubt != 0) << lane
    if undefined & (checker.active | use.also_lanes | ~wave.undefined[use.entry]):
        wave.origins[use.entry] = checker.origin
    wave.undefined[use.entry] = undefined


@native
def _is_padding(checker: Checker, span: Span, start: int) -> bool:
    """Whether one lane's store looks like that of a structure with gaps, or of a vector of three.

    Its undefined bytes have only been moved, and follow defined ones. Where nothing can follow them any
    further, whole dwords pass only if they align what follows to 8 bytes, or the compiler left them unset.
    """
    origin = checker.origin
    if not origin or origin.cause >= Cause.FROM_PAST_END:
        return False
    takes_dwords = origin.cause == Cause.FROM_REGISTER or bool(span.region.defined)
    for index in range(span.size):
        doubt = checker.doubts[span.saved + start + index]
        if doubt and (doubt != 0xFF or index == 0 or (index % 8 == 0 and not takes_dwords)):
            return False
    return True


@native
def _check_stored(checker: Checker, span: Span) -> None:
    region = span.region
    for element in range(span.length // span.size):
        start, doubt = element * span.size, 0
        for index in range(span.size):
            doubt |= checker.doubts[span.saved + start + index]
        offset = span.offset + start
        if doubt and not _is_padding(checker, span, start):
            lanes = lanes_at(span, offset >> LINE_SHIFT, 1 << offset % LINE_BYTES)
            details = _report_use(checker, Cause.UNSET_STORED, lanes, checker.origin)
            details.space, details.accessed, details.size = Space.GLOBAL, region.start + offset, span.size
        elif doubt and region.defined:
            for index in range(span.size):
                is_undefined = checker.doubts[span.saved + start + index] != 0
                region.defined[offset + index >> LINE_SHIFT] &= ~(
                    is_undefined << (offset + index) % LINE_BYTES
                )


@native
def _keep_doubts(checker: Checker, span: Span) -> None:
    region = span.region
    for index in range(span.length):
        doubt, offset = checker.doubts[span.saved + index], span.offset + index
        if doubt:
            line, bit = offset >> LINE_SHIFT, 1 << offset % LINE_BYTES
            region.defined[line] &= ~bit
            region.has_doubt[line] |= bit
            region.doubts[offset], region.origins[line] = doubt, checker.origin


@native
def follow_values(checker: Checker) -> None:
    """After the instruction."""
    wave, step = checker.wave, checker.step
    if checker.has_twin:
        run_twin(checker)
        checker.has_twin = checker.twin.status < Status.UNBOUND
    for number in range(checker.span_count):
        span = checker.spans[number]
        if span.direction != Direction.LOAD:
            if span.region.defined:
                for line in range(first_line(span), end_line(span)):
                    span.region.defined[line] |= bytes_in_line(span, line)
            if checker.has_twin and span.region.space == Space.GLOBAL:
                _check_stored(checker, span)
            elif checker.has_twin:
                _keep_doubts(checker, span)
    if not checker.has_twin:
        define_results(wave, step, checker.uses, checker.active)
        return
    if step.role == Role.BRANCH and checker.twin.pc != wave.state.pc:
        _report_use(checker, Cause.UNSET_BRANCH, 0, checker.origin)
    spread = _spreading_lanes(checker) if step.spreads else 0
    for index in range(step.read_count, step.use_count):
        if checker.uses[index].entry < FIRST_VGPR_ENTRY:
            _compare_scalar(checker, checker.uses[index], spread)
        else:
            _compare_vector(checker, checker.uses[index], spread)
