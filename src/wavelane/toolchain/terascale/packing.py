"""Packs vectors of bytes and halves into dwords. LLVM would do it in private memory, and lose stores."""

import re
from collections.abc import Iterator

_VECTOR = r"(?P<type><(?P<length>\d+) x (?P<element>i8|i16|half)>) (?P<vector><.*?>|splat \(.*?\)|[^,\s]+)"
_STORE = re.compile(rf"^  store {_VECTOR}(?P<rest>, ptr .*, align (?!1\b|2\b)\d+.*)", re.MULTILINE)
_CAST = re.compile(rf"^  (?P<result>%\S+) = bitcast {_VECTOR}(?P<rest> to .*)", re.MULTILINE)


def with_vectors_packed(module: str) -> str:
    module = _CAST.sub(lambda cast: _packed(cast, f"{cast['result']} = bitcast", "cast"), module)
    return _STORE.sub(lambda store: _packed(store, "store", "store"), module)


def _packed(use: re.Match[str], action: str, label: str) -> str:
    bits = 8 if use["element"] == "i8" else 16
    dwords, left_over = divmod(int(use["length"]) * bits, 32)
    if left_over:
        return use[0]
    own = f"%wl.packed.{label}.{use.start()}"
    lines = [*_packing(use, bits, dwords, own), f"{action} <{dwords} x i32> {own}{use['rest']}"]
    return "\n".join(f"  {line}" for line in lines)


def _packing(use: re.Match[str], bits: int, dwords: int, own: str) -> Iterator[str]:
    integers, packed, places = f"<{use['length']} x i{bits}>", f"<{dwords} x i32>", 32 // bits
    yield f"{own}.all = bitcast {use['type']} {use['vector']} to {integers}"
    so_far = "zeroinitializer"
    for dword in range(dwords):
        value = "0"
        for place in range(places):
            name = f"{own}.{dword}.{place}"
            yield f"{name}.narrow = extractelement {integers} {own}.all, i32 {dword * places + place}"
            yield f"{name}.wide = zext i{bits} {name}.narrow to i32"
            yield f"{name}.placed = shl i32 {name}.wide, {place * bits}"
            yield f"{name} = or i32 {name}.placed, {value}"
            value = name
        result = own if dword == dwords - 1 else f"{own}.{dword}"
        yield f"{result} = insertelement {packed} {so_far}, i32 {value}, i32 {dword}"
        so_far = result
