import contextlib
import copy
import dataclasses
import json
import os
import random
from pathlib import Path

import pytest

import wavelane as wl
from tests.support.command_line import wavelane
from tests.support.timed_kernels import (
    CLASHING_LINE,
    SHAPE,
    SOURCE,
    code_object,
    profile_command,
    source_file,
)

MUTATIONS = int(os.environ.get("WAVELANE_PROFILE_MUTATIONS", "150"))
ODD_VALUES = [
    0,
    -1,
    1e-320,
    1e308,
    10**400,
    10**29,
    True,
    None,
    "",
    "nan",
    "\ud800\x1b",
    [],
    {},
    [0],
    {"": 0},
]


@pytest.fixture(scope="module")
def document(tmp_path_factory):
    with contextlib.chdir(tmp_path_factory.mktemp("saved")):
        return profile_command("--what-if", "--json").succeeded().json


def saved(document, name="saved.json", **changes):
    Path(name).write_text(json.dumps(document | changes))
    return name


def compare(*words):
    return wavelane("compare", *words, *SHAPE)


def figure(comparison, name):
    [values] = [each["values"] for each in comparison["figures"] if each["name"] == name]
    return values


def test_kernels_side_by_side_with_the_cause_of_the_difference():
    words = (source_file(), "--gpu", "vega64", "--kernel", "clashing", "--kernel", "spread")
    comparison = compare(*words, "--json").succeeded().json
    slow, fast = comparison["entries"]
    assert (slow["label"], fast["label"], slow["bottleneck"]) == ("clashing", "spread", "bank conflicts")
    assert fast["speed"] == slow["seconds"] / fast["seconds"] > 2
    # Each of 16 waves makes 65 accesses, in two halves whose 32 lanes all want one bank.
    assert figure(comparison, "bank conflict cycles") == [16 * 65 * 2 * 31, 0]
    assert "bank conflict cycles" in [each["name"] for each in comparison["changes"][:3]]
    text = compare(*words, "--html", "page.html").succeeded().out
    assert f"spread is {fast['speed']:.2f}x as fast as clashing. What changed the most:" in text
    assert "clashing" in Path("page.html").read_text("utf-8")


def test_waits_of_different_generations_are_compared_like_with_like():
    chips = ("--gpu", "vega64", "--gpu", "rx9070xt")
    comparison = compare(source_file(), "--kernel", "clashing", *chips, "--json").succeeded().json
    assert [each["label"] for each in comparison["entries"]] == ["vega64", "rx9070xt"]
    for name in ("vector memory wait", "scalar memory wait", "LDS wait"):
        assert min(figure(comparison, name)) > 0
    shares = [each["values"] for each in comparison["figures"] if each["section"] == "waves' time"]
    assert list(map(sum, zip(*shares, strict=True))) == pytest.approx([1, 1])
    assert "cnt" not in json.dumps(comparison["figures"])


def test_a_line_is_found_again_after_it_was_moved_and_edited(document):
    source_file("fixed.cl", "\n\n" + SOURCE.replace("id * 32]", "id]").replace("BANKS(32)", "BANKS(1)"))
    comparison = compare(
        saved(document), "fixed.cl", "--gpu", "vega64", "--kernel", "clashing", "--json"
    ).json
    assert [each["label"] for each in comparison["entries"]] == ["saved.json", "fixed.cl"]
    line = next(each for each in comparison["changes"] if each["place"])
    assert line["place"]["line"] == CLASHING_LINE + 2
    assert line["after"] < line["before"] / 2


def test_each_entry_starts_from_the_same_inputs_and_cold_caches():
    twice = ("--kernel", "once", "--kernel", "once")  # it traps on its own output
    outcome = compare(source_file(), "--gpu", "vega64", *twice, "--fail-above", "0").succeeded()
    assert "once #2 takes as long as once #1. Nothing changed much." in outcome.out


@pytest.mark.parametrize(("limit", "status"), [("9.9", 1), ("10", 0), ("10.1%", 0), ("0", 1)])
def test_a_slowdown_past_the_limit_fails(document, limit, status):
    files = [saved(document, f"{time}.json", seconds=time * 1e-6) for time in (100, 50, 110)]
    outcome = wavelane("compare", *files, "--fail-above", limit, "--json")
    assert (outcome.status, outcome.json["too_slow"]) == (status, ["110.json"] * status)
    assert ("110.json is 10% slower than 100.json" in outcome.err) == bool(status)


@pytest.mark.parametrize(
    ("words", "phrase"),
    [
        (["saved.json"], "at least two"),
        (["banks.cl", "--gpu", "vega64"], "at least two"),
        (["saved.json", "saved.json", "--gpu", "mi300x"], "not run again"),
        (["saved.json", "saved.json", "--fail-above", "nan"], "--fail-above takes a percentage"),
        (["saved.json", "saved.json", "--fail-above", "-1"], "--fail-above takes a percentage"),
        (["saved.json", "saved.json", "--html", "saved.json"], "would overwrite saved.json"),
        (["saved.json", "missing.json"], "missing.json"),
        (["saved.json", "newer.json"], "newer.json: a profile of format 2"),
        (["saved.json", "damaged.json"], "damaged.json: a damaged profile: cycles"),
        (
            ["old.hsaco", "--kernel", "wild", "--gpu", "vega64", "--gpu", "mi210", *SHAPE],
            "old.hsaco on mi210: ",
        ),
    ],
)
def test_refusals(document, words, phrase):
    source_file()
    saved(document)
    saved(document, "newer.json", format=2)
    saved(document, "damaged.json", cycles=-5)
    Path("old.hsaco").write_bytes(code_object())
    wavelane("compare", *words).assert_refused(phrase)


def test_a_fault_names_its_entry():
    outcome = compare(source_file(), "--gpu", "vega64", "--kernel", "once", "--kernel", "wild")
    assert outcome.status == 1
    assert "banks.cl on vega64: wild wrote" in outcome.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_profile_as_windows_saves_it(document, encoding):
    Path("windows.json").write_text(json.dumps(document, indent=2), encoding, newline="\r\n")
    assert wl.Profile.load("windows.json").to_dict() == document


def test_the_python_form(document):
    first = wl.Profile.load(saved(document))
    second = dataclasses.replace(first, seconds=first.seconds * 4, gpu="other")
    assert "other takes 4.00x as long as vega64" in str(wl.compare([first, second]))
    assert r"[b]\x1b is 4.00x as fast as old" in str(wl.compare([second, first], ["old", "[b]\x1b"]))
    for arguments in ([[first]], [first], [[first, "saved.json"]], [[first, second], ["one"]]):
        with pytest.raises(wl.InputError):
            wl.compare(*arguments)


def mutate(document, chance):
    """Replaces or removes one value, at any depth."""
    key = chance.choice(list(document) if isinstance(document, dict) else range(len(document)))
    if isinstance(document[key], dict | list) and document[key] and chance.random() < 0.85:
        mutate(document[key], chance)
    elif chance.random() < 0.15:
        del document[key]
    else:
        document[key] = chance.choice(ODD_VALUES)


def test_a_damaged_profile_is_refused_or_shown(document):
    short = document | {"by_instruction": document["by_instruction"][:12]}
    sound, chance, shown = wl.Profile.load(saved(short)), random.Random(0), 0
    for _ in range(MUTATIONS):
        damaged = copy.deepcopy(short)
        mutate(damaged, chance)
        try:
            profile = wl.Profile.load(saved(damaged))
        except wl.Error:
            continue
        shown += 1
        for result in (profile, wl.compare([sound, profile]), wl.compare([profile, sound])):
            assert b"\x1b" not in str(result).encode()
            json.dumps(result.to_dict(), allow_nan=False)
    assert 0 < shown < MUTATIONS
