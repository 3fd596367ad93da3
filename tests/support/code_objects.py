"""Small code objects, and the containers that carry them, written as clang's documentation describes."""

import hashlib
import struct
import zlib

import zstandard

from tests.support import zig
from wavelane.binary import CodeObject, load_code_objects

_COMPRESSORS = {"zlib": zlib.compress, "zstd": zstandard.compress}
_NEEDS_ACCUM_OFFSET = ("gfx90a", "gfx94", "gfx95", "gfx9-4")


def load(data: bytes) -> CodeObject:
    (code,) = load_code_objects(data, "test.hsaco", None)
    return code


def bare_kernel(
    processor: str, *, name: str = "bare", body: str = "", after: str = "", **directives: int
) -> str:
    """Assembly for a kernel without metadata. `directives` are those of .amdhsa_kernel."""
    defaults = {"next_free_vgpr": 8, "next_free_sgpr": 8}
    if processor.startswith(_NEEDS_ACCUM_OFFSET):
        defaults["accum_offset"] = 4
    lines = "\n".join(f".amdhsa_{key} {value}" for key, value in (defaults | directives).items())
    return f"""
        .text
        .globl {name}
        .p2align 8
        .type {name},@function
        {name}:
        {body}
        s_endpgm
        .rodata
        .p2align 6
        .amdhsa_kernel {name}
        {lines}
        .end_amdhsa_kernel
        {after}
    """


def bare_object(target_id: str, name: str = "bare") -> bytes:
    return zig.assemble(bare_kernel(target_id, name=name), target_id)


def bundle(images: dict[str, bytes]) -> bytes:
    """`images` is keyed by target ID."""
    entries = {b"host-x86_64-unknown-linux-gnu-": b""}
    entries |= {f"hipv4-amdgcn-amd-amdhsa--{target}".encode(): image for target, image in images.items()}
    header = b"__CLANG_OFFLOAD_BUNDLE__" + struct.pack("<Q", len(entries))
    offset = len(header) + sum(24 + len(entry_id) for entry_id in entries)
    for entry_id, image in entries.items():
        header += struct.pack("<QQQ", offset, len(image), len(entry_id)) + entry_id
        offset += len(image)
    return header + b"".join(entries.values())


def bundle_for(*target_ids: str, name: str = "bare") -> bytes:
    return bundle({target_id: bare_object(target_id, name) for target_id in target_ids})


def compressed(data: bytes, version: int, method: str, *, stated_size: int | None = None) -> bytes:
    payload = _COMPRESSORS[method](data)
    size = len(data) if stated_size is None else stated_size
    if version == 1:
        sizes = struct.pack("<I", size)
    elif version == 2:
        sizes = struct.pack("<II", 24 + len(payload), size)
    else:
        sizes = struct.pack("<QQ", 32 + len(payload), size)
    start = b"CCOB" + struct.pack("<HH", version, list(_COMPRESSORS).index(method))
    return start + sizes + hashlib.md5(data).digest()[:8] + payload


def offload_package(image: bytes) -> bytes:
    """One image in the format of the new offload driver, with an empty string table."""
    image_offset = 72
    padded = image + bytes(-len(image) % 8)
    header = b"\x10\xff\x10\xad" + struct.pack("<IQQQ", 1, image_offset + len(padded), 32, 40)
    return header + struct.pack("<HHIQQQQ", 1, 4, 0, image_offset, 0, image_offset, len(image)) + padded


def host_object(*contents: bytes, section: str = ".hip_fatbin") -> bytes:
    files = {f"part{number}": data for number, data in enumerate(contents)}
    text = f'.section "{section}","a"\n' + "".join(f'.p2align 8\n.incbin "{name}"\n' for name in files)
    return zig.run(
        ["clang", "-target", "x86_64-linux-gnu", "-c", "host.s"], {"host.s": text.encode(), **files}
    )
