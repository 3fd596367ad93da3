// Trigonometric functions and their inverses, in radians and in units of pi.

__WL_INLINE __wl_real __wl_sine_of(__wl_angle angle) {
  __wl_real r = angle.rest.hi, correction = angle.rest.lo, square = r * r;
  __wl_real odd = __wl_series(square, __wl_sin_series, __WL_BY_PRECISION(4, 8));
  __wl_real even = __wl_series(square, __wl_cos_series, __WL_BY_PRECISION(5, 8));
  __wl_real sine = r + __wl_fma(r * square, odd, correction);
  __wl_real cosine = 1 + __wl_fma(square, even, -r * correction);
  __wl_real value = angle.quarters & 1 ? cosine : sine;
  // Subtracting gives the positive zero that sinpi and cospi owe.
  return angle.quarters & 2 ? 0 - value : value;
}

__WL_INLINE __wl_real __wl_cosine_of(__wl_angle angle) {
  angle.quarters += 1;
  return __wl_sine_of(angle);
}

__WL_INLINE __wl_real __wl_tangent_of(__wl_angle angle) {
  return __wl_sine_of(angle) / __wl_cosine_of(angle);
}

// An odd function's value at x, from its value at |x|.
__WL_INLINE __wl_real __wl_odd(__wl_real value, __wl_real x) { return __builtin_signbit(x) ? -value : value; }

#define __WL_TRIGONOMETRY(suffix, reduce)                      \
  __WL_INLINE __wl_real __wl_sin##suffix(__wl_real x) {        \
    return __wl_odd(__wl_sine_of(reduce(__wl_fabs(x))), x);    \
  }                                                            \
  __WL_INLINE __wl_real __wl_tan##suffix(__wl_real x) {        \
    return __wl_odd(__wl_tangent_of(reduce(__wl_fabs(x))), x); \
  }                                                            \
  __WL_INLINE __wl_real __wl_cos##suffix(__wl_real x) { return __wl_cosine_of(reduce(__wl_fabs(x))); }
__WL_TRIGONOMETRY(, __wl_reduce_angle)
__WL_TRIGONOMETRY(pi, __wl_reduce_half_turns)

__WL_FUNCTION __wl_real __wl_atan2(__wl_real y, __wl_real x) {
  __wl_real rise = __wl_fabs(y), run = __wl_fabs(x);
  bool steep = rise > run;
  __wl_real slope = rise == run ? (rise != 0) : (steep ? run : rise) / (steep ? rise : run);
  // Above tan(pi / 8), measure from the diagonal, so that the series converges quickly.
  bool diagonal = slope > 0.41421356f;
  __wl_real t =
      diagonal ? __wl_divide(__wl_exact_sum(slope, (__wl_real)-1), __wl_exact_sum(slope, (__wl_real)1)).hi
               : slope;
  __wl_real rest = __wl_fma(t * t * t, __wl_series(t * t, __wl_atan_series, __WL_BY_PRECISION(9, 20)), t);
  __wl_real quarters = diagonal ? 0.5f : 0;
  if (steep) quarters = 1 - quarters, rest = -rest;
  if (__builtin_signbit(x)) quarters = 2 - quarters, rest = -rest;
  return __wl_copysign(__wl_fma(quarters, __WL_HALF_PI.hi, __wl_fma(quarters, __WL_HALF_PI.lo, rest)), y);
}

__WL_INLINE __wl_real __wl_other_side(__wl_real x) { return __wl_sqrt(__wl_fma(-x, x, (__wl_real)1)); }
__WL_INLINE __wl_real __wl_atan(__wl_real x) { return __wl_atan2(x, (__wl_real)1); }
__WL_INLINE __wl_real __wl_asin(__wl_real x) { return __wl_atan2(x, __wl_other_side(x)); }
__WL_INLINE __wl_real __wl_acos(__wl_real x) { return __wl_atan2(__wl_other_side(x), x); }

__WL_INLINE __wl_real __wl_in_half_turns(__wl_real radians) {
  return __wl_copysign(__wl_divide(__wl_widen(radians), __wl_widen(2 * __WL_HALF_PI.hi)).hi, radians);
}
__WL_INLINE __wl_real __wl_atan2pi(__wl_real y, __wl_real x) { return __wl_in_half_turns(__wl_atan2(y, x)); }
__WL_INLINE __wl_real __wl_atanpi(__wl_real x) { return __wl_in_half_turns(__wl_atan(x)); }
__WL_INLINE __wl_real __wl_asinpi(__wl_real x) { return __wl_in_half_turns(__wl_asin(x)); }
__WL_INLINE __wl_real __wl_acospi(__wl_real x) { return __wl_in_half_turns(__wl_acos(x)); }
