"""Launch files, as people save them."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.support.command_line import wavelane
from wavelane.launches.launch_file import read_launch_file

EXAMPLES = Path(__file__).parents[2] / "examples"
LAUNCH = """\
file = "code/kernels.hsaco"  # à côté
kernel = "twice"
groups = [1, 1]
group_size = 2
args = ["data/entrée 1.npy"]
"""


@pytest.fixture
def run(kernels):
    """Runs a launch file that is in another folder."""
    folder = Path("mes lancements")
    for name in ("code", "data"):
        (folder / name).mkdir(parents=True)
    shutil.copy(kernels, folder / "code")
    np.save(folder / "data/entrée 1.npy", np.float32([1, 2, 3]))

    def run(text, *options, encoding="utf-8"):
        (folder / "launch.toml").write_bytes(text.encode(encoding))
        return wavelane("run", folder / "launch.toml", *options)

    return run


def values(outcome):
    return outcome.succeeded().json["arrays"][0]["first"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encodings(run, encoding, newline):
    assert values(run(LAUNCH.replace("\n", newline), "--json", encoding=encoding)) == [2, 4, 3]


def test_windows_paths(run):
    assert values(run(LAUNCH.replace("/", "\\").replace('"', "'"), "--json")) == [2, 4, 3]


def test_options_override_the_file(run):
    assert values(run(LAUNCH, "--group-size", 3, "--json")) == [2, 4, 6]
    np.save("here.npy", np.float32([5, 6]))
    assert values(run(LAUNCH, "--arg", "here.npy", "--json")) == [10, 12]


def test_chip_files_and_settings(run):
    Path("mes lancements/small.toml").write_text('format = 1\nextends = "vega64"')
    text = LAUNCH + 'gpu = "small.toml"\nlds = "4KiB"\n[set]\nlds.per_group = 2048'
    run(text).assert_refused("small allows 2,048")
    run(text, "--set", "cus=1").assert_refused("small allows 2,048")
    run(text, "--set", "lds.per_group=4KiB").succeeded()
    run(text, "--lds", 0).succeeded()


def test_compiler_options(run):
    Path("mes lancements/data/base.h").write_text("#define BASE 40\n")
    Path("mes lancements/k.cl").write_text(
        '#include "base.h"\nkernel void k(global int *o) { *o = BASE + A; }'
    )
    text = 'file = "k.cl"\ngpu = "vega64"\ngroups = 1\ngroup_size = 1\nargs = ["zeros:i32:1"]\n'
    assert values(run(text + 'options = ["-I", "data"]', "--option=-DA=2", "--json")) == [42]


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("", "file must be the path"),
        ("format = 2\nnovelty = 1", "upgrade wavelane"),
        ("format = true\n" + LAUNCH, "format must be 1"),
        (LAUNCH.replace("group_size", "group-size"), "did you mean 'group_size'"),
        (LAUNCH.replace("= 2", "= 2.5"), "group_size must be a whole number"),
        (LAUNCH.replace("= 2", "= true"), "group_size must be a whole number"),
        (LAUNCH.replace("args = [", "args = [[1], "), "args must be a list"),
        (LAUNCH + "groups = 2\n", "line 6"),
        (LAUNCH.replace("code/", "code\\"), "single quotes"),
        (LAUNCH.replace("code/k", "code\\t"), "single quotes"),
        pytest.param(LAUNCH + "seed = 0x" + "f" * 5000, "too large", id="huge number"),
        pytest.param("#" * (2 << 20), "over the limit", id="huge file"),
    ],
)
def test_bad_files(run, text, phrase):
    run(text).assert_refused("launch.toml", phrase)


def test_a_legacy_encoding_is_not_guessed(run):
    run(LAUNCH, encoding="cp1252").assert_refused("save it as UTF-8")


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_the_examples_are_valid(path):
    assert Path(read_launch_file(str(path))["file"]).is_file()


def test_an_example_is_a_whole_command():
    saves = ["--save", "1=x.npy", "--save", "2=y.npy"]
    wavelane("run", EXAMPLES / "saxpy.toml", *saves).succeeded()
    assert np.load("x.npy").any()
    np.testing.assert_array_equal(np.load("y.npy"), 2 * np.load("x.npy"))


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.toml")), ids=lambda path: path.stem)
def test_each_example_runs_by_name_from_anywhere(path):
    result = wavelane("run", f"example:{path.stem}", "--json").succeeded().json
    assert result["instructions"] > 0 and result["warnings"] == []


def test_an_unknown_example_suggests_the_nearest():
    wavelane("run", "example:saxpi").assert_refused("did you mean 'saxpy'")
