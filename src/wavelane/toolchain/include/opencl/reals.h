// Math and common functions.
#pragma once

#define __WL_MATH_1(T, name, function) __WL_UNARY(T, name, function((__WL_WORKING(T))x))
#define __WL_MATH_2(T, name, function) __WL_BINARY(T, name, function((__WL_WORKING(T))x, (__WL_WORKING(T))y))
#define __WL_MATH_WITH_INT(T, name, function) __WL_BINARY_TO(T, name, T, int, function((__WL_WORKING(T))x, y))

#define __WL_REAL_FUNCTION(name, Shape) __WL_EACH_REAL(Shape, name, __wl_##name)

#define __WL_ILOGB(T, name) __WL_UNARY_TO(T, name, int, __wl_ilogb((__WL_WORKING(T))x))
#define __WL_NAN_WITH_CODE(T, name) __WL_UNARY_TO_REAL(__WL_UNSIGNED(T), name, T)
#define __WL_UNARY_TO_REAL(Code, name, T) __WL_UNARY_TO(Code, name, T, (T)NAN)
#define __WL_BY_MAGNITUDE(T, name, beats, tie)                                      \
  __WL_BINARY(T, name,                                                              \
              __builtin_elementwise_abs(x) beats __builtin_elementwise_abs(y)   ? x \
              : __builtin_elementwise_abs(y) beats __builtin_elementwise_abs(x) ? y \
                                                                                : tie(x, y))
#define __WL_TIMES(T, name, factor) __WL_UNARY(T, name, x*(__WL_WORKING(T))(factor))

#define __WL_DEFINE_ilogb __WL_EACH_REAL(__WL_ILOGB, ilogb)
#define __WL_DEFINE_nan __WL_EACH_REAL(__WL_NAN_WITH_CODE, nan)
#define __WL_DEFINE_nextafter __WL_EACH_REAL(__WL_BINARY, nextafter, __wl_nextafter(x, y))
#define __WL_DEFINE_fma __WL_EACH_REAL(__WL_TERNARY, fma, __builtin_elementwise_fma(x, y, z))
#define __WL_DEFINE_mad __WL_EACH_REAL(__WL_TERNARY, mad, x * y + z)
#define __WL_DEFINE_maxmag __WL_EACH_REAL(__WL_BY_MAGNITUDE, maxmag, >, __builtin_elementwise_max)
#define __WL_DEFINE_minmag __WL_EACH_REAL(__WL_BY_MAGNITUDE, minmag, <, __builtin_elementwise_min)
#define __WL_DEFINE_degrees __WL_EACH_REAL(__WL_TIMES, degrees, 57.295779513082320877)
#define __WL_DEFINE_radians __WL_EACH_REAL(__WL_TIMES, radians, M_PI / 180)
#define __WL_DEFINE_mix __WL_EACH_REAL(__WL_TERNARY, mix, x + (y - x) * z)
#define __WL_DEFINE_step __WL_EACH_REAL(__WL_BINARY, step, y < x ? 0 : 1)
#define __WL_DEFINE_sign __WL_EACH_REAL(__WL_UNARY, sign, x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0)

#define __WL_SMOOTHSTEP(T, name)                                             \
  __WL_INLINE T __wl_smooth(T t) {                                           \
    t = __builtin_elementwise_min(__builtin_elementwise_max(t, (T)0), (T)1); \
    return t * t * (3 - 2 * t);                                              \
  }                                                                          \
  __WL_TERNARY(T, name, __wl_smooth((T)((z - x) / (y - x))))
#define __WL_DEFINE_smoothstep __WL_EACH_REAL(__WL_SMOOTHSTEP, smoothstep)

// Functions that return `value` and store `second` through a pointer.
#define __WL_TWO_RESULTS_OF_VECTOR(n, space, T, name, Second) \
  __WL_INLINE T##n name(T##n x, space Second##n* out) {       \
    T##n result;                                              \
    Second##n seconds;                                        \
    __WL_FOR_ELEMENTS(n) {                                    \
      Second second;                                          \
      result[i] = name(x[i], &second);                        \
      seconds[i] = second;                                    \
    }                                                         \
    *out = seconds;                                           \
    return result;                                            \
  }
#define __WL_TWO_RESULTS_OF_SCALAR(space, T, name, Second, value, second) \
  __WL_INLINE T name(T argument, space Second* out) {                     \
    __WL_WORKING(T) x = argument;                                         \
    *out = second;                                                        \
    return value;                                                         \
  }
#define __WL_IN_EACH_WIDTH(space, F, ...) __WL_EACH_WIDTH(F, space, __VA_ARGS__)
#define __WL_TWO_RESULTS(T, name, Second, value, second)                               \
  __WL_EACH_WRITABLE_SPACE(__WL_TWO_RESULTS_OF_SCALAR, T, name, Second, value, second) \
  __WL_EACH_WRITABLE_SPACE(__WL_IN_EACH_WIDTH, __WL_TWO_RESULTS_OF_VECTOR, T, name, Second)
#define __WL_TWO_REALS(T, name, value, second) __WL_TWO_RESULTS(T, name, T, value, second)

// The part above floor(x) stays below one, even where the subtraction rounds up.
#define __WL_FRACT(T, name)                                                                            \
  __WL_TWO_REALS(T, name,                                                                              \
                 !__wl_is_finite_and_not_zero(x)                                                       \
                     ? (T)__wl_fraction(x)                                                             \
                     : __builtin_elementwise_min((T)(x - __wl_floor(x)), __wl_neighbour((T)1, false)), \
                 __wl_floor(x))

#define __WL_DEFINE_fract __WL_EACH_REAL(__WL_FRACT, fract)
#define __WL_DEFINE_modf __WL_EACH_REAL(__WL_TWO_REALS, modf, __wl_fraction(x), __wl_trunc(x))
#define __WL_DEFINE_sincos __WL_EACH_REAL(__WL_TWO_REALS, sincos, __wl_sin(x), __wl_cos(x))
#define __WL_DEFINE_frexp __WL_EACH_REAL(__WL_TWO_RESULTS, frexp, int, __wl_mantissa(x), __wl_exponent(x))
#define __WL_DEFINE_lgamma_r                                      \
  __WL_EACH_REAL(__WL_TWO_RESULTS, lgamma_r, int, __wl_lgamma(x), \
                 __wl_is_gamma_pole(x) ? 0 : __wl_gamma_sign(x))

#define __WL_DIVISION(T) __wl_divide_to_nearest((__WL_WORKING(T))x, (__WL_WORKING(T))y)
#define __WL_REMQUO_OF_SCALAR(space, T)            \
  __WL_INLINE T remquo(T x, T y, space int* out) { \
    *out = __WL_DIVISION(T).quotient;              \
    return __WL_DIVISION(T).remainder;             \
  }
#define __WL_REMQUO_OF_VECTOR(n, space, T)                               \
  __WL_INLINE T##n remquo(T##n x, T##n y, space int##n* out) {           \
    __WL_RETURN_ELEMENTS(T, n, remquo(x[i], y[i], (space int*)out + i)); \
  }
#define __WL_REMQUO(T, unused)                       \
  __WL_EACH_WRITABLE_SPACE(__WL_REMQUO_OF_SCALAR, T) \
  __WL_EACH_WRITABLE_SPACE(__WL_IN_EACH_WIDTH, __WL_REMQUO_OF_VECTOR, T)
#define __WL_DEFINE_remquo __WL_EACH_REAL(__WL_REMQUO, )

// native_* are the hardware's approximations; half_* are simply the accurate functions.
#define __WL_NATIVE_1(name, function) __WL_UNARY(float, name, __wl_native_##function(x))
#define __WL_NATIVE_2(name, function) __WL_BINARY(float, name, __wl_native_##function(x, y))
#define __WL_DEFINE_half_recip __WL_UNARY(float, half_recip, 1 / x)
#define __WL_DEFINE_half_divide __WL_BINARY(float, half_divide, x / y)
