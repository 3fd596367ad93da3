"""Sub-dword addressing: an instruction reads and writes single bytes or words of its registers."""

from collections.abc import Callable
from enum import IntEnum

from wavelane.errors import Unsupported
from wavelane.semantics.language import I32, U32
from wavelane.semantics.wave import Step

MODIFIERS = frozenset({"sdwa", "src0_sel", "src1_sel", "dst_sel", "dst_unused"})
_DWORD = 6


class _Unused(IntEnum):
    PAD = 0
    SIGN_EXTEND = 1
    PRESERVE = 2


def _start_and_count(selector: int) -> tuple[int, int]:
    if selector > _DWORD:
        raise Unsupported(f"the SDWA selector {selector}")
    if selector == _DWORD:
        return 0, 32
    return (8 * selector, 8) if selector < 4 else (16 * (selector - 4), 16)


def places_result(step: Step) -> bool:
    """Conversions from FP8 use SDWA only to pick their source."""
    return bool(step.modifier("sdwa")) and not step.mnemonic.endswith(("_fp8", "_bf8"))


def extract(dword: U32, step: Step, position: int, *, sext: bool) -> U32:
    start, count = _start_and_count(step.modifier(f"src{position}_sel"))
    return dword.to(I32 if sext else U32).field(start, count).to(U32)


def deposit(result: U32, step: Step, old: Callable[[], U32]) -> U32:
    start, count = _start_and_count(step.modifier("dst_sel"))
    match step.modifier("dst_unused"):
        case _Unused.PAD:
            return result.field(0, count) << start
        case _Unused.SIGN_EXTEND:
            return result.to(I32).field(0, count).to(U32) << start
        case _Unused.PRESERVE:
            return old().with_field(start, count, result)
    raise Unsupported("this value of dst_unused")
