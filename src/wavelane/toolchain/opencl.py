"""Defines just those OpenCL built-in functions that a source calls, from the recipes in include/opencl."""

import functools
import re
from pathlib import Path

_RECIPES = Path(__file__).parent / "include/opencl"

_INTEGER = "u?(?:char|short|int|long)"
_REAL = "half|float|double"
_WIDTH = "2|3|4|8|16"
_ROUNDING = "_rt[eznp]|"
_FAST_1 = "sin|cos|tan|sqrt|rsqrt|exp|exp2|exp10|log|log2|log10"
_MATH_1 = (
    f"{_FAST_1}|fabs|floor|ceil|trunc|rint|round|logb|expm1|log1p|cbrt|erf|erfc|tgamma|lgamma"
    "|a(?:sin|cos|tan)|a?(?:sin|cos|tan)(?:h|pi)"
)
_MATH_2 = "fmin|fmax|fdim|copysign|fmod|remainder|hypot|pow|powr|atan2|atan2pi"

# Families of functions: a pattern of names, and the recipe. {0} is the name and {1}... its groups.
# Any other function has a recipe of its own, __WL_DEFINE_name.
_FAMILIES = {
    _MATH_1: "__WL_REAL_FUNCTION({0}, __WL_MATH_1)",
    _MATH_2: "__WL_REAL_FUNCTION({0}, __WL_MATH_2)",
    "ldexp|pown|rootn": "__WL_REAL_FUNCTION({0}, __WL_MATH_WITH_INT)",
    f"native_({_FAST_1}|recip)": "__WL_NATIVE_1({0}, {1})",
    "native_(divide|powr)": "__WL_NATIVE_2({0}, {1})",
    f"half_({_FAST_1})": "__WL_MATH_1(float, {0}, __wl_{1})",
    "half_powr": "__WL_MATH_2(float, {0}, __wl_powr)",
    "isnan|isinf|isfinite|isnormal|signbit": "__WL_CLASSIFICATION({0})",
    "is(?:greater|less)(?:equal)?|islessgreater|isunordered": "__WL_COMPARISON({0})",
    f"convert_({_INTEGER})({_WIDTH}|)(_sat|)({_ROUNDING})": "__WL_CONVERT_WHOLE({0}, {1}, {2}, {3}, {4})",
    f"convert_({_REAL})({_WIDTH}|)({_ROUNDING})": "__WL_CONVERT_REAL({0}, {1}, {2}, {3})",
    f"as_((?:{_INTEGER}|{_REAL})(?:{_WIDTH})?|size_t|u?intptr_t)": "#define {0}(x) __builtin_astype(x, {1})",
    f"vload({_WIDTH})": "__WL_VLOAD({1})",
    f"vstore({_WIDTH})": "__WL_VSTORE({1})",
    "vloada?_half": "__WL_LOAD_HALF({0})",
    f"vload(a?)_half({_WIDTH})": "__WL_LOAD_HALVES({0}, {1}, {2})",
    f"vstorea?_half({_ROUNDING})": "__WL_STORE_HALF({0}, {1})",
    f"vstore(a?)_half({_WIDTH})({_ROUNDING})": "__WL_STORE_HALVES({0}, {1}, {2}, {3})",
    "atom(?:ic)?_(add|sub|inc|dec|min|max|and|or|xor|cmpxchg)": "__WL_OLD_ATOMIC({0}, {1})",
    "atom(?:ic)?_xchg": "__WL_OLD_EXCHANGE({0})",
    "(atomic_(?:exchange|fetch_(?:add|sub|min|max)))(?:_explicit)?": "__WL_ATOMIC({1}, __WL_UPDATE)",
    "(atomic_fetch_(?:and|or|xor))(?:_explicit)?": "__WL_BITWISE_ATOMIC({1})",
    "(atomic_compare_exchange_(?:weak|strong))(?:_explicit)?": "__WL_ATOMIC({1}, __WL_COMPARE_EXCHANGE)",
    "(atomic_load)(?:_explicit)?": "__WL_ATOMIC({1}, __WL_LOAD)",
    "(atomic_store)(?:_explicit)?": "__WL_ATOMIC({1}, __WL_STORE)",
    "atomic_init": "__WL_ATOMIC({0}, __WL_INIT)",
    "(atomic_flag_test_and_set)(?:_explicit)?": "__WL_EACH_SHARED_SPACE(__WL_TEST_AND_SET, {1})",
    "(atomic_flag_clear)(?:_explicit)?": "__WL_EACH_SHARED_SPACE(__WL_CLEAR, {1})",
    "sub_group_(reduce|scan_(?:in|ex)clusive)_(add|min|max)": "__WL_SUB_GROUP_COLLECTIVE({0}, {1}, {2})",
}
# Libraries lack as_*, and their names for functions of generic pointers change between clang versions. Their
# image functions do not count levels as OpenCL does, and know the descriptors of only some targets.
_OURS_EVEN_WITH_A_LIBRARY = re.compile(
    r"(as_|vload|vstore|atomic_(?!work_item))\w+|fract|modf|sincos|frexp|remquo|lgamma_r|wait_group_events"
    r"|(read|write|get)_image\w+"
)
# These are macros, which would spoil a source's own declaration of the same name.
_MACROS = {"printf": "opencl/printf.h", "assert": "assert.h"}
_AFTER_TERASCALE = re.compile(
    r"printf|assert|\w*(double|sub_group|_image)\w*|atomic_(fetch|exchange|compare|load|store|init|flag)\w*"
)
_IMAGES = re.compile(r"\b(?:image[123]d\w*|sampler)_t\b")
_CALL = re.compile(r"\b([a-z]\w*)[\s)]*\(")


def functions_header(preprocessed: str, *, beside_library: bool = False, is_terascale: bool = False) -> str:
    """A header that defines the built-in functions that the preprocessed source calls."""
    names = sorted(set(_CALL.findall(preprocessed)))
    if is_terascale:
        names = [name for name in names if not _AFTER_TERASCALE.fullmatch(name)]
    lines = ["#pragma clang system_header", "#include <opencl/library.h>"]
    for name in sorted(_MACROS.keys() & names):
        is_declared = re.search(rf"\b(?:void|int|bool)\s+{name}\s*\(", preprocessed)
        lines.append(f"#include <{'common/printing.h' if is_declared else _MACROS[name]}>")
    if beside_library:
        names = [name for name in names if _OURS_EVEN_WITH_A_LIBRARY.fullmatch(name)]
    else:
        lines.append("#include <opencl/work_items.h>")
    lines += ["#include <opencl/images.h>"] * bool(_IMAGES.search(preprocessed) and not is_terascale)
    lines += dict.fromkeys(filter(None, map(_recipe, names)))
    return "\n".join(lines) + "\n"


def image_function(preprocessed: str) -> str | None:
    """One that the source calls."""
    names = set(_CALL.findall(preprocessed)) & _names_with_own_recipe()
    return min((name for name in names if "_image" in name), default=None)


@functools.cache
def _names_with_own_recipe() -> frozenset[str]:
    texts = (header.read_text(encoding="utf-8") for header in _RECIPES.glob("*.h"))
    return frozenset(name for text in texts for name in re.findall(r"#define __WL_DEFINE_(\w+)", text))


def _recipe(name: str) -> str | None:
    if name in _names_with_own_recipe():
        return f"__WL_DEFINE_{name}"
    for pattern, recipe in _FAMILIES.items():
        if match := re.fullmatch(pattern, name):
            return recipe.format(name, *match.groups())
    return None
