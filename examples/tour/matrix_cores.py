"""Matrix cores: what one CU of an MI300X computes in a clock, on its lanes and on its matrix cores."""

import numpy as np
from common import HERE, Figure, draw_bars, draw_if_asked, print_table, small_gpu, warm_profile

ITEMS = 512  # two waves on each SIMD
CUS = 304  # of the whole chip; one is simulated

module = small_gpu("mi300x").compile(HERE / "matrix_cores.hip")
per_clock, rows = {}, {}
for name in ("vector_fp32", "matrix_fp32", "matrix_fp16", "matrix_fp8"):
    profile = warm_profile(module[name], 1, ITEMS, [np.zeros((ITEMS, 16), np.float32)])
    operations = max(kind.operations for kind in profile.arithmetic)  # a multiply-add counts as two
    per_clock[name] = operations / profile.cycles
    rows[name] = [f"{per_clock[name]:,.0f}", f"{CUS * operations / profile.kernel_seconds / 1e12:,.0f}"]

print_table(["kernel", "operations a clock", f"TFLOPS on {CUS} CUs"], rows)


def draw(figure: Figure) -> None:
    draw_bars(figure.subplots(), per_clock, "operations a clock, on one CU of an MI300X", "{:,.0f}")


draw_if_asked(draw, height=2.5)
