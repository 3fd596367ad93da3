"""The checker's memory for one launch, and the errands that native code has for Python."""

import ctypes
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wavelane.binary import Descriptor
from wavelane.checks.describe.table import QUEUES_OF, StepTable
from wavelane.checks.records import Access, Checker, Group, Need, Node, Region, Report, Span, Use, Wave
from wavelane.checks.records.shadow import LINE_BYTES, LINES_PER_PAGE, MOST_NODES, Page
from wavelane.checks.records.steps import FIRST_VGPR_ENTRY, SCC_ENTRY, WHOLE_DWORD
from wavelane.checks.records.waves import (
    MEETINGS,
    MOST_ACCESSES_AT_ONCE,
    MOST_REPORTS,
    MOST_SPAN_BYTES,
    MOST_SPANS,
    Arrival,
    Flight,
)
from wavelane.checks.tracking.spans import ignore, observe
from wavelane.checks.tracking.turns import take_turn
from wavelane.chips import Chip
from wavelane.engine.address_space import Mapping
from wavelane.engine.dispatch import Dispatch, Worker
from wavelane.engine.groups import Group as GroupView
from wavelane.engine.library import library
from wavelane.engine.state import round_up
from wavelane.isa import Feature
from wavelane.isa.operands import EXEC, FLAT_SCRATCH, M0, TTMP0
from wavelane.isa.terascale.registers import ARGUMENTS
from wavelane.isa.units import counter_limits
from wavelane.native import Arena
from wavelane.native.loading import compiled
from wavelane.semantics.wave import Space

_MOST_USES = 256  # of one instruction that M0 indexes
_FLIPPED_FILLER = 0xFF


class Stopped(Exception):
    """The checker will not take the launch any further."""


class Subject(NamedTuple):
    """What is checked, beyond the engine's view of the launch."""

    chip: Chip
    descriptor: Descriptor
    lds_size: int  # to the byte
    mappings: Sequence[Mapping]
    table: StepTable


class Session:
    """Takes over a worker, which must be the launch's only one."""

    def __init__(self, subject: Subject, dispatch: Dispatch, worker: Worker) -> None:
        sources = ("checks/records/*.py", "checks/tracking/*.py", "checks/kinds/*.py")
        turn, observer, ignorer = compiled((take_turn, observe, ignore), "the checker", *sources)
        self._subject, self._dispatch, self._worker, self._layout = subject, dispatch, worker, dispatch.layout
        self._arena, self._dense, self._slots = Arena(), Arena(is_dense=True), list[Group]()
        # Kept alive here, as a write from the host would drop them.
        self._written = [each.unwritten.written() if each.unwritten else None for each in subject.mappings]
        self._twin_worker = Worker(dispatch)
        self._twin = self._twin_worker.groups[0].waves[0]
        twin_context, context = self._twin_worker.context, worker.context
        twin_context.observe, twin_context.forgives, twin_context.filler = ignorer, True, _FLIPPED_FILLER
        self.checker = self._new_checker()
        context.owner, context.resume, context.observe, context.forgives = (
            self.checker.address,
            turn,
            observer,
            True,
        )
        self._serve_kernel, dispatch.on_interrupt = dispatch.on_interrupt, self._attend

    def reports(self) -> Iterator[Report]:
        return (self.checker.reports[index] for index in range(self.checker.report_count))

    def use_code(self, address: int) -> None:
        """That of another `Program` of the kernel."""
        self._twin_worker.context.code = address

    def close(self) -> None:
        """The table of steps outlives the launch."""
        for report in self.reports():
            report.step.reports = None

    def _attend(self) -> None:
        checker = self.checker
        if checker.need == Need.GROUP:
            self._slots += map(self._new_group, self._worker.groups[len(self._slots) :])
            checker.set(groups=self._arena.refs(Group, self._slots), group_count=len(self._slots))
        elif checker.need == Need.STEP:
            self._subject.table.describe_from(checker.wave.state.pc)
        elif checker.need == Need.ACCESSES:
            count = 8 * MOST_ACCESSES_AT_ONCE  # those that are left over have cost nothing
            checker.set(spare_accesses=self._dense.array(Access, count), spare_access_count=count)
        elif checker.need == Need.TO_STOP:
            raise Stopped
        elif self._serve_kernel:
            self._serve_kernel()

    def _new_checker(self) -> Checker:
        arena, layout, program, table = self._arena, self._layout, self._dispatch.program, self._subject.table
        regions = arena.array(Region, len(self._subject.mappings) + 1)
        for index, (mapping, written) in enumerate(zip(self._subject.mappings, self._written, strict=True)):
            regions[index + 1].set(
                start=mapping.start,
                size=mapping.size,
                writable_size=mapping.size * mapping.writable,
                host=mapping.host,
                pages=self._refs(_pages(mapping.size)) if mapping.writable else None,
                defined=written and written.address,
            )
        checker = arena.new(
            Checker,
            context=self._worker.context,
            resume=library().address("resume"),
            code_start=program.code.start,
            code_size=program.code.size,
            steps=table.by_dword,
            lanes=layout.wave_size,
            waves_per_group=layout.waves,
            entries=FIRST_VGPR_ENTRY + layout.vgprs,
            undefined_at_entry=arena.numbers(self._undefined_at_entry()),
            regions=regions,
            region_count=len(self._subject.mappings) + 1,
            last_region=regions[0],
            pages=self._dense.array(
                Page, sum(_pages(each.size) for each in self._subject.mappings if each.writable)
            ),
            has_observers=table.has_observers,
            indexed_uses=arena.array(Use, _MOST_USES),
            spans=arena.array(Span, MOST_SPANS),
            before=self._bytes(MOST_SPAN_BYTES),
            after=self._bytes(MOST_SPAN_BYTES),
            doubts=self._bytes(MOST_SPAN_BYTES),
            twin=self._twin.address,
            twin_dwords=self._twin.address,
            twin_context=self._twin_worker.context,
            reports=arena.array(Report, MOST_REPORTS),
        )
        self._describe_chip(checker)
        checker.search.set(
            nodes=arena.array(Node, MOST_NODES),
            heap=self._refs(2 * MOST_NODES),
            by_wave=self._refs(MOST_NODES),
            by_group=self._refs(MOST_NODES),
        )
        return checker

    def _describe_chip(self, checker: Checker) -> None:
        chip, descriptor = self._subject.chip, self._subject.descriptor
        checker.set(
            waits_by_itself=chip.target.has(Feature.CLAUSES),
            can_index=chip.target.has(Feature.GPR_INDEX_MODE),
            flat_counts_in_order=chip.target.has(Feature.FLAT_COUNTS_IN_ORDER),
            stores_have_scope=chip.target.has(Feature.SCOPED_STORES),
            needs_write_back=chip.hardware.dies > 1 and chip.hardware.l2.per_die,
            splits_groups=descriptor.wgp_mode or descriptor.tg_split,
        )
        for counter, limit in counter_limits(chip.target).items():
            for queue in QUEUES_OF.get(counter, ()):
                checker.queue_limits[queue] = limit

    def _undefined_at_entry(self) -> list[int]:
        descriptor, layout = self._subject.descriptor, self._layout
        given = descriptor.user_sgpr_count + sum(descriptor.group_id_enabled)
        given += descriptor.group_info_enabled + descriptor.scratch_enabled
        defined = {*range(given), *range(TTMP0, M0), EXEC, EXEC + 1}
        if self._subject.chip.target.has(Feature.CLAUSES):
            defined.add(ARGUMENTS)
        if self._subject.chip.target.has(Feature.ARCHITECTED_SCRATCH):
            defined |= {FLAT_SCRATCH, FLAT_SCRATCH + 1}
        ids = len(self._dispatch.entry_waves[0].vgprs)
        scalars = [WHOLE_DWORD * (entry not in defined) for entry in range(SCC_ENTRY)]
        return [*scalars, 1, *[0] * ids, *[(1 << layout.wave_size) - 1] * (layout.vgprs - ids)]

    def _new_group(self, view: GroupView) -> Group:
        arena, layout, entries = self._arena, self._layout, self.checker.entries
        group = arena.new(Group, state=view.address, number=-1, waves=arena.array(Wave, layout.waves))
        self._describe_local(group.lds, Space.LDS, view.address + layout.lds_start, self._subject.lds_size)
        group.lds.pages = arena.refs(Page, [arena.new(Page) for _ in range(_pages(group.lds.size))])
        for index in range(MEETINGS):
            group.meetings[index].arrivals = arena.array(Arrival, layout.waves)
        for index in range(layout.waves):
            address = view.address + layout.wave_start(index)
            wave = group.waves[index].set(
                state=address,
                dwords=address,
                past_twin=address - self._twin.address,
                group=group,
                undefined=arena.array(int, entries),
                origins=self._refs(entries),
                due=arena.array(int, entries),
                flights=arena.array(Flight, entries),
                doubts=self._bytes(layout.wave_bytes),
            )
            scratch = view.address + layout.scratch_start(index)
            self._describe_local(wave.scratch, Space.PRIVATE, scratch, layout.scratch_size * layout.wave_size)
        return group

    def _describe_local(self, region: Region, space: Space, host: int, size: int) -> None:
        region.set(
            space=space,
            size=size,
            writable_size=size,
            host=host,
            defined=self._arena.array(int, _lines(size)),
            has_doubt=self._arena.array(int, _lines(size)),
            doubts=self._bytes(size),
            origins=self._refs(_lines(size)),
        )

    def _bytes(self, size: int) -> int:
        return self._arena.array(ctypes.c_uint8, size).address

    def _refs(self, length: int) -> int:
        return self._arena.array(int, length).address


def _lines(size: int) -> int:
    return round_up(size + 1, LINE_BYTES) // LINE_BYTES


def _pages(size: int) -> int:
    return round_up(_lines(size), LINES_PER_PAGE) // LINES_PER_PAGE
