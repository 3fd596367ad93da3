"""What can be told of the pages without a browser."""

import base64
import dataclasses
import json
import zlib
from html.parser import HTMLParser

import pytest

import wavelane as wl
from tests.support.pages import HOSTILE, SHOWN_HOSTILE, hostile, huge, transpose_profile
from tests.support.profiles import small_kernel
from wavelane.profiles.comparison import compare
from wavelane.profiles.parts import Arithmetic, MemoryLevel
from wavelane.report.html import comparison_page, notebook_view, profile_page
from wavelane.report.html.roofline import roofline


class Parsed(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(markup)
        self.text = " ".join("".join(self.texts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        if self.lasttag not in ("script", "style"):
            self.texts.append(data)


def page_of(profile):
    return profile_page(profile, profile.timeline)


def notebook_of(profile):
    return notebook_view(profile, profile.timeline)


def comparison_of(profile):
    return comparison_page(compare([profile, dataclasses.replace(profile, seconds=2 * profile.seconds)]))


def code_data(page):
    packed = page.partition('id="code-data">')[2].partition("<")[0]
    return json.loads(zlib.decompress(base64.b64decode(packed)))


@pytest.mark.parametrize("draw", [page_of, notebook_of, comparison_of])
def test_hostile_text_adds_no_markup(draw):
    markup = draw(hostile(HOSTILE))
    parsed, harmless = Parsed(markup.encode().decode()), Parsed(draw(hostile("harmless")))
    assert parsed.tags == harmless.tags
    assert [name for name, _ in parsed.attributes] == [name for name, _ in harmless.attributes]
    assert SHOWN_HOSTILE in parsed.text
    assert not {"\u202e", "\x1b", "\u2028"} & set(markup)


def test_a_notebook_gets_the_summary_without_scripts_styles_or_ids():
    profile = transpose_profile()
    parsed = Parsed(profile._repr_html_())
    assert not {"script", "style", "link"} & set(parsed.tags)
    assert not {"id", "class"} & {name for name, _ in parsed.attributes}
    assert dict(parsed.attributes)["sandbox"] == "allow-scripts"
    assert profile.problems[0].sentence in parsed.text
    assert profile.occupancy.summary in parsed.text


def test_what_does_not_fit_is_cut_down_to_the_costliest():
    profile = huge(instructions=4_000, events=200_000)
    view = notebook_of(profile)
    kept = code_data(dict(Parsed(view).attributes)["srcdoc"])["columns"]["pc"]
    by_cost = sorted(profile.by_instruction, key=lambda each: -each.total_cycles)
    assert len(view.encode()) < 1_000_000
    assert 100 < len(kept) < len(by_cost)
    assert kept == sorted(each.pc for each in by_cost[: len(kept)])


def test_long_texts_are_cut():
    profile = dataclasses.replace(hostile("x" * 1_000_000), warnings=["warning"] * 100_000)
    assert len(page_of(profile)) < 300_000


def test_folders_are_left_out_of_the_page():
    profile = transpose_profile()
    (path,) = profile.sources
    page = page_of(profile)
    assert path not in page
    assert [file["name"] for file in code_data(page)["files"].values()] == ["transpose.hip"]


def test_a_saved_profile_has_a_page_without_a_timeline(tmp_path):
    transpose_profile().save(tmp_path / "profile.json")
    wl.Profile.load(tmp_path / "profile.json").save_html(tmp_path / "page.html")
    assert "There is no timeline" in Parsed((tmp_path / "page.html").read_text(encoding="utf-8")).text


@pytest.mark.parametrize(
    ("dram_bytes", "intensity", "roof"), [(4000, 0.5, "DRAM"), (100, 20, None), (0, None, None)]
)
def test_the_roofline_sets_operations_against_bytes(dram_bytes, intensity, roof):
    """2,000 operations in a microsecond, under roofs that meet at ten operations a byte."""
    chart = roofline(
        dataclasses.replace(
            transpose_profile(),
            cycles=750,
            write_back_seconds=250e-9,
            clock_mhz=1000,
            arithmetic=(Arithmetic("FP32", 2000, 1e12), Arithmetic("FP16", 3000, 2e12)),
            memory=(MemoryLevel("DRAM", 1 << 30, 1, dram_bytes // 2, dram_bytes // 2, 0, 0, 1e11),),
        )
    )
    assert (chart.work.name, chart.achieved) == ("FP32", pytest.approx(2e9))
    assert [slope.intensity for slope in chart.slopes] == [intensity]
    assert (chart.lowest_roof and chart.lowest_roof.name) == roof


def test_without_floating_point_the_roofline_counts_lanes():
    """A GCN CU has four SIMDs of sixteen lanes."""
    profile = small_kernel("gfx900", "v_xor_b32 v1, v0, v0\n" * 5).profile(1, 40, [])
    work = roofline(profile).work
    assert work.operations == 5 * 40
    assert work.peak_per_second == pytest.approx(2 * 4 * 16 * profile.clock_mhz * 1e6)


def test_an_empty_kernel_has_a_page():
    assert "no place on a roofline" in page_of(small_kernel("gfx900", "").profile(1, 64, []))
