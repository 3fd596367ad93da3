"""What `tables/encodings.ini` says about one target: its encodings, register numbers and symbolic names."""

import re
from collections.abc import Iterator, Mapping
from configparser import ConfigParser
from functools import cache, cached_property
from itertools import product
from pathlib import Path

from wavelane.isa.fields import Field, parse_field

TABLES = Path(__file__).parent / "tables"
_SETTING = re.compile(r"(\S+)=(\S*)")
_SETTINGS = frozenset({"size", "literal", "like", "options", "partner"})
_OPERAND_ROLES = frozenset(
    {"vdst", "sdst", "src", "src0", "src1", "src2", "src3", "src4", "simm16", "attr", "target"}
    | {
        "sdata",
        "sbase",
        "soffset",
        "vdata",
        "vdata1",
        "vaddr",
        "vlds",
        "saddr",
        "srsrc",
        "ssamp",
        "addresses",
    }
)


def meaning(field_name: str) -> str:
    """The role or modifier that a field holds: `offset` for `offset.hex`."""
    return field_name.partition(".")[0]


class Encoding:
    """A layout of bits, such as `VOP2`, or `VOP2+DPP16` with an option laid over it."""

    def __init__(self, name: str, settings: Mapping[str, str]) -> None:
        self.name = name
        self.family = name.partition("+")[0]
        self.size = int(settings["size"])
        self.takes_literal = "literal" in settings
        self.partner = settings.get("partner")
        self.fields: dict[str, Field] = {}
        self.mask = 0
        self.patterns = [0]  # the values under `mask` that identify it
        for key, value in settings.items():
            if key.startswith("["):
                self._identify_by(parse_field(key[1:-1]), value.split("|"))
            elif key not in _SETTINGS:
                self.fields[key] = parse_field(value)
        self.opcode = self.fields.pop("op")

    def matches(self, word: int) -> bool:
        return word & self.mask in self.patterns

    @cached_property
    def operand_fields(self) -> dict[str, Field]:
        return {
            name: field
            for name, field in self.fields.items()
            if meaning(name) in _OPERAND_ROLES or name.endswith(".imm")
        }

    @cached_property
    def modifier_fields(self) -> dict[str, Field]:
        return {name: field for name, field in self.fields.items() if name not in self.operand_fields}

    def _identify_by(self, field: Field, values: list[str]) -> None:
        self.mask |= field.mask
        self.patterns = [field.write(word, int(value, 0)) for word in self.patterns for value in values]


class Dialect:
    def __init__(self, target_name: str) -> None:
        sections = _sections()
        self.lineage = [target_name]  # oldest first
        while predecessor := sections[self.lineage[0]].get("extends"):
            self.lineage.insert(0, predecessor)
        self._records: dict[str, dict[str, str]] = {}
        for ancestor in self.lineage:
            for name, settings in sections[ancestor].items():
                if name != "extends":
                    self._records.setdefault(name, {}).update(_SETTING.findall(settings))
        self._merged: dict[str, Mapping[str, str]] = {}
        self._encodings: dict[str, Encoding] = {}

    def record(self, name: str) -> Mapping[str, str]:
        """The settings of a record, or of several laid over each other if `name` joins them with `+`."""
        if name not in self._merged:
            settings: dict[str, str] = {}
            for layer in name.split("+"):
                settings |= self._with_model(layer)
            self._merged[name] = {key: value for key, value in settings.items() if value}
        return self._merged[name]

    def names(self, record: str) -> dict[int, str]:
        return {int(number): name for number, name in self.record(record).items()}

    def fields(self, record: str) -> dict[str, Field]:
        return {name: parse_field(bits) for name, bits in self.record(record).items()}

    def ranges(self, record: str) -> dict[str, range]:
        limits = {name: span.split("..") for name, span in self.record(record).items()}
        return {name: range(int(ends[0], 0), int(ends[-1], 0) + 1) for name, ends in limits.items()}

    def encoding(self, name: str) -> Encoding:
        if name not in self._encodings:
            self._encodings[name] = Encoding(name, self.record(name))
        return self._encodings[name]

    def all_encodings(self) -> Iterator[Encoding]:
        for name in self._records:
            settings = self.record(name)
            if "op" in settings and any(key.startswith("[") for key in settings):
                choices = [
                    ["", *group.split("|")] for group in settings.get("options", "").split(",") if group
                ]
                for options in product(*choices):
                    yield self.encoding("+".join([name, *filter(None, options)]))

    def _with_model(self, name: str) -> dict[str, str]:
        settings = self._records.get(name, {})
        return self._with_model(settings["like"]) | settings if "like" in settings else settings


load_dialect = cache(Dialect)


@cache
def _sections() -> ConfigParser:
    parser = ConfigParser(interpolation=None, delimiters=["="])
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    parser.read_string((TABLES / "encodings.ini").read_text(encoding="utf-8"))
    return parser
