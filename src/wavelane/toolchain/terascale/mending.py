"""Changes to LLVM IR without which the r600 back end fails, or silently gives wrong code."""

import itertools
import re

import msgpack

from wavelane.isa.terascale.registers import OWN_ADDRESS_OFFSET
from wavelane.toolchain.terascale.signatures import DEFINITION, Signature, kernels_of

_GLOBAL_ATOMIC = re.compile(
    r"^(  (?:%\S+ = )?(?:atomicrmw|cmpxchg) [\w ]*)ptr addrspace\(1\) (%[^,]+),", re.MULTILINE
)
_LINKAGE = re.compile(r"\b(?:dso_local|hidden|protected|internal|private|linkonce_odr|available_externally) ")
_AGAINST_INLINING = re.compile(r"\b(?:noinline|optnone) ")
_IMPLICIT_ARGUMENTS = "llvm.r600.implicitarg.ptr"
_NOTE_OWNER, _NOTE_TYPE = b"AMDGPU\0", 32


def mended(module: str) -> str:
    kernels = list(kernels_of(module))
    note = _note([kernel.metadata(module) for kernel in kernels])
    for kernel in kernels:
        module = _with_structures_in_memory(module, kernel)
    return _with_dword_atomics(_with_everything_inlined(module)) + note


def with_declaration(module: str, result: str, name: str) -> str:
    is_declared = re.search(rf"^declare .*@{name}\(", module, re.MULTILINE)
    return module if is_declared else f"{module}\ndeclare {result} @{name}()\n"


def _with_everything_inlined(module: str) -> str:
    """There are no calls."""

    def inlined(definition: re.Match[str]) -> str:
        if "amdgpu_kernel" in definition["lead"]:
            return definition[0]
        rest = re.sub(r"( #\d+|(?= !\w+ !\d)|\s*$)", r" alwaysinline\1", definition["rest"], count=1)
        return f"define internal {_LINKAGE.sub('', definition['lead'])}@{definition['name']}({rest}{{"

    module = re.sub(
        r"^attributes .*", lambda line: _AGAINST_INLINING.sub("", line[0]), module, flags=re.MULTILINE
    )
    return DEFINITION.sub(inlined, module)


def _with_dword_atomics(module: str) -> str:
    """The chip counts their addresses in dwords, as it does a store's. LLVM hands it bytes."""
    numbers = itertools.count()

    def shifted(atomic: re.Match[str]) -> str:
        name = f"%wl.atomic.{next(numbers)}"
        return (
            f"  {name}.byte = ptrtoint ptr addrspace(1) {atomic[2]} to i32\n"
            f"  {name}.dword = lshr i32 {name}.byte, 2\n"
            f"  {name} = inttoptr i32 {name}.dword to ptr addrspace(1)\n"
            f"{atomic[1]}ptr addrspace(1) {name},"
        )

    return _GLOBAL_ATOMIC.sub(shifted, module)


def _with_structures_in_memory(module: str, kernel: Signature) -> str:
    """LLVM takes the first bytes of such an argument for its address. Give it the true one."""
    head, lines = kernel.definition[0], []
    for index, parameter in enumerate(each for each in kernel.parameters if each.is_structure):
        name, own = parameter.text.split()[-1], f"%wl.structure.{index}"
        head = head.replace(parameter.text, parameter.text.removesuffix(name) + own)
        lines += [
            f"  {own}.implicit = call ptr addrspace(7) @{_IMPLICIT_ARGUMENTS}()",
            f"  {own}.place = getelementptr i8, ptr addrspace(7) {own}.implicit, i32 {OWN_ADDRESS_OFFSET}",
            f"  {own}.all = load ptr addrspace(4), ptr addrspace(7) {own}.place",
            f"  {name} = getelementptr i8, ptr addrspace(4) {own}.all, i32 {parameter.offset}",
        ]
    if not lines:
        return module
    before, _, body = module.partition(kernel.definition[0])
    label = re.match(r"\n[\w.]+:.*|", body)
    assert label
    module = "\n".join([before + head + label[0], *lines]) + body[label.end() :]
    return with_declaration(module, "ptr addrspace(7)", _IMPLICIT_ARGUMENTS)


def _note(kernels: list[dict[str, object]]) -> str:
    """The metadata that LLVM writes only for later chips."""
    contents = msgpack.packb({"amdhsa.kernels": kernels})
    header = b"".join(each.to_bytes(4, "little") for each in (len(_NOTE_OWNER), len(contents), _NOTE_TYPE))
    data = header + b"".join(each + bytes(-len(each) % 4) for each in (_NOTE_OWNER, contents))
    text = "".join(f"\\{byte:02X}" for byte in data)
    return f'\n@wl.note = addrspace(1) constant [{len(data)} x i8] c"{text}", section ".note", align 4\n'
