// Powers, roots and lengths.

// |x| to the power y.
__WL_FUNCTION __wl_real __wl_power_of_magnitude(__wl_real x, __wl_pair y) {
  __wl_real base = __wl_fabs(x);
  if (y.hi == 0 || base == 1) return 1;
  __wl_pair logarithm = __wl_log_as_pair(base);
  return __wl_exp_of_pair(__wl_multiply(logarithm, y), __wl_log_or_limit(logarithm.hi, base) * y.hi);
}

__WL_INLINE __wl_real __wl_pow(__wl_real x, __wl_real y) {
  if (__builtin_constant_p(y) && y == 2) return x * x;
  __wl_real magnitude = __wl_power_of_magnitude(x, __wl_widen(y));
  if (y != __wl_trunc(y))
    return (x < 0 && __builtin_isfinite(x)) || (y != y && x != 1) ? __WL_NAN : magnitude;
  bool odd = __wl_fraction(y * 0.5f) != 0;
  return odd ? __wl_copysign(magnitude, x) : magnitude;
}

// As a pair, since a float cannot hold every int.
__WL_INLINE __wl_pair __wl_int_as_pair(int n, __wl_real unit) {
  return __wl_exact_sum(unit * (n & ~255), unit * (n & 255));
}

__WL_INLINE __wl_real __wl_pown(__wl_real x, int n) {
  if (__builtin_constant_p(n) && n == 2) return x * x;
  __wl_real magnitude = __wl_power_of_magnitude(x, __wl_int_as_pair(n, (__wl_real)1));
  return n & 1 ? __wl_copysign(magnitude, x) : magnitude;
}

// exp(y log x), undefined wherever that product is.
__WL_INLINE __wl_real __wl_powr(__wl_real x, __wl_real y) {
  bool undefined =
      !(x >= 0) || (y == 0 && !__wl_is_finite_and_not_zero(x)) || (x == 1 && !__builtin_isfinite(y));
  return undefined ? __WL_NAN : __wl_power_of_magnitude(x, __wl_widen(y));
}

__WL_INLINE __wl_real __wl_rootn(__wl_real x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return __WL_NAN;
  __wl_pair inverse = __wl_divide(__wl_widen((__wl_real)1), __wl_int_as_pair(n, (__wl_real)1));
  __wl_real magnitude = __wl_power_of_magnitude(x, inverse);
  return n & 1 ? __wl_copysign(magnitude, x) : magnitude;
}

__WL_INLINE __wl_real __wl_cbrt(__wl_real x) { return __wl_rootn(x, 3); }
__WL_INLINE __wl_real __wl_rcbrt(__wl_real x) { return __wl_rootn(x, -3); }

#if __WL_DIGITS == 24
__WL_INLINE float __wl_rsqrt(float x) {
  // The instruction takes a denormal for zero.
  bool tiny = x < __FLT_MIN__;
  return __builtin_amdgcn_rsqf(tiny ? x * 0x1p24f : x) * (tiny ? 0x1p12f : 1);
}
#else
__WL_INLINE double __wl_rsqrt(double x) { return 1 / __wl_sqrt(x); }
#endif

// Scaled so that the squares neither overflow nor underflow.
__WL_INLINE __wl_real __wl_norm4d(__wl_real x, __wl_real y, __wl_real z, __wl_real w) {
  __wl_real largest = __wl_fmax(__wl_fmax(__wl_fabs(x), __wl_fabs(y)), __wl_fmax(__wl_fabs(z), __wl_fabs(w)));
  if (__builtin_isinf(largest)) return largest;
  int exponent = __wl_exponent(largest);
  __wl_real a = __wl_ldexp(x, -exponent), b = __wl_ldexp(y, -exponent);
  __wl_real c = __wl_ldexp(z, -exponent), d = __wl_ldexp(w, -exponent);
  return __wl_ldexp(__wl_sqrt(__wl_fma(a, a, __wl_fma(b, b, __wl_fma(c, c, d * d)))), exponent);
}

__WL_INLINE __wl_real __wl_norm3d(__wl_real x, __wl_real y, __wl_real z) {
  return __wl_norm4d(x, y, z, (__wl_real)0);
}
__WL_INLINE __wl_real __wl_hypot(__wl_real x, __wl_real y) { return __wl_norm3d(x, y, (__wl_real)0); }
