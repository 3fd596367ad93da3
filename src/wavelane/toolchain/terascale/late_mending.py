"""Changes to optimised IR, which the optimiser would undo. Each avoids wrong code from the back end."""

import re
from collections.abc import Iterator

from wavelane.toolchain.terascale.mending import with_declaration

_GROUP_COUNT = "llvm.r600.read.ngroups.z"
_NARROW = r"(?:<\d+ x )?(?:i8|i16|half)\b"
_NARROW_PRIVATE_STORE = re.compile(rf"^  store (?={_NARROW}.*, ptr addrspace\(5\) )", re.MULTILINE)
_NARROW_VECTOR = re.compile(r"^  .*<\d+ x (?:i8|i16|half)>.*\b(?:poison|undef)\b.*", re.MULTILINE)
_ARRAY = re.compile(r"^  (%\S+) = (alloca .*)", re.MULTILINE)
_LIFETIME = re.compile(r"^  (?:tail )?call void @llvm\.lifetime\..*\n", re.MULTILINE)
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
    # These rewrite a whole dword, so two that share one must keep their order.
    module = _NARROW_PRIVATE_STORE.sub("  store volatile ", module)
    # One undefined element would make the dword that it is packed into undefined, and its store would go.
    module = _NARROW_VECTOR.sub(
        lambda line: re.sub(r"(?<= )(?:poison|undef)\b", "zeroinitializer", line[0]), module
    )
    return with_declaration(module, "i32", _GROUP_COUNT)


def _behind_unknown_zero(array: re.Match[str]) -> str:
    """LLVM can put an indexed write into one bundle with a plain read that should follow it. So index all."""
    own = f"%wl.array.{array.start()}"
    return (
        f"  {own} = {array[2]}\n"
        f"  {own}.groups = call i32 @{_GROUP_COUNT}()\n"
        f"  {own}.zero = ashr i32 {own}.groups, 31\n"
        f"  {array[1]} = getelementptr i8, ptr addrspace(5) {own}, i32 {own}.zero"
    )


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
