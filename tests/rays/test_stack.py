"""The traversal stack in the LDS, as AMD's and Mesa's shaders use it."""

import numpy as np
import pytest

from tests.support.assembly import one_wave

NONE, END, SKIP_ALL = 0xFFFF_FFFF, 0xFFFF_FFFE, 0xFFFF_FFF9
LINES = {
    "rdna3": "ds_bvh_stack_rtn_b32 v0, v2, v3, v[4:7]",
    "four": "ds_bvh_stack_push4_pop1_rtn_b32 v0, v2, v3, v[4:7] offset:8",
    "eight": "ds_bvh_stack_push8_pop1_rtn_b32 v0, v2, v3, v[4:11] offset:520",  # with primitive ranges
    "pairs": "ds_bvh_stack_push8_pop2_rtn_b64 v[0:1], v2, v3, v[4:11] offset:264",
}


def run(name, *steps):
    """Each step is the last visited node and some children. The stack has eight entries."""
    target, shift = ("gfx1100", 18) if name == "rdna3" else ("gfx1201", 15)
    results, pointers = [], []
    with one_wave(target, "\n".join([LINES[name]] * len(steps)), group_segment_fixed_size=1024) as wave:
        wave.vgprs[2] = np.arange(32) << shift
        for last, *children in steps:
            wave.vgprs[3:12] = np.uint32([last, *children, *[NONE] * 8][:9])[:, None]
            wave.step()
            assert (wave.vgprs[0] == wave.vgprs[0, 0]).all()
            results.append(wave.vgprs[:2, 0].tolist() if name == "pairs" else int(wave.vgprs[0, 0]))
            pointers.append(int(wave.vgprs[2, 0]))
    return results, pointers


@pytest.mark.parametrize("name", ["rdna3", "four", "eight"])
def test_the_nearest_child_comes_first_and_the_stack_ends(name):
    assert run(name, [NONE, 13, 21, NONE, 29], [NONE, 37, 45], *[[NONE]] * 4)[0] == [13, 37, 45, 21, 29, END]


@pytest.mark.parametrize("name", ["rdna3", "four", "eight"])
def test_walking_back_pushes_only_the_later_children(name):
    assert run(name, [21, 13, 21, 29, 37], [NONE], [NONE])[0] == [29, 37, END]


@pytest.mark.parametrize(("name", "kept"), [("rdna3", 8), ("four", 7)])
def test_an_entry_that_was_overwritten_is_no_node(name, kept):
    nodes = (8 * np.arange(16) + 5).reshape(4, 4)
    results, _ = run(name, *([NONE, *row] for row in nodes), *[[NONE]] * 9)
    assert results[4:][: kept + 1] == [*nodes[::-1, 1:].ravel()[:kept], NONE]


def test_rdna4_tells_when_it_is_back_from_an_instance():
    results, pointers = run("eight", [NONE, 14, 21], [NONE, 29, 37], [NONE], [NONE])
    assert (results, [each >> 31 for each in pointers]) == ([14, 29, 37, 21], [0, 0, 0, 1])


def test_markers_and_primitive_ranges():
    within, onward, ended = 0xFFFF_FFF8, 0xFFFF_FFF9, 0xFFFF_FFFB
    steps = [
        [last, *[77] * 7, node]
        for last, node in ((within, 0x13), (onward, 0x13), (ended, 0x13), (NONE, SKIP_ALL))
    ]
    assert run("eight", *steps)[0] == [0x18, 0x20, END, END]


def test_popping_two():
    assert run("pairs", [NONE, 13, 21, 33, 45, 54], *[[NONE]] * 3)[0] == [
        [21, 13],
        [32, 33],
        [45, NONE],
        [54, NONE],
    ]
