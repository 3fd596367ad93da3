"""Compares wavelane's disassembly with llvm-objdump's."""

import shutil
import tempfile
from collections import defaultdict
from pathlib import Path

from tests.support.objdump import OBJDUMP, llvm_objdump
from tools.random_programs.device import Binary
from tools.random_programs.dialects import Has

# By target and wave size, the text of each encoding met so far. Programs repeat most of their instructions.
_known_texts: dict[tuple[str, int], dict[bytes, str]] = defaultdict(dict)


def objdump_is_installed() -> bool:
    return shutil.which(OBJDUMP) is not None


def compare_with_objdump(binary: Binary) -> str | None:
    """Describes the first difference, if there is one. LLVM cannot disassemble the oldest targets."""
    if not binary.unit.dialect.has(Has.LLVM_DISASSEMBLER):
        return None
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "programs.hsaco")
        path.write_bytes(binary.code_object)
        theirs = llvm_objdump(path, binary.unit.target, binary.unit.dialect.wave_size)
    ours = _texts(binary)
    for address in sorted(ours.keys() | theirs.keys()):
        if ours.get(address) != theirs.get(address):
            return f"at {address:#x}, wavelane reads {ours.get(address)!r} and LLVM {theirs.get(address)!r}"
    return None


def _texts(binary: Binary) -> dict[int, str]:
    known = _known_texts[binary.unit.target, binary.unit.dialect.wave_size]
    for instruction in binary.instructions:
        if instruction.encoded not in known:
            known[instruction.encoded] = " ".join(instruction.text.split())
    return {instruction.address: known[instruction.encoded] for instruction in binary.instructions}
