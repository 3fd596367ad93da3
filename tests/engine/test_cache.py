"""The cache folder can be in any state, and results stay right."""

import os
import random
import shutil
import subprocess
import sys

import pytest

from tests.support.assembly import assemble
from wavelane import storage
from wavelane.engine import handlers
from wavelane.engine.codegen.handler import emit_handler
from wavelane.engine.host_objects import undefined_symbols
from wavelane.engine.shape import RegisterFile, Variant, split
from wavelane.isa import TARGETS
from wavelane.semantics.mode import Denormals, Mode
from wavelane.storage import DiskCache, replacing

BODY = """
    s_load_dwordx2 s[2:3], s[0:1], 0
    v_lshlrev_b32 v1, 2, v0
    s_waitcnt 0
    global_store_dword v1, v0, s[2:3]
"""
PROGRAM = """
import sys, numpy as np, wavelane as wl
from wavelane.engine.jit import Jit
compiled, compile = [], Jit._compile
Jit._compile = lambda self, text: compiled.append(text) or compile(self, text)
out = np.zeros(64, np.uint32)
wl.Gpu("vega64").load(sys.argv[1])["test"].run(1, 64, [out])
assert list(out) == list(range(64))
print(len(compiled))
"""


@pytest.fixture(scope="module")
def code_object(tmp_path_factory):
    path = tmp_path_factory.mktemp("code") / "test.hsaco"
    path.write_bytes(assemble("gfx900", BODY).build.code_object)
    return path


def start(code_object, cache):
    environment = os.environ | {"WAVELANE_CACHE_DIR": str(cache)}
    return subprocess.Popen(
        [sys.executable, "-c", PROGRAM, code_object], env=environment, stdout=subprocess.PIPE
    )


def modules_compiled(process):
    output, _ = process.communicate(timeout=120)
    assert process.returncode == 0
    return int(output)


@pytest.fixture(scope="module")
def warm_cache(code_object, tmp_path_factory):
    """Filled by two processes at once."""
    cache = tmp_path_factory.mktemp("cache")
    assert sum(map(modules_compiled, [start(code_object, cache), start(code_object, cache)])) > 0
    return cache


def test_a_warm_cache_compiles_nothing(code_object, warm_cache):
    assert modules_compiled(start(code_object, warm_cache)) == 0


def test_a_damaged_cache_is_rebuilt(code_object, warm_cache, tmp_path):
    cache, chance = shutil.copytree(warm_cache, tmp_path / "cache"), random.Random(1)
    entries = sorted((cache / "native").iterdir())
    contents = [entry.read_bytes() for entry in entries]
    for index, (entry, data) in enumerate(zip(entries, contents, strict=True)):
        flipped = bytearray(data)
        flipped[chance.randrange(len(data))] ^= 0x10
        entry.write_bytes([data[: len(data) // 2], flipped, contents[index - 1], b""][index % 4])
    assert modules_compiled(start(code_object, cache)) == len(entries)
    assert modules_compiled(start(code_object, cache)) == 0


def test_a_cache_that_cannot_be_written_is_done_without(code_object, tmp_path):
    (tmp_path / "file").touch()
    assert modules_compiled(start(code_object, tmp_path / "file" / "cache")) > 0


def test_an_entry_that_others_could_have_written_is_a_miss(tmp_path, monkeypatch):
    monkeypatch.setenv("WAVELANE_CACHE_DIR", str(tmp_path))
    cache = DiskCache("section")
    cache.put("key", b"value")
    assert cache.get("key") == b"value"
    (entry,) = (tmp_path / "section").iterdir()
    entry.chmod(0o666)
    assert cache.get("key") is None
    entry.unlink()
    os.mkfifo(entry)
    assert cache.get("key") is None


def test_a_file_is_replaced_whole_or_not_at_all(tmp_path):
    path = tmp_path / "result"
    path.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old" and list(tmp_path.iterdir()) == [path]


@pytest.mark.skipif(sys.platform != "linux", reason="the host's objects are not ELF")
def test_code_that_needs_a_missing_function_is_refused():
    import wavelane as wl
    from wavelane.engine.jit import jit

    def calling(name):
        return f"declare void @{name}()\ndefine void @caller() {{\n call void @{name}()\n ret void\n}}"

    assert list(undefined_symbols(jit()._compile(calling("sched_yield")))) == ["sched_yield"]
    with pytest.raises(wl.Unsupported, match="no_such_function"):
        jit()._compile(calling("no_such_function"))


def test_a_handler_is_shared_only_between_targets_and_modes_that_it_cannot_tell_apart(tmp_path, monkeypatch):
    monkeypatch.setenv("WAVELANE_CACHE_DIR", str(tmp_path))
    emitted = []
    monkeypatch.setattr(
        handlers, "emit_handler", lambda *given: emitted.append(given) or emit_handler(*given)
    )
    add, add_halves = assemble("gfx900", "v_add_u32 v0, v1, v2\n v_add_f16 v0, v1, v2").disassemble()[:2]

    def module(instruction, target, mode):
        shape = split(instruction, TARGETS["gfx900"], RegisterFile(256, 256)).shape
        return handlers.module_for.__wrapped__(Variant(TARGETS[target], 64, mode, False), shape)

    keeping, flushing = Mode(), Mode(other_denormals=Denormals.FLUSH)
    assert module(add, "gfx900", keeping) == module(add, "gfx906", flushing)
    assert len(emitted) == 1
    variants = [("gfx900", keeping), ("gfx900", flushing), ("gfx1030", keeping)]
    assert len({module(add_halves, *variant) for variant in variants}) == 3


def test_a_full_section_loses_its_least_recently_used_entries_and_no_other_file(tmp_path, monkeypatch):
    monkeypatch.setenv("WAVELANE_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(storage, "_LARGEST_SECTION", 350_000)
    monkeypatch.setattr(storage, "_TRIMMING_INTERVAL", 100_000)
    cache, payload, notes = DiskCache("section"), bytes(100_000), tmp_path / "section" / "notes.txt"
    notes.parent.mkdir()
    notes.write_bytes(payload)
    os.utime(notes, (0, 0))
    for key, read_at in ("a", 3000), ("b", 1000), ("c", 2000), ("d", 4000):
        cache.put(key, payload)
        os.utime(cache._path(key), (read_at, 0))
    assert [key for key in "abcd" if cache.get(key)] == ["a", "c", "d"] and notes.exists()
