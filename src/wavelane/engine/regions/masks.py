"""What the emitted code shows about lane masks."""

from typing import Any

from wavelane.semantics.language import U64

_DEEPEST = 6  # operations between two masks


def is_within(mask: U64, outer: U64, wave_size: int) -> bool:
    """True only if `mask` is sure to have no lane that `outer` lacks."""
    casts = ("zext", "trunc") if wave_size == 32 else ()

    def bare(raw: Any) -> Any:
        while getattr(raw, "opname", "") in casts and min(raw.type.width, raw.operands[0].type.width) >= 32:
            raw = raw.operands[0]
        return raw

    def derives(raw: Any, depth: int) -> bool:
        if (raw := bare(raw)) is bare(outer.raw):
            return True
        is_narrowed = depth > 0 and getattr(raw, "opname", "") == "and"
        return is_narrowed and any(derives(each, depth - 1) for each in raw.operands)

    return derives(mask.raw, _DEEPEST)
