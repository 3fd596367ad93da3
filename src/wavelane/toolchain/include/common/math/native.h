// The hardware's approximations, with no care for range or denormals.
#pragma once

// The sine and cosine instructions take turns, and only 256 of them before Vega.
__WL_INLINE float __wl_turns(float radians) {
  float turns = radians * 0.15915494f;
  return turns - __builtin_rintf(turns);
}

__WL_INLINE float __wl_native_sin(float x) { return __builtin_amdgcn_sinf(__wl_turns(x)); }
__WL_INLINE float __wl_native_cos(float x) { return __builtin_amdgcn_cosf(__wl_turns(x)); }
__WL_INLINE float __wl_native_recip(float x) { return __builtin_amdgcn_rcpf(x); }
__WL_INLINE float __wl_native_divide(float x, float y) { return x * __wl_native_recip(y); }
__WL_INLINE float __wl_native_tan(float x) {
  return __wl_native_divide(__wl_native_sin(x), __wl_native_cos(x));
}
__WL_INLINE float __wl_native_sqrt(float x) { return __builtin_amdgcn_sqrtf(x); }
__WL_INLINE float __wl_native_rsqrt(float x) { return __builtin_amdgcn_rsqf(x); }
__WL_INLINE float __wl_native_exp2(float x) { return __builtin_amdgcn_exp2f(x); }
__WL_INLINE float __wl_native_exp(float x) { return __wl_native_exp2(x * 1.44269504f); }
__WL_INLINE float __wl_native_exp10(float x) { return __wl_native_exp2(x * 3.32192809f); }
__WL_INLINE float __wl_native_log2(float x) { return __builtin_amdgcn_logf(x); }
__WL_INLINE float __wl_native_log(float x) { return __wl_native_log2(x) * 0.693147181f; }
__WL_INLINE float __wl_native_log10(float x) { return __wl_native_log2(x) * 0.301029996f; }
__WL_INLINE float __wl_native_powr(float x, float y) { return __wl_native_exp2(y * __wl_native_log2(x)); }
