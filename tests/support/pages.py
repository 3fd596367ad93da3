"""Profiles for the tests of the HTML pages: a real one, and hostile and huge ones that are made from it."""

import base64
import dataclasses
import functools
from pathlib import Path

import numpy as np

from tests.support.profiles import small_gpu
from wavelane.profiles.parts import InstructionProfile, Place, Problem
from wavelane.profiles.timeline import EVENT

_MARKUP = "</script></title><img src=//localhost/x onerror=alert(1)><!--\"'&amp;{{7*7}}"
HOSTILE = _MARKUP + "\u2028\ud800\u202e\x1b[2J"
SHOWN_HOSTILE = _MARKUP + r"\u2028\ud800\u202e\x1b[2J"
TRANSPOSE = Path(__file__).parents[2] / "examples" / "transpose.hip"


@functools.cache
def transpose_profile():
    """Three groups on two CUs. Without padding, reading a column of the tile conflicts."""
    kernel = small_gpu("gfx942").compile(TRANSPOSE, options=["-DPADDING=0"])["transpose"]
    arrays = [np.zeros((32, 96), np.float32) for _ in range(2)]
    return kernel.profile((3, 1), (32, 8), [*arrays, 32, 96], trace_cus=[0, 1], what_if=True)


def hostile(text):
    """With `text` wherever a user's words can appear."""
    profile, place = transpose_profile(), Place(text.replace("/", "|"), 1)
    rows = tuple(dataclasses.replace(each, text=text, place=place) for each in profile.by_instruction)
    return dataclasses.replace(
        profile,
        kernel=text,
        gpu=text,
        warnings=[text],
        chip=dataclasses.replace(profile.chip, title=text, overrides={text: text}),
        by_instruction=rows,
        sources={place.file: (text,)},
        counters={**profile.counters, text: 1},
        problems=(Problem(text, text, 1, rows[0].pc, place),),
        what_if=(dataclasses.replace(profile.what_if[0], change=text, places=(place,)),),
    )


def huge(instructions, events):
    """Of noise, which deflates worse than any real launch. Each instruction has a source line to itself."""
    profile, random = transpose_profile(), np.random.default_rng(5)
    texts = [base64.b64encode(random.bytes(45)).decode() for _ in range(2 * instructions)]
    counts = random.integers(1, 10**7, (instructions, 9)).tolist()
    rows = tuple(
        InstructionProfile(
            4 * index,
            texts[index],
            "vector ALU",
            Place("huge.hip", index + 1),
            *numbers,
            cycles={"issuing": issuing},
            waited_for=(),
        )
        for index, (*numbers, issuing) in enumerate(counts)
    )
    trace = np.zeros(events, EVENT)
    highs = {"wave": 10**5, "simd": 4, "slot": 8, "pc": instructions, "what": 7, "end": 60}
    for name, high in highs.items():
        trace[name] = random.integers(0, high, events)
    trace["pc"] *= 4
    trace["start"] = np.arange(events)
    trace["end"] += trace["start"] + 1
    return dataclasses.replace(
        profile,
        instructions=sum(each.issues for each in rows),
        wave_cycles=sum(each.total_cycles for each in rows),
        by_instruction=rows,
        sources={"huge.hip": tuple(texts[instructions:])},
        problems=(Problem("noise", "there is nothing to see", 1),),
        what_if=(),
        timeline=dataclasses.replace(profile.timeline, events=trace, cus=(0,), end=events, is_cut_short=True),
    )
