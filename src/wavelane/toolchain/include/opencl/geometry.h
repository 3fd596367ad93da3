// Geometric functions.
#pragma once

// Calls F(element type, type, number of elements, ...) for one to four elements.
#define __WL_EACH_GEOMETRIC(T, F, ...) \
  F(T, T, 1, __VA_ARGS__) F(T, T##2, 2, __VA_ARGS__) F(T, T##3, 3, __VA_ARGS__) F(T, T##4, 4, __VA_ARGS__)
#define __WL_PAD_1(T, x) (T##4)(x, 0, 0, 0)
#define __WL_PAD_2(T, x) (T##4)(x, 0, 0)
#define __WL_PAD_3(T, x) (T##4)(x, 0)
#define __WL_PAD_4(T, x) (x)
#define __WL_TRIM_1(v) (v).x
#define __WL_TRIM_2(v) (v).xy
#define __WL_TRIM_3(v) (v).xyz
#define __WL_TRIM_4(v) (v)
#define __WL_DOT_1(a, b) ((a) * (b))
#define __WL_DOT_2(a, b) ((a).x * (b).x + (a).y * (b).y)
#define __WL_DOT_3(a, b) (__WL_DOT_2(a, b) + (a).z * (b).z)
#define __WL_DOT_4(a, b) (__WL_DOT_3(a, b) + (a).w * (b).w)

#define __WL_DOT(T, Vector, n, name) \
  __WL_INLINE T name(Vector a, Vector b) { return __WL_DOT_##n(a, b); }
#define __WL_DEFINE_dot __WL_EACH_REAL(__WL_EACH_GEOMETRIC, __WL_DOT, dot)

#define __WL_CROSS(T, name)                                                       \
  __WL_INLINE T##3 name(T##3 a, T##3 b) { return a.yzx * b.zxy - a.zxy * b.yzx; } \
  __WL_INLINE T##4 name(T##4 a, T##4 b) { return (T##4)(name(a.xyz, b.xyz), 0); }
#define __WL_DEFINE_cross __WL_EACH_REAL(__WL_CROSS, cross)

#define __WL_NORM(T, v) \
  __wl_norm4d((__WL_WORKING(T))v.x, (__WL_WORKING(T))v.y, (__WL_WORKING(T))v.z, (__WL_WORKING(T))v.w)
#define __WL_LENGTH(T, Vector, n, name) \
  __WL_INLINE T name(Vector a) {        \
    T##4 v = __WL_PAD_##n(T, a);        \
    return __WL_NORM(T, v);             \
  }
#define __WL_DISTANCE_BETWEEN(T, Vector, n, name) \
  __WL_INLINE T name(Vector a, Vector b) {        \
    T##4 v = __WL_PAD_##n(T, a - b);              \
    return __WL_NORM(T, v);                       \
  }
#define __WL_DEFINE_length __WL_EACH_REAL(__WL_EACH_GEOMETRIC, __WL_LENGTH, length)
#define __WL_DEFINE_distance __WL_EACH_REAL(__WL_EACH_GEOMETRIC, __WL_DISTANCE_BETWEEN, distance)

// Infinite elements count as one and the others as zero. Zero stays zero.
#define __WL_NORMALIZE(T, Vector, n, name)                                        \
  __WL_INLINE Vector name(Vector a) {                                             \
    T##4 v = __WL_PAD_##n(T, a);                                                  \
    __WL_WORKING(T) largest = __builtin_reduce_max(__builtin_elementwise_abs(v)); \
    __WL_FOR_ELEMENTS(n) {                                                        \
      __WL_WORKING(T) x = v[i];                                                   \
      v[i] = __builtin_isinf(x)         ? (x > 0 ? 1 : -1)                        \
             : __builtin_isinf(largest) ? 0 * x                                   \
                                        : __wl_ldexp(x, -__wl_exponent(largest)); \
    }                                                                             \
    __WL_WORKING(T) square = __WL_DOT_##n(__WL_TRIM_##n(v), __WL_TRIM_##n(v));    \
    return square == 0 ? a : __WL_TRIM_##n(v) * (T)__wl_rsqrt(square);            \
  }
#define __WL_DEFINE_normalize __WL_EACH_REAL(__WL_EACH_GEOMETRIC, __WL_NORMALIZE, normalize)

#define __WL_FAST_LENGTH(T, Vector, n, name) \
  __WL_INLINE T name(Vector a) { return __wl_native_sqrt(__WL_DOT_##n(a, a)); }
#define __WL_FAST_DISTANCE(T, Vector, n, name) \
  __WL_INLINE T name(Vector a, Vector b) { return __wl_native_sqrt(__WL_DOT_##n(a - b, a - b)); }
#define __WL_FAST_NORMALIZE(T, Vector, n, name)                              \
  __WL_INLINE Vector name(Vector a) {                                        \
    return __WL_DOT_##n(a, a) == 0 ? a : a * __wl_rsqrt(__WL_DOT_##n(a, a)); \
  }
#define __WL_DEFINE_fast_length __WL_EACH_GEOMETRIC(float, __WL_FAST_LENGTH, fast_length)
#define __WL_DEFINE_fast_distance __WL_EACH_GEOMETRIC(float, __WL_FAST_DISTANCE, fast_distance)
#define __WL_DEFINE_fast_normalize __WL_EACH_GEOMETRIC(float, __WL_FAST_NORMALIZE, fast_normalize)
