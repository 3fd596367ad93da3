"""The Python examples in the README and the manual run."""

import re
from pathlib import Path

import pytest

from tests.support.command_line import wavelane
from wavelane.chips.schema import KEYS

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/queues.md"])
def test_examples_run_and_compute_saxpy(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    first, *others = re.findall(
        r"^```python\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE
    )
    names = {}
    exec(first, names)
    assert (names["y"] == 2).all()
    for example in others:
        exec(example, names)


def test_the_sweep_in_python_finds_the_best_point(monkeypatch):
    monkeypatch.chdir(ROOT)
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/sweeps.md").read_text("utf-8"), re.DOTALL)
    names = {}
    exec(example, names)
    assert (len(names["table"]), names["table"].failed) == (6, [])


@pytest.mark.parametrize("page", ["checking", "debugging"])
def test_transcripts_are_what_the_commands_print(page, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = (ROOT / f"docs/{page}.md").read_text("utf-8")
    transcripts = re.findall(r"^```console\n\$ wavelane (.*?)\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert transcripts
    for command, shown in transcripts:
        typed = [
            word for line in re.findall(r"^\(wavelane\) (.*)", shown, re.MULTILINE) for word in ("--ex", line)
        ]
        printed = wavelane(*command.split(), *typed, *["--batch"] * bool(typed)).out.replace(f"{ROOT}/", "")
        assert [part for part in shown.split("…\n") if part not in printed] == []


def test_links_between_pages_lead_somewhere():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [
        (page, link) for page in pages for link in re.findall(r"\]\(([\w./-]+)[#)]", page.read_text("utf-8"))
    ]
    assert len(links) > 10
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_every_chip_parameter_is_documented():
    text = (ROOT / "docs" / "chips.md").read_text()
    is_cache = re.compile(r"(\w+_cache|l2)\.").match
    names = {key: key.partition(".")[2] if is_cache(key) else key for key in KEYS}
    assert [key for key, name in names.items() if f"`{key}`" not in text and f"`{name}`" not in text] == []
