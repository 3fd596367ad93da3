"""Files that are written whole or not at all, and a disk cache that is never trusted."""

import codecs
import contextlib
import hashlib
import os
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import platformdirs

from wavelane.errors import InputError

LARGEST_INPUT = 4 << 30
_LARGEST_SECTION = 512 << 20
_TRIMMING_INTERVAL = 16 << 20  # the bytes that are written, on average, between two looks at a section's size
_BLOCK_BYTES, _NAME_DIGITS = 4096, 32
_SEAL_BYTES = hashlib.sha256().digest_size
# UTF-32's little-endian mark begins with UTF-16's, so it goes first.
_ENCODINGS = {
    (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE): "utf-32",
    (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE): "utf-16",
}


def read_input(path: Path, limit: int = LARGEST_INPUT) -> bytes:
    """The contents of a file that the user named."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path}: not a file")
        if status.st_size > limit:
            raise InputError(f"{path}: {status.st_size:,} bytes are over the limit of {limit:,}")
        return path.read_bytes()
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def decode_text(data: bytes, errors: str = "strict") -> str:
    """UTF-8, unless a byte-order mark says otherwise."""
    encoding = next((name for marks, name in _ENCODINGS.items() if data.startswith(marks)), "utf-8-sig")
    return data.decode(encoding, errors)


def read_text(path: Path, limit: int) -> str:
    try:
        return decode_text(read_input(path, limit))
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text") from None


@contextlib.contextmanager
def replacing(path: Path, permissions: int = 0o666) -> Iterator[BinaryIO]:
    """A stream whose contents take the place of `path` once the block ends without an error."""
    draft = path.with_name(f".wavelane-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, permissions)) as stream:
            yield stream
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextlib.contextmanager
def writing(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {name}: {getattr(error, 'strerror', None) or error}") from None


def writable_path(name: str) -> Path:
    # The shell leaves a ~ after = alone.
    path = Path(os.path.realpath(os.path.expanduser(name)))  # noqa: PTH111
    if path.is_dir() or name.endswith(("/", os.sep)):
        raise OSError("it is a folder")
    if not path.parent.is_dir():
        raise OSError(f"there is no folder {Path(name).parent}")
    if os.path.lexists(path) and not path.is_file():
        raise OSError("it is not an ordinary file")
    if path.exists() and not os.access(path, os.W_OK):
        raise OSError("it is read-only")
    tempfile.TemporaryFile(dir=path.parent).close()
    return path


def write_output(name: str | os.PathLike[str], content: bytes) -> None:
    """A file that the user named."""
    with writing(os.fspath(name)), replacing(writable_path(os.fspath(name))) as stream:
        stream.write(content)


def cache_root() -> Path:
    return Path(os.environ.get("WAVELANE_CACHE_DIR") or platformdirs.user_cache_dir("wavelane"))


class DiskCache:
    """Bytes by key. An entry that is missing, damaged or somebody else's is simply a miss."""

    def __init__(self, section: str) -> None:
        self._section = section

    def get(self, key: str) -> bytes | None:
        try:
            # A pipe in the entry's place must not block us.
            with open(self._path(key), "rb", opener=_open_without_blocking) as stream:
                if not _is_ours(os.fstat(stream.fileno())):
                    return None
                entry = stream.read()
        except OSError:
            return None
        seal, payload = entry[:_SEAL_BYTES], entry[_SEAL_BYTES:]
        return payload if seal == self._seal(key, payload) else None

    def put(self, key: str, payload: bytes) -> None:
        path = self._path(key)
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path, permissions=0o644) as stream:
                stream.write(self._seal(key, payload) + payload)
            if int(path.name, 16) % _TRIMMING_INTERVAL < len(payload) + _BLOCK_BYTES:
                _trim(path.parent)

    def _path(self, key: str) -> Path:
        return cache_root() / self._section / hashlib.sha256(key.encode()).hexdigest()[:_NAME_DIGITS]

    def _seal(self, key: str, payload: bytes) -> bytes:
        return hashlib.sha256(f"{self._section}\0{key}\0".encode() + payload).digest()


def _trim(section: Path) -> None:
    """Keeps the entries that were used last."""
    entries = []
    for path in section.glob("[0-9a-f]" * _NAME_DIGITS):
        with contextlib.suppress(OSError):  # another process may be trimming too
            status = path.lstat()
            entries.append((max(status.st_atime, status.st_mtime), status.st_size + _BLOCK_BYTES, path))
    total = 0
    for _, size, path in sorted(entries, reverse=True):
        total += size
        if total > _LARGEST_SECTION:
            with contextlib.suppress(OSError):
                path.unlink()


def _open_without_blocking(name: str, flags: int) -> int:
    return os.open(name, flags | getattr(os, "O_NONBLOCK", 0))


def _is_ours(status: os.stat_result) -> bool:
    """Entries hold native code, so another user must not be able to supply one."""
    if not hasattr(os, "getuid"):
        return True
    others_may_write = status.st_mode & (stat.S_IWGRP | stat.S_IWOTH)
    return stat.S_ISREG(status.st_mode) and status.st_uid == os.getuid() and not others_may_write
