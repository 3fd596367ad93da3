"""What a matrix instruction computes, as its mnemonic tells."""

import re
from enum import Enum, auto
from typing import NamedTuple

from wavelane.isa.features import Feature
from wavelane.isa.targets import Target

_MNEMONIC = re.compile(
    r"v_(?P<unit>mfma|smfmac|wmma|swmmac)_(?:(?P<scale>scale|scale16)_)?(?P<d>b?f16|f32|f64|i32)(?P<c>f32)?_"
    r"(?P<m>\d+)x(?P<n>\d+)x(?P<k>\d+)(?:_(?P<blocks>\d+)b)?(?P<gap>_?)"
    r"(?P<a>[a-z0-9]+)(?:_(?P<b>fp8|bf8)|_(?P<doubled>1k))?"
)
_SCALE_BLOCKS = {None: None, "scale": 32, "scale16": 16}
_MFMA_LANES = 64
_K_PER_LANE = {"f64": 1, "f32": 1, "f16": 4, "bf16": 2, "i8": 4}  # before CDNA 3
_LONGEST_RDNA_K = {"iu4": 32, "f32": 0}  # of a dense product; 16 for the other types


class Family(Enum):
    """Instructions that share their register layouts and modifiers."""

    MFMA = auto()
    RDNA3 = auto()
    RDNA4 = auto()
    CDNA5 = auto()


class Operation(NamedTuple):
    """D = A * B + C for each of `blocks` independent products, where A is m x k and B is k x n."""

    family: Family
    m: int
    n: int
    k: int
    blocks: int
    a_type: str
    b_type: str
    c_type: str
    d_type: str
    is_sparse: bool  # A holds two of every four values along k, and D is also C
    scale_block: int | None  # how many values along k share a scale
    is_doubled: bool  # one of CDNA 2's `_1k` forms, which take twice as many bfloats

    @property
    def stored_k(self) -> int:
        """How many values a row of A holds."""
        return self.k // 2 if self.is_sparse else self.k

    @property
    def is_integer(self) -> bool:
        return self.d_type == "i32"


def parse(mnemonic: str, target: Target) -> Operation | None:
    name = _MNEMONIC.fullmatch(mnemonic)
    if name is None:
        return None
    m, n, k = int(name["m"]), int(name["n"]), int(name["k"])
    is_sparse = name["unit"].startswith("s")
    is_mfma = "mfma" in name["unit"]
    return Operation(
        family=Family.MFMA if is_mfma else _wmma_family(name["a"], k // 2 if is_sparse else k, target),
        m=m,
        n=n,
        k=k,
        blocks=int(name["blocks"] or 1) if name["gap"] else _implied_blocks(name),
        a_type=name["a"],
        b_type=name["b"] or name["a"],
        c_type=name["c"] or name["d"],
        d_type=name["d"],
        is_sparse=is_sparse,
        scale_block=_SCALE_BLOCKS[name["scale"]],
        is_doubled=bool(name["doubled"]),
    )


def _implied_blocks(name: re.Match[str]) -> int:
    """The older names do not give the number of blocks. There are as many as fill the lanes."""
    k_per_lane = _K_PER_LANE[name["a"]] * (2 if name["doubled"] else 1)
    return _MFMA_LANES * k_per_lane // (int(name["m"]) * int(name["k"]))


def _wmma_family(input_type: str, stored_k: int, target: Target) -> Family:
    if target.has(Feature.WMMA_REPEATS_INPUTS):
        return Family.RDNA3
    return Family.RDNA4 if stored_k <= _LONGEST_RDNA_K.get(input_type, 16) else Family.CDNA5
