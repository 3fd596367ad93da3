"""LLVM's assembler and disassembler, asked many questions at a time."""

import ctypes
import os
import re
import subprocess
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

LIBRARY = "libLLVM.so.22.1"
ASSEMBLER = "llvm-mc-22"
TRIPLE = "amdgcn-amd-amdhsa"
LONGEST_INSTRUCTION = 24
_MNEMONIC = re.compile(
    rb"(?:s|v|ds|t?buffer|flat|global|scratch|image|lds|tensor|cluster)_[a-z0-9_]+|exp(?:ort)?"
)


class Disassembly(NamedTuple):
    size: int
    text: str


class Assembly(NamedTuple):
    encoded: bytes
    text: str  # as the assembler itself writes it


def disassemble(target: str, wave_size: int, words: Sequence[int]) -> list[Disassembly | None]:
    """The instruction at the start of each word. LLVM crashes on some, so a child process does the work."""
    _library()
    results: list[Disassembly | None] = []
    while len(results) < len(words):
        reader, writer = os.pipe()
        if (child := os.fork()) == 0:
            try:
                _disassemble_into(writer, target, wave_size, words[len(results) :])
            finally:
                os._exit(0)
        os.close(writer)
        with os.fdopen(reader, errors="replace") as answers:
            for answer in answers:
                size, _, text = answer.partition(" ")
                results.append(Disassembly(int(size), " ".join(text.split())) if int(size) else None)
        os.waitpid(child, 0)
        if len(results) < len(words):
            results.append(None)
    return results


def assemble(target: str, wave_size: int, lines: Sequence[str]) -> list[Assembly | None]:
    """The encoding of each line, or None where the assembler refuses it."""
    options = [f"-triple={TRIPLE}", f"-mcpu={target}", f"-mattr={features(target, wave_size)}"]
    source = "".join(f"line{number}:\n{line}\n" for number, line in enumerate(lines))
    listing = subprocess.run(
        [ASSEMBLER, *options, "-show-encoding"],
        input=source,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    ).stdout
    results: list[Assembly | None] = [None] * len(lines)
    for number, text, encoding in re.findall(r"line(\d+):\n(.*); encoding: \[([0-9a-fx,]+)\]", listing):
        results[int(number)] = Assembly(bytes(int(byte, 16) for byte in encoding.split(",")), text.strip())
    return results


def known_mnemonics(target: str) -> set[str]:
    """The names inside LLVM's library that its assembler takes for instructions of the target."""
    names = [name for name in _names_in_library() if not name.endswith("_e32")]
    complaints = subprocess.run(
        [ASSEMBLER, f"-triple={TRIPLE}", f"-mcpu={target}", f"-mattr={_true16(target)}", "-filetype=null"],
        input="\n".join(names),
        capture_output=True,
        text=True,
    ).stderr
    refusal = r"<stdin>:(\d+):\d+: error: (?:invalid instruction|instruction not supported|\w+ variant)"
    return set(names) - {names[int(line) - 1] for line in re.findall(refusal, complaints)}


@cache
def _names_in_library() -> list[str]:
    """The assembler keeps its mnemonics in one sorted table, each after a byte that holds its length."""
    _library()
    path = re.findall(rf"/\S+/{re.escape(LIBRARY)}", Path("/proc/self/maps").read_text())[0]
    contents = Path(path).read_bytes()
    position = contents.index(b"\x11buffer_atomic_add")
    names = []
    while _MNEMONIC.fullmatch(name := contents[position + 1 : position + 1 + contents[position]]):
        names.append(name.decode())
        position += 1 + len(name)
    return names


def features(target: str, wave_size: int) -> str:
    return ",".join(filter(None, [f"+wavefrontsize{wave_size}", _true16(target)]))


def _true16(target: str) -> str:
    return "+real-true16" if re.fullmatch(r"gfx1[1-9]..", target) else ""


@cache
def _library() -> ctypes.CDLL:
    library = ctypes.CDLL(LIBRARY)
    for part in ("TargetInfo", "TargetMC", "Disassembler"):
        getattr(library, f"LLVMInitializeAMDGPU{part}")()
    text, pointer, number = ctypes.c_char_p, ctypes.c_void_p, ctypes.c_uint64
    library.LLVMCreateDisasmCPUFeatures.argtypes = [text, text, text, pointer, number, pointer, pointer]
    library.LLVMCreateDisasmCPUFeatures.restype = pointer
    library.LLVMDisasmInstruction.argtypes = [pointer, text, number, number, text, number]
    return library


def _disassemble_into(pipe: int, target: str, wave_size: int, words: Sequence[int]) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    library = _library()
    context = library.LLVMCreateDisasmCPUFeatures(
        TRIPLE.encode(), target.encode(), features(target, wave_size).encode(), None, 0, None, None
    )
    text = ctypes.create_string_buffer(1024)
    for word in words:
        code = word.to_bytes(LONGEST_INSTRUCTION, "little")
        size = library.LLVMDisasmInstruction(context, code, len(code), 0, text, len(text))
        os.write(pipe, b"%d %s\n" % (size, text.value.replace(b"\n", b" ") if size else b""))
