"""Reads the debugger's commands, with history and completion."""

import contextlib
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from pathlib import PurePath

from wavelane.cli.debugging.commands import TOPICS, Commands, Lines
from wavelane.errors import Error, InputError, unknown_name
from wavelane.report.terminal import Styled, show, table
from wavelane.report.text import plain_lines
from wavelane.runtime.debugging import Debugger
from wavelane.runtime.debugging.registers import NAMES
from wavelane.storage import cache_root

PROMPT = "(wavelane) "
_HISTORY_LENGTH = 1000
_ALIASES = {
    **{name[0]: name for name in ("break", "continue", "delete", "frame", "help", "info", "list")},
    **{name[0]: name for name in ("next", "print", "quit", "run", "step", "thread")},
    "si": "stepi",
    "ni": "nexti",
    "rs": "reverse-step",
    "rsi": "reverse-stepi",
    "where": "frame",
    "backtrace": "frame",
    "bt": "frame",
    "wave": "thread",
    "until": "advance",
    "exit": "quit",
}
_REPEATABLE = ("step", "next", "stepi", "nexti", "reverse-step", "reverse-stepi", "continue")
_COMMAND = re.compile(r"([^\s/]*)\s*(.*)", re.DOTALL)


class Console(Commands):
    def __init__(self, debugger: Debugger) -> None:
        super().__init__(debugger)
        methods = (name for cls in (Commands, Console) for name in vars(cls) if name.startswith("do_"))
        self._commands = {name[3:].replace("_", "-"): getattr(self, name) for name in methods}
        self._repeated, self._is_over = "", False

    def do_help(self, text: str) -> Lines:
        """help [COMMAND]: show this. An empty line repeats a step, and Ctrl-C stops a run."""
        names = [self._name_of(text)] if text else list(self._commands)
        parts = (self._commands[name].__doc__.split(": ", 1) for name in names)
        return table([[Styled(usage, "bold"), meaning] for usage, meaning in parts])

    def do_quit(self, text: str) -> Lines:
        """quit: leave."""
        self._is_over = True
        return []

    def converse(self, first: Sequence[str], *, is_batch: bool) -> bool:
        """Whether the kernel met no fault or finding. In a batch, a bad command raises."""
        show(self.do_frame(""))
        for line in first:
            show([[Styled(PROMPT, "dim"), line]])
            self._obey(line, may_raise=is_batch)
        if not is_batch:
            with self._line_editing():
                self._prompt_until_over()
        return not self.has_failed

    def _prompt_until_over(self) -> None:
        while not self._is_over:
            try:
                line = input(PROMPT)
            except (EOFError, KeyboardInterrupt) as key:
                print()
                self._is_over = isinstance(key, EOFError)
            else:
                self._obey(line.strip() or self._repeated, may_raise=False)

    def _obey(self, line: str, *, may_raise: bool) -> None:
        parts = _COMMAND.fullmatch(line.strip())
        if not parts or not line.strip() or line.lstrip().startswith("#") or self._is_over:
            return
        previous = signal.signal(signal.SIGINT, lambda *_: self._debugger.interrupt())
        try:
            name = self._name_of(parts[1])
            self._repeated = line if name in _REPEATABLE else ""
            show(self._commands[name](parts[2]))
        except Error as error:
            if may_raise:
                raise
            sys.stdout.flush()
            print(plain_lines(str(error)), file=sys.stderr)
        finally:
            signal.signal(signal.SIGINT, previous)

    def _name_of(self, word: str) -> str:
        """Any beginning will do that only one command has."""
        word = _ALIASES.get(word, word)
        names = (
            [word] if word in self._commands else [each for each in self._commands if each.startswith(word)]
        )
        if not names:
            raise unknown_name("command", word, self._commands)
        if len(names) > 1:
            raise InputError(f"{word!r} could be {', '.join(names)}")
        return names[0]

    def _completions(self, before: str) -> list[str]:
        if not before.strip():
            return list(self._commands)
        places, word = self._debugger.places, re.split(r"[\s/]", before.strip())[0]
        name = _ALIASES.get(word, word)
        if name in ("break", "tbreak", "advance", "disassemble", "list"):
            return [*places.labels, *(f"{PurePath(file).name}:" for file in places.files), "group", "wave"]
        if name in ("print", "x", "watch", "rwatch", "awatch"):
            return [*self._debugger.arrays, "lds", "scratch", *NAMES]
        return {"info": list(TOPICS), "help": list(self._commands), "thread": ["group", "wave"]}.get(name, [])

    @contextlib.contextmanager
    def _line_editing(self) -> Iterator[None]:
        try:
            import readline
        except ImportError:  # as on Windows
            yield
            return

        def complete(text: str, index: int) -> str | None:
            words = self._completions(readline.get_line_buffer()[: readline.get_begidx()])
            matches = [word + " " * (not word.endswith(":")) for word in words if word.startswith(text)]
            return matches[index] if index < len(matches) else None

        history = cache_root() / "debugger-history"
        readline.set_completer(complete)
        readline.set_completer_delims(" $")
        readline.parse_and_bind(
            "bind ^I rl_complete" if "libedit" in str(readline.__doc__) else "tab: complete"
        )
        readline.set_history_length(_HISTORY_LENGTH)
        with contextlib.suppress(OSError):
            readline.read_history_file(history)
        try:
            yield
        finally:
            with contextlib.suppress(OSError):
                if sys.stdin.isatty():
                    readline.write_history_file(history)
