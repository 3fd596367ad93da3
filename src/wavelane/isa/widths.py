"""Operands whose width depends on the instruction's modifiers."""

from collections.abc import Mapping
from typing import NamedTuple

from wavelane.isa.codes import FIRST_VGPR
from wavelane.isa.forms import Form, Slot

Modifiers = Mapping[str, int]

_DATA_ROLES = ("vdst", "vdata")
_MATRIX_FORMAT_FIELDS = {"src0": ("cbsz", "matrix_a_fmt"), "src1": ("blgp", "matrix_b_fmt")}
_MATRIX_FORMAT_BITS = {0: 8, 1: 8, 2: 6, 3: 6, 4: 4}
_MOST_IN_ODD_RANGE = 12
_WIDEST_RANGE = 16
# By `dim`.
_COORDINATES = (1, 2, 3, 3, 2, 3, 3, 4)
_GRADIENT_AXES = (1, 2, 3, 2, 1, 2, 2, 2)
# The dwords of the node, extent, origin, direction and inverse direction (or what stands in their place).
_RAY_ADDRESSES = {
    "image_bvh_intersect_ray": (1, 1, 3, 3, 3),
    "image_bvh64_intersect_ray": (2, 1, 3, 3, 3),
    "image_bvh_dual_intersect_ray": (2, 2, 3, 3, 2),
    "image_bvh8_intersect_ray": (2, 2, 3, 3, 1),
}


class Span(NamedTuple):
    code: int
    dwords: int


def has_variable_widths(form: Form) -> bool:
    return "f8f6f4" in form.mnemonic or not form.encoding.fields.keys().isdisjoint(("srsrc", "en"))


def spans(form: Form, slot: Slot, word: int, modifiers: Modifiers) -> list[Span] | None:
    """The registers of an operand: none if it is off, several for a scattered address, None if malformed."""
    if slot.type == "coordinates":
        return _image_address(form, slot, word, modifiers)
    if slot.type == "export":
        return _exported(form, slot, word, modifiers)
    dwords = slot.dwords
    if slot.type == "address":
        dwords = 2 if "addr64" in modifiers else ("offen" in modifiers) + ("idxen" in modifiers)
        if "addr64" in modifiers and ("offen" in modifiers or "idxen" in modifiers):
            return None
    elif slot.role in _DATA_ROLES:
        dwords = (_texel_dwords(form, modifiers) if slot.type == "texels" else dwords) + ("tfe" in modifiers)
    elif "f8f6f4" in form.mnemonic and slot.role in _MATRIX_FORMAT_FIELDS:
        element_format = sum(modifiers.get(name, 0) for name in _MATRIX_FORMAT_FIELDS[slot.role])
        if element_format not in _MATRIX_FORMAT_BITS:
            return None
        dwords = dwords * _MATRIX_FORMAT_BITS[element_format] // 8
    return [Span(slot.field.read(word), dwords)] if dwords else []


def _exported(form: Form, slot: Slot, word: int, modifiers: Modifiers) -> list[Span]:
    channel = int(slot.role.removeprefix("src"))
    source = form.encoding.fields[f"src{channel // 2 if 'compr' in modifiers else channel}"]
    return [Span(source.read(word), 1)] if modifiers.get("en", 0) >> channel & 1 else []


def _texel_dwords(form: Form, modifiers: Modifiers) -> int:
    is_gather = "gather4" in form.mnemonic or ("msaa_load" in form.mnemonic and _groups_addresses(form))
    channels = 4 if is_gather else max(modifiers.get("dmask", 0).bit_count(), 1)
    per_dword = int(form.dialect.record("images")["d16_per_dword"]) if "d16" in modifiers else 1
    return -(-channels // per_dword)


def _groups_addresses(form: Form) -> bool:
    return "last_address_is_range" in form.dialect.record("images")


def _image_address(form: Form, slot: Slot, word: int, modifiers: Modifiers) -> list[Span] | None:
    fields = form.encoding.fields
    ray = _RAY_ADDRESSES.get(form.mnemonic, ())[: -1 if "a16" in modifiers else None]
    dwords = sum(ray) or _address_dwords(form.mnemonic, modifiers)
    if "nsa" in fields and "nsa" not in modifiers:
        return [Span(slot.field.read(word), _range_holding(dwords))]

    places = 1 + 4 * modifiers["nsa"] if "nsa" in fields else fields["addresses"].width // 8
    if ray and _groups_addresses(form):
        widths = list(ray)
    elif dwords <= places:
        widths = [1] * dwords
    elif _groups_addresses(form):
        widths = [1] * (places - 1) + [dwords - places + 1]
    else:
        return None
    if "nsa" in modifiers and len(widths) <= places - 4:
        return None
    numbers = fields["addresses"].read(word).to_bytes(_WIDEST_RANGE, "little")
    return [Span(FIRST_VGPR + number, width) for number, width in zip(numbers, widths, strict=False)]


def _range_holding(dwords: int) -> int:
    return dwords if dwords <= _MOST_IN_ODD_RANGE else _WIDEST_RANGE


def _address_dwords(mnemonic: str, modifiers: Modifiers) -> int:
    """The mnemonic's suffixes name what comes with the coordinates."""
    suffixes = set(mnemonic.split("_"))
    dimension = modifiers.get("dim", 0)
    components = _COORDINATES[dimension] + len(suffixes & {"l", "cl", "mip"})
    if "resinfo" in suffixes:
        components = 1
    dwords = len(suffixes & {"o", "b", "c"}) + (-(-components // 2) if "a16" in modifiers else components)
    if suffixes & {"d", "cd"}:
        axes = _GRADIENT_AXES[dimension]
        dwords += axes + axes % 2 if "g16" in suffixes else 2 * axes
    return dwords
