// Neighbouring floating-point values, and conversions with directed rounding.
#pragma once
#include "prelude.h"

// In the order, and with the names, of OpenCL's suffixes: to nearest, to zero, up, down.
enum __wl_rounding { __wl_rte, __wl_rtz, __wl_rtp, __wl_rtn };

#ifdef __HIP__
#define __WL_BITS(T, value) __builtin_bit_cast(T, value)
#define __wl_half _Float16
#else
#define __WL_BITS(T, value) __builtin_astype(value, T)
#define __wl_half half
#endif

// __wl_redirect turns a value rounded to nearest into one rounded as asked. `excess` has the sign
// of its difference from the exact value.
#define __WL_NEIGHBOURS(T, Bits)                                                             \
  __WL_INLINE T __wl_neighbour(T x, bool upwards) {                                          \
    Bits sign = (Bits)1 << (8 * sizeof(T) - 1), bits = __WL_BITS(Bits, x);                   \
    if ((bits & ~sign) == 0) return __WL_BITS(T, (Bits)(upwards ? 1 : sign | 1));            \
    return __WL_BITS(T, (Bits)(upwards == (bits < sign) ? bits + 1 : bits - 1));             \
  }                                                                                          \
  __WL_INLINE T __wl_nextafter(T x, T y) {                                                   \
    return x != x || y != y ? x + y : x == y ? y : __wl_neighbour(x, y > x);                 \
  }                                                                                          \
  __WL_INLINE T __wl_redirect(T nearest, int excess, enum __wl_rounding mode) {              \
    if (mode == __wl_rte) return nearest;                                                    \
    bool upwards = mode == __wl_rtz ? __builtin_signbit(nearest) : mode == __wl_rtp;         \
    return (upwards ? excess < 0 : excess > 0) ? __wl_neighbour(nearest, upwards) : nearest; \
  }
__WL_NEIGHBOURS(__wl_half, unsigned short)
__WL_NEIGHBOURS(float, unsigned)
#ifdef __WL_HAS_DOUBLE
__WL_NEIGHBOURS(double, unsigned long)
#endif

#define __WL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

// The sign of `rounded - exact`.
__WL_INLINE int __wl_excess(__wl_widest rounded, long exact) {
  return rounded >= 0x1p63f ? 1 : rounded < -0x1p63f ? -1 : __WL_COMPARE((long)rounded, exact);
}
__WL_INLINE int __wl_excess(__wl_widest rounded, unsigned long exact) {
  return rounded >= 0x1p64f ? 1 : __WL_COMPARE((unsigned long)rounded, exact);
}

#define __WL_EXCESS(T)                                        \
  __WL_INLINE int __wl_excess(__wl_widest rounded, T exact) { \
    return __WL_COMPARE(rounded, (__wl_widest)exact);         \
  }
__WL_EXCESS(__wl_half)
__WL_EXCESS(float)
#ifdef __WL_HAS_DOUBLE
__WL_EXCESS(double)
__WL_EXCESS(int)
__WL_EXCESS(unsigned)
#else
__WL_INLINE int __wl_excess(float rounded, int exact) { return __wl_excess(rounded, (long)exact); }
__WL_INLINE int __wl_excess(float rounded, unsigned exact) { return __wl_excess(rounded, (long)exact); }
#endif

#define __WL_ROUND_TO_REAL(To, x, mode) __wl_redirect((To)(x), __wl_excess((__wl_widest)(To)(x), x), mode)

#define __WL_ROUND_TO_WHOLE(x, mode)                       \
  (mode == __wl_rte   ? __builtin_elementwise_roundeven(x) \
   : mode == __wl_rtp ? __builtin_elementwise_ceil(x)      \
   : mode == __wl_rtn ? __builtin_elementwise_floor(x)     \
                      : __builtin_elementwise_trunc(x))

#define __WL_IS_SIGNED(T) ((T)-1 < 0)
#define __WL_HIGHEST(T) ((T)(~0ul >> (64 - 8 * sizeof(T) + __WL_IS_SIGNED(T))))
#define __WL_LOWEST(T) ((T)~__WL_HIGHEST(T))

// A whole float or double as the integer type To. NaN gives zero.
#define __WL_SATURATE_REAL(To, x) \
  (x != x ? (To)0 : x >= __WL_HIGHEST(To) ? __WL_HIGHEST(To) : x <= __WL_LOWEST(To) ? __WL_LOWEST(To) : (To)x)
