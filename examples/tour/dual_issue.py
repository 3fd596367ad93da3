"""Dual issue: an RDNA 3 SIMD has a second set of 32 ALUs, and there are two ways to reach it."""

from common import HERE, Figure, draw_bars, draw_if_asked, print_table, small_gpu, warm_profile

ITEMS, MULTIPLY_ADDS = 512, 8192
WGPS = 48  # of the whole chip; one is simulated

gpu = small_gpu("rx7900xtx", cus=2)
wave32 = gpu.compile(HERE / "dual_issue.hip")
wave64 = gpu.compile(HERE / "dual_issue.hip", options=["-mwavefrontsize64", "-DWAVE64"])
kernels = {"wave32": wave32["single"], "wave32 in pairs": wave32["paired"], "wave64": wave64["single"]}

profiles = {name: warm_profile(kernel, 1, ITEMS, []) for name, kernel in kernels.items()}
operations = WGPS * ITEMS * MULTIPLY_ADDS * 2
tflops = {name: operations / profile.kernel_seconds / 1e12 for name, profile in profiles.items()}

print_table(
    ["code", "wave-instructions", "TFLOPS"],
    {name: [f"{profile.instructions:,}", f"{tflops[name]:.1f}"] for name, profile in profiles.items()},
)


def draw(figure: Figure) -> None:
    draw_bars(figure.subplots(), tflops, "FP32 TFLOPS of an RX 7900 XTX", "{:.1f}")


draw_if_asked(draw, height=2.2)
