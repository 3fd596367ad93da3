"""Steps in which lanes read each other's values.

OFFER tells the host which lanes take part and what they hold. It is nothing on the GPU.
"""

from collections.abc import Callable

from tools.random_programs.dialects import Has
from tools.random_programs.expressions import condition, variable
from tools.random_programs.value_types import U32, U64
from tools.random_programs.writer import Flow, Variable, Writer

# Each family of DPP controls, as the instruction encodes them.
_DPP_CONTROLS = {
    Has.DPP: (
        range(0x100),  # quad_perm
        range(0x101, 0x110),  # row_shl
        range(0x111, 0x120),  # row_shr
        range(0x121, 0x130),  # row_ror
        range(0x140, 0x142),  # row_mirror, row_half_mirror
    ),
    Has.WAVE_DPP: (
        range(0x130, 0x140, 4),  # wave_shl, wave_rol, wave_shr, wave_ror
        range(0x142, 0x144),  # row_bcast
    ),
    Has.ROW_DPP: (
        range(0x150, 0x160),  # row_share
        range(0x160, 0x170),  # row_xmask
    ),
}
_ALL_ROWS = _ALL_BANKS = 0xF
# The manuals do not say what the first rows receive from a row broadcast.
_ROWS_WITH_A_SOURCE = {0x142: 0b1110, 0x143: 0b1100}
_SWIZZLE_QUADS = 0x8000


def shuffle(writer: Writer) -> None:
    dialect = writer.draft.dialect
    moves = [move for needs, move in _MOVES if dialect.has(needs)]
    offered = variable(writer, U32)
    _among_some_lanes(writer, offered, writer.rng.choice(moves)(writer, offered))


def read_lane(writer: Writer) -> None:
    offered = variable(writer, U32)
    if writer.chance(0.4):
        _among_some_lanes(writer, offered, f"READ_FIRST_LANE({offered})")
        return
    source = f"{variable(writer, U32, uniform=True)} % {_lanes_in_every_wave(writer)}"
    writer.line(f"OFFER(true, {offered});")
    writer.define(U32, f"READ_LANE({offered}, {source})", uniform=True)


def ballot(writer: Writer) -> None:
    vote = condition(writer)
    if writer.chance(0.5):
        _among_some_lanes(writer, vote, f"VOTES_BELOW(BALLOT({vote}))")
        return
    writer.line(f"OFFER(true, {vote});")
    writer.define(U64, f"BALLOT({vote})", uniform=True)


def _among_some_lanes(writer: Writer, offered: Variable | str, value: str) -> None:
    if writer.chance(0.5):
        writer.line(f"OFFER(true, {offered});")
        writer.define(U32, value)
        return
    taking_part = f"{variable(writer, U32)} % 3 != 1"
    result = writer.define(U32, "item")
    writer.line(f"OFFER({taking_part}, {offered});")
    with writer.block(f"if ({taking_part})", Flow.LANE):
        writer.assign(result, value)


def _lanes_in_every_wave(writer: Writer) -> int:
    wave_size = writer.draft.dialect.wave_size
    return writer.draft.shape.group_items % wave_size or wave_size


def _dpp(writer: Writer, offered: Variable) -> str:
    rng, dialect = writer.rng, writer.draft.dialect
    families = [family for needs, some in _DPP_CONTROLS.items() if dialect.has(needs) for family in some]
    control = rng.choice(rng.choice(families))
    usable_rows = _ROWS_WITH_A_SOURCE.get(control, _ALL_ROWS)
    other = variable(writer, U32)
    if writer.chance(0.5):
        # With these settings the compiler folds the move into the operation.
        moved = f"DPP(0u, {offered}, {control:#x}, {usable_rows}, {_ALL_BANKS}, true)"
        return f"{moved} {rng.choice('+-^|&')} {other}"
    rows, banks = (rng.choice((_ALL_ROWS, rng.randint(1, _ALL_ROWS))) for _ in range(2))
    zero_if_missing = rng.choice(("true", "false"))
    return f"DPP({other}, {offered}, {control:#x}, {rows & usable_rows}, {banks}, {zero_if_missing})"


def _dpp8(writer: Writer, offered: Variable) -> str:
    return f"DPP8({offered}, {writer.rng.getrandbits(24):#x})"


def _permute_rows(writer: Writer, offered: Variable) -> str:
    low, high = (variable(writer, U32, uniform=True) for _ in range(2))
    return f"{writer.rng.choice(('PERMLANE16', 'PERMLANEX16'))}({offered}, {low}, {high})"


def _pull(writer: Writer, offered: Variable) -> str:
    dialect = writer.draft.dialect
    reach = 32 if dialect.has(Has.SPLIT_PERMUTE) else dialect.wave_size
    return f"PULL({offered}, {variable(writer, U32)} % {dialect.wave_size}, {reach})"


def _push(writer: Writer, offered: Variable) -> str:
    return f"PUSH_XOR({offered}, {writer.rng.randrange(1, 32)})"


def _swizzle(writer: Writer, offered: Variable) -> str:
    rng = writer.rng
    return f"SWIZZLE({offered}, {rng.choice((_SWIZZLE_QUADS | rng.getrandbits(8), rng.getrandbits(15))):#x})"


_MOVES: tuple[tuple[Has, Callable[[Writer, Variable], str]], ...] = (
    (Has.NOTHING, _swizzle),
    (Has.LDS_PERMUTE, _pull),
    (Has.LDS_PERMUTE, _pull),
    (Has.LDS_PERMUTE, _push),
    (Has.DPP, _dpp),
    (Has.DPP, _dpp),
    (Has.DPP, _dpp),
    (Has.ROW_DPP, _dpp8),
    (Has.ROW_DPP, _permute_rows),
)
