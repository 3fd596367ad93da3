"""Every form of every instruction of a target, learnt from LLVM's disassembler."""

from typing import NamedTuple

from tools.isa_tables import llvm
from tools.isa_tables.modifiers import learn_modifiers
from tools.isa_tables.operands import Described, learn_operands
from tools.isa_tables.questions import Investigation, run_all
from tools.isa_tables.specimen import Specimen, find_specimen, read_answer
from tools.isa_tables.text import Line, parse_register
from wavelane.isa.dialect import Dialect, Encoding, load_dialect
from wavelane.isa.targets import Target


class Finding(NamedTuple):
    mnemonic: str
    encoding: str
    opcode: int
    syntax: str


class _Learnt(NamedTuple):
    specimen: Specimen
    operands: list[Described]
    modifiers: list[str]


def sweep(target: Target) -> list[Finding]:
    dialect = load_dialect(target.name)
    investigations = (
        _learn(dialect, encoding, opcode)
        for encoding in dialect.all_encodings()
        for opcode in range(1 << encoding.opcode.width)
    )
    forms = [form for form in run_all(target.name, target.default_wave_size, investigations) if form]
    if target.default_wave_size == 32:
        answers = llvm.disassemble(target.name, 64, [form.specimen.word for form in forms])
        for form, answer in zip(forms, answers, strict=True):
            _add_wave64(form, read_answer(form.specimen.encoding, answer))
        sparse = [form for form in forms if form.specimen.line.mnemonic.startswith("v_swmmac")]
        run_all(
            target.name,
            64,
            (_add_wave64_modifiers(form) for form in sparse if "wave32" not in form.modifiers),
        )
    return without_needless_options([_finding(form) for form in forms], dialect)


def without_needless_options(findings: list[Finding], dialect: Dialect) -> list[Finding]:
    """Drops a form that reads just as it would without its last option, such as GLOBAL+RETURN of a load."""
    known = set(findings)

    def is_needless(finding: Finding) -> bool:
        plainer = finding.encoding.rpartition("+")[0]
        if finding._replace(encoding=plainer) not in known:
            return False
        names = [token.partition(":")[0] for token in finding.syntax.split()]
        own, other = dialect.encoding(finding.encoding), dialect.encoding(plainer)
        return all(own.fields.get(name) is other.fields.get(name) for name in names)

    return [finding for finding in findings if not is_needless(finding)]


def _learn(dialect: Dialect, encoding: Encoding, opcode: int) -> Investigation[_Learnt | None]:
    if not (specimen := (yield from find_specimen(dialect, encoding, opcode))):
        return None
    operands = yield from learn_operands(specimen)
    return _Learnt(specimen, operands, (yield from learn_modifiers(specimen, operands)))


def _add_wave64(form: _Learnt, line: Line | None) -> None:
    if line is None or line.mnemonic != form.specimen.line.mnemonic or line.mnemonic.startswith("v_dual"):
        form.modifiers.append("wave32")
        return
    for operand, narrow_text, wide_text in zip(
        form.operands, form.specimen.line.operands, line.operands, strict=False
    ):
        narrow, wide = parse_register(narrow_text), parse_register(wide_text)
        if operand.type != "mask" and narrow and wide and narrow.dwords != wide.dwords:
            element = "b32" if "64" in operand.type else operand.type.partition("x")[0]
            operand.type = (
                "mask" if wide.file == "s" else f"{element}x{narrow.dwords}/{element}x{wide.dwords}"
            )


def _add_wave64_modifiers(form: _Learnt) -> Investigation[None]:
    """A sparse product has more index keys in a wave64."""
    wide = yield from learn_modifiers(form.specimen, form.operands)
    only_wide = [f"{token}@64" for token in wide if token not in form.modifiers]
    form.modifiers[:] = only_wide + [token if token in wide else f"{token}@32" for token in form.modifiers]


def _finding(form: _Learnt) -> Finding:
    specimen = form.specimen
    words = [
        specimen.line.suffix,
        *map(str, form.operands),
        *(["|", *form.modifiers] if form.modifiers else []),
    ]
    opcode = specimen.encoding.opcode.read(specimen.word)
    return Finding(specimen.line.mnemonic, specimen.encoding.name, opcode, " ".join(filter(None, words)))
