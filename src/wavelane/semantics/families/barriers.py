"""The work-group's barrier, whole or split into a signal and a wait, its named barriers, and the grid's."""

import contextlib
from collections.abc import Iterator

from wavelane.isa.operands import M0, Kind
from wavelane.semantics.apply.operands import dwords_of, uniform, write_uniform
from wavelane.semantics.language import U32, Bool, Lanes, select, when
from wavelane.semantics.registry import instruction
from wavelane.semantics.wave import NamedBarrier, Step, Wave, require

# The other negative numbers belong to trap handlers and clusters. Without those, they do nothing.
_GROUP_BARRIER = (-1, 0xFFFF)
_MEMBER_BITS = 7
_MOST_GRID_WAVES = 1 << 16


def _names_group_barrier(step: Step) -> bool:
    return step.sources[0].kind is Kind.INTEGER and step.sources[0].constant in _GROUP_BARRIER


def _is_shared(wave: Wave) -> Bool:
    """A group of one wave has no barriers."""
    return wave.allocation.group_waves > 1


def _number(wave: Wave, step: Step) -> U32:
    operand = uniform(wave, step.sources[0], U32)
    return operand if step.sources[0].kind is Kind.INTEGER else operand.field(0, 5)


@contextlib.contextmanager
def _if_allocated(wave: Wave, number: U32) -> Iterator[NamedBarrier]:
    with when(number - 1 < wave.allocation.barrier_count):
        yield wave.named_barrier(number)


def _own_bit(wave: Wave) -> U32:
    return U32(1) << wave.index_in_group


def _take_member_count(wave: Wave, step: Step, barrier: NamedBarrier) -> None:
    """M0 may give one beside the barrier's number."""
    if step["src0"].kind is not Kind.INTEGER:
        members = uniform(wave, step["src0"], U32).field(16, _MEMBER_BITS)
        barrier.members = select(members != 0, members, barrier.members)


def _complete_if_due(barrier: NamedBarrier) -> None:
    with when(barrier.signals == barrier.members):
        barrier.signals = U32(0)
        barrier.notified |= barrier.listeners


def _stop_listening(wave: Wave) -> None:
    with _if_allocated(wave, wave.joined_barrier) as barrier:
        barrier.listeners &= ~_own_bit(wave)
        barrier.notified &= ~_own_bit(wave)
    wave.joined_barrier = U32(0)


@instruction()
def s_barrier(wave: Wave, step: Step) -> None:
    wave.signal_barrier()
    wave.wait_at_barrier()


@instruction("s_barrier_signal s_barrier_signal_isfirst", fixes_immediates=True)
def signal(wave: Wave, step: Step) -> None:
    def answer(is_first: Bool) -> None:
        if step.mnemonic.endswith("isfirst"):
            wave.scc = is_first

    if _names_group_barrier(step):
        with when(_is_shared(wave)):
            answer(wave.signal_barrier())
        return
    with _if_allocated(wave, _number(wave, step)) as barrier:
        _take_member_count(wave, step, barrier)
        answer(barrier.signals == 0)
        barrier.signals = (barrier.signals + 1).field(0, _MEMBER_BITS)
        _complete_if_due(barrier)


@instruction(fixes_immediates=True)
def s_barrier_wait(wave: Wave, step: Step) -> None:
    """Any number that is not negative stands for the barrier that the wave has joined."""
    if _names_group_barrier(step):
        with when(_is_shared(wave)):
            wave.wait_at_barrier()
    elif not int(step["simm16"].constant) & 0x8000:
        with _if_allocated(wave, wave.joined_barrier) as barrier:
            with when(barrier.notified & _own_bit(wave) == 0):
                wave.retry()
            barrier.notified &= ~_own_bit(wave)


@instruction()
def s_barrier_init(wave: Wave, step: Step) -> None:
    with _if_allocated(wave, _number(wave, step)) as barrier:
        _take_member_count(wave, step, barrier)
        barrier.signals = U32(0)


@instruction()
def s_barrier_join(wave: Wave, step: Step) -> None:
    """Joining barrier 0 leaves a barrier without changing its member count."""
    number = _number(wave, step)
    with when((number <= wave.allocation.barrier_count) & (number != wave.joined_barrier)):
        _stop_listening(wave)
        wave.joined_barrier = number
        with _if_allocated(wave, number) as barrier:
            barrier.listeners |= _own_bit(wave)


@instruction()
def s_barrier_leave(wave: Wave, step: Step) -> None:
    number = wave.joined_barrier
    _stop_listening(wave)
    wave.scc = Bool(False)
    with _if_allocated(wave, number) as barrier:
        barrier.members = (barrier.members - 1).field(0, _MEMBER_BITS)
        wave.scc = barrier.members == 0
        _complete_if_due(barrier)


@instruction(fixes_immediates=True)
def s_get_barrier_state(wave: Wave, step: Step) -> None:
    allocated = (wave.allocation.barrier_count >> 2) << 24

    def report(members: U32, signals: U32) -> None:
        write_uniform(wave, step["sdst"], allocated | (signals << 16) | (members << 4) | 1)

    if _names_group_barrier(step):
        report(*wave.barrier_counts())
        return
    number = _number(wave, step)
    write_uniform(wave, step["sdst"], allocated)
    with _if_allocated(wave, number) as barrier:
        report(barrier.members, barrier.signals)


@instruction(modifiers="gds", offsets=("offset",))
def ds_gws_barrier(wave: Wave, step: Step) -> None:
    """The first active lane gives the number of other waves. A launch has resource 0 alone."""
    resource = wave.read_sgpr(M0, U32).field(16, 6) + step.offsets["offset"].to(U32)
    require(wave, resource == 0, resource)
    with when(wave.exec != 0):
        first = Lanes(wave.exec.trailing_zeros().to(U32))
        others = dwords_of(wave, step["vaddr"])(first)[0]
        wave.wait_for_grid(others.min(_MOST_GRID_WAVES) + 1)
