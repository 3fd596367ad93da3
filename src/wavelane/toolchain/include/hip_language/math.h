// <math.h> for device code: sinf(float), sin(double) and sin(float), and so on.
#pragma once
#include "../common/math.h"

#ifndef INFINITY
#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#endif
#define HUGE_VALF INFINITY
#define HUGE_VAL __builtin_inf()

template <bool condition, class T> struct __wl_enable_if {};
template <class T> struct __wl_enable_if<true, T> {
  using type = T;
};

// The type in which to compute a call with integer or mixed arguments: float if the others are integers.
template <class T, class... Others> struct __wl_promotion {};
template <> struct __wl_promotion<float> {
  using type = float;
};
template <class T> struct __wl_promotion<T> : __wl_enable_if<__is_arithmetic(T), double> {};
template <class... T> using __wl_promoted = typename __wl_promotion<
    typename __wl_enable_if<(__is_arithmetic(T) && ...), decltype((T() + ...))>::type>::type;

// `parameters` is a macro that lists them for a given type.
#define __WL_FOR_TYPE(Real, spelling, Result, parameters, call) \
  __WL_INLINE __WL_RESULT_##Result(Real) spelling(parameters(Real)) { return call; }
#define __WL_RESULT_real(Real) Real
#define __WL_RESULT_int(Real) int
#define __WL_RESULT_long(Real) long
#define __WL_RESULT_long_long(Real) long long
#define __WL_RESULT_void(Real) void
#define __WL_THREE_SPELLINGS(name, Result, parameters, float_call, double_call) \
  __WL_FOR_TYPE(float, name##f, Result, parameters, float_call)                 \
  __WL_FOR_TYPE(float, name, Result, parameters, float_call)                    \
  __WL_FOR_TYPE(double, name, Result, parameters, double_call)
#define __WL_DEFINED_AS(name, Result, parameters, call) \
  __WL_THREE_SPELLINGS(name, Result, parameters, call, call)

#define __WL_X(T) T x
#define __WL_XY(T) T x, T y
#define __WL_XYZ(T) T x, T y, T z
#define __WL_XYZW(T) T x, T y, T z, T w
#define __WL_XN(T) T x, int n

// Installed HIP headers also call some of these directly.
#define __WL_DECLARE_OCML(name, parameters)                           \
  extern "C" __device__ float __ocml_##name##_f32(parameters(float)); \
  extern "C" __device__ double __ocml_##name##_f64(parameters(double));
#define __WL_FROM_OCML(name, parameters, arguments) \
  __WL_DECLARE_OCML(name, parameters)               \
  __WL_THREE_SPELLINGS(name, real, parameters, __ocml_##name##_f32 arguments, __ocml_##name##_f64 arguments)
#define __WL_FROM_COMMON(name, parameters, arguments) \
  __WL_DECLARE_OCML(name, parameters)                 \
  __WL_DEFINED_AS(name, real, parameters, __wl_##name arguments)

// ROCm's math library takes over where it is installed.
#ifdef __WL_HAS_OCML
#define __WL_FROM_LIBRARY __WL_FROM_OCML
#else
#define __WL_FROM_LIBRARY __WL_FROM_COMMON
#endif

#define __WL_PROMOTING_1(name) \
  template <class X> __WL_INLINE __wl_promoted<X> name(X x) { return name((__wl_promoted<X>)x); }
#define __WL_PROMOTING_2(name)                                                 \
  template <class X, class Y> __WL_INLINE __wl_promoted<X, Y> name(X x, Y y) { \
    return name((__wl_promoted<X, Y>)x, (__wl_promoted<X, Y>)y);               \
  }
#define __WL_EXACT_1(name)            \
  __WL_FROM_COMMON(name, __WL_X, (x)) \
  __WL_PROMOTING_1(name)
#define __WL_EXACT_2(name)                \
  __WL_FROM_COMMON(name, __WL_XY, (x, y)) \
  __WL_PROMOTING_2(name)
#define __WL_MATH_1(name) __WL_FROM_LIBRARY(name, __WL_X, (x)) __WL_PROMOTING_1(name)
#define __WL_MATH_2(name) __WL_FROM_LIBRARY(name, __WL_XY, (x, y)) __WL_PROMOTING_2(name)

__WL_EXACT_1(fabs)
__WL_EXACT_1(floor)
__WL_EXACT_1(ceil)
__WL_EXACT_1(trunc)
__WL_EXACT_1(round)
__WL_EXACT_1(rint)
__WL_EXACT_1(nearbyint)
__WL_EXACT_1(sqrt)
__WL_EXACT_1(logb)
__WL_EXACT_2(fmin)
__WL_EXACT_2(fmax)
__WL_EXACT_2(fdim)
__WL_EXACT_2(copysign)
__WL_EXACT_2(nextafter)

__WL_MATH_1(exp)
__WL_MATH_1(exp2)
__WL_MATH_1(exp10)
__WL_MATH_1(expm1)
__WL_MATH_1(log)
__WL_MATH_1(log2)
__WL_MATH_1(log10)
__WL_MATH_1(log1p)
__WL_MATH_1(rsqrt)
__WL_MATH_1(cbrt)
__WL_MATH_1(rcbrt)
__WL_MATH_1(sin)
__WL_MATH_1(cos)
__WL_MATH_1(tan)
__WL_MATH_1(sinpi)
__WL_MATH_1(cospi)
__WL_MATH_1(asin)
__WL_MATH_1(acos)
__WL_MATH_1(atan)
__WL_MATH_1(sinh)
__WL_MATH_1(cosh)
__WL_MATH_1(tanh)
__WL_MATH_1(asinh)
__WL_MATH_1(acosh)
__WL_MATH_1(atanh)
__WL_MATH_1(erf)
__WL_MATH_1(erfc)
__WL_MATH_1(erfcx)
__WL_MATH_1(erfinv)
__WL_MATH_1(erfcinv)
__WL_MATH_1(tgamma)
__WL_MATH_1(lgamma)
__WL_MATH_2(pow)
__WL_MATH_2(atan2)
__WL_MATH_2(hypot)
__WL_MATH_2(fmod)
__WL_MATH_2(remainder)

__WL_FROM_COMMON(normcdf, __WL_X, (x))
__WL_FROM_COMMON(normcdfinv, __WL_X, (x))
__WL_FROM_COMMON(fma, __WL_XYZ, (x, y, z))
__WL_FROM_COMMON(norm3d, __WL_XYZ, (x, y, z))
__WL_FROM_COMMON(norm4d, __WL_XYZW, (x, y, z, w))
__WL_FROM_COMMON(ldexp, __WL_XN, (x, n))

// Only ROCm's library has the Bessel functions.
__WL_FROM_OCML(j0, __WL_X, (x))
__WL_FROM_OCML(j1, __WL_X, (x))
__WL_FROM_OCML(y0, __WL_X, (x))
__WL_FROM_OCML(y1, __WL_X, (x))

#define __WL_X_TO_INT(T) T x, int *out
#define __WL_X_TO_REAL(T) T x, T *out
#define __WL_XY_TO_INT(T) T x, T y, int *out
#define __WL_X_TO_BOTH(T) T x, T *sine, T *cosine

__WL_DEFINED_AS(scalbn, real, __WL_XN, __wl_ldexp(x, n))
__WL_DEFINED_AS(powi, real, __WL_XN, __wl_pown(x, n))
__WL_DEFINED_AS(rhypot, real, __WL_XY, 1 / __wl_hypot(x, y))
__WL_DEFINED_AS(rnorm3d, real, __WL_XYZ, 1 / __wl_norm3d(x, y, z))
__WL_DEFINED_AS(rnorm4d, real, __WL_XYZW, 1 / __wl_norm4d(x, y, z, w))
__WL_DEFINED_AS(ilogb, int, __WL_X, __wl_ilogb(x))
__WL_DEFINED_AS(lrint, long, __WL_X, (long)__wl_rint(x))
__WL_DEFINED_AS(lround, long, __WL_X, (long)__wl_round(x))
__WL_DEFINED_AS(llrint, long_long, __WL_X, (long long)__wl_rint(x))
__WL_DEFINED_AS(llround, long_long, __WL_X, (long long)__wl_round(x))
__WL_DEFINED_AS(frexp, real, __WL_X_TO_INT, (*out = __wl_exponent(x), __wl_mantissa(x)))
__WL_DEFINED_AS(modf, real, __WL_X_TO_REAL, (*out = __wl_trunc(x), __wl_fraction(x)))
__WL_DEFINED_AS(remquo, real, __WL_XY_TO_INT,
                (*out = __wl_divide_to_nearest(x, y).quotient, __wl_remainder(x, y)))
__WL_DEFINED_AS(sincos, void, __WL_X_TO_BOTH, (void)(*sine = sin(x), *cosine = cos(x)))
__WL_DEFINED_AS(sincospi, void, __WL_X_TO_BOTH, (void)(*sine = sinpi(x), *cosine = cospi(x)))

template <class X, class Y, class Z> __WL_INLINE __wl_promoted<X, Y, Z> fma(X x, Y y, Z z) {
  using T = __wl_promoted<X, Y, Z>;
  return fma((T)x, (T)y, (T)z);
}
__WL_INLINE float nanf(const char*) { return __builtin_nanf(""); }
__WL_INLINE double nan(const char*) { return __builtin_nan(""); }

#define __WL_CLASSIFICATION(name)                                \
  __WL_INLINE bool name(float x) { return __builtin_##name(x); } \
  __WL_INLINE bool name(double x) { return __builtin_##name(x); }
__WL_CLASSIFICATION(isnan)
__WL_CLASSIFICATION(isinf)
__WL_CLASSIFICATION(isfinite)
__WL_CLASSIFICATION(isnormal)
__WL_CLASSIFICATION(signbit)

__WL_INLINE int abs(int x) { return __builtin_abs(x); }
__WL_INLINE long abs(long x) { return __builtin_labs(x); }
__WL_INLINE long long abs(long long x) { return __builtin_llabs(x); }
__WL_INLINE float abs(float x) { return __wl_fabs(x); }
__WL_INLINE double abs(double x) { return __wl_fabs(x); }
__WL_INLINE long labs(long x) { return abs(x); }
__WL_INLINE long long llabs(long long x) { return abs(x); }

// Of any two numbers, in the type of their sum. They also serve host code.
#define __WL_EXTREME(name)                                                                                \
  template <class X, class Y,                                                                             \
            class T =                                                                                     \
                typename __wl_enable_if<__is_arithmetic(decltype(X() + Y())), decltype(X() + Y())>::type> \
  __WL_INLINE __host__ T name(X x, Y y) {                                                                 \
    return __builtin_elementwise_##name((T)x, (T)y);                                                      \
  }
__WL_EXTREME(min)
__WL_EXTREME(max)
