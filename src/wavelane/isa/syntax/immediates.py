"""The text of immediate operands. `IMMEDIATES` has a printer for each type that the tables name."""

from collections.abc import Callable

from wavelane.isa.codes import LARGEST_INTEGER
from wavelane.isa.dialect import Dialect
from wavelane.isa.fields import Field

_DELAY_CAUSES = (
    *("NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4"),
    *("TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1"),
    *("SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3"),
)
_DELAY_SKIPS = ("SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4")
_GEOMETRY_OPERATIONS = ("NOP", "CUT", "EMIT", "EMIT_CUT")
_INDEXED_OPERANDS = ("SRC0", "SRC1", "SRC2", "DST")
_MICROCODE_VERSIONS = {0: "GFX7", 4: "GFX10", 6: "GFX11", 9: "GFX12"}
_MICROCODE_FLAGS = {0x2000: "W64_BIT", 0x4000: "W32_BIT", 0x8000: "MDP_BIT"}
_PARAMETERS = ("p10", "p20", "p0")


def small_or_hex(value: int) -> str:
    return str(value) if value <= LARGEST_INTEGER else hex(value)


def _counts(value: int, fields: dict[str, Field], prefix: str = "") -> str:
    """Counts at their maximum wait for nothing and are left out, unless all are."""
    waited = {name: field for name, field in fields.items() if ~value & field.mask}
    return " ".join(f"{prefix}{name}({field.read(value)})" for name, field in (waited or fields).items())


def _dependency_counts(value: int, dialect: Dialect) -> str:
    fields = dialect.fields("depctr")
    has_other_bits = value & ~sum(field.mask for field in fields.values())
    return hex(value) if has_other_bits else _counts(value, fields, "depctr_")


def _delay(value: int, _: Dialect) -> str:
    parts = [
        ("instid0", value & 15, _DELAY_CAUSES),
        ("instskip", value >> 4 & 7, _DELAY_SKIPS),
        ("instid1", value >> 7 & 15, _DELAY_CAUSES),
    ]
    texts = [
        f"{part}({names[number]})"
        if number < len(names)
        else f"{part}(/* invalid {part.rstrip('01')} value */)"
        for part, number, names in parts
        if number
    ]
    return " | ".join(texts) or "0"


def _hardware_register(value: int, dialect: Dialect) -> str:
    number, offset, width = value & 63, value >> 6 & 31, (value >> 11) + 1
    name = dialect.names("hwreg").get(number)
    bits = "" if (offset, width) == (0, 32) else f", {offset}, {width}"
    return f"hwreg({f'HW_REG_{name}' if name else number}{bits})"


def _message(value: int, dialect: Dialect) -> str:
    fields = dialect.fields("sendmsg")
    number, operation, stream = (field.read(value) for field in fields.values())
    name = dialect.names("messages").get(number)
    if name and (arguments := _message_arguments(name, operation, stream, dialect)) is not None:
        return f"sendmsg(MSG_{name}{arguments})"
    has_other_bits = value & ~sum(field.mask for field in fields.values())
    return str(value) if has_other_bits else f"sendmsg({number}, {operation}, {stream})"


def _message_arguments(name: str, operation: int, stream: int, dialect: Dialect) -> str | None:
    if name in ("GS", "GS_DONE") and 0 < operation < len(_GEOMETRY_OPERATIONS):
        return f", GS_OP_{_GEOMETRY_OPERATIONS[operation]}, {stream}"
    if name == "SYSMSG":
        request = dialect.names("system_messages").get(operation)
        return f", SYSMSG_OP_{request}" if request and not stream else None
    if operation or stream or name == "GS":
        return None
    return ", GS_OP_NOP" if name == "GS_DONE" else ""


def _index_mode(value: int, _: Dialect) -> str:
    if value >> len(_INDEXED_OPERANDS):
        return hex(value)
    return f"gpr_idx({','.join(name for bit, name in enumerate(_INDEXED_OPERANDS) if value >> bit & 1)})"


def _version(value: int, _: Dialect) -> str:
    number = value & ~sum(_MICROCODE_FLAGS)
    if number > 0xFF:
        return hex(value)
    text = f"UC_VERSION_{_MICROCODE_VERSIONS[number]}" if number in _MICROCODE_VERSIONS else str(number)
    for flag, name in _MICROCODE_FLAGS.items():
        if value & flag:
            text = f"({text})|UC_VERSION_{name}" if "|" in text else f"{text}|UC_VERSION_{name}"
    return text


def _export_target(value: int, dialect: Dialect) -> str:
    for name, numbers in dialect.ranges("exports").items():
        if value in numbers:
            return f"{name}{numbers.index(value)}" if len(numbers) > 1 else name
    return f"invalid_target_{value}"


IMMEDIATES: dict[str, Callable[[int, Dialect], str]] = {
    "decimal": lambda value, _: str(value),
    "branch": lambda value, _: str(value),
    "hex": lambda value, _: hex(value),
    "number": lambda value, _: small_or_hex(value),
    "optional": lambda value, _: str(value or ""),
    "hex_or_null": lambda value, _: hex(value) if value else "null",
    "dwords": lambda value, _: hex(value // 4),
    "waitcnt": lambda value, dialect: _counts(value, dialect.fields("waitcnt")),
    "depctr": _dependency_counts,
    "delay": _delay,
    "hwreg": _hardware_register,
    "sendmsg": _message,
    "gpr_idx": _index_mode,
    "version": _version,
    "attribute": lambda value, _: f"attr{value >> 2}.{'xyzw'[value & 3]}",
    "parameter": lambda value, _: (
        _PARAMETERS[value] if value < len(_PARAMETERS) else f"invalid_param_{value}"
    ),
    "target": _export_target,
}
