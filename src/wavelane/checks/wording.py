"""What each cause of a finding means, and its cure."""

from typing import NamedTuple

from wavelane.checks.records import Cause, Queue
from wavelane.isa import Counter, Feature, Target
from wavelane.isa.units import counter_limits


class Wording(NamedTuple):
    """Templates. `runtime/check_findings.py` fills them in."""

    kind: str
    message: str
    cure: str
    related: str = ""


_SET_FIRST = "give it a value on every path before this use"
_SAME_BARRIERS = "let every wave of the group reach the same barriers: move this one out of the condition"
_PAIR_SIGNALS = "follow each s_barrier_signal with one s_barrier_wait"

WORDINGS = {
    Cause.OUTSIDE: Wording("out-of-bounds", "{access}", "{bounds_cure}"),
    Cause.FROM_PAST_END: Wording(
        "out-of-bounds", "{access}, and used the bytes past the end", "{bounds_cure}", "they are used at"
    ),
    Cause.UNSET_ADDRESS: Wording(
        "uninitialized",
        "used an uninitialized value as an address: {source}",
        _SET_FIRST,
        "it is first read at",
    ),
    Cause.UNSET_BRANCH: Wording(
        "uninitialized", "branched on an uninitialized value: {source}", _SET_FIRST, "it is first read at"
    ),
    Cause.UNSET_STORED: Wording(
        "uninitialized",
        "stored an uninitialized value to {place}: {source}",
        _SET_FIRST,
        "it is first read at",
    ),
    Cause.READS_PENDING: Wording(
        "missing-wait",
        "read {register} before its value was sure to have arrived",
        "put {wait} before it",
        "it is loaded at",
    ),
    Cause.OVERWRITES_PENDING: Wording(
        "missing-wait",
        "wrote {register} while a load could still overwrite it",
        "put {wait} before it",
        "the load is at",
    ),
    Cause.OVERWRITES_STORE_DATA: Wording(
        "missing-wait",
        "wrote {register} before a store was sure to have read it",
        "put {wait} before it",
        "the store is at",
    ),
    Cause.TRANSFER_IN_FLIGHT: Wording(
        "missing-wait",
        "{verb} {place} before a transfer there was sure to be complete",
        "put {wait} before it",
        "the transfer is at",
    ),
    Cause.WRITE_CROSSES_BARRIER: Wording(
        "missing-wait",
        "reached a barrier with an access to {place} in flight, which is used after it",
        "put {wait} before the barrier",
        "the access is at",
    ),
    Cause.HAZARD: Wording("hazard", "{hazard}", "{hazard_cure}", "the earlier instruction is at"),
    Cause.RACE: Wording(
        "{race}",
        "{verb} {place}, which {neighbour} {other_verb}, with nothing to order the two",
        "{race_cure}",
        "the other access is at",
    ),
    Cause.UNFENCED: Wording(
        "{race}",
        "{verb} {place}, which {neighbour} {other_verb} but did not wait for before it signalled",
        "put a release fence of device scope (__threadfence) between the other access and its signal",
        "the other access is at",
    ),
    Cause.NARROW_ATOMIC: Wording(
        "{race}",
        "{verb} {place}, which {neighbour} {other_verb}, but they are not both atomic for the whole device",
        "give both accesses device (agent) scope",
        "the other access is at",
    ),
    Cause.OTHER_BARRIER: Wording(
        "barrier-divergence",
        "has waves of one group at different barriers",
        _SAME_BARRIERS,
        "another wave is at",
    ),
    Cause.SIGNALS_TWICE: Wording(
        "barrier-divergence",
        "signalled the barrier twice without waiting for it",
        _PAIR_SIGNALS,
        "it first did at",
    ),
    Cause.WAITS_UNSIGNALLED: Wording(
        "barrier-divergence", "waited for a barrier that it had not signalled", _PAIR_SIGNALS
    ),
    Cause.NEVER_WAITS: Wording(
        "barrier-divergence", "signalled the barrier, and ended without waiting", _PAIR_SIGNALS
    ),
    Cause.NOT_WRITTEN_BACK: Wording(
        "stale-read",
        "read {place}, which another group wrote but may have left in the L2 of its own die",
        "release with device scope (__threadfence; buffer_wbl2 sc1) after the write, or store with sc1",
        "the write is at",
    ),
    Cause.NOT_INVALIDATED: Wording(
        "stale-read",
        "read {place}, which another group wrote, through a cache that may hold the old value",
        "acquire with device scope (__threadfence; {invalidation}) before the read",
        "the write is at",
    ),
    Cause.NOT_INVALIDATED_IN_GROUP: Wording(
        "stale-read",
        "read {place}, which a wave on another CU may have written, through a cache that may be stale",
        "use a barrier that fences global memory too (__syncthreads; CLK_GLOBAL_MEM_FENCE)",
        "the write is at",
    ),
    Cause.POLLS_CACHE: Wording(
        "stale-read",
        "polled {place} through a cache that need never see another group's write",
        "load it atomically, with device (agent) scope",
        "the write is at",
    ),
    Cause.FLAG_STAYS_IN_CACHE: Wording(
        "stale-read",
        "polled {place}, but another group's write to it need never leave that group's caches",
        "store it atomically, with device (agent) scope",
        "the write is at",
    ),
}
DEADLOCK = Wording("barrier-divergence", "is deadlocked at a barrier that can never complete", _SAME_BARRIERS)
MISALIGNED = Wording(
    "out-of-bounds", "{access}, which is not aligned", "align an atomic's address to its size"
)

_COMBINED_WAITS = {
    Queue.LOADS: "s_waitcnt vmcnt({})",
    Queue.STORES: "s_waitcnt_vscnt null, {}",
    Queue.LDS: "s_waitcnt lgkmcnt({})",
    Queue.SCALAR: "s_waitcnt lgkmcnt({})",
    Queue.STORE_DATA: "s_waitcnt expcnt({})",
}
_SEPARATE_WAITS = {
    Queue.LOADS: "s_wait_loadcnt {}",
    Queue.STORES: "s_wait_storecnt {}",
    Queue.LDS: "s_wait_dscnt {}",
    Queue.SCALAR: "s_wait_kmcnt {}",
    Queue.ASYNC: "s_wait_asynccnt {}",
    Queue.TENSOR: "s_wait_tensorcnt {}",
    Queue.SAMPLES: "s_wait_samplecnt {}",
    Queue.RAYS: "s_wait_bvhcnt {}",
}


def wait_for(queues: int, later: int, target: Target) -> str:
    spellings = _COMBINED_WAITS if Counter.VM in counter_limits(target) else _SEPARATE_WAITS
    return " and ".join(f"`{wait.format(later)}`" for queue, wait in spellings.items() if queues >> queue & 1)


def invalidation(target: Target) -> str:
    if target.has(Feature.SCOPED_STORES):
        return "global_inv scope:SCOPE_DEV" if target.has(Feature.WAVE32) else "buffer_inv sc1"
    return "buffer_gl1_inv and buffer_gl0_inv" if target.has(Feature.WAVE32) else "buffer_wbinvl1"
