"""The pages in headless Chromium. Every test also fails on a console error or a request."""

import dataclasses
import re
import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.pages import HOSTILE, SHOWN_HOSTILE, TRANSPOSE, hostile, huge, transpose_profile
from tests.support.profiles import rows
from wavelane.profiles.comparison import compare
from wavelane.profiles.timeline import EVENT
from wavelane.report.html import comparison_page, profile_page

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on the PATH")

# The layout of scripts/painter.js: the margins of the tracks, and the middle of the first.
LEFT, RIGHT, FIRST_TRACK = 168, 14, 37


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])
        yield browser.new_page(viewport={"width": 1280, "height": 800})
        browser.close()


@pytest.fixture
def complaints(tab):
    found = []
    listeners = {
        "console": lambda message: found.append(message.text),
        "pageerror": lambda error: found.append(str(error)),
        "dialog": lambda dialog: (found.append(dialog.message), dialog.dismiss()),
        "request": lambda request: request.url.endswith("/page.html") or found.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield found
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert not found


@pytest.fixture
def show(tab, complaints, tmp_path):
    def show(markup):
        path = tmp_path / "page.html"
        path.write_text(markup, encoding="utf-8")
        tab.goto(path.as_uri())
        return tab

    return show


@pytest.fixture
def show_profile(show):
    def show_profile(profile):
        page = show(profile_page(profile, profile.timeline))
        page.wait_for_selector("body.ready")
        return page

    return show_profile


def line_with(text):
    lines = TRANSPOSE.read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if text in line)


def chosen(page, pane):
    return page.locator(f"#{pane} .row.chosen")


def with_events(*events, end=1000):
    """Each is a dict of the fields that are not zero."""
    profile, table = transpose_profile(), np.zeros(len(events), EVENT)
    for row, event in zip(table, events, strict=True):
        for name, value in event.items():
            row[name] = profile.timeline.names.index(value) if name == "what" else value
    return dataclasses.replace(profile, timeline=dataclasses.replace(profile.timeline, events=table, end=end))


def point_at(page, share):
    """Moves the pointer so far along the first track."""
    canvas = page.locator("#timeline-canvas")
    canvas.scroll_into_view_if_needed()
    box = canvas.bounding_box()
    point = box["x"] + LEFT + share * (box["width"] - LEFT - RIGHT), box["y"] + FIRST_TRACK
    page.mouse.move(*point)
    return point


def painted_at(page, share):
    return page.locator("#timeline-canvas").evaluate(
        f"""async (canvas) => {{
            await new Promise(requestAnimationFrame);
            const left = {LEFT} + {share} * (canvas.width - {LEFT + RIGHT});
            const [red, green, blue] = canvas.getContext("2d").getImageData(left, {FIRST_TRACK}, 1, 1).data;
            return `rgb(${{red}}, ${{green}}, ${{blue}})`;
        }}"""
    )


def test_links_lead_between_the_summary_the_source_and_the_instructions(show_profile):
    profile = transpose_profile()
    page, (load,), (read,) = show_profile(profile), rows(profile, "global_load"), rows(profile, "ds_read")
    page.locator(".hottest a", has_text=f"transpose.hip:{line_with('= in[')}").click()
    expect(chosen(page, "source")).to_contain_text("= in[")
    expect(chosen(page, "isa")).to_contain_text(load.text)
    expect(chosen(page, "isa")).to_be_in_viewport()

    page.locator("#details .links a").first.click()
    expect(chosen(page, "isa")).to_contain_text("s_waitcnt vmcnt")
    expect(page.locator("#isa .row.cause")).to_contain_text(load.text)
    chosen(page, "isa").locator("a").click()
    expect(chosen(page, "isa")).to_contain_text(load.text)
    page.go_back()
    expect(chosen(page, "isa")).to_contain_text("s_waitcnt vmcnt")

    page.locator("#source .row", has_text="__syncthreads").click()
    expect(page.locator("#isa .row.related", has_text="s_barrier")).to_be_visible()
    scroll = "(list, share) => list.scrollTop = share * list.scrollHeight"
    page.locator("#isa .scroller").evaluate(
        scroll, profile.by_instruction.index(read) / len(profile.by_instruction)
    )
    page.locator("#isa .row", has_text=read.text).click()
    expect(chosen(page, "source")).to_contain_text("= tile[x][y]")
    # Twelve waves read four times. Each half of a wave takes 32 cycles for one bank, instead of one.
    cells = chosen(page, "isa").locator("> span").all_inner_texts()
    hits, _bar, _share, lanes, conflicts, _lines = cells[3:]
    assert (hits, lanes, conflicts) == ("48", "64", "62")


def test_the_timeline_zooms_and_pans(show_profile):
    page = show_profile(with_events({"what": "barrier", "end": 1000}))
    window = page.locator("#timeline-range")
    expect(window).to_have_text("cycles 0 to 1,000")
    page.click("#zoom-in")
    expect(window).to_have_text("cycles 250 to 750")
    point_at(page, 0.6)
    page.mouse.down()
    point_at(page, 0.4)
    page.mouse.up()
    expect(window).to_have_text("cycles 350 to 850")
    page.keyboard.press("ArrowLeft")
    expect(window).to_have_text("cycles 250 to 750")
    point_at(page, 0)
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    expect(window).to_have_text(re.compile(r"cycles 250 to [3-6]\d\d"))
    page.click("#zoom-all")
    expect(window).to_have_text("cycles 0 to 1,000")


def test_the_timeline_draws_explains_and_opens_each_event(show_profile):
    (load,), (barrier,) = rows(transpose_profile(), "global_load"), rows(transpose_profile(), "s_barrier")
    half = 5_000_000_000
    page = show_profile(
        with_events(
            {"what": "barrier", "pc": barrier.pc, "wave": 70_000, "end": half},
            {"what": "fetch", "pc": load.pc, "cu": 1, "end": 2 * half},
            {"what": "issuing", "pc": load.pc, "wave": 3, "start": half, "end": 2 * half},
            end=2 * half,
        )
    )

    def expect_legend_colour(reason, share):
        swatch = page.locator("#timeline .legend span", has_text=reason).locator("i")
        expect(swatch).to_have_css("background-color", painted_at(page, share))

    point_at(page, 0.45)
    expect(page.locator("#tooltip")).to_contain_text("barrier: 5,000,000,000 cycles from 0")
    expect(page.locator("#tooltip")).to_contain_text("wave 70000")
    expect_legend_colour("barrier", 0.45)
    expect_legend_colour("issuing", 0.95)
    page.mouse.click(*point_at(page, 0.55))
    expect(chosen(page, "isa")).to_contain_text(load.text)
    page.select_option("#timeline-cu", "1")
    page.click("#theme")
    expect_legend_colour("fetch", 0.45)


def test_the_theme_follows_the_system_until_it_is_switched(show_profile):
    page = show_profile(transpose_profile())

    def is_dark():
        background = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return max(map(int, re.findall(r"\d+", background))) < 128

    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.emulate_media(color_scheme="light")
    assert not is_dark()
    page.click("#theme")
    assert is_dark()


def test_the_chip_is_shaded_by_the_chosen_load(show_profile):
    profile = transpose_profile()
    first = dataclasses.replace(profile.by_cu[0], occupied=0.5, lds_busy=0.1)
    page = show_profile(dataclasses.replace(profile, by_cu=(first, dataclasses.replace(first, lds_busy=0.9))))

    def shades():
        return page.locator(".dies .cu").evaluate_all("all => all.map(cu => getComputedStyle(cu).background)")

    assert len(set(shades())) == 1
    page.click("#chip button:text-is('LDS')")
    plain = set(shades())
    page.check("#chip-stretch")
    assert len(plain) == 2
    assert not plain & set(shades())
    expect(page.locator(".ramp")).to_contain_text("10.0% 90.0%")


def test_hostile_text_stays_text(show_profile):
    page = show_profile(hostile(HOSTILE))
    for selector in ("h1", ".verdict", "#source .row.chosen", "#isa .row.chosen", "#details", ".counters"):
        expect(page.locator(selector)).to_contain_text(SHOWN_HOSTILE)
    point_at(page, 0.01)
    expect(page.locator("#tooltip")).to_contain_text(SHOWN_HOSTILE)
    assert page.title().startswith(SHOWN_HOSTILE)
    assert page.locator("img").count() == 0


def test_the_policy_refuses_other_scripts_and_requests(show_profile, complaints):
    page = show_profile(transpose_profile())
    outcome = page.evaluate(
        """async () => {
            const script = document.createElement("script");
            script.text = "window.ran = true";
            document.body.append(script);
            return [window.ran ?? false, await fetch("data:,text").then(() => true, () => false)];
        }"""
    )
    assert outcome == [False, False]
    assert all("Content Security Policy" in each for each in complaints)
    complaints.clear()


@pytest.mark.parametrize(("has_lines", "notice"), [(False, "no line tables"), (True, "could not be read")])
def test_without_source_the_instructions_stand_alone(show_profile, has_lines, notice):
    profile = dataclasses.replace(transpose_profile(), sources={})
    if not has_lines:
        bare = tuple(dataclasses.replace(each, place=None) for each in profile.by_instruction)
        profile = dataclasses.replace(profile, by_instruction=bare)
    page = show_profile(profile)
    expect(page.locator("#code-notice")).to_contain_text(notice)
    expect(page.locator("#source")).to_be_hidden()
    before = chosen(page, "isa").inner_text()
    page.locator(".hottest a").nth(2).click()
    expect(chosen(page, "isa")).not_to_have_text(before, use_inner_text=True)
    expect(chosen(page, "isa")).to_be_in_viewport()


def test_a_huge_launch_stays_under_five_megabytes_and_says_what_is_missing(show_profile, tmp_path):
    page = show_profile(huge(instructions=12_000, events=300_000))
    assert (tmp_path / "page.html").stat().st_size < 5_000_000
    expect(page.locator("#code-notice")).to_contain_text("costliest of 12,000 instructions")
    expect(page.locator("#timeline-notice")).to_contain_text("cut short at cycle 300,000")
    expect(page.locator("#timeline-notice")).to_contain_text("To stay small")
    assert page.locator(".row").count() < 100


def test_two_profiles_in_a_notebook_work_and_leave_it_alone(show):
    view = transpose_profile()._repr_html_()
    page = show(f"<!doctype html><meta charset=utf-8><h1>A notebook</h1>{view}{view}")
    expect(page.locator("h1")).to_have_css("font-size", "32px")
    page.locator("summary").last.click()
    report = page.frame_locator("iframe").last
    expect(report.locator("body.ready")).to_be_visible()
    report.locator(".hottest a", has_text=f":{line_with('= tile[x][y]')}").click()
    expect(chosen(report, "source")).to_contain_text("= tile[x][y]")
    assert page.url.endswith("page.html")


def test_a_comparison_shows_each_entry_and_what_changed(show):
    first = transpose_profile()
    slower = dataclasses.replace(first, seconds=2.5 * first.seconds)
    page = show(comparison_page(compare([first, slower, first], ["old", HOSTILE, "same"])))
    expect(page.locator(".entry")).to_contain_text(["baseline", "2.50x as long", "+0.0% time"])
    expect(page.locator(".entry").nth(1)).to_contain_text(SHOWN_HOSTILE)
    expect(page.locator(".changes .card")).to_contain_text(["launch overhead", "Nothing changed much"])
    page.click("nav a:text-is('Figures')")
    expect(page.locator("#figures tr", has_text="cycles").first).to_contain_text(f"{first.cycles:,}")
    expect(page.locator("#figures h2")).to_be_in_viewport()
