"""The Python examples in the README and the manual run."""

import re
from pathlib import Path

import pytest

from wavelane.chips.schema import KEYS

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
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
