// The math library of both languages. Each function is written once, for the type __wl_real, and
// is compiled here for float and for double.
#pragma once
#include "prelude.h"
#include "rounding.h"
#include "math/native.h"
#include "math/tables.h"

// Forced inlining without optimisation would make the code enormous.
#pragma push_macro("__WL_INLINE")
#ifndef __OPTIMIZE__
#undef __WL_INLINE
#define __WL_INLINE __WL_FUNCTION
#endif

#define __wl_real float
#define __wl_pair __wl_float_pair
#define __wl_angle __wl_float_angle
#define __wl_division __wl_float_division
#define __WL_BY_PRECISION(for_float, for_double) (for_float)
#define __WL_BUILTIN(name) __builtin_##name##f
#include "math/functions.h"
#undef __wl_real
#undef __wl_pair
#undef __wl_angle
#undef __wl_division
#undef __WL_BY_PRECISION
#undef __WL_BUILTIN

#ifdef __WL_HAS_DOUBLE
#define __wl_real double
#define __wl_pair __wl_double_pair
#define __wl_angle __wl_double_angle
#define __wl_division __wl_double_division
#define __WL_BY_PRECISION(for_float, for_double) (for_double)
#define __WL_BUILTIN(name) __builtin_##name
#include "math/functions.h"
#undef __wl_real
#undef __wl_pair
#undef __wl_angle
#undef __wl_division
#undef __WL_BY_PRECISION
#undef __WL_BUILTIN
#endif

#pragma pop_macro("__WL_INLINE")
