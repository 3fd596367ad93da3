// From a function of scalars to all its overloads.
#pragma once

// The signed and the unsigned integer of each type's size.
#define __WL_SIGNED(T) __wl_signed_##T
#define __WL_UNSIGNED(T) __WL_JOIN(u, __WL_SIGNED(T))
#define __wl_signed_char char
#define __wl_signed_uchar char
#define __wl_signed_short short
#define __wl_signed_ushort short
#define __wl_signed_half short
#define __wl_signed_int int
#define __wl_signed_uint int
#define __wl_signed_float int
#define __wl_signed_long long
#define __wl_signed_ulong long
#define __wl_signed_double long

#define __WL_VECTOR(T, n) __WL_JOIN(T, n)

// Each address space has overloads of its own, as the first GCN chips have no generic pointers.
#ifndef __opencl_c_named_address_space_builtins
#define __WL_IF_GENERIC(F, ...) F(__generic, __VA_ARGS__)
#else
#define __WL_IF_GENERIC(F, ...)
#endif
#define __WL_EACH_SHARED_SPACE(F, ...) \
  F(__global, __VA_ARGS__) F(__local, __VA_ARGS__) __WL_IF_GENERIC(F, __VA_ARGS__)
#define __WL_EACH_WRITABLE_SPACE(F, ...) __WL_EACH_SHARED_SPACE(F, __VA_ARGS__) F(__private, __VA_ARGS__)
#define __WL_EACH_SPACE(F, ...)            \
  __WL_EACH_WRITABLE_SPACE(F, __VA_ARGS__) \
  F(__constant, __VA_ARGS__)

#define __WL_FOR_ELEMENTS(n) _Pragma("unroll") for (int i = 0; i < n; i++)

// Returns the vector whose element `i` is `element`.
#define __WL_RETURN_ELEMENTS(T, n, element) \
  __WL_VECTOR(T, n) result;                 \
  __WL_FOR_ELEMENTS(n) result[i] = element; \
  return result

#define __WL_MAP_1(n, name, Result, X)                           \
  __WL_INLINE __WL_VECTOR(Result, n) name(__WL_VECTOR(X, n) x) { \
    __WL_RETURN_ELEMENTS(Result, n, name(x[i]));                 \
  }
#define __WL_MAP_2(n, name, Result, X, Y)                                             \
  __WL_INLINE __WL_VECTOR(Result, n) name(__WL_VECTOR(X, n) x, __WL_VECTOR(Y, n) y) { \
    __WL_RETURN_ELEMENTS(Result, n, name(x[i], y[i]));                                \
  }
#define __WL_MAP_3(n, name, T) \
  __WL_INLINE T##n name(T##n x, T##n y, T##n z) { __WL_RETURN_ELEMENTS(T, n, name(x[i], y[i], z[i])); }

// A function of x, y and z whose result is `value`, for scalars and element by element for vectors.
// Where a call mixes vectors and scalars, the compiler widens the scalars.
#define __WL_UNARY_TO(T, name, Result, value)    \
  __WL_INLINE Result name(T x) { return value; } \
  __WL_EACH_WIDTH(__WL_MAP_1, name, Result, T)
#define __WL_BINARY_TO(T, name, Result, Y, value)     \
  __WL_INLINE Result name(T x, Y y) { return value; } \
  __WL_EACH_WIDTH(__WL_MAP_2, name, Result, T, Y)
#define __WL_UNARY(T, name, value) __WL_UNARY_TO(T, name, T, value)
#define __WL_BINARY(T, name, value) __WL_BINARY_TO(T, name, T, T, value)
#define __WL_TERNARY(T, name, value)                  \
  __WL_INLINE T name(T x, T y, T z) { return value; } \
  __WL_EACH_WIDTH(__WL_MAP_3, name, T)
