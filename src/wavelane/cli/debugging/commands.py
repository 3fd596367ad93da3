"""The debugger's commands. Each method's docstring is its help."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from wavelane.cli.debugging import display
from wavelane.cli.debugging.formats import Format, split_format
from wavelane.errors import InputError, unknown_name
from wavelane.launches.spelling import parse_coordinates, parse_count
from wavelane.report.findings import findings_report
from wavelane.report.terminal import Line, Styled, table
from wavelane.report.text import counted
from wavelane.runtime.debugging import Debugger, Stop
from wavelane.runtime.debugging.registers import is_register

TOPICS = ("args", "breakpoints", "findings", "registers", "threads", "waves")
_CHOICE = re.compile(r"(?:^|\s+)(group|wave|thread)\s+(\S+)")
_SCRATCH = re.compile(r"scratch\[(\d{1,9})\]")
_CONTEXT = 5  # lines or instructions on either side
_DWORD = np.dtype(np.uint32)
_SGPRS_SHOWN = "s[0:31]"

Lines = Iterable[Line]


def _count(text: str) -> int:
    return parse_count(text or "1", "the count", least=1)


def _choice_of_waves(text: str) -> tuple[str, dict[str, Any]]:
    chosen: dict[str, Any] = {}
    for word, value in _CHOICE.findall(text):
        chosen |= (
            {"group": parse_coordinates(value, word)}
            if word == "group"
            else {"wave": parse_count(value, word)}
        )
    return _CHOICE.sub("", text).strip(), chosen


class Commands:
    def __init__(self, debugger: Debugger) -> None:
        self._debugger, self._source = debugger, debugger.places.lines_of
        self._watch_formats: dict[int, tuple[Format, np.dtype[Any]]] = {}
        self._printed = ""
        self.has_failed = False  # the kernel, at any time

    def do_break(self, text: str, *, temporary: bool = False) -> Lines:
        """break [PLACE] [group X,Y,Z] [wave N]: stop at LINE, FILE:LINE, a label or 0xADDRESS."""
        place, chosen = _choice_of_waves(text)
        added = self._debugger.break_at(
            place or hex(self._debugger.position.pc), temporary=temporary, **chosen
        )
        return [[f"Breakpoint {added.number} at {added.place}: {', '.join(map(hex, added.pcs))}"]]

    def do_tbreak(self, text: str) -> Lines:
        """tbreak: the same, for one stop."""
        return self.do_break(text, temporary=True)

    def do_watch(self, text: str, *, on: str = "write") -> Lines:
        """watch[/FORMAT] LOCATION [group X,Y,Z] [wave N]: stop when y[3], lds[5] or an address changes."""
        format_, text = split_format(text)
        location, chosen = _choice_of_waves(text)
        element = format_.element(self._debugger.locate(location, 1, None)[1])
        added = self._debugger.watch(location, format_.count_given or 1, element, on=on, **chosen)
        self._watch_formats[added.number] = format_, element
        return [[f"Watchpoint {added.number} on {added.place}"]]

    def do_rwatch(self, text: str) -> Lines:
        """rwatch: the same, when it is read."""
        return self.do_watch(text, on="read")

    def do_awatch(self, text: str) -> Lines:
        """awatch: the same, when it is read or written."""
        return self.do_watch(text, on="access")

    def do_delete(self, text: str) -> Lines:
        """delete [NUMBER...]: remove these breakpoints and watchpoints, or all."""
        for word in text.split():
            self._debugger.delete(parse_count(word, "a breakpoint's number"))
        if not text:
            self._debugger.delete()
        return []

    def do_start(self, text: str) -> Lines:
        """start: go back to the beginning."""
        self._debugger.restart()
        return self.do_frame("")

    def do_run(self, text: str) -> Lines:
        """run: go back to the beginning, and continue."""
        self._debugger.restart()
        return self.do_continue("")

    def do_continue(self, text: str) -> Lines:
        """continue [N]: run all waves until something stops them, passing N - 1 breakpoints."""
        return self._repeat(self._debugger.resume, text, goes_on_after="breakpoint")

    def do_advance(self, text: str) -> Lines:
        """advance PLACE: continue until the selected wave gets there."""
        position = self._debugger.position
        added = self._debugger.break_at(text, group=position.group, wave=position.wave, temporary=True)
        stop = self._debugger.resume()
        self._debugger.breakpoints.pop(added.number, None)
        return self._stopped(Stop("step") if stop.breakpoint is added else stop)

    def do_step(self, text: str) -> Lines:
        """step [N]: move the selected wave to another source line."""
        return self._repeat(self._debugger.step, text)

    def do_next(self, text: str) -> Lines:
        """next [N]: the same, passing over calls."""
        return self._repeat(self._debugger.next, text)

    def do_stepi(self, text: str) -> Lines:
        """stepi [N]: execute the selected wave's next instruction."""
        return self._stopped(self._debugger.stepi(_count(text)))

    def do_nexti(self, text: str) -> Lines:
        """nexti [N]: the same, passing over calls."""
        return self._repeat(self._debugger.nexti, text)

    def do_reverse_stepi(self, text: str) -> Lines:
        """reverse-stepi [N]: undo the selected wave's last instruction."""
        return self._stopped(self._debugger.reverse_stepi(_count(text)))

    def do_reverse_step(self, text: str) -> Lines:
        """reverse-step [N]: undo its last source line."""
        return self._repeat(self._debugger.reverse_step, text)

    def do_trace(self, text: str) -> Lines:
        """trace [N]: step the selected wave to its end, or N instructions, listing each with its results."""
        most = min(_count(text), 1 << 62) if text else None
        return display.trace_lines(itertools.islice(self._debugger.trace(), most), self._source)

    def do_thread(self, text: str) -> Lines:
        """thread [group X,Y,Z] [wave] N: select a wave."""
        rest, chosen = _choice_of_waves(text)
        chosen |= {"wave": parse_count(rest, "the wave")} if rest else {}
        if chosen:
            self._debugger.select(**{"group": self._debugger.position.group, **chosen})
        return self.do_frame("")

    def do_frame(self, text: str) -> Lines:
        """frame: show where the selected wave is."""
        return display.position_lines(self._debugger.position, self._source)

    def do_print(self, text: str) -> Lines:
        """print[/FORMAT] WHAT: show v3, v[4:5], s7, exec or scratch[2] across the lanes, or y[3]."""
        format_, name = split_format(text)
        name = name.removeprefix("$")
        if name == "pc":
            return [[f"{self._debugger.position.pc:#x}"]]
        if slot := _SCRATCH.fullmatch(name):
            element, scratch = format_.element(_DWORD), self._debugger.scratch()
            if (int(slot[1]) + 1) * element.itemsize > scratch.shape[1]:
                raise InputError(f"a lane has only {counted(scratch.shape[1], 'byte')} of scratch")
            return self._values(scratch.view(element)[:, int(slot[1])], format_, is_vector=True)
        if not is_register(name):
            return [[self._text(self._read(name, format_), format_, is_raw=self._is_raw(name))]]
        values = self._debugger.register(name, format_.element(self._debugger.register(name).dtype))
        return self._values(values, format_, is_vector=name[0] in "va" and not name.startswith("vcc"))

    def do_x(self, text: str) -> Lines:
        """x[/FORMAT] LOCATION: show memory, as in x/16f32 y[64] or x/8xw lds."""
        format_, location = split_format(text)
        values, is_raw = self._read(location, format_), self._is_raw(location)
        cells = [Styled(format_.text(value, is_raw=is_raw)) for value in values]
        address = self._debugger.locate(location, 1, values.dtype)[0].address
        return display.rows_of(cells, "{:#x}:", address, values.itemsize)

    def do_list(self, text: str) -> Lines:
        """list [[FILE:]LINE]: show the source around the selected wave, or around a line."""
        position, (name, _, number) = self._debugger.position, text.rpartition(":")
        file = self._debugger.places.file_called(name or None) if name or not position.file else position.file
        centre, lines = parse_count(number, "the line") if text else position.line or 1, self._source(file)
        if not lines:
            raise InputError(f"cannot read {file}")
        numbers = range(max(centre - _CONTEXT, 1), min(centre + _CONTEXT, len(lines)) + 1)
        here = position.line if file == position.file else None
        return [[_arrow(each == here), f"{each:4}  {lines[each - 1]}".rstrip()] for each in numbers]

    def do_disassemble(self, text: str) -> Lines:
        """disassemble [PLACE]: show the instructions around the selected wave, or around a place."""
        instructions, here = self._debugger.places.instructions, self._debugger.position.pc
        pcs, centre = list(instructions), self._debugger.places.resolve(text or hex(here))[1][0]
        shown = pcs[max(pcs.index(centre) - _CONTEXT, 0) : pcs.index(centre) + _CONTEXT + 1]
        return [[_arrow(pc == here), f"{pc:#x}: {instructions[pc].text}"] for pc in shown]

    def do_info(self, text: str) -> Lines:
        """info args|breakpoints|findings|registers|waves: list them."""
        debugger, topic = (
            self._debugger,
            next((each for each in TOPICS if text and each.startswith(text)), None),
        )
        if topic == "args":
            arrays = debugger.arrays.items()
            rows = [
                [name, f"{array.dtype}{list(array.shape)}", hex(debugger.locate(name, 1, "u1")[0].address)]
                for name, array in arrays
            ]
            return table(rows)
        if topic == "breakpoints":
            return display.breakpoint_lines(debugger.breakpoints.values())
        if topic == "findings":
            return findings_report(debugger.findings, 0, self._source)
        if topic == "registers":
            named = [[name, f"{debugger.register(name):#x}"] for name in ("exec", "vcc", "scc", "m0", "mode")]
            cells = [Styled(f"{value:#010x}") for value in debugger.register(_SGPRS_SHOWN)]
            return [*table([["pc", hex(debugger.position.pc)], *named]), *display.rows_of(cells, "s{}:")]
        if topic is None:
            raise unknown_name("topic", text, TOPICS)
        here = debugger.position.wave
        return table(
            [
                [_arrow(each.wave == here), f"wave {each.wave}", each.state, each.code]
                for each in debugger.waves
            ]
        )

    def _is_raw(self, location: str) -> bool:
        return re.split(r"[\[+ ]", location)[0] not in self._debugger.arrays

    def _read(self, location: str, format_: Format) -> np.ndarray:
        element = format_.element(self._debugger.locate(location, 1, None)[1])
        return self._debugger.memory(location, format_.count_given or 1, element)

    def _text(self, values: Any, format_: Format, *, is_raw: bool = True) -> str:
        texts = [format_.text(value, is_raw=is_raw) for value in np.ravel(values)]
        return texts[0] if len(texts) == 1 else "{" + ", ".join(texts) + "}"

    def _values(self, values: Any, format_: Format, *, is_vector: bool) -> Lines:
        if not is_vector:
            return [[self._text(values, format_)]]
        return display.lane_lines(
            [self._text(lane, format_) for lane in values], self._debugger.position.lanes
        )

    def _repeat(self, action: Callable[[], Stop], count: str, goes_on_after: str = "step") -> Lines:
        for _ in range(_count(count)):
            if (stop := action()).reason != goes_on_after:
                break
        return self._stopped(stop)

    def _stopped(self, stop: Stop) -> Iterator[Line]:
        self.has_failed |= bool(stop.error or stop.findings)
        earlier, self._printed = self._printed, self._debugger.printed
        if self._printed.startswith(earlier):
            yield from ([line] for line in self._printed[len(earlier) :].splitlines())
        values = None
        if stop.breakpoint and stop.access:
            format_, element = self._watch_formats[stop.breakpoint.number]
            is_raw = self._is_raw(stop.breakpoint.place)
            old, new = (
                self._text(np.frombuffer(each, element), format_, is_raw=is_raw)
                for each in (stop.old, stop.new)
            )
            values = old, new
        yield from display.stop_lines(stop, values, self._source)
        if stop.reason not in ("end", "wave-end"):
            yield from self.do_frame("")


def _arrow(is_here: bool) -> Styled:
    return Styled("=> " if is_here else "   ", "bold green")
