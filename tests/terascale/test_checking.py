"""The checker on hd6970."""

import numpy as np
import pytest

import wavelane as wl


@pytest.mark.parametrize(
    ("body", "kind"),
    [
        ("shared[i] = i; out[i] = shared[127 - i];", "lds-race"),
        ("out[i % 64] = i;", "global-race"),
        ("out[i + 1] = i;", "out-of-bounds"),
        ("if (i < 64) shared[i] = i; barrier(CLK_LOCAL_MEM_FENCE); out[i] = shared[i];", "uninitialized"),
    ],
)
def test_a_planted_bug_is_found_on_its_line(compiled, body, kind):
    kernel = compiled(
        f"kernel void k(global int* out) {{ local int shared[128]; int i = get_local_id(0);\n{body} }}"
    )
    findings = kernel.check(1, 128, [np.zeros(128, np.int32)]).findings
    assert kind in {finding.kind for finding in findings}
    assert all("source.cl:2" in str(finding) for finding in findings)


def test_a_private_array_is_beyond_it(compiled):
    kernel = compiled("kernel void k(global int* p) { int own[4] = {0}; own[p[0]] = 1; p[0] = own[p[1]]; }")
    with pytest.raises(wl.Unsupported, match="private array"):
        kernel.check(1, 1, [np.zeros(2, np.int32)])


def test_it_says_that_it_cannot_see_stale_reads(compiled):
    kernel = compiled("kernel void k(global int* p, int n) { p[n] = 1; p[2] = p[1]; }")
    (warning,) = kernel.check(1, 1, [np.zeros(3, np.int32), 0]).warnings
    assert "stale" in warning
