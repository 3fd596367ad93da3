"""Why the slots of TeraScale's bundles are empty. The compiler decided that, so the code alone tells."""

import itertools
from collections.abc import Sequence

from wavelane.isa import Instruction, Unit
from wavelane.isa.terascale.registers import CHANNELS, RESULTS, name_of
from wavelane.profiles.parts import Bundle


def bundles_of(instructions: Sequence[Instruction]) -> dict[int, Bundle]:
    """By address. The instructions are in the order of the program."""
    return {
        each.address: Bundle(len(each.parts), len(CHANNELS), *_cause(each, after))
        for each, after in itertools.pairwise([*instructions, None])
        if each and each.parts and each.caller is not None
    }


def _cause(bundle: Instruction, after: Instruction | None) -> tuple[str, tuple[str, ...]]:
    """What kept the operations of the next bundle out of this one."""
    if len(bundle.parts) == len(CHANNELS):
        return "", ()
    if after is None or after.caller != bundle.caller:
        return "end of clause", ()
    if bundle.unit is not Unit.VALU or after.unit is not Unit.VALU:
        return "LDS or barrier", ()
    results: dict[int, str] = {}
    for part in bundle.parts:
        written = [int(each.value) for each in part.operands if each.role == "vdst"]
        name = name_of(written[0]) if written else part.mnemonic
        results |= dict.fromkeys([RESULTS + part.modifiers["slot"], *written], name)
    needs = [
        [results[int(each.value)] for each in part.operands if each.role != "vdst" and each.value in results]
        for part in after.parts
    ]
    if any(needs):
        return "dependency", tuple(sorted({name for names in needs for name in names}))
    return "scheduling", ()
