"""Turns the checker's reports into findings, with names and source lines."""

import dataclasses
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

from wavelane.checks.describe.table import StepTable
from wavelane.checks.records import Cause, Report
from wavelane.checks.records.steps import FIRST_VGPR_ENTRY, SCC_ENTRY
from wavelane.checks.records.waves import WAVE_BITS
from wavelane.checks.wording import WORDINGS, Wording, invalidation, wait_for
from wavelane.engine.state import Direction
from wavelane.findings import Finding, Related
from wavelane.isa import Feature
from wavelane.isa.operands import M0, VCC
from wavelane.isa.terascale.registers import name_of
from wavelane.runtime.launch import Launch
from wavelane.semantics.wave import Space

_WORD = (1 << 64) - 1
_SCALAR_NAMES = {VCC: "vcc_lo", VCC + 1: "vcc_hi", M0: "m0", SCC_ENTRY: "scc"}
_RACES = ("lds-race", "global-race")


class _Location(NamedTuple):
    buffer: str | None
    offset: int | None

    def __str__(self) -> str:
        return f"{self.buffer} at byte {self.offset:,}" if self.buffer else "memory"


class Narrator:
    def __init__(self, launch: Launch, table: StepTable) -> None:
        self._launch, self._table = launch, table
        self._name, self._code = launch.launcher.kernel.name, launch.launcher.code
        self._diagnosis = launch.diagnosis
        self._diagnosis.lds_size = launch.lds_size

    def findings(self, reports: Iterable[Report]) -> list[Finding]:
        """In the order of their first occurrence, and one for each source line."""
        told = [self.finding(report) for report in reports if report.cause < Cause.FROM_REGISTER]
        # A read that comes too early finds its memory unwritten, which says nothing new.
        racing = {site.pc for each in told if each.kind in _RACES for site in (each, each.related) if site}
        folded: dict[Hashable, Finding] = {}
        for each in told:
            if each.kind == "uninitialized" and each.related and each.related.pc in racing:
                continue
            first = folded.setdefault(_identity(each), each)
            if first is not each:
                folded[_identity(each)] = dataclasses.replace(first, count=first.count + each.count)
        return list(folded.values())

    def finding(self, report: Report) -> Finding:
        origin, count = _origin_of(report), report.count
        other, other_wave = (origin.step, origin.wave) if origin else (report.other, report.other_wave)
        if origin and origin.cause == Cause.FROM_PAST_END:
            report, other, other_wave = origin, report.step, report.wave
        wording, details = WORDINGS[Cause(report.cause)], self._details(report)
        related = other and self.site(other.pc, other_wave)
        if hazard := report.cause == Cause.HAZARD and self._table.hazards[report.step.pc]:
            details |= {"hazard": hazard.message, "hazard_cure": hazard.cure}
            related = self.site(hazard.earlier.address, report.wave)
        return self.worded(
            wording,
            details,
            **self.site(report.step.pc, report.wave),
            **self._location(origin if origin and not report.size else report)._asdict(),
            lanes=tuple(lane for lane in range(64) if report.lanes >> lane & 1),
            related=Related(role=wording.related, **related) if related else None,
            count=count,
        )

    def worded(self, wording: Wording, details: dict[str, str], **fields: Any) -> Finding:
        kind, message, cure, _ = (template.format_map(details) for template in wording)
        return Finding(kind=kind, kernel=self._name, message=message, cure=cure, **fields)

    def site(self, address: int, serial: int) -> dict[str, Any]:
        """The fields of a `Site`. A line in a header stands for the call of it."""
        pc, number, (width, height, _) = (
            address - self._code.base,
            serial >> WAVE_BITS,
            self._launch.shape.groups,
        )
        line = self._code.code_object.source_line(pc)
        line = line and (line.call_site or line)
        return {
            "pc": pc,
            "instruction": self._table.flow.instructions[address].text,
            "file": line.file if line else None,
            "line": line.line if line else None,
            "group": (number % width, number // width % height, number // (width * height)),
            "wave": serial & (1 << WAVE_BITS) - 1,
        }

    def _details(self, report: Report) -> dict[str, str]:
        target, is_inside = self._code.target, (report.wave ^ report.other_wave) >> WAVE_BITS == 0
        details = {
            "place": str(self._location(report)),
            "register": self._register(report.entry),
            "verb": "wrote" if report.writes else "read",
            "other_verb": "wrote" if report.other_writes else "read",
            "neighbour": "another wave" if is_inside else "another group",
            "race": _RACES[report.space == Space.GLOBAL],
            "race_cure": "put a barrier between the two, or make both atomic"
            if is_inside
            else "make both atomic, order them with a release and an acquire, or use two kernels",
            "wait": wait_for(report.queues, report.later, target),
            "invalidation": invalidation(target),
        }
        if origin := _origin_of(report):
            is_register = origin.cause == Cause.FROM_REGISTER
            source = self._register(origin.entry) if is_register else self._location(origin)
            details["source"] = f"nothing had written {source}"
        if report.cause in (Cause.OUTSIDE, Cause.FROM_PAST_END):
            details |= self._bad_access(report)
        return details

    def _bad_access(self, report: Report) -> dict[str, str]:
        space, address = Space(report.space), report.accessed & _WORD
        if space is Space.GLOBAL and (
            unsupported := self._diagnosis.missing_service(address, report.step.pc)
        ):
            raise unsupported
        mapping = self._diagnosis.mapping_near(address)
        cure = "check the index against the size, or allocate more"
        if space is Space.GLOBAL and mapping is None:
            cure = "pass a buffer for this pointer, or test it for null"
        elif space is Space.GLOBAL and mapping and mapping.is_freed:
            cure = "keep the buffer until its last launch has ended"
        elif mapping and report.writes and not mapping.writable and mapping.start <= address < mapping.end:
            cure = "write to a copy: this memory is constant"
        direction = Direction.STORE if report.writes else Direction.LOAD
        return {"access": self._diagnosis.access(direction, space, address, report.size), "bounds_cure": cure}

    def _location(self, report: Report) -> _Location:
        address = report.accessed & _WORD
        if not report.size:
            return _Location(None, None)
        if report.space == Space.LDS:
            return _Location("LDS", address & 0xFFFF_FFFF)
        if report.space == Space.PRIVATE:
            is_interleaved = report.cause == Cause.FROM_MEMORY
            lanes = self._launch.shape.wave_size
            return _Location(
                "scratch", address // (4 * lanes) * 4 + address % 4 if is_interleaved else address
            )
        mapping = self._diagnosis.mapping_near(address)
        return (
            _Location(self._diagnosis.label_of(mapping), address - mapping.start)
            if mapping
            else _Location(None, None)
        )

    def _register(self, entry: int) -> str:
        number, first_agpr = entry - FIRST_VGPR_ENTRY, self._launch.dispatch.program.registers.first_agpr
        if number < 0:
            return _SCALAR_NAMES.get(entry, f"s{entry}")
        if self._launch.dispatch.program.target.has(Feature.CLAUSES):
            return name_of(number)
        return f"v{number}" if number < first_agpr else f"a{number - first_agpr}"


def _origin_of(report: Report) -> Report | None:
    origin = report.origin
    return origin.origin if origin and origin.cause == Cause.COMPUTED else origin


def _identity(finding: Finding) -> Hashable:
    """An unrolled loop repeats a line's mistake, and a race is met from both of its sides."""
    by_line = finding.kind not in ("hazard", "missing-wait")
    places = frozenset(
        (site.file, site.line) if by_line and site.line else site.pc
        for site in (finding, finding.related)
        if site
    )
    return finding.kind, finding.cure, finding.buffer, places
