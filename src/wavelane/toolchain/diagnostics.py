"""What the user is told of the compiler's warnings and errors."""

import re

from wavelane.errors import Error, InputError
from wavelane.toolchain.request import Request

# Clang warns about the callable twin that it makes of each OpenCL kernel, and may quote a line.
_TWIN_WARNING = re.compile(
    r"^.*warning: .*(?:__clang_ocl_kern_imp_|local memory global used by non-kernel).*\n(?: +\d* \|.*\n)*",
    re.MULTILINE,
)
_WARNING_COUNT = re.compile(r"^\d+ warnings? generated.*\n?", re.MULTILINE)

_LIBRARY_SYMBOL = r"undefined (?:\w+ )?symbol: (?:__ocml_(\w+?)_f\d+\b|(__ockl_\w+|malloc|free))"
_UNDECLARED = r"(?:undeclared identifier|undeclared function|unknown type name|no template named) "
_BEYOND = {
    "hip": (
        rf"{_LIBRARY_SYMBOL}|'(hip/[\w/.]+)' file not found"
        rf"|{_UNDECLARED}'(__(?!builtin)\w+|hip[A-Z_]\w+|(?:tex|surf)(?:\dD|Cube)\w*|[jy]nf?|cyl_bessel\w+|r?normf?)'"
    ),
    "opencl": (
        rf"{_LIBRARY_SYMBOL}|{_UNDECLARED}"
        r"'((?:work_group_|sub_group_|amd_|enqueue_|ndrange_|get_fence)\w*)'"
    ),
    "llvm": _LIBRARY_SYMBOL,
}
_PACKAGES = {
    "hip": "ROCm's device libraries (rocm-device-libs, in Debian and conda-forge) and HIP's headers "
    "(ROCm's hip-dev, Debian's libamdhip64-dev)",
    "opencl": "ROCm's device libraries (rocm-device-libs, in Debian and conda-forge)",
    "llvm": "ROCm's device libraries (rocm-device-libs, in Debian and conda-forge; PyPI: triton)",
}


def visible_warnings(text: str) -> str:
    shown = _TWIN_WARNING.sub("", text)
    return (text if shown == text else _WARNING_COUNT.sub("", shown)).strip("\n")


def beyond_built_in(text: str, language: str) -> str | None:
    """The first thing in an error message that only ROCm could have supplied."""
    match = re.search(_BEYOND[language], text) if language in _BEYOND else None
    return next(filter(None, match.groups())) if match else None


def failure(text: str, request: Request, *, rocm_was_tried: bool) -> Error:
    language = request.source.language
    message = visible_warnings(text)
    if not rocm_was_tried and (missing := beyond_built_in(text, language)):
        message += (
            f"\nwavelane's built-in headers do not have {missing}. If it is part of ROCm, install "
            f"{_PACKAGES[language]}, in a version that knows {request.target.name}."
        )
    return InputError(message)
