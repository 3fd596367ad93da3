"""Power: one kernel again and again, on a sixteenth of a Radeon R9 Nano with a sixteenth of its power."""

import numpy as np
from common import BLUE, HERE, ORANGE, Figure, draw_if_asked, print_table

import wavelane as wl

nano = wl.Gpu("r9-nano").chip.hardware.power
LIMIT = nano.limit_watts / 16
shares = {"cus": 4, "shader_engines": 1, "power.idle_watts": nano.idle_watts / 16, "power.limit_watts": LIMIT}
gpu = wl.Gpu("r9-nano", overrides=shares | {"power.interval_ns": 200_000})
work, x = gpu.compile(HERE / "queues.hip")["work"], np.zeros(40 * 256, np.float32)

with gpu.timeline() as timeline:
    queue = gpu.queue()
    launches = [queue.launch(work, 40, 256, [x, 60]) for _ in range(10)]
    queue.wait()
    timeline.sleep(400e-6)

cold, settled = timeline.power[0], timeline.power[3]
print_table(
    ["when", "MHz", "watts", "µs a launch"],
    {
        when: [f"{step.clock_mhz:,.0f}", f"{step.watts:.1f}", f"{launch.seconds * 1e6:.0f}"]
        for when, step, launch in (("at first", cold, launches[0]), ("settled", settled, launches[-2]))
    },
)


def draw(figure: Figure) -> None:
    edges = [0, *(step.end * 1e6 for step in timeline.power)]
    clock, power = figure.subplots(2, sharex=True)
    clock.stairs([step.clock_mhz for step in timeline.power], edges, color=BLUE, linewidth=2, baseline=None)
    power.stairs([step.watts for step in timeline.power], edges, color=ORANGE, linewidth=2, baseline=None)
    power.axhline(LIMIT, color="grey", linestyle="--", linewidth=1)
    power.text(edges[-1], LIMIT, "the limit", ha="right", va="bottom")
    clock.set(ylabel="MHz", ylim=(0, 1.1 * cold.clock_mhz))
    power.set(ylabel="watts", xlabel="µs", ylim=(0, 1.1 * cold.watts))


draw_if_asked(draw)
