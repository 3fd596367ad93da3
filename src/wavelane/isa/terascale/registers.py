"""Where a TeraScale wave keeps its state in the engine's registers. A VGPR is one channel."""

from wavelane.isa.operands import EXEC, M0, Kind, Operand

CHANNELS = "XYZW"
GPRS = 128

# Results that are not written at once wait here, in one bank for even bundles and one for odd ones.
RESULTS = 0
ADDRESS = 8
LDS_QUEUE = 9
RELATIVE_SOURCES = 10  # three of them
FIRST_GPR = 13

ARGUMENTS = 0  # the address of constant buffer 0
PREDICATE = 2
OUTCOME = 4  # of the bundle's comparison
NEXT_EXEC = 6
WHOLE_EXEC = 8  # while a predicate narrows it
CONSTANTS = 10  # three of them
STACK_START, STACK_END = 14, M0

# That buffer begins with the sizes of the grid. After the arguments come the dimensions, three offsets, and
# the buffer's own address.
GRID_BYTES = 36
OWN_ADDRESS_OFFSET = 16


def channel_of(gpr: int, channel: int = 0) -> int:
    return FIRST_GPR + len(CHANNELS) * gpr + channel


def name_of(number: int) -> str:
    gpr, channel = divmod(number - FIRST_GPR, len(CHANNELS))
    return f"T{gpr}.{CHANNELS[channel]}" if gpr >= 0 else "a result that was never computed"


def vgpr(role: str, number: int, dwords: int = 1) -> Operand:
    return Operand(role, Kind.VGPR, number, dwords)


def sgpr(role: str, number: int, dwords: int = 1) -> Operand:
    return Operand(role, Kind.SGPR, number, dwords)


def mask(role: str, number: int = EXEC) -> Operand:
    return sgpr(role, number, 2)
