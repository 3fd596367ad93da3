"""What the source code said about a parameter, in the same form wherever it was learnt."""

import re
from typing import NamedTuple

SCALAR_SIZES = {
    "bool": 1,
    **{f"{kind}{bits}": bits // 8 for kind in ("int", "uint") for bits in (8, 16, 32, 64)},
    "float16": 2,
    "bfloat16": 2,
    "float32": 4,
    "float64": 8,
}

# Structures that stand for a number, although their only member may be an integer.
WRAPPED_SCALARS = {
    "__half": "float16",
    "__hip_bfloat16": "bfloat16",
    "hip_bfloat16": "bfloat16",
    "__nv_bfloat16": "bfloat16",
}

OPENCL_SCALARS = {
    "bool": "bool",
    "char": "int8",
    "uchar": "uint8",
    "short": "int16",
    "ushort": "uint16",
    "int": "int32",
    "uint": "uint32",
    "long": "int64",
    "ulong": "uint64",
    "half": "float16",
    "float": "float32",
    "double": "float64",
}

OPENCL_BODY_PREFIX = "__clang_ocl_kern_imp_"

_ABI_SUFFIX = re.compile(r"\.coerce\d*$")


class Declaration(NamedTuple):
    """Whatever is not known is None or False."""

    name: str | None = None
    type_name: str | None = None
    scalar_type: str | None = None
    points_to_const: bool = False

    def completed_by(self, other: "Declaration") -> "Declaration":
        return Declaration(
            name=self.name or other.name,
            type_name=self.type_name or other.type_name,
            scalar_type=self.scalar_type or other.scalar_type,
            points_to_const=self.points_to_const or other.points_to_const,
        )


def source_name(name: str) -> str:
    """A parameter's name without what clang adds when it changes how the value is passed."""
    return _ABI_SUFFIX.sub("", name)
