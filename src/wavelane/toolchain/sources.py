"""Source files and text, as people save them."""

import codecs
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from wavelane.errors import InputError, unknown_name

MOST_SOURCE_BYTES = 64 << 20

# The first suffix of each language names source that is given as text.
SUFFIXES = {
    "hip": (".hip", ".cu", ".cpp", ".cc", ".cxx", ".c++"),
    "opencl": (".cl", ".ocl"),
    "asm": (".s", ".asm"),
    "llvm": (".ll", ".bc"),
}

_BITCODE_MAGICS = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
# UTF-32's little-endian mark begins with UTF-16's, so it goes first.
_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


@dataclass(frozen=True)
class Source:
    language: str
    # What messages and line tables call it: an absolute path, or a bare name for text.
    name: Path
    content: bytes
    # Whether the file called `name` holds exactly `content`.
    on_disk: bool

    @property
    def folder(self) -> Path:
        """Where its relative includes start."""
        return self.name.absolute().parent


def language_of(path: str | os.PathLike[str]) -> str | None:
    """The language that a file's suffix stands for, if any."""
    suffix = Path(path).suffix.lower()
    return next((language for language, suffixes in SUFFIXES.items() if suffix in suffixes), None)


def find_source(path: Path | None, text: str | None, language: str | None) -> Source:
    if language is not None and (not isinstance(language, str) or language not in SUFFIXES):
        raise unknown_name("language", str(language), SUFFIXES)
    if path is not None and text is None:
        return _from_file(path, language)
    if text is not None and path is None:
        return _from_text(text, language)
    raise InputError("give either a source file or source text")


def _from_text(text: str, language: str | None) -> Source:
    if not isinstance(text, str):
        raise InputError(f"source text must be a str, not {type(text).__name__}")
    if language is None:
        raise InputError(f"source text needs a language: {', '.join(SUFFIXES)}")
    content = text.removeprefix("\ufeff").encode(errors="replace")
    name = Path(f"source{SUFFIXES[language][0]}")
    _check_size(name, len(content))
    return Source(language, name, _without_carriage_returns(content), on_disk=False)


def _from_file(path: Path, language: str | None) -> Source:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"a source file is named by a path, not by {type(path).__name__}")
    path = Path(path)
    saved = _read(path)
    language = language or language_of(path)
    if language is None:
        raise InputError(
            f"cannot tell the language of {path} from its suffix; give one of {', '.join(SUFFIXES)}"
        )
    content = saved if saved.startswith(_BITCODE_MAGICS) else _plain_text(path, saved)
    return Source(language, path.absolute(), content, on_disk=content == saved)


def _read(path: Path) -> bytes:
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"{path} is not a file")
        _check_size(path, status.st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except ValueError:
        raise InputError(f"{str(path)!r} is not a valid path") from None


def _check_size(name: Path, size: int) -> None:
    if size > MOST_SOURCE_BYTES:
        raise InputError(f"{name} is larger than the limit of {MOST_SOURCE_BYTES >> 20} MiB for source")


def _plain_text(path: Path, saved: bytes) -> bytes:
    """The text in a form that every part of LLVM reads: no byte-order mark, no UTF-16, no CRLF."""
    encoding = next((name for mark, name in _BYTE_ORDER_MARKS.items() if saved.startswith(mark)), None)
    content = saved.decode(encoding, errors="replace").encode() if encoding else saved
    if b"\0" in content:
        raise InputError(f"{path} is not source text: it holds binary data")
    return _without_carriage_returns(content)


def _without_carriage_returns(content: bytes) -> bytes:
    return content.replace(b"\r\n", b"\n")
