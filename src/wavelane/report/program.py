"""What `wavelane exec` shows when its program has ended."""

import collections
import dataclasses
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from wavelane.findings import Finding
from wavelane.report.quantities import quantity
from wavelane.report.terminal import Line, Styled, shortened, table, trimmed
from wavelane.report.text import counted
from wavelane.results import Launched

_NAME_WIDTH = 48


class KernelTotal(NamedTuple):
    kernel: str
    launches: int
    seconds: float
    bottleneck: str | None  # of its longest launch that ran alone at the boost clock
    is_sampled: bool


def totals_by_time(launches: Iterable[Launched]) -> list[KernelTotal]:
    by_kernel = collections.defaultdict(list)
    for launch in launches:
        by_kernel[launch.kernel].append(launch)
    totals = [
        KernelTotal(
            kernel,
            len(own),
            sum(each.seconds or 0 for each in own),
            max(own, key=lambda each: (bool(each.bottleneck), each.seconds or 0)).bottleneck,
            any(each.is_sampled for each in own),
        )
        for kernel, own in by_kernel.items()
    ]
    return sorted(totals, key=lambda total: -total.seconds)


def time_lines(totals: Sequence[KernelTotal], chip_title: str) -> list[Line]:
    whole = sum(each.seconds for each in totals)
    launches = sum(each.launches for each in totals)
    heading = [Styled(word, "dim") for word in ("kernel", "launches", "time", "share", "mean", "bottleneck")]
    rows = [
        [
            shortened(each.kernel, _NAME_WIDTH),
            f"{each.launches:,}",
            quantity(each.seconds, "seconds"),
            f"{each.seconds / whole:.1%}",
            quantity(each.seconds / each.launches, "seconds"),
            f"{each.bottleneck or '-'}{' (sampled)' * each.is_sampled}",
        ]
        for each in totals
    ]
    count, time = counted(launches, "kernel launch", "kernel launches"), quantity(whole, "seconds")
    title = f"{count} on {chip_title}: {time}"
    return [[Styled(title, "bold")], *map(trimmed, table([heading, *rows], to_the_right=range(1, 5)))]


def folded(findings: Iterable[Finding]) -> list[Finding]:
    """One for each place, over all launches."""
    firsts: dict[Hashable, Finding] = {}
    for each in findings:
        first = firsts.get(key := (each.kernel, each.kind, each.pc))
        firsts[key] = dataclasses.replace(first, count=first.count + each.count) if first else each
    return list(firsts.values())
