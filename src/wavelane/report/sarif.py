"""Findings as SARIF 2.1.0, which code hosts and editors show beside the source."""

import json
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from wavelane.findings import KINDS, Finding, Site

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def sarif_file(findings: Sequence[Finding], binary: str) -> bytes:
    """`binary` stands in for the source of code that has no line tables."""
    rules = [{"id": kind, "shortDescription": {"text": meaning}} for kind, meaning in KINDS.items()]
    run = {
        "tool": {"driver": {"name": "wavelane", "version": version("wavelane"), "rules": rules}},
        "results": [_result(finding, binary) for finding in findings],
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2).encode() + b"\n"


def _result(finding: Finding, binary: str) -> dict[str, Any]:
    result = {
        "ruleId": finding.kind,
        "ruleIndex": list(KINDS).index(finding.kind),
        "level": "error",
        "message": _message(f"{finding.kernel} {finding.message}. Cure: {finding.cure}."),
        "locations": [_location(finding, "at", binary)],
        "occurrenceCount": finding.count,
        "properties": {"kernel": finding.kernel, "buffer": finding.buffer, "offset": finding.offset},
    }
    if finding.related:
        result["relatedLocations"] = [{"id": 1, **_location(finding.related, finding.related.role, binary)}]
    return result


def _location(site: Site, role: str, binary: str) -> dict[str, Any]:
    physical: dict[str, Any] = {
        "artifactLocation": {"uri": _uri(site.file or binary)},
        "address": {"absoluteAddress": site.pc},
    }
    if site.line:
        physical["region"] = {"startLine": site.line}
    actor = f", in {site.actor}" * bool(site.actor)
    return {"physicalLocation": physical, "message": _message(f"{role} {site.instruction}{actor}")}


def _message(text: str) -> dict[str, str]:
    """Brackets would begin a link, and braces a placeholder."""
    escapes = {"\\": "\\\\", "[": "\\[", "]": "\\]", "{": "{{", "}": "}}"}
    return {"text": text.translate(str.maketrans(escapes))}


def _uri(name: str) -> str:
    """Relative where it can be, since hosts match it against the repository."""
    path = Path(name)
    if path.is_relative_to(Path.cwd()):
        path = path.relative_to(Path.cwd())
    return path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")
