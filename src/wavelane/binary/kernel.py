"""A kernel and its parameters."""

from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from wavelane.binary.declarations import OPENCL_SCALARS, SCALAR_SIZES, Declaration, source_name
from wavelane.binary.descriptor import Descriptor
from wavelane.binary.metadata import Argument, KernelMetadata

if TYPE_CHECKING:
    from wavelane.binary.mangling import Signature

_HIDDEN_PREFIX = "hidden_"


class ParameterKind(Enum):
    POINTER = auto()
    VALUE = auto()
    LOCAL = auto()  # a pointer to LDS that the launch allocates
    IMAGE = auto()
    SAMPLER = auto()
    OTHER = auto()


_KINDS = {
    "global_buffer": ParameterKind.POINTER,
    "by_value": ParameterKind.VALUE,
    "dynamic_shared_pointer": ParameterKind.LOCAL,
    "image": ParameterKind.IMAGE,
    "sampler": ParameterKind.SAMPLER,
}


class Parameter(NamedTuple):
    name: str | None
    offset: int
    size: int
    kind: ParameterKind
    pointee_align: int | None
    is_const: bool  # points to const, or is known to be only read
    type_name: str | None
    scalar_type: str | None  # a NumPy dtype's name, for a VALUE that is known to be one number


class HiddenArgument(NamedTuple):
    value_kind: str
    offset: int
    size: int


class KernelInfo:
    def __init__(
        self,
        symbol: str,
        *,
        entry: int,
        descriptor_address: int,
        descriptor: Descriptor,
        metadata: KernelMetadata,
        debug_declarations: Callable[[int], Sequence[Declaration] | None],
        first_argument: int = 0,
    ) -> None:
        self.symbol = symbol
        self.entry = entry
        self.descriptor_address = descriptor_address
        self.descriptor = descriptor
        self.first_argument = first_argument  # its offset
        self.max_group_size = metadata.max_group_size
        self.required_group_size = metadata.required_group_size
        self.cluster_size = metadata.cluster_size
        self.kind = metadata.kind  # "init" and "fini" kernels construct and destroy global variables
        self.hidden = tuple(
            HiddenArgument(argument.value_kind, argument.offset, argument.size)
            for argument in metadata.arguments or ()
            if argument.value_kind.startswith(_HIDDEN_PREFIX)
        )
        self._arguments = metadata.arguments
        self._debug_declarations = debug_declarations

    def __repr__(self) -> str:
        return f"<KernelInfo {self.symbol!r}>"

    @property
    def name(self) -> str:
        """The name as the source has it, with namespaces but without template arguments."""
        return self._signature.name if self._signature else self.symbol

    @property
    def demangled(self) -> str:
        """`name` with its template arguments, where they can be read."""
        return self._signature.full_name if self._signature else self.symbol

    @cached_property
    def parameters(self) -> tuple[Parameter, ...] | None:
        """The explicit parameters, or None if no metadata lists them."""
        if self._arguments is None:
            return None
        explicit = [item for item in self._arguments if not item.value_kind.startswith(_HIDDEN_PREFIX)]
        known = [_declared_in_metadata(argument) for argument in explicit]
        for declarations in self._other_declarations():
            if len(declarations) == len(explicit) and all(map(_could_declare, declarations, explicit)):
                known = list(map(Declaration.completed_by, known, declarations))
        return tuple(map(_parameter, explicit, known))

    @cached_property
    def _signature(self) -> "Signature | None":
        if not self.symbol.startswith("_Z"):
            return None
        from wavelane.binary.mangling import demangle

        return demangle(self.symbol)

    def _other_declarations(self) -> Iterator[Sequence[Declaration]]:
        if declarations := self._debug_declarations(self.entry):
            yield declarations
        if self._signature and self._signature.parameters:
            yield self._signature.parameters


def _declared_in_metadata(argument: Argument) -> Declaration:
    return Declaration(
        name=argument.name and source_name(argument.name),
        type_name=argument.type_name,
        scalar_type=OPENCL_SCALARS.get(argument.type_name or ""),
        points_to_const=argument.is_const,
    )


def _could_declare(declaration: Declaration, argument: Argument) -> bool:
    """A list of types that disagrees with the metadata anywhere is not believed at all."""
    if declaration.scalar_type is None:
        return True
    return argument.value_kind == "by_value" and SCALAR_SIZES[declaration.scalar_type] == argument.size


def _parameter(argument: Argument, declaration: Declaration) -> Parameter:
    kind = _KINDS.get(argument.value_kind, ParameterKind.OTHER)
    return Parameter(
        name=declaration.name,
        offset=argument.offset,
        size=argument.size,
        kind=kind,
        pointee_align=argument.pointee_align,
        is_const=kind is not ParameterKind.VALUE and declaration.points_to_const,
        type_name=declaration.type_name,
        scalar_type=declaration.scalar_type if _could_declare(declaration, argument) else None,
    )
