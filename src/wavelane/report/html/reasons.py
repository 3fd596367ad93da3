"""What each reason for a wave's cycles means, and its colour in every view."""

from typing import NamedTuple


class _Reason(NamedTuple):
    colour: str  # a variable of theme.css
    meaning: str


_REASONS = {
    "issuing": _Reason("green", "doing work"),
    "dependency": _Reason("yellow", "needs a result"),
    "busy pipe": _Reason("orange", "its unit is taken"),
    "lost arbitration": _Reason("pink", "another wave went"),
    "barrier": _Reason("purple", "needs its group"),
    "fetch": _Reason("brown", "needs its code"),
    "sleep": _Reason("grey", "asked to pause"),
    "vmcnt": _Reason("blue", "vector memory"),
    "loadcnt": _Reason("blue", "vector loads"),
    "samplecnt": _Reason("blue", "image samples"),
    "bvhcnt": _Reason("indigo", "ray tests"),
    "vscnt": _Reason("indigo", "vector stores"),
    "storecnt": _Reason("indigo", "vector stores"),
    "lgkmcnt": _Reason("cyan", "LDS or scalar memory"),
    "dscnt": _Reason("cyan", "LDS"),
    "kmcnt": _Reason("teal", "scalar memory"),
}
_OTHER = _Reason("grey", "outstanding accesses")


def colour(reason: str) -> str:
    return _REASONS.get(reason, _OTHER).colour


def meaning(reason: str) -> str:
    return _REASONS.get(reason, _OTHER).meaning
