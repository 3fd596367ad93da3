"""Instructions, linked to those that can come just before them."""

from collections.abc import Callable, Iterable
from functools import cached_property

from wavelane.checks.hazards.roles import Role, Roles
from wavelane.checks.hazards.rule import Primer
from wavelane.isa import Instruction

Predecessors = Callable[[Instruction], Iterable[Instruction]]

# Compilers look for hazards in one function at a time, so calls and returns end every search.
_LEAVES_FUNCTION = ("s_setpc", "s_swappc", "s_set_pc", "s_swap_pc", "s_call")
_BANK_BITS = 0xFF


class Node:
    def __init__(self, instruction: Instruction, flow: "Flow") -> None:
        self.instruction = instruction
        self.banks: int | None = None if flow.has_banks else 0
        self._flow = flow
        self._unprimed: dict[Primer, int] = {}  # registers that an earlier search from here did not find

    @cached_property
    def before(self) -> list["Node"]:
        found = self._flow.predecessors(self.instruction)
        return [self._flow.node(each) for each in found if not each.mnemonic.startswith(_LEAVES_FUNCTION)]

    @cached_property
    def role(self) -> Role:
        banks = self._find_banks() if self.banks is None else self.banks
        return self._flow.roles.of(self.instruction, banks)

    def is_primed(self, primer: Primer, registers: int) -> bool:
        """Whether this instruction, or any that leads to it, is a primer of one of the registers."""
        visited, waiting = set(), [self]
        while waiting:
            node = waiting.pop()
            if node in visited or not registers & ~node._unprimed.get(primer, 0):
                continue
            visited.add(node)
            primed = node.role.primes(primer)
            if primed.registers & registers:
                return True
            if not primed.clears:
                waiting += node.before
        for node in visited:
            node._unprimed[primer] = node._unprimed.get(primer, 0) | registers
        return False

    def _find_banks(self) -> int:
        """Those of the last `s_set_vgpr_msb`. Code works only if every path agrees, so any path will do."""
        visited, waiting, banks = {self}, list(self.before), 0
        while waiting:
            node = waiting.pop()
            if node.instruction.mnemonic == "s_set_vgpr_msb":
                immediate = int(node.instruction.operands[0].value) & _BANK_BITS
                banks = (immediate << 2 | immediate >> 6) & _BANK_BITS  # MODE has the destination's first
                break
            if node.banks is not None:
                banks = node.banks
                break
            if node not in visited:
                visited.add(node)
                waiting += node.before
        for node in visited:
            node.banks = banks
        return banks


class Flow:
    def __init__(self, predecessors: Predecessors, roles: Roles, *, has_banks: bool) -> None:
        self.predecessors = predecessors
        self.roles = roles
        self.has_banks = has_banks
        self._nodes: dict[int, Node] = {}

    def node(self, instruction: Instruction) -> Node:
        if instruction.address not in self._nodes:
            self._nodes[instruction.address] = Node(instruction, self)
        return self._nodes[instruction.address]
