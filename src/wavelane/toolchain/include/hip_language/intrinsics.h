// The fast and the explicitly rounded floating-point intrinsics.
#pragma once
#include "../common/math.h"

__WL_INLINE float __sinf(float x) { return __wl_native_sin(x); }
__WL_INLINE float __cosf(float x) { return __wl_native_cos(x); }
__WL_INLINE float __tanf(float x) { return __wl_native_tan(x); }
__WL_INLINE float __expf(float x) { return __wl_native_exp(x); }
__WL_INLINE float __exp2f(float x) { return __wl_native_exp2(x); }
__WL_INLINE float __exp10f(float x) { return __wl_native_exp10(x); }
__WL_INLINE float __logf(float x) { return __wl_native_log(x); }
__WL_INLINE float __log2f(float x) { return __wl_native_log2(x); }
__WL_INLINE float __log10f(float x) { return __wl_native_log10(x); }
__WL_INLINE float __powf(float x, float y) { return __wl_pow(x, y); }
__WL_INLINE float __fdividef(float x, float y) { return x / y; }
__WL_INLINE float fdividef(float x, float y) { return x / y; }
__WL_INLINE float __saturatef(float x) { return __wl_fmin(__wl_fmax(x, 0.0f), 1.0f); }
__WL_INLINE float __frsqrt_rn(float x) { return (float)__wl_rsqrt((double)x); }

__WL_INLINE void __sincosf(float x, float* sine, float* cosine) {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}

// Each is rounded once, and never fused with its neighbours.
#define __WL_ROUNDED_TO_NEAREST(T, letter)                                     \
  __WL_INLINE T __##letter##add_rn(T x, T y) { __WL_AS_WRITTEN return x + y; } \
  __WL_INLINE T __##letter##sub_rn(T x, T y) { __WL_AS_WRITTEN return x - y; } \
  __WL_INLINE T __##letter##mul_rn(T x, T y) { __WL_AS_WRITTEN return x * y; } \
  __WL_INLINE T __##letter##div_rn(T x, T y) { __WL_AS_WRITTEN return x / y; } \
  __WL_INLINE T __##letter##rcp_rn(T x) { __WL_AS_WRITTEN return 1 / x; }      \
  __WL_INLINE T __##letter##sqrt_rn(T x) { __WL_AS_WRITTEN return __wl_sqrt(x); }
__WL_ROUNDED_TO_NEAREST(float, f)
__WL_ROUNDED_TO_NEAREST(double, d)

__WL_INLINE float __fmaf_rn(float x, float y, float z) { return __wl_fma(x, y, z); }
__WL_INLINE double __fma_rn(double x, double y, double z) { return __wl_fma(x, y, z); }
