"""What the searches have learnt about each instruction of a kernel."""

from collections import defaultdict
from functools import cached_property

from wavelane.binary.control_flow import ControlFlow
from wavelane.checks.hazards.roles import Role, Roles
from wavelane.checks.hazards.rule import Primer
from wavelane.isa import Instruction

# Compilers look for hazards in one function at a time, so calls, returns and traps end every search.
_LEAVES_FUNCTION = ("s_swappc", "s_swap_pc", "s_call", "s_trap")


class Node:
    def __init__(self, instruction: Instruction, role: Role, nodes: "Nodes") -> None:
        self.instruction = instruction
        self.role = role
        self._nodes = nodes

    @cached_property
    def before(self) -> list["Node"]:
        found = self._nodes.flow.predecessors(self.instruction)
        return [self._nodes.of(each) for each in found if not each.mnemonic.startswith(_LEAVES_FUNCTION)]


class Nodes:
    def __init__(self, flow: ControlFlow, roles: Roles) -> None:
        self.flow = flow
        self._size = len(flow.instructions)
        self._roles = roles
        self._by_address: dict[int, Node] = {}
        # A primer may be any distance away, so answers are kept: as registers, by where they hold.
        self._primed: dict[tuple[Primer, Node], int] = defaultdict(int)
        self._unprimed: dict[tuple[Primer, Node], int] = defaultdict(int)

    def describe(self, flow: ControlFlow) -> bool:
        """Not once the flow has grown, since new code may lead into the old."""
        return flow is self.flow and len(flow.instructions) == self._size

    def of(self, instruction: Instruction) -> Node:
        address = instruction.address
        if address not in self._by_address:
            role = self._roles.of(instruction, self.flow.banks[address])
            self._by_address[address] = Node(instruction, role, self)
        return self._by_address[address]

    def is_primed(self, start: Node, primer: Primer, registers: int) -> bool:
        """Whether `start`, or any instruction that leads to it, is a primer of one of the registers."""
        visited, waiting = set(), [start]
        while waiting:
            node = waiting.pop()
            if node in visited or not registers & ~self._unprimed[primer, node]:
                continue
            visited.add(node)
            priming = node.role.primes(primer)
            if primed := (priming.registers | self._primed.get((primer, node), 0)) & registers:
                self._primed[primer, start] |= primed
                return True
            if not priming.clears:
                waiting += node.before
        for node in visited:
            self._unprimed[primer, node] |= registers
        return False
