"""Weakens one of a compiler's waits at a time, and looks for the hazard that this uncovers."""

from tools.hazards.listing import Listing
from wavelane.binary.control_flow import ControlFlow
from wavelane.checks.hazards.gaps import UNTIL_CLEARED
from wavelane.isa import Decoder, Instruction

_WAITS = ("s_nop", "v_nop", "s_waitcnt_depctr", "s_wait_alu")


def waits_in(listing: Listing) -> list[Instruction]:
    return [each for each in listing.flow.instructions.values() if each.mnemonic in _WAITS]


def is_caught(wait: Instruction, listing: Listing) -> bool:
    """An `s_nop` loses one wait state. Any other wait is removed."""
    flow = _Weakened(listing, wait)
    following, seen = {wait.address: wait}, {wait.address}
    for _ in range(UNTIL_CLEARED):
        successors = (after for each in following.values() for after in listing.following(each))
        following = {each.address: each for each in successors if each.address not in seen}
        seen |= following.keys()
        if any(listing.finder.before(each, flow) for each in following.values()):
            return True
    return False


class _Weakened(ControlFlow):
    def __init__(self, listing: Listing, wait: Instruction) -> None:
        vars(self).update(vars(listing.flow))
        self._wait = wait
        self._instead = listing.flow.predecessors(wait)
        if wait.mnemonic == "s_nop" and wait.operands[0].value:
            shorter = (int.from_bytes(wait.encoded, "little") - 1).to_bytes(wait.size, "little")
            self._instead = [Decoder(listing.target, listing.wave_size).decode(shorter, 0, wait.address)]

    def predecessors(self, instruction: Instruction) -> list[Instruction]:
        found = super().predecessors(instruction)
        others = [each for each in found if each is not self._wait]
        return others if len(others) == len(found) else others + self._instead
