// Functions whose result is exact or rounded once.

#define __WL_FROM_BUILTIN_1(name) \
  __WL_INLINE __wl_real __wl_##name(__wl_real x) { return __WL_BUILTIN(name)(x); }
#define __WL_FROM_BUILTIN_2(name) \
  __WL_INLINE __wl_real __wl_##name(__wl_real x, __wl_real y) { return __WL_BUILTIN(name)(x, y); }

__WL_FROM_BUILTIN_1(fabs)
__WL_FROM_BUILTIN_1(floor)
__WL_FROM_BUILTIN_1(ceil)
__WL_FROM_BUILTIN_1(trunc)
__WL_FROM_BUILTIN_1(rint)
__WL_FROM_BUILTIN_1(nearbyint)
__WL_FROM_BUILTIN_1(round)
__WL_FROM_BUILTIN_1(sqrt)
__WL_FROM_BUILTIN_2(fmin)
__WL_FROM_BUILTIN_2(fmax)
__WL_FROM_BUILTIN_2(copysign)

__WL_INLINE __wl_real __wl_fma(__wl_real x, __wl_real y, __wl_real z) { return __WL_BUILTIN(fma)(x, y, z); }
__WL_INLINE __wl_real __wl_ldexp(__wl_real x, int exponent) { return __WL_BUILTIN(ldexp)(x, exponent); }
__WL_INLINE __wl_real __wl_fdim(__wl_real x, __wl_real y) { return x <= y ? 0 : x - y; }
__WL_INLINE bool __wl_is_finite_and_not_zero(__wl_real x) { return __builtin_isfinite(x) && x != 0; }

// The two results of frexp. The first GCN chips get the special values wrong.
__WL_INLINE __wl_real __wl_mantissa(__wl_real x) {
  return __builtin_isfinite(x) ? __WL_BUILTIN(amdgcn_frexp_mant)(x) : x;
}
__WL_INLINE int __wl_exponent(__wl_real x) {
  return __builtin_isfinite(x) ? __WL_BUILTIN(amdgcn_frexp_exp)(x) : 0;
}

// The result of modf.
__WL_INLINE __wl_real __wl_fraction(__wl_real x) {
  return __wl_copysign(__builtin_isinf(x) ? 0 : x - __wl_trunc(x), x);
}

__WL_INLINE int __wl_ilogb(__wl_real x) {
  return x == 0 ? -__INT_MAX__ - 1 : __builtin_isfinite(x) ? __wl_exponent(x) - 1 : __INT_MAX__;
}

__WL_INLINE __wl_real __wl_logb(__wl_real x) {
  return x == 0 ? -__WL_INFINITY : __builtin_isfinite(x) ? __wl_exponent(x) - 1 : __wl_fabs(x);
}

typedef struct {
  __wl_real remainder;
  int quotient;  // only its low bits
} __wl_division;

// Long division of magnitudes, in which every subtraction is exact.
__WL_FUNCTION __wl_division __wl_long_division(__wl_real x, __wl_real y) {
  __wl_division result = {__wl_fabs(x), 0};
  __wl_real divisor = __wl_fabs(y);
  if (!__builtin_isfinite(x) || !(divisor > 0)) result.remainder = __WL_NAN;
  while (result.remainder >= divisor) {
    int shift = __wl_exponent(result.remainder) - __wl_exponent(divisor);
    shift -= __wl_ldexp(divisor, shift) > result.remainder;
    result.remainder -= __wl_ldexp(divisor, shift);
    result.quotient += shift < 7 ? 1 << shift : 0;
  }
  return result;
}

__WL_INLINE __wl_real __wl_fmod(__wl_real x, __wl_real y) {
  return __wl_copysign(__wl_long_division(x, y).remainder, x);
}

// The two results of remquo.
__WL_FUNCTION __wl_division __wl_divide_to_nearest(__wl_real x, __wl_real y) {
  __wl_division result = __wl_long_division(x, y);
  __wl_real shortfall = __wl_fabs(y) - result.remainder;
  if (shortfall < result.remainder || (shortfall == result.remainder && result.quotient % 2 == 1)) {
    result.remainder = -shortfall;
    result.quotient += 1;
  }
  result.quotient &= 127;
  if (__builtin_signbit(x)) result.remainder = -result.remainder;
  if (!__builtin_signbit(x) != !__builtin_signbit(y)) result.quotient = -result.quotient;
  return result;
}

__WL_INLINE __wl_real __wl_remainder(__wl_real x, __wl_real y) {
  return __wl_divide_to_nearest(x, y).remainder;
}
