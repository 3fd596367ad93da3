"""What a memory instruction means for other waves. Machine code shows only part of what the source said."""

import re
from typing import NamedTuple

from wavelane.binary.control_flow import ControlFlow
from wavelane.checks.describe.uses import LANE_EXCHANGE
from wavelane.checks.records import Cache, Reach
from wavelane.isa import Feature, Instruction, Kind, Operand, Register, Target, Unit
from wavelane.isa.instruction import ACCESS_UNITS
from wavelane.isa.operands import EXEC
from wavelane.semantics.wave import Scope

_VECTOR, _ARRAY, _SCALAR = (1 << cache for cache in Cache)
_INVALIDATIONS = {
    r"buffer_gl0_inv": _VECTOR,
    r"(buffer|s)_gl1_inv": _ARRAY,
    r"buffer_(wbinvl1|inv$)|global_(wb)?inv": _VECTOR | _ARRAY,
    r"s_dcache_inv": _SCALAR,
}
_WRITE_BACK = re.compile(r"buffer_wbl2|global_wb")
_NAMES_ITS_SCOPE = re.compile(r"global_|buffer_(inv|wbl2)$")
_LOAD = re.compile(r"(s_(buffer_)?|buffer_|global_|flat_|ds_|image_)(load|read)")
_LDS_ATOMIC = re.compile(r"ds_(?!(load|read|write|store|bvh)(2|_))|LDS_(?!.*(READ|WRITE))")
_COMPARE_AND_SWAP = re.compile(r"cmpswap|cmpst|cmpxchg", re.IGNORECASE)
_SWAP = re.compile(r"swap|cmpst|xchg", re.IGNORECASE)
_SMALL_STORE = re.compile(r".*_(store|write)_(byte|short|dword|dwordx2|b8|b16|b32|b64)$")
_CALL = re.compile(r"s_(swap|set)_?pc")
# In instructions: how long a loop that only polls can be, and how far a first try can come before it.
_LONGEST_POLL = 20
_LONGEST_SWAP_LOOP = 40


class CacheControl(NamedTuple):
    invalidates: int
    invalidates_for_group: bool
    writes_back: bool


def _scope_bits(instruction: Instruction) -> int:
    modifiers = instruction.modifiers
    return modifiers.get("scope", modifiers.get("sc0", 0) + 2 * modifiers.get("sc1", 0))


def cache_control(instruction: Instruction, target: Target) -> CacheControl | None:
    mnemonic = instruction.mnemonic
    caches = next((bits for pattern, bits in _INVALIDATIONS.items() if re.match(pattern, mnemonic)), 0)
    writes_back = bool(_WRITE_BACK.match(mnemonic))
    if not caches and not writes_back:
        return None
    has_scope = target.has(Feature.SCOPED_STORES) and _NAMES_ITS_SCOPE.match(mnemonic)
    scope = _scope_bits(instruction) if has_scope else Scope.SYSTEM
    is_wide = scope >= Scope.DEVICE
    return CacheControl(
        caches * is_wide, bool(caches & _VECTOR) and scope >= Scope.GROUP, writes_back and is_wide
    )


def is_atomic(instruction: Instruction) -> bool:
    mnemonic = instruction.mnemonic
    return instruction.is_atomic or bool(_LDS_ATOMIC.match(mnemonic) and not LANE_EXCHANGE.match(mnemonic))


def _returns(instruction: Instruction) -> bool:
    return instruction.returns_value or any(operand.role == "vdst" for operand in instruction.operands)


def _marked_reach(instruction: Instruction, target: Target) -> Reach:
    modifiers = instruction.modifiers
    if is_atomic(instruction):
        has_scope_field = target.has(Feature.SCOPED_STORES) and target.has(Feature.WAVE32)
        # Triton gives its buffer atomics no scope on RDNA 4, and relies on their being done in the L2.
        states_scope = has_scope_field and not instruction.mnemonic.startswith("buffer_")
        is_narrow = instruction.unit is Unit.LDS or (states_scope and _scope_bits(instruction) < Scope.DEVICE)
        return Reach.GROUP if is_narrow else Reach.DEVICE
    if "glc" in modifiers:
        stops_at_array = target.has(Feature.DLC_BYPASSES_ARRAY_CACHE) and "dlc" not in modifiers
        return Reach.GROUP if stops_at_array and _LOAD.match(instruction.mnemonic) else Reach.DEVICE
    return Reach(min(_scope_bits(instruction), Reach.DEVICE))


def _address(instruction: Instruction) -> list[Operand]:
    return [operand for operand in instruction.operands if operand.role not in ("vdst", "sdst")]


def _registers(operands: list[Operand]) -> set[Register]:
    return {
        Register(operand.kind, int(operand.value) + dword)
        for operand in operands
        if operand.kind in (Kind.VGPR, Kind.SGPR)
        for dword in range(operand.dwords)
    }


def _accesses_memory(instruction: Instruction, target: Target) -> bool:
    is_memory = instruction.unit in ACCESS_UNITS and not cache_control(instruction, target)
    return is_memory or instruction.mnemonic.startswith("s_barrier")


def _is_in_polling_loop(load: Instruction, flow: ControlFlow, target: Target) -> bool:
    """A short loop that reads one address again and again, and nothing else, waits for another wave."""
    following = flow.after(load, _LONGEST_POLL)
    back = next(
        (each for each in following if (each.branch_target or load.address + 1) <= load.address), None
    )
    if back is None or back.branch_target not in flow.instructions:
        return False
    head = flow.instructions[back.branch_target]
    body = [each for each in (head, *flow.after(head, _LONGEST_POLL)) if each.address <= back.address]
    if body[-1] is not back or sum(_accesses_memory(each, target) for each in body) > 1:
        return False
    varying: set[Register] = set()
    for each in body * 2:
        is_copy = each.mnemonic.startswith(("v_mov", "v_dual_mov", "s_mov")) and not each.reads & varying
        varying |= set() if is_copy else {register for register in each.writes if not _is_mask(register)}
    return not _registers(_address(load)) & varying


def _is_mask(register: Register) -> bool:
    return register.kind is Kind.SGPR and int(register.number) >= EXEC


def _polls(load: Instruction, flow: ControlFlow, target: Target) -> bool:
    """Compilers often make the first try before the loop."""
    if not _LOAD.match(load.mnemonic):
        return False
    again = next((each for each in flow.after(load, _LONGEST_POLL) if _accesses_memory(each, target)), load)
    is_same = again.mnemonic == load.mnemonic and again.modifiers == load.modifiers
    tries = [load, again] if is_same else [load]
    return any(_is_in_polling_loop(each, flow, target) for each in tries)


def _seeds_swap(load: Instruction, flow: ControlFlow, target: Target) -> bool:
    """A compare-and-swap loop begins with a plain load, and checks what it gave."""
    accesses = (each for each in flow.after(load, _LONGEST_SWAP_LOOP) if _accesses_memory(each, target))
    swap = next((each for each in accesses if not _LOAD.match(each.mnemonic)), None)
    if swap is None or not _COMPARE_AND_SWAP.search(swap.mnemonic):
        return False
    return (swap.unit is Unit.LDS) == (load.unit is Unit.LDS)


def may_observe(instruction: Instruction, flow: ControlFlow, target: Target) -> bool:
    """Whether a wave could synchronise with another here, or in the unknown code that it calls."""
    mnemonic = instruction.mnemonic
    if is_atomic(instruction):
        return _returns(instruction) or mnemonic == "ds_gws_barrier"
    if _LOAD.match(mnemonic):
        return _marked_reach(instruction, target) > Reach.NONE or _polls(instruction, flow, target)
    return bool(_CALL.match(mnemonic)) or mnemonic == "s_barrier_join"


def _caches_that_may_answer(instruction: Instruction, reach: Reach) -> int:
    if reach == Reach.DEVICE:
        return 0
    if instruction.unit is Unit.SMEM:
        return _SCALAR
    return _ARRAY if reach == Reach.GROUP and "glc" in instruction.modifiers else _VECTOR | _ARRAY


def traits_of(instruction: Instruction, flow: ControlFlow, target: Target) -> dict[str, int]:
    """Those fields of a `Manner` that are the same for all of the instruction's accesses."""
    mnemonic, reach = instruction.mnemonic, _marked_reach(instruction, target)
    caches, polls = _caches_that_may_answer(instruction, reach), _polls(instruction, flow, target)
    if polls:
        reach = max(reach, Reach.GROUP)
    elif reach == Reach.NONE and _LOAD.match(mnemonic) and _seeds_swap(instruction, flow, target):
        reach, caches = Reach.DEVICE, 0
    return {
        "reach": reach,
        "caches": caches,
        "polls": polls,
        "observes": may_observe(instruction, flow, target),
        "swaps": is_atomic(instruction) and bool(_SWAP.search(mnemonic)),
        "compares": bool(_COMPARE_AND_SWAP.search(mnemonic)),
        "may_be_flag": bool(_SMALL_STORE.match(mnemonic)),
    }
