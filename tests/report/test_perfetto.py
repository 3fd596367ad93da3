"""Field numbers are those of Perfetto's perfetto_trace.proto."""

import collections
import dataclasses
import functools
import math
from typing import NamedTuple

import numpy as np
import pytest

import wavelane as wl
from tests.support.timed_kernels import CLASHING_LINE, SOURCE
from wavelane.profiles.timeline import EVENT
from wavelane.report.perfetto import trace_file

BEGIN, END, COUNTER = 1, 2, 4


@functools.cache
def profiled(chip="vega64", cycles=None):
    kernel = wl.Gpu(chip, overrides={"cus": 4}).compile(source=SOURCE, language="opencl")["clashing"]
    return kernel.profile(4, 128, [np.zeros(512, np.int32)], trace_cus=range(4), trace_cycles=cycles)


def varint(stream):
    value = 0
    for index, byte in enumerate(stream):
        value |= (byte & 127) << 7 * index
        if byte < 128:
            return value
    return None


def repeated_fields(data):
    stream, found = iter(data), collections.defaultdict(list)
    while (key := varint(stream)) is not None:
        value = 8 if key & 7 == 1 else varint(stream)
        found[key >> 3].append(bytes(next(stream) for _ in range(value)) if key & 7 else value)
    return found


def fields(data):
    return {number: values[-1] for number, values in repeated_fields(data).items()}


class Slice(NamedTuple):
    track: str
    name: str
    start: int
    end: int
    arguments: dict


class Trace:
    """Read as Perfetto does: in the order of time, and of the file where that is the same."""

    def __init__(self, profile):
        first, *packets = map(fields, repeated_fields(trace_file(profile, profile.timeline))[1])
        assert first[13] == 1  # clears the incremental state
        self._interned = {
            table: {each[1]: each[2].decode() for each in map(fields, entries)}
            for table, entries in repeated_fields(first[12]).items()
        }
        self._tracks = {each[1]: each for each in (fields(packet[60]) for packet in packets if 60 in packet)}
        self.slices, self.counters, self._open = [], collections.defaultdict(list), {}
        for packet in sorted((packet for packet in packets if 11 in packet), key=lambda packet: packet[8]):
            assert (packet[10], packet[13]) == (first[10], 2)
            self._read(packet[8], packet[11])
        assert not self._open

    def _path(self, uuid):
        track = self._tracks[uuid]
        return (f"{self._path(track[5])}/" if 5 in track else "") + track[2].decode()

    def _read(self, time, data):
        event = fields(data)
        kind, track = event[9], event[11]
        if kind == COUNTER:
            assert 8 in self._tracks[track]
            self.counters[self._path(track)].append(event[30] if 30 in event else np.frombuffer(event[44])[0])
        elif kind == END:
            self.slices.append(self._open.pop(track)._replace(end=time))
        else:
            assert kind == BEGIN
            assert track not in self._open
            arguments = {
                self._interned[3][each[1]]: self._interned[29][each[17]]
                if 17 in each
                else each.get(3, each.get(7))
                for each in map(fields, repeated_fields(data)[4])
            }
            name = event[23].decode() if 23 in event else self._interned[2][event[10]]
            self._open[track] = Slice(self._path(track), name, time, time, arguments)


@pytest.mark.parametrize("chip", ["vega64", "rx9070xt"])
def test_the_slices_add_up_to_the_profile(chip):
    profile = profiled(chip)
    trace = Trace(profile)
    of_waves = [each for each in trace.slices if "slot" in each.track]
    assert sum(each.arguments["cycles"] for each in of_waves) == profile.wave_cycles
    assert (
        sum(each.arguments["cycles"] for each in of_waves if each.name == "fetch") == profile.stalls["fetch"]
    )
    picoseconds = 1e6 / profile.clock_mhz
    assert all(abs(each.end - each.start - each.arguments["cycles"] * picoseconds) <= 1 for each in of_waves)
    assert max(each.end for each in of_waves) == pytest.approx(profile.kernel_seconds * 1e12, abs=1)

    of_lds = [each for each in trace.slices if each.track.endswith("/LDS")]
    assert len(of_lds) == profile.counters["SQ_INSTS_LDS"]
    texts = {each.pc: each.text for each in profile.by_instruction}
    assert all(texts[each.arguments["pc"]] == each.arguments["instruction"] for each in of_lds)
    assert all(each.name.startswith("ds_") for each in of_lds)
    assert of_lds[-1].arguments["source"].endswith(f":{CLASHING_LINE}")
    assert "CU 0/SIMD 0 vector ALU" in {each.track for each in trace.slices}

    resident = trace.counters["CU 0/resident waves"]
    assert (max(resident), resident[-1]) == (profile.by_cu[0].waves, 0)
    over_time = profile.occupancy_over_time
    steps = math.ceil(profile.cycles / over_time.cycles_per_step)
    assert trace.counters["waves per SIMD, whole chip"] == list(over_time.waves_per_simd[:steps])


def test_a_window_holds_nothing_else():
    profile = profiled(cycles=(1000, 1500))
    slices, picoseconds = Trace(profile).slices, 1e6 / profile.clock_mhz
    assert len(slices) > 1
    assert min(each.start for each in slices) == round(1000 * picoseconds)
    assert max(each.end for each in slices) == round(1500 * picoseconds)


def test_overlapping_uses_of_a_pipe_keep_their_lengths():
    profile, starts, ends = profiled(), [0, 1, 2, 20], [10, 3, 21, 22]
    events = np.zeros(4, EVENT)
    events["pc"], events["what"] = profile.by_instruction[0].pc, profile.timeline.names.index("LDS")
    events["start"], events["end"] = starts, ends
    timeline = dataclasses.replace(profile.timeline, events=events)
    trace = Trace(dataclasses.replace(profile, timeline=timeline, clock_mhz=1e6))
    spans = sorted((each.start, each.end) for each in trace.slices if each.track == "CU 0/LDS")
    assert spans == list(zip(starts, ends, strict=True))


def test_names_stay_text():
    profile = dataclasses.replace(profiled(cycles=(1000, 1500)), kernel="<b>\x1b\udcff")
    assert any(each.name.startswith(r"<b>\x1b\udcff on vega64") for each in Trace(profile).slices)


def test_a_saved_profile_has_no_trace(tmp_path):
    profiled().save(tmp_path / "saved.json")
    with pytest.raises(wl.InputError, match="no timeline"):
        wl.Profile.load(tmp_path / "saved.json").save_trace(tmp_path / "trace")


def test_perfettos_own_definitions_know_every_field():
    protos = pytest.importorskip(
        "perfetto.protos.perfetto.trace.perfetto_trace_pb2", reason="needs the package perfetto"
    )
    profile = profiled()
    trace = protos.Trace.FromString(trace_file(profile, profile.timeline))
    size = trace.ByteSize()
    trace.DiscardUnknownFields()
    assert trace.ByteSize() == size
    tables = trace.packet[0].interned_data
    names = {each.iid: each.name for each in tables.event_names}
    texts = {each.iid: each.str.decode() for each in tables.debug_annotation_string_values}
    begins = [
        each.track_event
        for each in trace.packet
        if each.track_event.type == protos.TrackEvent.TYPE_SLICE_BEGIN
    ]
    assert len(begins) == len(profile.timeline.events) + 1
    read = next(each for each in begins if names.get(each.name_iid) == "ds_read_b32")
    assert texts[read.debug_annotations[0].string_value_iid].startswith("ds_read_b32 v")
    group = next(each.track_descriptor for each in trace.packet if each.track_descriptor.name == "CU 0")
    assert group.child_ordering == protos.TrackDescriptor.EXPLICIT
