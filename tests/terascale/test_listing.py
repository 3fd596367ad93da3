"""Every slot, fetch and control-flow instruction is what LLVM's own listing says it is."""

import re
import struct
from pathlib import Path

import pytest

from tests.support import zig
from wavelane.binary import CodeObject
from wavelane.binary.listing import disassemble
from wavelane.isa.targets import CAYMAN
from wavelane.toolchain import terascale

MIXED = """kernel void k(global uint4* u, global float4* f, global char* c, local int* shared, int n) {
  int i = get_global_id(0), own[6] = {0};
  own[n % 6] = atomic_cmpxchg(shared + i, n, 3) + c[i] / (short)n;
  u[i] = clz(u[i]) + popcount(u[n]) + mul24(u[1], u[2]) + rotate(u[3], u[4]) + convert_uint4(f[i]) % n;
  for (int lap = 0; lap < c[n]; lap++) f[i] = fmax(-fabs(f[lap]), native_sin(f[i]) * 0.5f) + floor(f[n]);
  c[i] = own[i % 6] > 2 ? n : -1;
  atomic_max((global int*)c, own[1]);
}"""
LITERALS = re.compile(r"-?\d+\(.*\)")
LITERAL = re.compile(r"(?<![\w.\[(])-?(?:0x[0-9a-f]+|\d+)(?![\w.\]])(?:\(.*?\))?")


def llvm_slots(lines, literals):
    for line in lines:
        name, _, operands = re.sub(r" \*|BS:\S+", "", line).strip(" ,").partition(" ")
        operands = re.sub(r"(T\d+\.\w) \(MASKED\)", "_", operands).replace(",PredicateBit (MASKED)", "")
        operands = re.sub(r"literal\.(.)", lambda found: literals["xyzw".index(found[1])], operands)
        operands = operands.replace("Pred,PredicateBit", "Pred").replace(" (MASKED)", "")
        yield words_of(f"{name} {operands}")


def llvm_listing(text):
    """Each instruction outside ALU clauses, and each bundle, as a list of the words of its parts."""
    text = text.replace("LDS_CMPST*", "LDS_CMPST_RET * OQAP,")
    code = (line.strip() for line in text.splitlines() if line.startswith("\t"))
    lines = [line for line in code if not re.match(r"[.;]|PAD|\w+ clause", line)]
    bundle = []
    for line, *following in zip(lines, [*lines[1:], ""], [*lines[2:], "", ""], strict=True):
        if LITERALS.fullmatch(line):
            continue
        if re.match(r"ALU|TEX|VTX|MEM_RAT|JUMP|PUSH|POP|ELSE|LOOP|END_LOOP|CF_END", line):
            yield [words_of(line)[:1] if line.startswith("MEM_RAT") else words_of(line)]
            continue
        bundle.append(line)
        if " *" in line or line.startswith("GROUP_BARRIER"):
            tail = following[: 1 + bool(LITERALS.fullmatch(following[0]))]
            literals = re.findall(r"(-?\d+)\(", " ".join(filter(LITERALS.fullmatch, tail)))
            yield list(llvm_slots(bundle, literals))
            bundle = []


def words_of(text):
    def as_bits(number):
        return str(int.from_bytes(struct.pack("<q", int(number[0].partition("(")[0], 0))[:4], "little"))

    return LITERAL.sub(as_bits, text).replace(",", " ").replace("X+", "X").split()


def our_listing(data):
    for each in sorted(disassemble(CodeObject(data, "k.o"), CAYMAN), key=lambda each: each.address):
        words = [words_of(part.text) for part in each.parts or [each]]
        yield [words[0][:1]] if each.text.startswith("MEM_RAT") else words


@pytest.mark.parametrize("source", [Path(__file__).with_name("classics.cl").read_text(), MIXED], ids=len)
def test_the_disassembly_is_llvms_listing(source, gpu, tmp_path, monkeypatch):
    modules, mend = [], terascale.mended_late
    monkeypatch.setattr(terascale, "mended_late", lambda text: modules.append(mend(text)) or modules[0])
    monkeypatch.setenv("WAVELANE_CACHE_DIR", str(tmp_path))
    (tmp_path / "k.cl").write_text(source)
    gpu.compile(tmp_path / "k.cl")
    command = [
        "clang",
        "--target=r600--",
        "-mcpu=cayman",
        "-O3",
        "-w",
        "-Xclang",
        "-disable-llvm-optzns",
        "k.ll",
    ]
    text, data = (zig.run([*command, stage], {"k.ll": modules[0].encode()}) for stage in ("-S", "-c"))
    ours = list(our_listing(data))
    assert len(ours) > 100
    assert ours == list(llvm_listing(text.decode()))
