"""Running many small investigations side by side, so that LLVM gets their questions in large batches."""

from collections.abc import Generator, Iterable
from typing import TypeVar

from tools.isa_tables import llvm

Result = TypeVar("Result")

# It yields instruction words, is sent their disassembly, and returns what it has found out.
Investigation = Generator[list[int], list[llvm.Disassembly | None], Result]


def run_all(target: str, wave_size: int, investigations: Iterable[Investigation[Result]]) -> list[Result]:
    results: dict[int, Result] = {}
    running = dict(enumerate(investigations))
    answers: dict[int, list[llvm.Disassembly | None]] = {}
    while running:
        questions = {}
        for key, investigation in list(running.items()):
            try:
                questions[key] = investigation.send(answers[key]) if key in answers else next(investigation)
            except StopIteration as finished:
                results[key] = finished.value
                del running[key]
        words = [word for batch in questions.values() for word in batch]
        replies = iter(llvm.disassemble(target, wave_size, words))
        answers = {key: [next(replies) for _ in batch] for key, batch in questions.items()}
    return [results[key] for key in sorted(results)]
