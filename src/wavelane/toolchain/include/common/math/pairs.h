// Numbers kept as the sum of two, `hi + lo`, which gives about twice the working precision.

typedef __wl_real __wl_pair __attribute__((ext_vector_type(2)));

// These steps recover rounding errors, which the compiler must not optimise away.
#define __WL_AS_WRITTEN _Pragma("clang fp reassociate(off) contract(off)")

__WL_INLINE __wl_pair __wl_make_pair(__wl_real hi, __wl_real lo) {
  __wl_pair pair;
  pair.hi = hi;
  pair.lo = lo;
  return pair;
}

__WL_INLINE __wl_pair __wl_widen(__wl_real x) { return __wl_make_pair(x, (__wl_real)0); }

// The exact sum, provided that |large| >= |small| or large is zero.
__WL_INLINE __wl_pair __wl_ordered_sum(__wl_real large, __wl_real small) {
  __WL_AS_WRITTEN
  __wl_real sum = large + small;
  return __wl_make_pair(sum, small - (sum - large));
}

__WL_INLINE __wl_pair __wl_exact_sum(__wl_real a, __wl_real b) {
  __WL_AS_WRITTEN
  __wl_real sum = a + b, from_b = sum - a;
  return __wl_make_pair(sum, (a - (sum - from_b)) + (b - from_b));
}

__WL_INLINE __wl_pair __wl_exact_product(__wl_real a, __wl_real b) {
  __WL_AS_WRITTEN
  __wl_real product = a * b;
  return __wl_make_pair(product, __WL_BUILTIN(fma)(a, b, -product));
}

__WL_INLINE __wl_pair __wl_add(__wl_pair a, __wl_pair b) {
  __wl_pair sum = __wl_exact_sum(a.hi, b.hi);
  return __wl_ordered_sum(sum.hi, sum.lo + (a.lo + b.lo));
}

__WL_INLINE __wl_pair __wl_multiply(__wl_pair a, __wl_pair b) {
  __wl_pair product = __wl_exact_product(a.hi, b.hi);
  return __wl_ordered_sum(product.hi, __wl_fma(a.hi, b.lo, __wl_fma(a.lo, b.hi, product.lo)));
}

__WL_INLINE __wl_pair __wl_scale(__wl_pair a, __wl_real factor) {
  __wl_pair product = __wl_exact_product(a.hi, factor);
  return __wl_ordered_sum(product.hi, __wl_fma(a.lo, factor, product.lo));
}

__WL_INLINE __wl_pair __wl_divide(__wl_pair a, __wl_pair b) {
  __wl_real inverse = 1 / b.hi, estimate = a.hi * inverse;
  __wl_real rest = __wl_fma(-estimate, b.lo, __wl_fma(-estimate, b.hi, a.hi) + a.lo);
  return __wl_ordered_sum(estimate, rest * inverse);
}

__WL_CALLABLE void __wl_need_double_constants(void) __attribute__((
    error("the built-in double-precision math cannot be used with -cl-single-precision-constant")));

__WL_INLINE __wl_real __wl_series(__wl_real x, __WL_TABLE_POINTER __wl_widest* coefficients, int terms) {
  if (sizeof(1.0) < sizeof(x)) __wl_need_double_constants();
  __wl_real sum = (__wl_real)coefficients[terms - 1];
#pragma unroll
  for (int power = terms - 2; power >= 0; power--) sum = __wl_fma(sum, x, (__wl_real)coefficients[power]);
  return sum;
}
