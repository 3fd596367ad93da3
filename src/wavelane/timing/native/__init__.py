"""Lets the model be typed Python over plain records, and compiles it with Numba."""

from wavelane.timing.native.functions import call, count_ones, lowest_one, native, prefetch
from wavelane.timing.native.structs import Arena, Array, Bytes, Refs, Struct, inline

__all__ = [
    "Arena",
    "Array",
    "Bytes",
    "Refs",
    "Struct",
    "call",
    "count_ones",
    "inline",
    "lowest_one",
    "native",
    "prefetch",
]
