"""Fills the templates, and puts a page's styles and scripts inside it."""

import base64
import functools
import hashlib
from collections.abc import Sequence
from importlib import resources
from typing import Any

import jinja2
from markupsafe import Markup

from wavelane.report.html import quantities, reasons
from wavelane.report.text import plain

_PACKAGE = "wavelane.report.html"
_LONGEST_TEXT = 400
_SEPARATORS = {0x2028: r"\u2028", 0x2029: r"\u2029"}


def clipped(text: str, longest: int = _LONGEST_TEXT) -> str:
    """One line, without the characters that reorder text or cannot be encoded."""
    shown = plain(text[: longest + 1]).translate(_SEPARATORS)
    return shown if len(shown) <= longest else f"{shown[:longest]}…"


def render(template: str, **context: Any) -> str:
    return _environment().get_template(f"{template}.html.jinja").render(context)


def render_page(template: str, *, styles: Sequence[str], scripts: Sequence[str], **context: Any) -> str:
    """The scripts become one module, in their order. The page's policy lets no other script run."""
    script = _joined("scripts", "js", ["page", *scripts])
    return render(
        template,
        style=_joined("styles", "css", ["theme", "page", *styles]),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        **context,
    )


def _joined(folder: str, suffix: str, names: Sequence[str]) -> Markup:
    files = resources.files(_PACKAGE) / folder
    return Markup("\n".join((files / f"{name}.{suffix}").read_text(encoding="utf-8") for name in names))


def _shown(value: object) -> object:
    """Everything that a template prints passes through here before it is escaped."""
    if isinstance(value, float):
        return round(value, 3)
    return value if isinstance(value, Markup) else clipped(str(value))


@functools.cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(_PACKAGE),
        autoescape=True,
        finalize=_shown,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= quantities.FILTERS | {"colour": reasons.colour, "meaning": reasons.meaning}
    return environment
