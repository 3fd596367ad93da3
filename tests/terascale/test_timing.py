"""The SIMD engine in the cycle model, and what a profile says of slots."""

import numpy as np
import pytest

from tests.terascale.encoding import Clause, Slot, W, X, Y, data, kernel_of

ADD_INT = 0x34
ONE_SLOT = [Slot(ADD_INT, X, (data(X), data(Y)))]
FOUR_SLOTS = [Slot(ADD_INT, channel, (data(channel), data(W))) for channel in range(4)]


def profile_of(program, waves):
    kernel, values = kernel_of(program), np.zeros((64 * waves, 4), np.uint32)
    kernel.profile(1, len(values), [values])
    return kernel.profile(1, len(values), [values])


@pytest.mark.parametrize("bundle", [ONE_SLOT, FOUR_SLOTS], ids=len)
@pytest.mark.parametrize(("waves", "cycles"), [(1, 8), (2, 8), (4, 16)])
def test_a_bundle_takes_four_cycles_and_two_waves_alternate(bundle, waves, cycles):
    short, long = (profile_of([Clause([bundle] * count)], waves).cycles for count in (10, 30))
    assert (long - short) / 20 == pytest.approx(cycles, rel=0.1)


def test_a_clause_switch_costs_a_lone_wave_about_40_cycles():
    whole, split = (profile_of([Clause([ONE_SLOT] * (20 // count))] * count, 1).cycles for count in (1, 10))
    assert (split - whole) / 9 == pytest.approx(40, rel=0.2)


def test_a_profile_names_what_left_the_slots_empty():
    other = [Slot(ADD_INT, W, (data(W), 1))]
    profile = profile_of([Clause([FOUR_SLOTS, ONE_SLOT, ONE_SLOT, other])], 1)
    bundles = [each.bundle for each in profile.by_instruction if each.bundle][-4:]
    assert [(each.filled, each.cause, each.awaited) for each in bundles] == [
        (4, "", ()),
        (1, "dependency", ("T3.X",)),
        (1, "scheduling", ()),
        (1, "end of clause", ()),
    ]
    assert profile.slots_filled == pytest.approx((1 + 1 + 7) / 6)  # with two bundles for the address


def test_a_dependent_chain_is_blamed_on_its_empty_slots(compiled):
    kernel = compiled("""kernel void k(global float* p, float a) { float x = p[0];
      _Pragma("unroll") for (int n = 0; n < 500; n++) x = mad(x, a, x); p[get_global_id(0)] = x; }""")
    profile = kernel.profile(96, 256, [np.zeros(96 * 256, np.float32), 0.0])
    assert profile.problems[0].name == "empty slots"
    assert profile.empty_slots["dependency"] > 0.95
