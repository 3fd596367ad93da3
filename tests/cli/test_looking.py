"""The commands that run nothing."""

import importlib.metadata
from pathlib import Path

from tests.support.code_objects import bare_kernel
from tests.support.command_line import wavelane

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_version_and_help():
    assert wavelane("--version") == (0, f"wavelane {importlib.metadata.version('wavelane')}\n", "")
    assert "--group-size" in wavelane("run", "--help").succeeded().out
    assert "disasm" in wavelane().out
    wavelane("rnu").assert_refused("'run'")


def test_gpus_lists_the_chips():
    rows = {line.split()[0]: line.split() for line in wavelane("gpus").succeeded().out.splitlines()}
    assert rows["mi300x"][-5:] == ["gfx942", "304", "2100", "192", "GiB"]
    listed = wavelane("gpus", "--json").json["gpus"]
    assert [chip["name"] for chip in listed] == list(rows)[1:]


def test_gpus_shows_a_chip_with_provenance():
    Path("mine.toml").write_text('format = 1\nextends = "vega64"\ntitle = "[red]x[/red]"\ncus = 8')
    rows = [line.split() for line in wavelane("gpus", "mine.toml").succeeded().out.splitlines()]
    assert ["title", "[red]x[/red]", "assumed"] in rows
    assert ["lds.per_cu", "64KiB", "published"] in rows
    parameters = wavelane("gpus", "mine.toml", "--json").json["parameters"]
    assert parameters["cus"] == {"value": 8, "provenance": "assumed"}
    wavelane("gpus", "mi3000x").assert_refused("did you mean 'mi300x'")


def test_disasm_gives_back_the_assembly():
    Path("bare.s").write_text(bare_kernel("gfx900", body="v_mov_b32_e32 v1, 0x12345\ns_nop 3"))
    expected = ["v_mov_b32_e32 v1, 0x12345", "s_nop 3", "s_endpgm"]
    listing = wavelane("disasm", "bare.s", "--gpu", "gfx900", "--json").succeeded().json
    (function,) = listing["functions"]
    addresses = [function["address"] + offset for offset in (0, 8, 12)]
    assert [(each["address"], each["text"]) for each in listing["instructions"]] == list(
        zip(addresses, expected, strict=True)
    )
    assert listing["instructions"][2]["bytes"] == "000081bf"
    lines = [line.strip() for line in wavelane("disasm", "bare.s", "--gpu", "gfx900").out.splitlines()]
    assert lines[-4:] == [
        "bare:",
        *(f"{at:#x}  {text}" for at, text in zip(addresses, expected, strict=True)),
    ]


def test_disasm_of_one_kernel(kernels):
    whole = wavelane("disasm", kernels, "--json").json["instructions"]
    chosen = wavelane("disasm", kernels, "--kernel", "twice", "--json").json["instructions"]
    assert chosen == [each for each in whole if each["function"] == "twice"][: len(chosen)]
    assert chosen[-1]["text"] == "s_endpgm"
    wavelane("disasm", kernels, "--kernel", "twise").assert_refused("did you mean 'twice'")


def test_disasm_shows_the_source():
    statement = "if (i < n) y[i] = a * x[i] + y[i];"
    number = [line.strip() for line in (EXAMPLES / "saxpy.hip").read_text().splitlines()].index(statement) + 1
    out = wavelane("disasm", EXAMPLES / "saxpy.toml", "--source").succeeded().out
    assert f"; saxpy.hip:{number}  {statement}" in out
