"""Lets the cycle model and the checker be typed Python over plain records, compiled by Numba."""

from wavelane.native.functions import call, count_ones, lowest_one, native, prefetch
from wavelane.native.structs import Arena, Array, Bytes, Dwords, Refs, Struct, inline

__all__ = [
    "Arena",
    "Array",
    "Bytes",
    "Dwords",
    "Refs",
    "Struct",
    "call",
    "count_ones",
    "inline",
    "lowest_one",
    "native",
    "prefetch",
]
