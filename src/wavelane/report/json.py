"""JSON that every parser accepts."""

import json
import math
from collections.abc import Mapping
from typing import Any

from wavelane.errors import Error
from wavelane.results import RESULT_FORMAT


def write_json(document: Mapping[str, Any]) -> None:
    print(json.dumps(_finite({"format": RESULT_FORMAT, **document}), indent=2, allow_nan=False))


def error_document(error: Error, message: str) -> dict[str, Any]:
    described = {"class": type(error).__name__, "message": message, "pc": getattr(error, "pc", None)}
    return {"error": described, "printed": error.printed}


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity, so those become the strings "NaN", "Infinity" and "-Infinity"."""
    if isinstance(value, Mapping):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return json.dumps(value) if isinstance(value, float) and not math.isfinite(value) else value
