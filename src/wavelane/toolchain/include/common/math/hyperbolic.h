// Hyperbolic functions and their inverses.

// Beyond this, 1 is lost beside x^2 and exp(-x) beside exp(x).
#define __WL_HUGE_ROOT 0x1p28f
#define __WL_HUGE_EXPONENT 20

// exp(x) / 2, which is finite a little further than exp(x) is.
__WL_INLINE __wl_real __wl_half_exp(__wl_real x) {
  return __wl_exp_of_pair(__wl_add(__wl_widen(x), -__WL_LN2), x);
}

__WL_FUNCTION __wl_real __wl_sinh(__wl_real x) {
  __wl_real size = __wl_fabs(x);
  if (size > __WL_HUGE_EXPONENT) return __wl_copysign(__wl_half_exp(size), x);
  __wl_real growth = __wl_expm1(size);
  return __wl_copysign((growth + growth / (growth + 1)) * 0.5f, x);
}

__WL_FUNCTION __wl_real __wl_cosh(__wl_real x) {
  __wl_real rising = __wl_half_exp(__wl_fabs(x));
  return rising + 0.25f / rising;
}

__WL_FUNCTION __wl_real __wl_tanh(__wl_real x) {
  __wl_real size = __wl_fabs(x), growth = __wl_expm1(2 * size);
  return __wl_copysign(size > __WL_HUGE_EXPONENT ? 1 : growth / (growth + 2), x);
}

__WL_FUNCTION __wl_real __wl_asinh(__wl_real x) {
  __wl_real size = __wl_fabs(x);
  if (size > __WL_HUGE_ROOT) return __wl_copysign(__wl_log1p(size - 1) + __WL_LN2.hi, x);
  return __wl_copysign(__wl_log1p(size + x * x / (1 + __wl_sqrt(__wl_fma(x, x, (__wl_real)1)))), x);
}

__WL_FUNCTION __wl_real __wl_acosh(__wl_real x) {
  __wl_real above = x - 1;
  if (x > __WL_HUGE_ROOT) return __wl_log1p(above) + __WL_LN2.hi;
  return x < 1 ? __WL_NAN : __wl_log1p(above + __wl_sqrt(__wl_fma(above, above, 2 * above)));
}

__WL_FUNCTION __wl_real __wl_atanh(__wl_real x) {
  __wl_real size = __wl_fabs(x);
  return size > 1 ? __WL_NAN : __wl_copysign(__wl_log1p(2 * size / (1 - size)) * 0.5f, x);
}
