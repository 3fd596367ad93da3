"""What `wavelane disasm` shows."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

from wavelane.report import terminal
from wavelane.report.terminal import Styled


class Source(NamedTuple):
    file: str
    line: int
    text: str  # empty if the file cannot be read


class Line(NamedTuple):
    address: int
    encoded: bytes
    text: str
    source: Source | None


class Function(NamedTuple):
    symbol: str  # empty for code that precedes every symbol
    name: str
    address: int
    lines: Sequence[Line]


@dataclass(frozen=True)
class Listing:
    file: str
    target: str
    functions: Iterable[Function]  # decoded as they are shown, since a library can have thousands

    def to_dict(self) -> dict[str, Any]:
        functions = list(self.functions)
        return {
            "file": self.file,
            "target": self.target,
            "functions": [
                {"symbol": each.symbol, "name": each.name, "address": each.address} for each in functions
            ],
            "instructions": [_instruction(line, each) for each in functions for line in each.lines],
        }

    def show(self) -> None:
        terminal.show([[Styled(f"; {self.file}, for {self.target}", "dim")]])
        terminal.show(line for function in self.functions for line in _function_lines(function))


def _instruction(line: Line, function: Function) -> dict[str, Any]:
    source = {"source": line.source._asdict()} if line.source else {}
    return {
        "address": line.address,
        "text": line.text,
        "bytes": line.encoded.hex(),
        "function": function.symbol,
        **source,
    }


def _function_lines(function: Function) -> Iterator[terminal.Line]:
    yield []
    if function.symbol:
        symbol = f"  ; {function.symbol}" * (function.symbol != function.name)
        yield [Styled(f"{function.name}:", "bold cyan"), Styled(symbol, "dim")]
    shown = None
    for line in function.lines:
        if line.source and line.source != shown:
            shown = line.source
            yield [Styled(f"  ; {PurePath(shown.file).name}:{shown.line}  {shown.text}".rstrip(), "green")]
        yield [Styled(f"{line.address:#8x}  ", "dim"), line.text]
