"""Finds the definition of an instruction by its mnemonic."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from wavelane.isa.features import Feature
from wavelane.isa.targets import Target
from wavelane.semantics.mode import current_mode
from wavelane.semantics.wave import Step, Wave

Emit = Callable[[Wave, Step], None]
Function = TypeVar("Function", bound=Callable[..., Any])

# Before Vega these names meant the instructions that write a carry.
_CARRY_NAMES = {
    f"v_{operation}_{kind}": f"v_{operation}_co_u32"
    for operation in ("add", "sub", "subrev")
    for kind in ("i32", "u32")
}


@dataclass(frozen=True)
class Definition:
    emit: Emit
    # Any other modifier makes the instruction unsupported, so that none is ever ignored by oversight.
    modifiers: frozenset[str] = frozenset()
    offsets: tuple[str, ...] = ()  # modifiers that are read at run time, from `Step.offsets`
    fixes_immediates: bool = False  # integer operands are in `Place.constant`, at the price of a handler each
    falls_through: bool = True  # the next instruction can follow, in the same mode
    inexact: str | None = None  # how the result may differ from the chip's


_definitions: dict[str, Definition] = {}


def define(mnemonics: str | Iterable[str], definition: Definition) -> None:
    for mnemonic in mnemonics.split() if isinstance(mnemonics, str) else mnemonics:
        assert mnemonic not in _definitions, f"{mnemonic} is defined twice"
        _definitions[mnemonic] = definition


def alias(mnemonic: str, twin: str) -> None:
    """Another instruction set has the same instruction under this name."""
    define(mnemonic, _definitions[twin])


def instruction(mnemonics: str = "", *, modifiers: str = "", **traits: Any) -> Callable[[Function], Function]:
    """Define instructions by a function of the wave and the step. Its name is the default mnemonic."""

    def register(emit: Function) -> Function:
        define(mnemonics or emit.__name__, Definition(emit, frozenset(modifiers.split()), **traits))
        return emit

    return register


def find_definition(mnemonic: str, target: Target) -> Definition | None:
    if target.has(Feature.CARRY_IN_PLAIN_ADD):
        mnemonic = _CARRY_NAMES.get(mnemonic, mnemonic)
    definition = _definitions.get(mnemonic.replace("v_dual_", "v_"))
    if definition and current_mode().skips_vectors and not mnemonic.startswith("s_"):
        return replace(definition, emit=lambda wave, step: None)
    return definition


def delegate(mnemonic: str, wave: Wave, step: Step) -> None:
    """Do what another instruction would do with these operands."""
    _definitions[mnemonic].emit(wave, step)
