// The error function, the gamma function and their relatives.

// erfcx(x) = exp(x^2) erfc(x), for x >= 0.
__WL_FUNCTION __wl_real __wl_positive_erfcx(__wl_real x) {
  if (x > __WL_HUGE_ROOT) return __WL_TWO_OVER_SQRT_PI * 0.5f / x;
  __wl_real q = __wl_divide(__wl_exact_sum(x, (__wl_real)-4), __wl_exact_sum(x, (__wl_real)4)).hi;
  __wl_real excess =
      __WL_BY_PRECISION(__wl_series(q, __wl_erfcx_for_float, 13), __wl_series(q, __wl_erfcx_for_double, 25));
  return __wl_divide(__wl_ordered_sum((__wl_real)1, excess), __wl_exact_sum((__wl_real)1, 2 * x)).hi;
}

// erfc(x), given x^2 more precisely than x itself may be.
__WL_INLINE __wl_real __wl_erfc_with_square(__wl_real x, __wl_pair square) {
  __wl_real tail = __wl_positive_erfcx(__wl_fabs(x)) * __wl_exp_of_pair(-square, -x * x);
  return x < 0 ? 2 - tail : tail;
}

__WL_INLINE __wl_real __wl_erfc(__wl_real x) { return __wl_erfc_with_square(x, __wl_exact_product(x, x)); }

__WL_INLINE __wl_real __wl_normcdf(__wl_real x) {
  return __wl_erfc_with_square(-x * __WL_SQRT_HALF.hi, __wl_exact_product(x, x * 0.5f)) * 0.5f;
}

__WL_FUNCTION __wl_real __wl_erfcx(__wl_real x) {
  __wl_real mirrored = __wl_positive_erfcx(__wl_fabs(x));
  return x < 0 ? 2 * __wl_exp_of_pair(__wl_exact_product(x, x), x * x) - mirrored : mirrored;
}

__WL_INLINE __wl_real __wl_small_erf(__wl_real x) {
  return __wl_fma(x, __wl_series(x * x, __wl_erf_series, __WL_BY_PRECISION(11, 18)), x);
}

__WL_FUNCTION __wl_real __wl_erf(__wl_real x) {
  return __wl_fabs(x) < 1 ? __wl_small_erf(x) : __wl_copysign(1 - __wl_erfc(__wl_fabs(x)), x);
}

// erfinv(y) for |y| <= 1/2, by Newton's method.
__WL_FUNCTION __wl_real __wl_central_erfinv(__wl_real y) {
  __wl_real x = y / __WL_TWO_OVER_SQRT_PI;
  for (int step = 0; step < 4; step++) x -= (__wl_small_erf(x) - y) * __wl_exp(x * x) / __WL_TWO_OVER_SQRT_PI;
  return __wl_copysign(x, y);
}

// erfcinv(y) for y <= 1/2, by Newton's method on log erfc.
__WL_FUNCTION __wl_real __wl_tail_erfcinv(__wl_real y) {
  if (!(y > 0)) return y == 0 ? __WL_INFINITY : __WL_NAN;
  __wl_pair goal = __wl_log_as_pair(y);
  __wl_real x = __wl_sqrt(-goal.hi);
#pragma nounroll
  for (int step = 0; step < 5; step++) {
    __wl_real scaled = __wl_positive_erfcx(x);
    __wl_pair miss = __wl_add(__wl_log_as_pair(scaled), -__wl_add(__wl_exact_product(x, x), goal));
    x += miss.hi * scaled / __WL_TWO_OVER_SQRT_PI;
  }
  return x;
}

__WL_FUNCTION __wl_real __wl_erfinv(__wl_real y) {
  return __wl_fabs(y) <= 0.5f ? __wl_central_erfinv(y) : __wl_odd(__wl_tail_erfcinv(1 - __wl_fabs(y)), y);
}

__WL_FUNCTION __wl_real __wl_erfcinv(__wl_real y) {
  return y < 0.5f ? __wl_tail_erfcinv(y) : __wl_erfinv(1 - y);
}
__WL_INLINE __wl_real __wl_normcdfinv(__wl_real p) { return 0 - 2 * __WL_SQRT_HALF.hi * __wl_erfcinv(2 * p); }

// Beyond this, lgamma(x) is x (log x - 1) in either precision.
#define __WL_HUGE_GAMMA 0x1p60f

// log |gamma(x)|, away from the poles. Small arguments step up to where Stirling's series holds,
// and negative ones are reflected.
__WL_FUNCTION __wl_pair __wl_log_gamma(__wl_real x) {
  __wl_real size = __wl_fabs(x);
  __wl_pair z = __wl_exact_sum(size, (__wl_real)1), steps = __wl_widen((__wl_real)1);
#pragma nounroll
  for (; z.hi < 12; z = __wl_add(z, __wl_widen((__wl_real)1))) steps = __wl_multiply(steps, z);
  __wl_real inverse = 1 / z.hi;
  __wl_real tail = inverse * __wl_series(inverse * inverse, __wl_stirling_series, __WL_BY_PRECISION(3, 8));
  __wl_pair leading = __wl_multiply(__wl_add(z, __wl_widen((__wl_real)-0.5f)), __wl_log_of_pair(z));
  __wl_pair stirling = __wl_add(__wl_add(leading, -z), __wl_add(__WL_LN_SQRT_TWO_PI, __wl_widen(tail)));
  __wl_pair log_factorial = __wl_add(stirling, -__wl_log_of_pair(steps));
  // Very near zero, |gamma| is the same on both sides.
  bool reflected = x < -1 / __WL_HUGE_GAMMA;
  __wl_pair log_divisor = __wl_log_as_pair(reflected ? __wl_fabs(__wl_sinpi(size)) : size);
  return __wl_add(reflected ? __wl_add(__WL_LN_PI, -log_factorial) : log_factorial, -log_divisor);
}

__WL_INLINE bool __wl_is_gamma_pole(__wl_real x) { return x <= 0 && x == __wl_floor(x); }

__WL_INLINE int __wl_gamma_sign(__wl_real x) {
  return __builtin_signbit(x) && (x == 0 || __wl_fraction(__wl_floor(x) * 0.5f) != 0) ? -1 : 1;
}

__WL_FUNCTION __wl_real __wl_lgamma(__wl_real x) {
  if (__wl_is_gamma_pole(x)) return __WL_INFINITY;
  if (x > __WL_HUGE_GAMMA) return x * (__wl_log1p(x) - 1);
  return x == 1 || x == 2 ? 0 : __wl_log_gamma(x).hi;
}

__WL_FUNCTION __wl_real __wl_tgamma(__wl_real x) {
  if (__wl_is_gamma_pole(x)) return x == 0 ? __wl_copysign(__WL_INFINITY, x) : __WL_NAN;
  if (x > __WL_HUGE_GAMMA) return __WL_INFINITY;
  __wl_pair logarithm = __wl_log_gamma(x);
  return __wl_gamma_sign(x) * __wl_exp_of_pair(logarithm, logarithm.hi);
}
