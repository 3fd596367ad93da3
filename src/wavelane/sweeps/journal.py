"""The finished points of a sweep, a line of JSON each, from which a rerun resumes."""

import contextlib
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from wavelane.errors import InputError, Unsupported
from wavelane.storage import writable_path, writing
from wavelane.sweeps.job import Row

FORMAT = 1
SUFFIX = ".journal"
_KIND = "wavelane sweep journal"


class Journal:
    def __init__(self, stream: BinaryIO | None = None, name: str = "") -> None:
        """Without a stream it keeps nothing."""
        self._stream, self._name = stream, name
        self.results: dict[str, Row] = {}
        if stream is not None:
            stream.seek(0)
            self._read(stream.read())

    def add(self, key: str, result: Row) -> None:
        self._append({"key": key, "result": result})

    def _read(self, data: bytes) -> None:
        header = {"kind": _KIND, "format": FORMAT}
        if not data:
            self._append(header)
            return
        first, *entries = map(_entry, data.splitlines())
        if first.get("kind") != _KIND:
            raise InputError(f"{self._name} is not a sweep's journal; move it, or choose another table")
        if first != header:
            raise Unsupported(f"{self._name} has format {first.get('format')}; upgrade wavelane")
        for entry in entries:
            if isinstance(key := entry.get("key"), str) and isinstance(result := entry.get("result"), dict):
                self.results[key] = result

    def _append(self, entry: object) -> None:
        """The line begins with its break, since the one before may have been cut short."""
        if self._stream is not None:
            with writing(self._name):
                self._stream.write(b"\n" * bool(self._stream.tell()) + json.dumps(entry).encode())
                self._stream.flush()
                os.fsync(self._stream.fileno())


def _entry(line: bytes) -> dict[str, object]:
    """A damaged line only means that its point is run again."""
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(entry := json.loads(line), dict):
            return entry
    return {}


@contextlib.contextmanager
def journal_beside(table: Path | None) -> Iterator[Journal]:
    if table is None:
        yield Journal()
        return
    name = f"{table}{SUFFIX}"
    with writing(name):
        stream = writable_path(name).open("a+b")
    with stream:
        _lock(stream, table)
        yield Journal(stream, name)


def _lock(stream: BinaryIO, table: Path) -> None:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another sweep is writing {table}") from None
        except OSError:  # some network file systems have no locks
            pass
