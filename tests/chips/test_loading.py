import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from wavelane.chips import catalog, chip_names, load_chip
from wavelane.errors import InputError, Unsupported
from wavelane.isa.targets import TARGETS

USUAL_CHIPS = {
    "gfx600": "hd7970",
    "gfx702": "r9-290x",
    "gfx803": "r9-nano",
    "gfx900": "vega64",
    "gfx906": "mi50",
    "gfx1010": "rx5700xt",
    "gfx1030": "rx6900xt",
    "gfx1100": "rx7900xtx",
    "gfx1151": "radeon-8060s",
    "gfx1201": "rx9070xt",
    "gfx908": "mi100",
    "gfx90a": "mi210",
    "gfx942": "mi300x",
    "gfx950": "mi355x",
    "gfx1250": "mi455x",
}
EXTENDS = 'format = 1\nextends = "mi300x"\n'


def write(path: Path, text: str, encoding: str = "utf-8") -> Path:
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


def provenance(chip) -> dict[str, str]:
    return {key: origin for key, _, origin in chip.parameters()}


def test_the_catalog_lists_every_file():
    assert sorted(chip_names()) == sorted(path.stem for path in catalog.DIRECTORY.iterdir())


@pytest.mark.parametrize("name", chip_names())
def test_built_in_chips_pass_validation_and_round_trip(name):
    chip = load_chip(name)
    assert load_chip(name, {key: value for key, value, _ in chip.parameters()}) == chip


@pytest.mark.parametrize("name", chip_names())
def test_built_in_files_mark_every_value(name):
    lines = (catalog.DIRECTORY / f"{name}.toml").read_text().splitlines()
    unmarked = [
        line
        for line in lines
        if "=" in line and not any(mark in line for mark in ("published", "fitted", "assumed"))
    ]
    assert all(line.startswith(("format", "extends")) for line in unmarked)


@pytest.mark.parametrize("target", TARGETS)
def test_a_target_gives_its_usual_chip(target):
    chip = load_chip(target)
    assert (chip.name, chip.target) == (USUAL_CHIPS[target], TARGETS[target])
    assert all(load_chip(relative).target.runs(relative) for relative in TARGETS[target].relatives)


@pytest.mark.parametrize(
    ("spelling", "name"),
    [
        ("RX 7900 XTX", "rx7900xtx"),
        ("AMD Radeon RX Vega 64", "vega64"),
        ("r9290X", "r9-290x"),
        ("Radeon VII", "radeon-vii"),
        ("Instinct MI-300A", "mi300a"),
        ("GFX1102", "rx7900xtx"),
        ("gfx10-3-generic", "rx6900xt"),
    ],
)
def test_spelling_does_not_matter(spelling, name):
    assert load_chip(spelling).name == name


@pytest.mark.parametrize(
    ("name", "lanes_per_cu", "tflops"),
    [
        ("hd6970", 64, 2.70),
        ("hd7970", 64, 3.79),
        ("r9-nano", 64, 8.19),
        ("mi50", 64, 13.25),
        ("rx6900xt", 64, 23.04),
        ("rx7900xtx", 128, 61.44),
        ("mi250x", 128, 95.7 / 2),
        ("mi300x", 128, 163.4),
        ("mi355x", 128, 157.3),
    ],
)
def test_counts_and_clocks_give_the_published_fp32_peak(name, lanes_per_cu, tflops):
    chip = load_chip(name)
    assert 2 * lanes_per_cu * chip.cus * chip.clock_mhz / 1e6 == pytest.approx(tflops, rel=0.002)


def test_limits():
    chips = [load_chip(name) for name in ("hd7970", "rx6900xt", "mi355x")]
    assert [(chip.max_lds_per_group, chip.lds_granule, chip.max_group_size) for chip in chips] == [
        (32768, 256, 1024),
        (65536, 1024, 1024),
        (163840, 1280, 1024),
    ]
    assert load_chip("mi300x").memory_bytes == 192 << 30


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("MI300Z", "did you mean 'mi300"),
        ("gfx924", "did you mean 'gfx9"),
        ("", "choose from hd6970"),
        ("absent.toml", "absent.toml: no such chip file"),
        ("x" * 5000, "unknown chip"),
        ("nul\0.toml", "no such chip file"),
        (942, "not by int"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_unknown_chips(name, message):
    with pytest.raises(InputError, match=message):
        load_chip(name)


def test_overrides():
    overrides = {
        "clock_mhz": "1700.5",
        "cus": np.int64(8),
        "lds.per_group": "1.5 KiB",
        "memory.capacity": 4096,
    }
    chip = load_chip("mi300x", overrides)
    assert (chip.clock_mhz, chip.cus, chip.max_lds_per_group, chip.memory_bytes) == (1700.5, 8, 1536, 4096)
    assert {key for key, origin in provenance(chip).items() if origin == "overridden"} == set(overrides)
    assert load_chip("mi300x").cus == 304


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"clock_mz": 1}, "did you mean 'clock_mhz'"),
        ({"granule": 1}, "did you mean 'lds.granule'"),
        ({"cus": 0}, "cus should be greater than 0, not 0"),
        ({"cus": 10**5000}, "cus should be less than or equal to 4096"),
        ({"cus": 2.5}, "cus should be a valid integer"),
        ({"cus": True}, "cus should be a valid integer"),
        ({"cus": "4KiB"}, "cus must be a positive number"),
        ({"cus": 95}, "multiple of cu.per_wgp"),
        ({"clock_mhz": float("nan")}, "clock_mhz should be"),
        ({"lds.per_cu": "64KB"}, "must be a size such as"),
        ({"lds.per_group": "1MiB"}, "must not exceed lds.per_cu"),
        ({"target": "gfx943"}, "unknown target 'gfx943'"),
        ({"title": "\x1b[31m"}, "title should be one line of text"),
        ({"l2.sise": "8MiB"}, "did you mean 'l2.size'"),
        ({"memory.gb_per_sec": 1}, "did you mean 'memory.gb_per_s'"),
        ({"l2.size": 0}, "l2.size must be at least"),
        ({"l2.ways": 0}, "l2.ways should be greater than 0"),
        ({"l2.line": 96}, "l2.line should be a power of two"),
        ({"l2.line": 64}, "l2.line must be at least 128"),
        ({"vector_cache.size": 128}, "vector_cache.size must be at least"),
        ({"lds.banks": 512}, "lds.banks should be less than or equal to 256"),
        ({"simd.wave_slots": 65}, "simd.wave_slots should be less than or equal to 64"),
        ({"latency.vector": 0}, "latency.vector should be greater than or equal to 1"),
        ({"memory.gb_per_s": 0}, "memory.gb_per_s should be greater"),
        ({"memory.gb_per_s": float("inf")}, "memory.gb_per_s should be"),
        ({"memory.read_efficiency": 1.5}, "memory.read_efficiency should be less than or equal to 1"),
        ({"memory.refresh_ns": 1e6}, "memory.refresh_ns must be less than memory.refresh_interval_ns"),
        ({"simd.dual_issue": 2}, "simd.dual_issue should be a valid boolean"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_overrides(overrides, message):
    with pytest.raises(InputError, match=f"^rx7900xtx: .*{message}"):
        load_chip("rx7900xtx", overrides)


def test_files_extend_files_relative_to_themselves(tmp_path):
    write(tmp_path / "base chip.toml", EXTENDS + 'title = "Base"\ncus.published = 16\nlds.per_cu = "128KiB"')
    text = 'format = 1\nextends = "../base chip.toml"\nclock_mhz = { fitted = 1500, note = "a timed loop" }'
    chip = load_chip(str(write(tmp_path / "modèles" / "mine.toml", text)))
    assert (chip.name, chip.title, chip.target.name) == ("mine", "mine", "gfx942")
    assert (chip.cus, chip.clock_mhz, chip.hardware.lds.per_cu, chip.max_lds_per_group) == (
        16,
        1500,
        128 << 10,
        64 << 10,
    )
    assert [provenance(chip)[key] for key in ("cus", "clock_mhz", "lds.per_cu")] == [
        "published",
        "fitted",
        "assumed",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    text = (EXTENDS + 'title = "Modèle"\n').replace("\n", "\r\n")
    assert load_chip(write(tmp_path / "chip.toml", text, encoding)).title == "Modèle"


def test_a_cycle_is_refused(tmp_path):
    write(tmp_path / "b.toml", 'format = 1\nextends = "./a.toml"')
    with pytest.raises(InputError, match=r"a.toml -> b.toml -> a.toml"):
        load_chip(write(tmp_path / "a.toml", 'format = 1\nextends = "b.toml"'))


def test_a_newer_format_is_refused_before_its_keys_are(tmp_path):
    with pytest.raises(Unsupported, match=r"newer format.*upgrade"):
        load_chip(write(tmp_path / "chip.toml", "format = 2\nnovelty = 1"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must start with format = 1"),
        ("format = ", "not valid TOML"),
        ("format = 1\nx = " + "[" * 5000, "not valid TOML"),
        ("format = 1\ncus = 4", "architecture is missing"),
        ("format = 1\nextends = 3", "extends must be"),
        ('format = 1\nextends = "mi30x"', "did you mean 'mi300x'"),
        (EXTENDS + "[lds]\nper_cpu = 1", "did you mean 'lds.per_cu'"),
        (EXTENDS + "lds = 1", "unknown chip parameter 'lds'"),
        (EXTENDS + "clock.published = 1", "did you mean 'clock_mhz'"),
        (EXTENDS + "cus.publised = 1", "did you mean 'published'"),
        (EXTENDS + "cus = { published = 1, assumed = 2 }", "exactly one of"),
        (EXTENDS + "cus.fitted = 1", "needs a note"),
        (EXTENDS + "cus = [1]", "cus should be a valid integer"),
        (EXTENDS + "#" * (1 << 20), "larger than the limit"),
        (EXTENDS + "# è", "not UTF-8"),
    ],
    ids=lambda value: value[-24:],
)
def test_wrong_files(tmp_path, text, message):
    with pytest.raises(InputError, match=f"chip.toml: .*{message}"):
        load_chip(write(tmp_path / "chip.toml", text, "latin-1"))


def test_a_built_in_chip_loads_without_pydantic():
    script = (
        "import sys, wavelane.chips as chips; chips.load_chip('mi355x'); sys.exit('pydantic' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
