"""Machine code to instructions."""

from collections import defaultdict
from collections.abc import Container, Iterator
from dataclasses import replace
from functools import cache

from wavelane.errors import InputError
from wavelane.isa.dialect import Encoding, load_dialect
from wavelane.isa.forms import Form
from wavelane.isa.instruction import INVALID, Instruction, Unit
from wavelane.isa.opcodes import load_rows
from wavelane.isa.reader import DWORD, Reader
from wavelane.isa.targets import Target

LONGEST_INSTRUCTION = 20
# The top bits of the first dword narrow an instruction down to a few encodings.
_PREFIX_SHIFT = 23
_PREFIX_MASK = 0x1FF << _PREFIX_SHIFT


class Decoder:
    def __init__(self, target: Target, wave_size: int) -> None:
        if wave_size not in (target.default_wave_size, 64):
            raise InputError(f"{target.name} has no waves of {wave_size} lanes")
        self.target = target
        self.wave_size = wave_size
        self._table = _load_table(target, wave_size)

    @property
    def mnemonics(self) -> frozenset[str]:
        """Every mnemonic of the target, whatever the wave size."""
        return self._table.mnemonics

    def forms(self, mnemonics: Container[str] | None = None) -> Iterator[tuple[int, Form]]:
        """Each form of the instructions named, or of all, with its opcode."""
        for encoding, opcodes in self._table.opcodes.items():
            for opcode, (mnemonic, _) in opcodes.items():
                is_wanted = mnemonics is None or mnemonic in mnemonics
                if is_wanted and (reader := self._table.reader(encoding, opcode)):
                    yield opcode, reader.form

    def decode(self, code: bytes, offset: int, address: int) -> Instruction:
        """The instruction at `code[offset]`, which lies at `address`. Never raises: check `is_valid`."""
        window = bytes(code[offset : offset + LONGEST_INSTRUCTION]) if offset >= 0 else b""
        word = int.from_bytes(window, "little")
        reader = self._table.find(word)
        instruction = reader.read(word, window, address) if reader else None
        if reader and instruction and (partner := reader.form.encoding.partner):
            instruction = self._pair(instruction, partner, word, window)
        return instruction or Instruction(
            address, window[:DWORD].ljust(DWORD, b"\0"), INVALID, Unit.INTERNAL, (), {}
        )

    def decode_all(self, code: bytes, address: int) -> Iterator[Instruction]:
        offset = 0
        while offset < len(code):
            instruction = self.decode(code, offset, address + offset)
            yield instruction
            offset += instruction.size

    def _pair(self, first: Instruction, partner: str, word: int, window: bytes) -> Instruction | None:
        reader = self._table.reader(partner, self._table.dialect.encoding(partner).opcode.read(word))
        second = reader.read(word, window, first.address) if reader else None
        if second is None:
            return None
        encoded = max(first.encoded, second.encoded, key=len)
        parts = (replace(first, encoded=encoded), replace(second, encoded=encoded))
        return Instruction(
            first.address, encoded, first.mnemonic, first.unit, (), {}, parts, None, first.origin
        )


class _Table:
    """A target's instructions by encoding and opcode. A form is parsed when it is first met."""

    def __init__(self, target: Target, wave_size: int) -> None:
        self.dialect = load_dialect(target.name)
        self._target = target
        self._wave_size = wave_size
        rows = load_rows(self.dialect.lineage)
        self.mnemonics = frozenset(rows)
        self.opcodes: dict[str, dict[int, tuple[str, str]]] = defaultdict(dict)
        for mnemonic, row in rows.items():
            for encoding, opcode_offset, syntax in row.forms:
                self.opcodes[encoding][row.opcode + opcode_offset] = mnemonic, syntax
        encodings = [self.dialect.encoding(name) for name in self.opcodes]
        second_halves = {encoding.partner for encoding in encodings}
        self._encodings = [encoding for encoding in encodings if encoding.name not in second_halves]
        self._encodings.sort(key=lambda encoding: -encoding.mask.bit_count())  # special cases first
        self._by_prefix: dict[int, list[Encoding]] = {}
        self._readers: dict[tuple[str, int], Reader | None] = {}

    def find(self, word: int) -> Reader | None:
        prefix = word & _PREFIX_MASK
        if prefix not in self._by_prefix:
            self._by_prefix[prefix] = [
                encoding
                for encoding in self._encodings
                if prefix & encoding.mask == encoding.patterns[0] & _PREFIX_MASK
            ]
        for encoding in self._by_prefix[prefix]:
            if word & encoding.mask in encoding.patterns and (
                reader := self.reader(encoding.name, encoding.opcode.read(word))
            ):
                return reader
        return None

    def reader(self, encoding: str, opcode: int) -> Reader | None:
        if (encoding, opcode) not in self._readers:
            self._readers[encoding, opcode] = self._make_reader(encoding, opcode)
        return self._readers[encoding, opcode]

    def _make_reader(self, encoding: str, opcode: int) -> Reader | None:
        if opcode not in self.opcodes[encoding]:
            return None
        mnemonic, syntax = self.opcodes[encoding][opcode]
        form = Form(mnemonic, self.dialect.encoding(encoding), syntax, self.dialect, self._wave_size)
        return Reader(form, self._target) if form.exists else None


_load_table = cache(_Table)
