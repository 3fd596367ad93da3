"""The text of modifiers. `PRINTERS` has one for each field that is printed, in the order of printing."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from wavelane.isa.dialect import Dialect
from wavelane.isa.formats import DATA_FORMATS, unified_formats
from wavelane.isa.syntax.swizzle import swizzle_text

LAST_QUAD_PERMUTATION = 0xFF
SELECTIONS = ("BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD")
UNUSED_BITS = ("UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE")
MATRIX_FORMATS = ("FP8", "BF8", "FP6", "BF6", "FP4")
_SCALE_FORMATS = ("E8", "E5M3", "E4M3")
_SCOPES = ("CU", "SE", "DEV", "SYS")
_DEVICE_SCOPE, _SYSTEM_SCOPE = 2, 3
_HINTS = ("RT", "NT", "HT", "BYPASS", "NT_RT", "RT_NT", "NT_HT", "NT_WB")
_ATOMIC_HINTS = ("RT", "RETURN", "NT", "NT_RETURN")
_CASCADE = 4
_DIMENSIONS = ("1D", "2D", "3D", "CUBE", "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY")
_DEFAULT_FORMAT = 1


class Context(NamedTuple):
    dialect: Dialect
    scope: int = 0


Printer = Callable[[int, Context], str]


def list_text(name: str, mask: int, places: str) -> str:
    return f"{name}:[{','.join('0' if place == '-' else str(mask >> int(place) & 1) for place in places)}]"


def _unless_zero(label: str, text: Callable[[int], str] = str) -> Printer:
    return lambda value, _: f"{label}:{text(value)}" if value else ""


def _always(label: str, text: Callable[[int], str] = str) -> Printer:
    return lambda value, _: f"{label}:{text(value)}"


def _one_of(names: Sequence[str], prefix: str = "") -> Callable[[int], str]:
    return lambda value: prefix + names[value] if value < len(names) else str(value)


def _flags(*names: str) -> dict[str, Printer]:
    def flag(name: str) -> Printer:
        return lambda value, _: name if value else ""

    return {name: flag(name) for name in names}


def _numbers(*names: str) -> dict[str, Printer]:
    return {name: _unless_zero(name.partition(".")[0]) for name in names}


def _lanes(selects: int, bits: int) -> str:
    lanes = 1 << bits
    return f"[{','.join(str(selects >> bits * lane & lanes - 1) for lane in range(lanes))}]"


def _dpp_control(value: int, context: Context) -> str:
    if value <= LAST_QUAD_PERMUTATION:
        return f"quad_perm:{_lanes(value, 2)}"
    name, controls = next(item for item in context.dialect.ranges("dpp").items() if value in item[1])
    return f"{name}:{value & 15}" if len(controls) > 1 else name


def _split_format(value: int, context: Context) -> str:
    data, number = value & 15, value >> 4
    parts = [f"BUF_DATA_FORMAT_{DATA_FORMATS[data]}"] if data != _DEFAULT_FORMAT else []
    parts += [f"BUF_NUM_FORMAT_{context.dialect.names('number_formats')[number]}"] if number else []
    return f"format:[{','.join(parts)}]" if parts else ""


def _unified_format(value: int, context: Context) -> str:
    if value == _DEFAULT_FORMAT:
        return ""
    if known := unified_formats(context.dialect).get(value):
        return f"format:[BUF_FMT_{known.data}_{known.number}]"
    return f"format:{value or '[BUF_FMT_INVALID]'}"


def _access_hint(access: str, below_system_scope: str) -> Printer:
    def hint(value: int, context: Context) -> str:
        name = _HINTS[value]
        if name == "BYPASS" and context.scope != _SYSTEM_SCOPE:
            name = below_system_scope
        if name == "NT_WB" and access == "LOAD":
            return f"th:{value:#x}"
        return f"th:TH_{access}_{name}" if value else ""

    return hint


def _atomic_hint(value: int, context: Context) -> str:
    if not value & _CASCADE:
        return f"th:TH_ATOMIC_{_ATOMIC_HINTS[value]}" if value else ""
    if context.scope < _DEVICE_SCOPE:
        return f"th:TH_ATOMIC_{value:#x}"
    return f"th:TH_ATOMIC_CASCADE_{_ATOMIC_HINTS[value & 2]}"


def _list(name: str) -> Printer:
    return lambda value, _: list_text(name, value, "012") if value else ""


PRINTERS: dict[str, Printer] = {
    # Memory
    "format.split": _split_format,
    "format": _unified_format,
    **_flags("idxen", "offen", "addr64"),
    "offset.always": _always("offset", hex),
    "offset.hex": _unless_zero("offset", hex),
    "offset.swizzle": _unless_zero("offset", lambda value: swizzle_text(value, can_rotate=False)),
    "offset.rotate": _unless_zero("offset", lambda value: swizzle_text(value, can_rotate=True)),
    **_numbers("offset", "offset0", "offset1"),
    "dmask": _unless_zero("dmask", hex),
    "dim": _always("dim", _one_of(_DIMENSIONS, "SQ_RSRC_IMG_")),
    **_flags("gds", "unorm", "glc", "slc", "dlc", "scc", "sc0", "nt", "sc1", "scale_offset"),
    "th.load": _access_hint("LOAD", "LU"),
    "th.store": _access_hint("STORE", "WB"),
    "th.atomic": _atomic_hint,
    "scope": _unless_zero("scope", _one_of(_SCOPES, "SCOPE_")),
    **_flags("nv", "lds", "r128", "a16", "tfe", "lwe", "da", "d16", "done", "compr", "vm", "row_en"),
    # Arithmetic
    **_flags("high"),
    "bitop3": _unless_zero("bitop3", lambda value: str(value) if value <= 10 else hex(value)),
    **{name: _list(name) for name in ("op_sel", "op_sel_hi")},
    **_numbers("index_key", "index_key.bit", "byte_sel", "byte_sel.dst", "scale_sel", "cbsz", "abid", "blgp"),
    "blgp.neg": _list("neg"),
    **{
        name: _unless_zero(name, _one_of(choices, prefix))
        for suffix, choices, prefix in (
            ("fmt", MATRIX_FORMATS, "MATRIX_FMT_"),
            ("scale", ("ROW0", "ROW1"), "MATRIX_SCALE_"),
            ("scale_fmt", _SCALE_FORMATS, "MATRIX_SCALE_FMT_"),
        )
        for name in (f"matrix_a_{suffix}", f"matrix_b_{suffix}")
    },
    **_flags("matrix_a_reuse", "matrix_b_reuse"),
    **{name: _list(name) for name in ("neg_lo", "neg_hi")},
    **_flags("clamp"),
    "omod": lambda value, _: ("", "mul:2", "mul:4", "div:2")[value],
    **{name: _always(name) for name in ("wait_exp", "wait_vdst", "wait_va_vdst", "wait_vm_vsrc")},
    # SDWA and DPP
    "dst_sel": _always("dst_sel", _one_of(SELECTIONS)),
    "dst_unused": _always("dst_unused", _one_of(UNUSED_BITS)),
    **{name: _always(name, _one_of(SELECTIONS)) for name in ("src0_sel", "src1_sel")},
    "dpp_ctrl": _dpp_control,
    "lane_selects": _always("dpp8", lambda value: _lanes(value, 3)),
    **{name: _always(name, hex) for name in ("row_mask", "bank_mask")},
    **_numbers("bound_ctrl", "fi"),
}
