"""What the checker makes of TeraScale's instructions, and where it has to give up."""

from wavelane.binary.control_flow import ControlFlow, successors
from wavelane.checks.describe.uses import Use, Uses
from wavelane.checks.records import Role
from wavelane.checks.records.steps import EVERY_LANE, FIRST_VGPR_ENTRY
from wavelane.errors import Unsupported
from wavelane.isa import Counter, Instruction, Kind, Register, Unit
from wavelane.isa.operands import EXEC
from wavelane.isa.terascale.registers import STACK_START, WHOLE_EXEC

_ROLES = {"GROUP_BARRIER": Role.BARRIER, "CF_END": Role.END}


def require_checkable(flow: ControlFlow) -> None:
    if any(part.mnemonic == "MOVA_INT" for each in flow.instructions.values() for part in each.parts):
        raise Unsupported(
            "on TeraScale, the checker cannot follow a private array, which lies in indexed registers"
        )


def may_read_stale_lines(flow: ControlFlow) -> bool:
    """Whether a fetch from global memory can follow a store. The L1 sees no stores."""
    pending = [each for each in flow.instructions.values() if Counter.VS in each.counters]
    seen = {each.address for each in pending}
    while pending:
        instruction = pending.pop()
        if instruction.text.startswith("VTX_READ") and instruction.text.endswith("#1"):
            return True
        new = set(successors(instruction)) & flow.instructions.keys() - seen
        pending, seen = pending + [flow.instructions[each] for each in new], seen | new
    return False


def role_of(instruction: Instruction) -> Role:
    """The chip waits by itself, so every access counts as complete at once."""
    if instruction.unit in (Unit.LDS, Unit.VMEM):
        return Role.MEMORY
    return _ROLES.get(instruction.mnemonic, Role.ARITHMETIC if instruction.falls_through else Role.BRANCH)


def uses_of(instruction: Instruction) -> Uses:
    """Masks on the stack come from EXEC, which is always defined."""
    addresses = {
        Register(each.kind, int(each.value))
        for each in instruction.operands
        if each.role == "vaddr" and each.kind is Kind.VGPR
    }
    is_predicated = Register(Kind.SGPR, WHOLE_EXEC) in instruction.writes
    kept = {
        each for each in instruction.writes if each.kind is Kind.VGPR and is_predicated
    } - instruction.reads
    reads = [
        _use(each)._replace(is_address=each in addresses and not is_predicated)
        for each in instruction.reads
        if each.kind is Kind.VGPR or int(each.number) < STACK_START
    ]
    writes = [
        _use(each)
        for each in instruction.writes
        if each.kind is Kind.VGPR or not STACK_START <= int(each.number) < EXEC
    ]
    return Uses(sorted(reads) + sorted(_use(each)._replace(is_kept=True) for each in kept), sorted(writes))


def _use(register: Register) -> Use:
    number = int(register.number)
    return Use(FIRST_VGPR_ENTRY + number, 0) if register.kind is Kind.VGPR else Use(number, EVERY_LANE)
