"""Operations that skip the checks of the rest of the vocabulary, for inner loops that know their ranges."""

from wavelane.semantics.language.emission import builder
from wavelane.semantics.language.floats import F32
from wavelane.semantics.language.values import I32


def truncated(value: F32) -> I32:
    """The value must fit: anything else is undefined."""
    return I32(builder().fptosi(value.raw, I32.llvm_type(value.width)))
