"""Changes to optimised IR, which the optimiser would undo. Each avoids wrong code from the back end."""

import re
from collections.abc import Iterator

from wavelane.toolchain.terascale.mending import with_declaration
from wavelane.toolchain.terascale.packing import with_vectors_packed

_GROUP_COUNT = "llvm.r600.read.ngroups.z"
_NARROW = r"(?:<\d+ x )?(?:i8|i16|half)\b"
_NARROW_PRIVATE_STORE = re.compile(rf"^  store (?={_NARROW}.*, ptr addrspace\(5\) )", re.MULTILINE)
_NARROW_VECTOR = re.compile(r"^  .*<\d+ x (?:i8|i16|half)>.*\b(?:poison|undef)\b.*", re.MULTILINE)
_ARRAY = re.compile(r"^  (%\S+) = (alloca .*)", re.MULTILINE)
_LIFETIME = re.compile(r"^  (?:tail )?call void @llvm\.lifetime\..*\n", re.MULTILINE)
_BODY = re.compile(r"^(define .*\{\n(?:[\w.]+:.*\n)?)((?s:.*?))^(?=\}$)", re.MULTILINE)
_MINUS_ZERO = r"(?:-0\.000000e\+00|0xH8000)"
_WITH_MINUS_ZERO = re.compile(
    rf"<(?=float|half)[^<>]*{_MINUS_ZERO}[^<>]*>|splat \(\w+ {_MINUS_ZERO}\)|{_MINUS_ZERO}"
)
_ELEMENT = re.compile(
    r"^  (?P<result>%\S+) = (?P<action>extract|insert)element "
    r"(?P<type><(?P<length>\d+) x (?P<element>[^>]+)>) "
    r"(?P<vector><.*>|splat \(.*?\)|[^,\n]+)(?:, (?P<value>.*))?, "
    r"(?P<index_type>i\d+) (?P<index>%[^,\n]+)(?P<place>, !dbg !\d+|)$",
    re.MULTILINE,
)


def mended_late(module: str) -> str:
    module = _ARRAY.sub(_behind_unknown_zero, _LIFETIME.sub("", module))
    module = _ELEMENT.sub(
        lambda use: "\n".join(f"  {each}{use['place']}" for each in _by_selects(use)), module
    )
    module = _BODY.sub(lambda function: function[1] + _with_minus_zero_hidden(function[2]), module)
    # These rewrite a whole dword, so two that share one must keep their order.
    module = _NARROW_PRIVATE_STORE.sub("  store volatile ", module)
    # One undefined element would make the dword that it is packed into undefined, and its store would go.
    module = _NARROW_VECTOR.sub(
        lambda line: re.sub(r"(?<= )(?:poison|undef)\b", "zeroinitializer", line[0]), module
    )
    return with_declaration(with_vectors_packed(module), "i32", _GROUP_COUNT)


def _behind_unknown_zero(array: re.Match[str]) -> str:
    """LLVM can put an indexed write into one bundle with a plain read that should follow it. So index all."""
    own = f"%wl.array.{array.start()}"
    return (
        f"  {own} = {array[2]}\n{_unknown_zero(own)}"
        f"  {array[1]} = getelementptr i8, ptr addrspace(5) {own}, i32 {own}.zero"
    )


def _unknown_zero(name: str) -> str:
    return f"  {name}.groups = call i32 @{_GROUP_COUNT}()\n  {name}.zero = ashr i32 {name}.groups, 31\n"


def _with_minus_zero_hidden(body: str) -> str:
    """LLVM takes the constant -0.0 for the inline constant 0.0. So compute it from integers."""
    definitions: list[str] = []

    def hidden(constant: re.Match[str]) -> str:
        text, own = constant[0], f"%wl.constant.{len(definitions)}"
        element, integer = ("half", "i16") if "0xH" in text else ("float", "i32")
        length = str(text.count(",") + 1)
        if text.startswith("splat"):
            length = re.findall(rf"<(\d+) x {element}>", constant.string[: constant.start()])[-1]
        kind = f"<{length} x {element}>" if text.endswith((">", ")")) else element
        bits, mask = f"<{length} x {integer}>", f"<{length} x i32> zeroinitializer"
        definitions.append(
            f"{_unknown_zero(own)}"
            f"  {own}.one = {'trunc' if element == 'half' else 'bitcast'} i32 {own}.zero to {integer}\n"
            f"  {own}.first = insertelement {bits} zeroinitializer, {integer} {own}.one, i32 0\n"
            f"  {own}.all = shufflevector {bits} {own}.first, {bits} zeroinitializer, {mask}\n"
            f"  {own}.bits = bitcast {kind} {text} to {bits}\n"
            f"  {own}.same = xor {bits} {own}.bits, {own}.all\n"
            f"  {own} = bitcast {bits} {own}.same to {kind}\n"
        )
        return own

    lines = [_WITH_MINUS_ZERO.sub(hidden, line) for line in body.splitlines(keepends=True)]
    return "".join(definitions + lines)


def _by_selects(use: re.Match[str]) -> Iterator[str]:
    """An element whose number is known only at run time."""
    vector, element, length = use["type"], use["element"], int(use["length"])
    so_far = "zeroinitializer"
    for number in range(length):
        own = f"%wl.element.{use.start()}.{number}"
        result = use["result"] if number == length - 1 else own
        yield f"{own}.old = extractelement {vector} {use['vector']}, i32 {number}"
        yield f"{own}.is = icmp eq {use['index_type']} {use['index']}, {number}"
        if use["action"] == "extract":
            yield f"{result} = select i1 {own}.is, {element} {own}.old, {element} {so_far}"
        else:
            yield f"{own}.new = select i1 {own}.is, {use['value']}, {element} {own}.old"
            yield f"{result} = insertelement {vector} {so_far}, {element} {own}.new, i32 {number}"
        so_far = result
