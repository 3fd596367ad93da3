"""Code objects, and the bundles and host programs that carry them."""

from wavelane.binary.code_object import CodeObject, CodeRange, Symbol
from wavelane.binary.containers import Embedded, find_code_objects
from wavelane.binary.descriptor import Descriptor, UserSgpr
from wavelane.binary.kernel import HiddenArgument, KernelInfo, Parameter, ParameterKind
from wavelane.binary.layout import Segment
from wavelane.binary.selection import load_code_objects
from wavelane.binary.source_line import SourceLine

__all__ = [
    "CodeObject",
    "CodeRange",
    "Descriptor",
    "Embedded",
    "HiddenArgument",
    "KernelInfo",
    "Parameter",
    "ParameterKind",
    "Segment",
    "SourceLine",
    "Symbol",
    "UserSgpr",
    "find_code_objects",
    "load_code_objects",
]
