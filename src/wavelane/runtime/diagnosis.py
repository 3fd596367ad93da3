"""Explains in words why a wave stopped, and what it did that a chip would have tolerated."""

import collections
from collections.abc import Mapping, Sequence

from wavelane.binary import KernelInfo
from wavelane.engine import address_space
from wavelane.engine.dispatch import WaveError
from wavelane.engine.execution import Standstill, StandstillError
from wavelane.engine.groups import GroupLayout
from wavelane.engine.program import Program
from wavelane.engine.state import Context, Direction, Incident, Mishap, Status
from wavelane.errors import Error, Hang, KernelFault, Unsupported
from wavelane.runtime.loaded_code import LoadedCode
from wavelane.runtime.printing import Assertion
from wavelane.semantics.refusals import REFUSALS
from wavelane.semantics.wave import SCRATCH_ADDRESS, Space, Stop

_NEAR = 1 << 31
_MOST_PLACES = 6
_MOST_PRINTED_LINES = 10
_LONGEST_LINE = 400
_VERBS = {Direction.LOAD: "read", Direction.STORE: "wrote", Direction.ATOMIC: "atomically updated"}
_TOLERATED = {
    Mishap.READ_PAST_END: "such reads give zero",
    Mishap.READ_OUTSIDE_LDS: "such reads give zero",
    Mishap.WRITE_OUTSIDE_LDS: "such writes are dropped",
}
_STOPS = {
    Stop.TRAP: "trapped (s_trap {detail}), as abort() does",
    Stop.HALT: "halted itself",
    Stop.ILLEGAL_INSTRUCTION: "reached an illegal instruction",
    Stop.REGISTER_INDEX: "indexed register {detail}, which it does not have",
    Stop.UNEQUAL_COPIES: "gave WMMA an operand, v{detail}, whose lanes from 16 up do not repeat the first 16",
}


def _bytes(count: int) -> str:
    return f"{count:,} byte{'s' * (count != 1)}"


def _plain(text: str) -> str:
    """A kernel's text on one short line, with nothing that a terminal would obey."""
    shown = (each if each.isprintable() else repr(each)[1:-1] for each in text[:_LONGEST_LINE])
    return "".join(shown) + "..." * (len(text) > _LONGEST_LINE)


def _failure(assertion: Assertion) -> str:
    where = f"{_plain(assertion.file)}:{assertion.line}, in {_plain(assertion.function)}"
    return f"the assertion `{_plain(assertion.condition)}` ({where})"


def with_output(error: Error, printed: str) -> Error:
    """Gives the error all that the kernel had printed, and its message the end of that."""
    if printed:
        lines = printed.removesuffix("\n").rsplit("\n", _MOST_PRINTED_LINES)
        heading = "the end of what it had printed" if len(lines) > _MOST_PRINTED_LINES else "it had printed"
        shown = "".join(f"\n    {_plain(line)}" for line in lines[-_MOST_PRINTED_LINES:])
        error.args = (f"{error}\n  {heading}:{shown}",)
        error.printed = printed
    return error


class Diagnosis:
    def __init__(
        self,
        kernel: KernelInfo,
        code: LoadedCode,
        program: Program,
        layout: GroupLayout,
        space: address_space.AddressSpace,
        labels: Mapping[int, str],
    ) -> None:
        """`labels` names the launch's arguments, by the start of their mapping."""
        self._kernel, self._code, self._program, self._layout = kernel, code, program, layout
        self._space, self._labels, self.lds_size = space, labels, layout.lds_size

    def error(self, stopped: WaveError, assertions: Sequence[Assertion]) -> Error:
        """A failed assertion comes first, even if something else stopped the launch before its trap."""
        error = self._error(stopped)
        if not assertions:
            return error
        failures = "\n  and ".join(map(_failure, assertions))
        cause, _, place = str(error).removeprefix(f"{self._kernel.name} ").partition("\n")
        has_trapped = stopped.context.stop_reason == Stop.TRAP and stopped.wave.status is Status.STOPPED
        sequel = "" if has_trapped else f"\n  and then {cause}"
        return KernelFault(
            f"{self._kernel.name} failed {failures}{sequel}\n{place}", self._pc(stopped), "assertion"
        )

    def _pc(self, stopped: WaveError) -> int:
        return int(stopped.wave.state.pc - self._code.base) % (1 << 64)

    def _error(self, stopped: WaveError) -> Error:
        wave, context, name = stopped.wave, stopped.context, self._kernel.name
        pc = self._pc(stopped)
        place = f"\n  in group {stopped.group.position}, wave {wave.state.index}"
        at = f"\n  at {self._instruction_at(wave.state.pc)}"
        if isinstance(stopped.cause, Unsupported):
            return Unsupported(f"{name} needs {stopped.cause}, which is not implemented{at}")
        if stopped.cause:
            return KernelFault(f"{name} {stopped.cause}{place}{at}", pc)
        if wave.status is Status.BAD_ACCESS:
            incident = context.incidents[context.stop_detail]
            if unsupported := self.missing_service(incident.address, wave.state.pc):
                return unsupported
            misaligned = ", which is not aligned" * (context.stop_detail == Mishap.MISALIGNED_ATOMIC)
            return KernelFault(
                f"{name} {self._access(incident)}{misaligned}{place}, lane {incident.lane}{at}", pc, "access"
            )
        if context.stop_reason == Stop.REFUSED:
            kind, words = REFUSALS[context.stop_detail].value
            if kind is Unsupported:
                return Unsupported(f"{name} {words}, which is not implemented{at}")
            return KernelFault(f"{name} {words}{place}{at}", pc)
        if context.stop_reason == Stop.UNSUPPORTED_VALUE:
            return Unsupported(
                f"{name} uses the value {context.stop_detail:#x} in a way that is not implemented{at}"
            )
        return KernelFault(
            f"{name} {_STOPS[Stop(context.stop_reason)].format(detail=context.stop_detail)}{place}{at}", pc
        )

    def warnings(self, contexts: Sequence[Context]) -> list[str]:
        lines = []
        for mishap, effect in _TOLERATED.items():
            incidents = [context.incidents[mishap] for context in contexts if context.incidents[mishap].count]
            if incidents:
                first = min(incidents, key=lambda incident: tuple(incident.position)[::-1])
                count = sum(incident.count for incident in incidents)
                where = f"group {tuple(first.position)}, wave {first.wave}, lane {first.lane}"
                lines.append(
                    f"{self._kernel.name} {self._access(first)}; {effect} ({count:,} in all; "
                    f"the first in {where}, at {self._instruction_at(first.pc)})"
                )
        return lines

    def hang(self, standstill: StandstillError, instructions: int) -> Hang:
        cause = {
            Standstill.LIMIT: f"reached the limit of {instructions:,} instructions",
            Standstill.BARRIER: "is deadlocked: waves wait at a barrier that can never complete",
            Standstill.SPINNING: "is deadlocked: every wave waits or spins, and none changes memory",
        }[standstill.reason]
        if standstill.unstarted and standstill.reason is Standstill.SPINNING:
            cause += f"; {standstill.unstarted:,} more groups do not fit on the chip until these end"
        standing = collections.defaultdict(list)
        for group in standstill.groups:
            for wave in group.waves:
                if wave.status is not Status.DONE:
                    standing[wave.state.pc, wave.can_run].append(
                        f"group {group.position}, wave {wave.state.index}"
                    )
        lines = [f"{self._kernel.name} {cause}"]
        for (pc, can_run), waves in sorted(standing.items(), key=lambda item: -len(item[1]))[:_MOST_PLACES]:
            who = waves[0] + (f" and {len(waves) - 1:,} more" if len(waves) > 1 else "")
            lines.append(
                f"  {who}: {'at' if can_run else 'at the barrier before'} {self._instruction_at(pc)}"
            )
        if len(standing) > _MOST_PLACES:
            lines.append(f"  and others at {len(standing) - _MOST_PLACES} more places")
        return Hang("\n".join(lines))

    def _instruction_at(self, address: int) -> str:
        instruction = self._program.decode(address)
        if instruction is None:
            return f"device address {address:#x}"
        pc = address - self._code.base
        line = self._code.code_object.source_line(pc)
        source = "" if line is None else f" ({line.call_site}, in {line})" if line.call_site else f" ({line})"
        return f"{pc:#x}: {instruction.text}{source}"

    def _access(self, incident: Incident) -> str:
        return self.access(
            Direction(incident.direction), Space(incident.space), incident.address, incident.size
        )

    def access(self, direction: Direction, space: Space, address: int, size: int) -> str:
        """In words, of one that has no memory behind it, or none that it may write."""
        action, offset = f"{_VERBS[direction]} {_bytes(size)}", address & 0xFFFF_FFFF
        if space is Space.LDS:
            return f"{action} at LDS address {offset:#x}, where the group has {_bytes(self.lds_size)}"
        if space is Space.GLOBAL and address >> 32 != SCRATCH_ADDRESS >> 32:
            return f"{action} at {address:#x}, {self._whereabouts(direction, address, size)}"
        offset //= self._layout.wave_size if space is Space.GLOBAL else 1
        advice = "; a larger stack= may help" * self._kernel.descriptor.uses_dynamic_stack
        limit = f"where a lane has {_bytes(self._layout.scratch_size)}"
        return f"{action} near private address {offset:#x}, {limit}{advice}"

    def mapping_near(self, address: int) -> address_space.Mapping | None:
        return None if address < self._space.null_reach else self._space.nearest(address)

    def label_of(self, mapping: address_space.Mapping) -> str:
        is_gone = mapping.is_freed or mapping.is_retired
        return self._labels.get(mapping.start, mapping.label) + " that has been freed" * is_gone

    def missing_service(self, address: int, pc: int) -> Unsupported | None:
        """The error for an access that was meant for something that the runtime does not provide."""
        nearest = self._space.nearest(address)
        if nearest and nearest.stands_for_missing_service and abs(address - nearest.start) < _NEAR:
            need = f"{self._kernel.name} needs {nearest.label}, which is not implemented"
            return Unsupported(f"{need}\n  at {self._instruction_at(pc)}")
        return None

    def _whereabouts(self, direction: Direction, address: int, size: int) -> str:
        nearest = self.mapping_near(address)
        if nearest is None:
            return f"{_bytes(address)} from a null pointer" if address else "through a null pointer"
        label = self.label_of(nearest)
        if 0 <= address - nearest.start < nearest.gap:
            return f"in a page of {label} that is not mapped"
        if address < nearest.start:
            return f"{_bytes(nearest.start - address)} before the start of {label}"
        if nearest.gap:
            return f"{_bytes(address - nearest.end - nearest.gap)} past the end of {label}"
        if address == nearest.end:
            return f"the first {_bytes(size)} past the end of {label}"
        if address > nearest.end:
            return f"{_bytes(address - nearest.end)} past the end of {label}"
        is_protected = not nearest.writable and direction is not Direction.LOAD
        size_note = f", which has {_bytes(nearest.size)}" * (address + size > nearest.end)
        return f"{_bytes(address - nearest.start)} into {label}" + (
            ", which is read-only" if is_protected else size_note
        )
