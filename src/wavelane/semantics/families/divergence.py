"""Branches that also change EXEC: GCN's fork and join, and RDNA's loops over the halves of a wave."""

from wavelane.isa.operands import EXEC
from wavelane.semantics.apply.operands import uniform, write_uniform
from wavelane.semantics.language import I32, U32, U64, select, when
from wavelane.semantics.mode import BRANCH_STACK_SHIFT
from wavelane.semantics.registry import instruction
from wavelane.semantics.wave import Step, Wave

# The branch stack starts at s0. Each entry is a mask and an address, and MODE holds the depth in three bits.
_ENTRY_SGPRS = 4
_DEPTH_BITS = 3


def _depth(wave: Wave) -> U32:
    return wave.mode_register >> BRANCH_STACK_SHIFT


def _go_on(wave: Wave, depth: U32, lanes: U64, address: U64) -> None:
    wave.write_mask(EXEC, lanes)
    wave.set_mode(wave.mode_register.with_field(BRANCH_STACK_SHIFT, _DEPTH_BITS, depth), then=address)


@instruction("s_cbranch_i_fork s_cbranch_g_fork", falls_through=False)
def fork(wave: Wave, step: Step) -> None:
    """The side with fewer lanes goes first, which keeps the stack shallow."""
    condition, following = uniform(wave, step["src0"], U64), wave.next_address
    if distance := step.get("simm16"):
        target = following + distance.number.to(I32).to(U64) * 4
    else:
        target = uniform(wave, step["src1"], U64)
    passing, failing = wave.exec & condition, wave.exec & ~condition
    with when((failing == 0) | (passing == 0)):
        wave.jump(select(failing == 0, target, following))
    stays, entry = failing.count_ones() < passing.count_ones(), _depth(wave) * _ENTRY_SGPRS
    wave.write_sgpr(entry, select(stays, passing, failing))
    wave.write_sgpr(entry + 2, select(stays, target, following))
    _go_on(wave, _depth(wave) + 1, select(stays, failing, passing), select(stays, following, target))


@instruction()
def s_cbranch_join(wave: Wave, step: Step) -> None:
    with when(_depth(wave) != uniform(wave, step["src0"], U32)):
        depth = (_depth(wave) - 1).field(0, _DEPTH_BITS)
        entry = depth * _ENTRY_SGPRS
        _go_on(wave, depth, wave.read_sgpr(entry, U64), wave.read_sgpr(entry + 2, U64))


def _halves(wave: Wave) -> tuple[U32, U32]:
    return wave.read_sgpr(EXEC, U32), wave.read_sgpr(EXEC + 1, U32)


@instruction()
def s_subvector_loop_begin(wave: Wave, step: Step) -> None:
    """The scalar register keeps the half of EXEC that is not at work."""
    low, high = _halves(wave)
    with when(low | high == 0):
        wave.branch()
    write_uniform(wave, step["sdst"], select(low == 0, low, high))
    wave.write_sgpr(EXEC + 1, select(low == 0, high, 0))


@instruction()
def s_subvector_loop_end(wave: Wave, step: Step) -> None:
    (low, high), saved = _halves(wave), uniform(wave, step["sdst"], U32)
    with when((high == 0) & (saved != 0)):
        wave.write_sgpr(EXEC, saved.to(U64) << 32)
        write_uniform(wave, step["sdst"], low)
        wave.branch()
    wave.write_sgpr(EXEC, select(high != 0, saved, low))
