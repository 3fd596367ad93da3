"""A timeline in the terminal, as a page and as a trace."""

import dataclasses
import functools
import html
import json

import numpy as np
import pytest

from tests.report.test_perfetto import BEGIN, COUNTER, END, fields, repeated_fields
from tests.support.pages import HOSTILE, SHOWN_HOSTILE
from tests.support.system import MIB, small
from wavelane.profiles.schedule import Schedule, Span
from wavelane.report.html import schedule_page


@functools.cache
def measured(name="uploads"):
    gpu, kernels = small()
    managed = gpu.upload(np.zeros(MIB, np.int32), memory="managed")
    with gpu.timeline() as timeline:
        copy = gpu.queue(name=name).copy(gpu.alloc(MIB, np.uint8), np.zeros(MIB, np.uint8))
        gpu.queue(name="work").launch(kernels["walk"], 1, 1, [managed, MIB // 2, 2, managed], after=copy)
    return timeline


def test_the_text_has_each_operation_the_faults_and_the_energy():
    title, copy, launch, faults, power = str(measured()).splitlines()
    assert title.startswith("2 operations in 2 queues on Radeon RX Vega 64")
    assert copy.split()[:4] == ["uploads", "copy", "1.00", "MiB"]
    assert launch.rindex("█") > copy.rindex("█")
    assert faults.startswith("2 page faults with 0 evictions")
    assert "(estimates)" in power


def test_the_trace_has_a_track_for_each_queue_and_counts_nanoseconds(tmp_path):
    (timeline := measured()).save_trace(tmp_path / "trace")
    packets = list(map(fields, repeated_fields((tmp_path / "trace").read_bytes())[1]))
    tracks = {
        each[1]: each[2].decode() for each in (fields(packet[60]) for packet in packets if 60 in packet)
    }
    events = [(packet[8], fields(packet[11])) for packet in packets if 11 in packet]

    def on(track):
        return [(time, event[9]) for time, event in events if tracks[event[11]] == track]

    launch = timeline.operations[1]
    assert on("work") == [(round(launch.start * 1e9), BEGIN), (round(launch.end * 1e9), END)]
    assert [kind for _, kind in on("page faults")] == [BEGIN, END] * 2
    assert on("clock, MHz") == on("power, W (estimate)") == [(0, COUNTER)]


def test_a_queue_s_name_stays_text(tmp_path):
    measured(HOSTILE).save_html(tmp_path / "page.html")
    measured(HOSTILE).save_trace(tmp_path / "trace")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert "<img" not in page
    assert SHOWN_HOSTILE in html.unescape(page)
    assert "fault at 0x" in page


@pytest.mark.parametrize("count", [0, 100_000])
def test_the_page_stays_small_whatever_the_number_of_operations(count):
    spans = tuple(
        Span(f"q{index % 4}", "launch", "k", index * 1e-6, (index + 1) * 1e-6) for index in range(count)
    )
    schedule = dataclasses.replace(
        measured().schedule, spans=spans, seconds=count * 1e-6, faults=(), power=()
    )
    assert len(schedule_page(schedule)) < 600_000


def test_it_goes_through_json_unchanged():
    stored = json.loads(json.dumps(measured().to_dict()))
    assert (stored["format"], Schedule.from_dict(stored)) == (1, measured().schedule)
