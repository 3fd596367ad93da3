"""llvm-objdump, as the reference for disassembly."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from tools.isa_tables.llvm import features

OBJDUMP = "llvm-objdump-22"
needs_llvm = pytest.mark.skipif(not shutil.which(OBJDUMP), reason="needs Debian's llvm-22")
_HIGH_VGPR_NOTE = re.compile(r" /\*v.*?\*/")
_LINE = re.compile(r"^\t(.*?)\s*// ([0-9A-F]+):", re.MULTILINE)


def llvm_objdump(code_object_path: Path | str, target_name: str, wave_size: int) -> dict[int, str]:
    """Each instruction's text by its address. Skips the calling test if llvm-objdump is not installed.

    Runs of spaces become one, and the notes on VGPRs that follow an s_set_vgpr_msb are dropped.
    In an object with local labels, branches name those instead of an offset.
    """
    if not shutil.which(OBJDUMP):
        pytest.skip(f"needs {OBJDUMP}")
    options = [f"--mcpu={target_name}", f"--mattr={features(target_name, wave_size)}"]
    command = [OBJDUMP, "--disassemble", "--disassemble-zeroes", *options, str(code_object_path)]
    listing = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    listing = _HIGH_VGPR_NOTE.sub("", listing)
    return {int(address, 16): " ".join(text.split()) for text, address in _LINE.findall(listing)}
