"""Compares wavelane's disassembly with llvm-objdump's."""

import shutil
import tempfile
from pathlib import Path

from tests.support.objdump import OBJDUMP, llvm_objdump
from tools.random_programs.device import Binary
from tools.random_programs.dialects import Has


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
    ours = {each.address: " ".join(each.text.split()) for each in binary.instructions}
    for address in sorted(ours.keys() | theirs.keys()):
        if ours.get(address) != theirs.get(address):
            return f"at {address:#x}, wavelane reads {ours.get(address)!r} and LLVM {theirs.get(address)!r}"
    return None
