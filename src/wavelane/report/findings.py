"""The checker's findings, for a terminal."""

import collections
from collections.abc import Callable, Iterator, Sequence

from wavelane.findings import Finding, Site
from wavelane.report.terminal import Line, Styled, paragraphs
from wavelane.report.text import counted

SourceText = Callable[[str], Sequence[str]]  # a file's lines, or none if it cannot be read

_INDENT = "  "


def finding_lines(finding: Finding, source: SourceText) -> Iterator[Line]:
    repeats = f" ({finding.count:,} times)" * (finding.count > 1)
    yield [
        Styled(f"{finding.kind}: ", "bold red"),
        f"{finding.kernel} {finding.message}",
        Styled(repeats, "dim"),
    ]
    yield from _site_lines("at", finding, source)
    if finding.related:
        yield from _site_lines(finding.related.role, finding.related, source)
    yield [_INDENT, Styled("cure: ", "green"), finding.cure]


def _site_lines(role: str, site: Site, source: SourceText) -> Iterator[Line]:
    yield [_INDENT, f"{role} {site.code}"]
    lines = source(site.file) if site.file else ()
    if site.line and site.line <= len(lines):
        yield [2 * _INDENT, Styled(lines[site.line - 1].strip(), "cyan")]
    if site.actor:
        yield [2 * _INDENT, Styled(f"in {site.actor}", "dim")]


def findings_report(findings: Sequence[Finding], suppressed: int, source: SourceText) -> list[Line]:
    kinds = collections.Counter(finding.kind for finding in findings)
    by_kind = ", ".join(f"{count} {kind}" for kind, count in kinds.items())
    verdict = (
        Styled(f"{counted(len(findings), 'finding')}: {by_kind}", "bold red")
        if findings
        else Styled("No findings", "bold green")
    )
    summary: Line = [verdict, f"; {suppressed:,} suppressed" * bool(suppressed)]
    return paragraphs(*(finding_lines(finding, source) for finding in findings), [summary])
