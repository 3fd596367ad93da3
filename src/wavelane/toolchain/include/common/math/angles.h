// An angle as a whole number of quarter turns and a rest of at most pi / 4.

typedef struct {
  __wl_pair rest;
  int quarters;  // only the low two bits
} __wl_angle;

#if __WL_DIGITS == 24
// 64 bits of 2 / pi, from `position` bits into the table.
__WL_INLINE unsigned long __wl_bits_of_two_over_pi(int position) {
  int word = position / 64, shift = position % 64;
  return __wl_two_over_pi[word] << shift | __wl_two_over_pi[word + 1] >> 1 >> (63 - shift);
}
#endif

// Payne and Hanek's method: multiply by only those bits of 2 / pi that matter modulo four.
__WL_FUNCTION __wl_angle __wl_reduce_large_angle(__wl_real x) {
  typedef unsigned __int128 wide;
  unsigned long digits = (unsigned long)__wl_ldexp(__wl_mantissa(x), __WL_DIGITS);
  int position = __wl_exponent(x) - __WL_DIGITS + 62;
  // Quarter turns in fixed point, with two bits before the point.
  wide turned = ((wide)(digits * __wl_bits_of_two_over_pi(position)) << 64) +
                (wide)digits * __wl_bits_of_two_over_pi(position + 64) +
                ((wide)digits * __wl_bits_of_two_over_pi(position + 128) >> 64);
  bool past_half = (turned >> 125 & 1) != 0;
  wide fraction = past_half ? -(turned << 2) : turned << 2;
  int zeros = __builtin_clzl((unsigned long)(fraction >> 64) | 1);
  fraction <<= zeros;
  unsigned long leading = fraction >> (128 - __WL_DIGITS),
                next = fraction << __WL_DIGITS >> (128 - __WL_DIGITS);
  __wl_pair part = __wl_ordered_sum(__wl_ldexp((__wl_real)leading, -zeros - __WL_DIGITS),
                                    __wl_ldexp((__wl_real)next, -zeros - 2 * __WL_DIGITS));
  __wl_angle angle = {__wl_multiply(past_half ? -part : part, __WL_HALF_PI),
                      (int)(turned >> 126) + past_half};
  return angle;
}

// For x >= 0, in radians. An infinity leaves a NaN.
__WL_FUNCTION __wl_angle __wl_reduce_angle(__wl_real x) {
  if (x > __WL_BY_PRECISION(0x1p15f, 0x1p30f) && __builtin_isfinite(x)) return __wl_reduce_large_angle(x);
  __wl_real quarters = __wl_rint(x * (__wl_real)0.6366197723675814);
  __wl_pair middle = __wl_exact_product(quarters, __WL_HALF_PI.lo);
  __wl_pair rest = __wl_exact_sum(__wl_fma(-quarters, __WL_HALF_PI.hi, x), -middle.hi);
  __wl_real small = __wl_fma(-quarters, __WL_HALF_PI_REST, rest.lo - middle.lo);
  __wl_angle angle = {__wl_ordered_sum(rest.hi, small), __builtin_isfinite(x) ? (int)quarters : 0};
  return angle;
}

// For x >= 0, in units of pi.
__WL_INLINE __wl_angle __wl_reduce_half_turns(__wl_real x) {
  __wl_real within_turn = 2 * (x - 2 * __wl_floor(x * 0.5f)), quarters = __wl_rint(within_turn);
  __wl_angle angle = {__wl_scale(__WL_HALF_PI, within_turn - quarters),
                      __builtin_isfinite(x) ? (int)quarters : 0};
  return angle;
}
