// Integer functions, and min, max and clamp for every type.
#pragma once

#define __WL_WIDTH(T) (8 * (int)sizeof(T))
#define __WL_AS_UNSIGNED(T, x) ((ulong)(__WL_UNSIGNED(T))(x))

// A type that holds any product of two, plus a third.
#define __WL_WIDER(T) __wl_wider_##T
#define __wl_wider_char int
#define __wl_wider_uchar int
#define __wl_wider_short int
#define __wl_wider_ushort uint
#define __wl_wider_int long
#define __wl_wider_uint ulong
#define __wl_wider_long __int128
#define __wl_wider_ulong unsigned __int128

#define __WL_CLAMP_TO(T, wide) \
  ((wide) > __WL_HIGHEST(T) ? __WL_HIGHEST(T) : (wide) < __WL_LOWEST(T) ? __WL_LOWEST(T) : (T)(wide))
#define __WL_HIGH_PRODUCT(T) ((T)((__WL_WIDER(T))x * y >> __WL_WIDTH(T)))
#define __WL_DISTANCE(T, x, y) \
  (x > y ? (__WL_UNSIGNED(T))x - (__WL_UNSIGNED(T))y : (__WL_UNSIGNED(T))y - (__WL_UNSIGNED(T))x)

#define __WL_ABS(T, name) __WL_UNARY_TO(T, name, __WL_UNSIGNED(T), __WL_DISTANCE(T, x, 0))
#define __WL_ABS_DIFF(T, name) __WL_BINARY_TO(T, name, __WL_UNSIGNED(T), T, __WL_DISTANCE(T, x, y))
#define __WL_ADD_SAT(T, name) \
  __WL_BINARY(T, name, sizeof(T) < 4 ? __WL_CLAMP_TO(T, x + y) : __builtin_elementwise_add_sat(x, y))
#define __WL_SUB_SAT(T, name) \
  __WL_BINARY(T, name, sizeof(T) < 4 ? __WL_CLAMP_TO(T, x - y) : __builtin_elementwise_sub_sat(x, y))
#define __WL_MAD_SAT(T, name) __WL_TERNARY(T, name, __WL_CLAMP_TO(T, (__WL_WIDER(T))x * y + z))
#define __WL_MUL_HI(T, name) __WL_BINARY(T, name, __WL_HIGH_PRODUCT(T))
#define __WL_MAD_HI(T, name) __WL_TERNARY(T, name, (__WL_UNSIGNED(T))__WL_HIGH_PRODUCT(T) + z)
#define __WL_CLZ(T, name) __WL_UNARY(T, name, __builtin_clzg((__WL_UNSIGNED(T))x, __WL_WIDTH(T)))
#define __WL_CTZ(T, name) __WL_UNARY(T, name, __builtin_ctzg((__WL_UNSIGNED(T))x, __WL_WIDTH(T)))
#define __WL_POPCOUNT(T, name) __WL_UNARY(T, name, __builtin_popcountg((__WL_UNSIGNED(T))x))
#define __WL_ROTATE(T, name)                                        \
  __WL_BINARY(T, name,                                              \
              __WL_AS_UNSIGNED(T, x) << (y & (__WL_WIDTH(T) - 1)) | \
                  __WL_AS_UNSIGNED(T, x) >> (-(uint)y & (__WL_WIDTH(T) - 1)))

#define __WL_DEFINE_abs __WL_EACH_INTEGER(__WL_ABS, abs)
#define __WL_DEFINE_abs_diff __WL_EACH_INTEGER(__WL_ABS_DIFF, abs_diff)
#define __WL_DEFINE_add_sat __WL_EACH_INTEGER(__WL_ADD_SAT, add_sat)
#define __WL_DEFINE_sub_sat __WL_EACH_INTEGER(__WL_SUB_SAT, sub_sat)
#define __WL_DEFINE_mad_sat __WL_EACH_INTEGER(__WL_MAD_SAT, mad_sat)
#define __WL_DEFINE_mul_hi __WL_EACH_INTEGER(__WL_MUL_HI, mul_hi)
#define __WL_DEFINE_mad_hi __WL_EACH_INTEGER(__WL_MAD_HI, mad_hi)
#define __WL_DEFINE_clz __WL_EACH_INTEGER(__WL_CLZ, clz)
#define __WL_DEFINE_ctz __WL_EACH_INTEGER(__WL_CTZ, ctz)
#define __WL_DEFINE_popcount __WL_EACH_INTEGER(__WL_POPCOUNT, popcount)
#define __WL_DEFINE_rotate __WL_EACH_INTEGER(__WL_ROTATE, rotate)
#define __WL_DEFINE_hadd __WL_EACH_INTEGER(__WL_BINARY, hadd, (x >> 1) + (y >> 1) + (x & y & 1))
#define __WL_DEFINE_rhadd __WL_EACH_INTEGER(__WL_BINARY, rhadd, (x >> 1) + (y >> 1) + ((x | y) & 1))

#define __WL_UPSAMPLE(T, Wide) \
  __WL_BINARY_TO(T, upsample, Wide, __WL_UNSIGNED(T), __WL_AS_UNSIGNED(T, x) << __WL_WIDTH(T) | y)
#define __WL_DEFINE_upsample   \
  __WL_UPSAMPLE(char, short)   \
  __WL_UPSAMPLE(short, int)    \
  __WL_UPSAMPLE(int, long)     \
  __WL_UPSAMPLE(uchar, ushort) \
  __WL_UPSAMPLE(ushort, uint)  \
  __WL_UPSAMPLE(uint, ulong)

#define __WL_LOW_24(T, x) ((uint)((T)((uint)x << 8) >> 8))
#define __WL_PRODUCT_24(T) (__WL_LOW_24(T, x) * __WL_LOW_24(T, y))
#define __WL_DEFINE_mul24                       \
  __WL_BINARY(int, mul24, __WL_PRODUCT_24(int)) \
  __WL_BINARY(uint, mul24, __WL_PRODUCT_24(uint))
#define __WL_DEFINE_mad24                            \
  __WL_TERNARY(int, mad24, __WL_PRODUCT_24(int) + z) \
  __WL_TERNARY(uint, mad24, __WL_PRODUCT_24(uint) + z)

#define __WL_DEFINE_min __WL_EACH_TYPE(__WL_BINARY, min, __builtin_elementwise_min(x, y))
#define __WL_DEFINE_max __WL_EACH_TYPE(__WL_BINARY, max, __builtin_elementwise_max(x, y))
#define __WL_DEFINE_clamp \
  __WL_EACH_TYPE(__WL_TERNARY, clamp, __builtin_elementwise_min(__builtin_elementwise_max(x, y), z))
