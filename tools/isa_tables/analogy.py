"""The tables of gfx6 and gfx7, which LLVM can assemble but not disassemble.

Each mnemonic is tried in the forms that a later target has, those of like-named instructions first. A form is
right if the assembler agrees with our own disassembler about a sample of it, in both text and bits.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from tools.isa_tables import llvm
from tools.isa_tables.sweep import Finding, without_needless_options
from wavelane.isa.codes import FIRST_VGPR, ZERO
from wavelane.isa.decoder import LONGEST_INSTRUCTION
from wavelane.isa.dialect import Dialect, load_dialect
from wavelane.isa.forms import Form, union
from wavelane.isa.instruction import Instruction
from wavelane.isa.reader import Reader
from wavelane.isa.syntax.modifiers import PRINTERS
from wavelane.isa.targets import Target

_WAVE_SIZE = 64
_INPUT_MODIFIERS = ("neg", "abs", "sext")
_LITERAL = 0x12345678
_VALID_IMMEDIATES = {"waitcnt": 0x123, "sendmsg": 1, "hwreg": 1, "target": 1, "parameter": 1, "attribute": 5}
# Forms that later targets no longer have.
_OLD_FORMS = (
    Finding("v_readlane_b32", "VOP2", 0, "sdst:b32 src0:b32,vector src1.lane:b32,no-literal"),
    Finding("v_writelane_b32", "VOP2", 0, "vdst:b32 src0:b32,scalar src1.lane:b32,no-literal"),
    Finding("v_interp_p1_f32", "VINTRP", 0, "vdst:b32 src0:b32 attr:attribute"),
    Finding("v_interp_mov_f32", "VINTRP", 0, "vdst:b32 src0.imm:parameter attr:attribute"),
    Finding("v_lshl_b64", "VOP3", 0, "vdst:b64 src0:b64 src1:b32"),
)


class _Guess(NamedTuple):
    mnemonic: str
    encoding: str
    operands: tuple[str, ...]  # after the suffix, if any
    modifiers: tuple[str, ...]
    opcode: int = 0
    extra_bits: int = 0  # to set in the sample

    @property
    def syntax(self) -> str:
        return " ".join([*self.operands, *(["|", *self.modifiers] if self.modifiers else [])])


def by_analogy(target: Target, later_findings: list[Finding]) -> list[Finding]:
    dialect = load_dialect(target.name)
    models = [guess for finding in (*later_findings, *_OLD_FORMS) for guess in _adapted(finding, dialect)]
    guesses = [
        guess for name in sorted(llvm.known_mnemonics(target.name)) for guess in _guesses(name, models)
    ]
    chosen: dict[tuple[str, str], _Guess] = {}
    for guess in _confirmed(target, guesses):
        best = chosen.setdefault((guess.mnemonic, guess.encoding), guess)
        if _likeness(guess, models) > _likeness(best, models):
            chosen[guess.mnemonic, guess.encoding] = guess

    accepted = defaultdict(list)
    for trial in _confirmed(
        target, [trial for guess in chosen.values() for trial in _trials(guess, dialect)]
    ):
        accepted[trial.mnemonic, trial.encoding].append(trial)
    guesses = [_merged(guess, accepted[key], dialect) for key, guess in chosen.items()]
    order = [encoding.name for encoding in dialect.all_encodings()]
    guesses.sort(key=lambda guess: (order.index(guess.encoding), guess.opcode))
    findings = [Finding(guess.mnemonic, guess.encoding, guess.opcode, guess.syntax) for guess in guesses]
    return without_needless_options(findings, dialect)


def _adapted(finding: Finding, dialect: Dialect) -> Iterator[_Guess]:
    """A later form in this target's fields, without input modifiers."""
    operands, _, modifiers = finding.syntax.replace("offset.imm:hex", "offset.imm:dwords").partition("|")
    tokens = tuple(re.sub(rf",({'|'.join(_INPUT_MODIFIERS)})\b", "", operands).split())
    for encoding in dialect.all_encodings():
        names = {token.partition(":")[0] for token in tokens if ":" in token}
        if encoding.name.removesuffix("32") == finding.encoding and names <= encoding.fields.keys():
            kept = [
                token for token in modifiers.split() if re.findall(r"[\w.]+", token)[0] in encoding.fields
            ]
            yield _Guess(finding.mnemonic, encoding.name, tokens, tuple(kept))


def _guesses(mnemonic: str, models: list[_Guess]) -> list[_Guess]:
    family = mnemonic.partition("_")[0]
    kin = [model for model in models if model.mnemonic.partition("_")[0] == family]
    # These targets have no 16-bit arithmetic.
    kin = [model for model in kin if model.mnemonic == mnemonic or not re.search(":[fi]16", model.syntax)]
    return list(dict.fromkeys(model._replace(mnemonic=mnemonic) for model in kin))


def _likeness(guess: _Guess, models: list[_Guess]) -> float:
    """How like its mnemonic is to the nearest that has this form on the later target."""
    names = [model.mnemonic for model in models if model[1:4] == guess[1:4]]
    return max(SequenceMatcher(None, guess.mnemonic, name).ratio() for name in names)


def _confirmed(target: Target, guesses: Sequence[_Guess]) -> Iterator[_Guess]:
    """The guesses that the assembler bears out, with their opcodes."""
    dialect = load_dialect(target.name)
    samples = [(guess, sample) for guess in guesses if (sample := _sample(target, guess))]
    answers = llvm.assemble(target.name, _WAVE_SIZE, [sample.text for _, sample in samples])
    for (guess, sample), answer in zip(samples, answers, strict=True):
        if answer and answer.text == sample.text:
            opcode = dialect.encoding(guess.encoding).opcode
            theirs, ours = (int.from_bytes(code, "little") for code in (answer.encoded, sample.encoded))
            if opcode.write(theirs, 0) == ours:
                yield guess._replace(opcode=opcode.read(theirs))


def _sample(target: Target, guess: _Guess) -> llvm.Assembly | None:
    # Only the widths of image operands depend on the mnemonic, so other samples can be shared.
    shared = guess if guess.encoding == "MIMG" else guess._replace(mnemonic="any", opcode=0)
    sample = _decoded_sample(target, shared)
    return sample and llvm.Assembly(sample.encoded, sample.text.replace(shared.mnemonic, guess.mnemonic, 1))


@cache
def _decoded_sample(target: Target, guess: _Guess) -> Instruction | None:
    dialect = load_dialect(target.name)
    form = Form(guess.mnemonic, dialect.encoding(guess.encoding), guess.syntax, dialect, _WAVE_SIZE)
    word = _sample_word(form) | guess.extra_bits
    return Reader(form, target).read(word, word.to_bytes(LONGEST_INSTRUCTION, "little"), 0)


def _sample_word(form: Form) -> int:
    word = form.fixed_bits | _LITERAL << 8 * form.encoding.size
    for index, slot in enumerate(form.slots, start=1):
        # Only one source may be an SGPR, so a lane is chosen by a constant.
        number = ZERO if "no-literal" in slot.flags else 16 * index
        codes = [0x1234 << 2] if slot.is_immediate else [FIRST_VGPR + number, number]
        code = next((code for code in codes if slot.field.holds(code) and slot.operand(code, 1)), codes[-1])
        if slot.type not in ("address", "export") and "hidden" not in slot.flags:
            word = slot.field.write(word, _VALID_IMMEDIATES.get(slot.type, code))
    if dmask := form.encoding.fields.get("dmask"):
        word = dmask.write(word, 3 if "cmpswap" in form.mnemonic else 1)
    return word | form.encoding.patterns[0]


def _trials(guess: _Guess, dialect: Dialect) -> Iterator[_Guess]:
    """The guess with one modifier in use."""
    encoding = dialect.encoding(guess.encoding)
    taken = union(slot.field.mask for slot in Form("any", encoding, guess.syntax, dialect, _WAVE_SIZE).slots)
    fields = {name: field for name, field in encoding.modifier_fields.items() if not field.mask & taken}
    for name in fields.keys() & PRINTERS.keys():
        modifiers = _ordered({*guess.modifiers, name})
        yield guess._replace(modifiers=modifiers, extra_bits=fields[name].bit(0))
    for position, operand in enumerate(guess.operands):
        source = re.match(r"src(\d)", operand)
        for name in (name for name in _INPUT_MODIFIERS if source and name in fields):
            operands = (*guess.operands[:position], f"{operand},{name}", *guess.operands[position + 1 :])
            yield guess._replace(operands=operands, extra_bits=fields[name].bit(int(operand[3])))


def _merged(guess: _Guess, trials: list[_Guess], dialect: Dialect) -> _Guess:
    """The guess with just the modifiers whose trials succeeded."""
    fields = dialect.encoding(guess.encoding).modifier_fields
    operands = list(guess.operands)
    modifiers = {token for token in guess.modifiers if token not in ("clamp", "omod")}
    for trial in trials:
        for position, (plain, tried) in enumerate(zip(guess.operands, trial.operands, strict=True)):
            operands[position] += tried.removeprefix(plain)
        modifiers |= {
            name for name in trial.modifiers if name in fields and fields[name].bit(0) == trial.extra_bits
        }
    return guess._replace(operands=tuple(operands), modifiers=_ordered(modifiers))


def _ordered(modifiers: set[str]) -> tuple[str, ...]:
    order = list(PRINTERS)
    return tuple(
        sorted(modifiers, key=lambda name: (order.index(name) if name in order else len(order), name))
    )
