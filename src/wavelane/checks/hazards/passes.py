"""How many passes, of four cycles each, a matrix instruction takes."""

import re
from functools import cache
from typing import NamedTuple

from wavelane.isa import Instruction

# The first pattern that matches decides. Names with `_` before the input type are those of CDNA 3 and 4.
_PASSES = (
    (r"v_mfma_f64_4x4", 4),
    (r"v_mfma_f64_16x16", 8),  # twice that on CDNA 4, whose rules allow for it
    (r"v_mfma_..._4x4", 2),
    (r"v_mfma_..._16x16x\d+(_\d+b_|_f32|[a-z])", 8),
    (r"v_mfma_..._32x32x\d+(_\d+b_|_f32|[a-z])", 16),
    (r"v_s?mfma.*_16x16", 4),
    (r"v_s?mfma.*_32x32", 8),
    (r"v_s?wmma.*_iu[48]", 4),
    (r"v_wmma.*(x64_[bf][fp]8|f8f6f4)", 1),
    (r"v_s?wmma", 2),
)


class _Formats(NamedTuple):
    """An `f8f6f4` instruction takes twice as long unless both of its formats are at least this narrow."""

    fields: tuple[str, str]
    first_narrow: int


_MFMA_FORMATS = _Formats(("cbsz", "blgp"), first_narrow=2)  # six bits
_WMMA_FORMATS = _Formats(("matrix_a_fmt", "matrix_b_fmt"), first_narrow=4)  # four bits


def passes_of(instruction: Instruction) -> int:
    mnemonic = instruction.mnemonic
    passes = _usual_passes(mnemonic)
    if not mnemonic.endswith("f8f6f4"):
        return passes
    formats = _MFMA_FORMATS if mnemonic.startswith("v_mfma") else _WMMA_FORMATS
    is_narrow = all(instruction.modifiers.get(field, 0) >= formats.first_narrow for field in formats.fields)
    return passes if is_narrow else 2 * passes


@cache
def _usual_passes(mnemonic: str) -> int:
    return next(passes for pattern, passes in _PASSES if re.match(pattern, mnemonic))
