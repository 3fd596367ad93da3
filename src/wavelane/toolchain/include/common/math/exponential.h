// Exponentials and logarithms.

// Beyond this, exp overflows or underflows in either precision.
#define __WL_EXP_LIMIT 800

// x - doublings * ln 2.
__WL_INLINE __wl_pair __wl_less_doublings(__wl_pair x, __wl_real doublings) {
  __wl_real exact = __wl_fma(-doublings, __WL_LN2.hi, x.hi);
  return __wl_exact_sum(exact, __wl_fma(-doublings, __WL_LN2.lo, x.lo));
}

// exp(r) - 1, for |r| up to ln 2 / 2.
__WL_INLINE __wl_pair __wl_small_expm1(__wl_pair r) {
  __wl_real curve = __wl_series(r.hi, __wl_exp_series, __WL_BY_PRECISION(7, 13));
  return __wl_ordered_sum(r.hi, __wl_fma(r.hi * r.hi, curve, __wl_fma(r.lo, r.hi, r.lo)));
}

// `size` is roughly x. It is given apart, as a pair that overflows becomes NaN.
__WL_FUNCTION __wl_real __wl_exp_of_pair(__wl_pair x, __wl_real size) {
  if (!(__wl_fabs(size) < __WL_EXP_LIMIT)) return size < 0 ? 0 : size * __WL_INFINITY;
  __wl_real doublings = __wl_rint(x.hi * __WL_LOG2_E.hi);
  __wl_pair growth = __wl_small_expm1(__wl_less_doublings(x, doublings));
  __wl_pair sum = __wl_ordered_sum((__wl_real)1, growth.hi);
  return __wl_ldexp(sum.hi + (sum.lo + growth.lo), (int)doublings);
}

__WL_FUNCTION __wl_real __wl_expm1(__wl_real x) {
  if (x == 0) return x;
  if (!(__wl_fabs(x) < 40)) return __wl_exp_of_pair(__wl_widen(x), x) - 1;
  __wl_real doublings = __wl_rint(x * __WL_LOG2_E.hi), power = __wl_ldexp((__wl_real)1, (int)doublings);
  __wl_pair growth = __wl_small_expm1(__wl_less_doublings(__wl_widen(x), doublings));
  return __wl_add(__wl_exact_sum(power, (__wl_real)-1), growth * power).hi;
}

// For positive, finite x. With x = m 2^e and s = (m - 1) / (m + 1), log x = e ln 2 + 2 atanh s.
__WL_FUNCTION __wl_pair __wl_log_as_pair(__wl_real x) {
  int exponent = __wl_exponent(x) - (__wl_mantissa(x) < __WL_SQRT_HALF.hi);
  __wl_real m = __wl_ldexp(x, -exponent);
  __wl_pair s = __wl_divide(__wl_widen(m - 1), __wl_ordered_sum((__wl_real)1, m));
  __wl_pair square = __wl_multiply(s, s);
  __wl_real tail = square.hi * __wl_series(square.hi, __wl_log_series, __WL_BY_PRECISION(5, 11));
  __wl_pair cubic = __wl_multiply(__wl_multiply(s, square), __wl_add(__WL_TWO_THIRDS, __wl_widen(tail)));
  return __wl_add(__wl_scale(__WL_LN2, (__wl_real)exponent), __wl_add(s + s, cubic));
}

__WL_INLINE __wl_pair __wl_log_of_pair(__wl_pair x) {
  return __wl_add(__wl_log_as_pair(x.hi), __wl_widen(x.lo / x.hi));
}

// `ordinary`, unless x is outside the logarithm's domain or at one of its ends.
__WL_INLINE __wl_real __wl_log_or_limit(__wl_real ordinary, __wl_real x) {
  return x == 0 ? -__WL_INFINITY : x < 0 ? __WL_NAN : __builtin_isfinite(x) ? ordinary : x;
}

__WL_FUNCTION __wl_real __wl_log1p(__wl_real x) {
  __wl_pair sum = __wl_exact_sum((__wl_real)1, x);
  return sum.hi == 1 ? x : __wl_log_or_limit(__wl_log_of_pair(sum).hi, sum.hi);
}

#if __WL_DIGITS == 24 && !defined(__R600__)
// For float, the compiler builds these from the hardware's own exponential and logarithm.
__WL_FROM_BUILTIN_1(exp)
__WL_FROM_BUILTIN_1(exp2)
__WL_FROM_BUILTIN_1(exp10)
__WL_FROM_BUILTIN_1(log)
__WL_FROM_BUILTIN_1(log2)
__WL_FROM_BUILTIN_1(log10)
#else
__WL_INLINE __wl_real __wl_exp(__wl_real x) { return __wl_exp_of_pair(__wl_widen(x), x); }
__WL_INLINE __wl_real __wl_exp2(__wl_real x) {
  return __wl_exp_of_pair(__wl_scale(__WL_LN2, x), x * __WL_LN2.hi);
}
__WL_INLINE __wl_real __wl_exp10(__wl_real x) {
  return __wl_exp_of_pair(__wl_scale(__WL_LN10, x), x * __WL_LN10.hi);
}
__WL_INLINE __wl_real __wl_log(__wl_real x) { return __wl_log_or_limit(__wl_log_as_pair(x).hi, x); }
__WL_INLINE __wl_real __wl_log2(__wl_real x) {
  return __wl_log_or_limit(__wl_multiply(__wl_log_as_pair(x), __WL_LOG2_E).hi, x);
}
__WL_INLINE __wl_real __wl_log10(__wl_real x) {
  return __wl_log_or_limit(__wl_multiply(__wl_log_as_pair(x), __WL_LOG10_E).hi, x);
}
#endif
