// convert_*, with saturation and rounding.
#pragma once

#define __WL_MODE(suffix, usual) __WL_MODE_OR##suffix(usual)
#define __WL_MODE_OR(usual) usual
#define __WL_MODE_OR_rte(usual) __wl_rte
#define __WL_MODE_OR_rtz(usual) __wl_rtz
#define __WL_MODE_OR_rtp(usual) __wl_rtp
#define __WL_MODE_OR_rtn(usual) __wl_rtn

#define __WL_SATURATE_INTEGER(To, x)                                   \
  (x < 0 ? ((long)x < (long)__WL_LOWEST(To) ? __WL_LOWEST(To) : (To)x) \
         : ((ulong)x > (ulong)__WL_HIGHEST(To) ? __WL_HIGHEST(To) : (To)x))

// Arithmetic on half is done in float.
#define __WL_WORKING(T) __wl_working_##T
#define __wl_working_half float
#define __wl_working_float float
#define __wl_working_double double

#define __WL_INTEGER_TO_INTEGER(From, name, To, saturate) \
  __WL_INLINE To name(From x) { return saturate ? __WL_SATURATE_INTEGER(To, x) : (To)x; }

#define __WL_REAL_TO_INTEGER(From, name, To, saturate, mode)                     \
  __WL_INLINE To name(From x) {                                                  \
    __WL_WORKING(From) whole = __WL_ROUND_TO_WHOLE((__WL_WORKING(From))x, mode); \
    return saturate ? __WL_SATURATE_REAL(To, whole) : (To)whole;                 \
  }

#define __WL_ANY_TO_REAL(From, name, To, mode) \
  __WL_INLINE To name(From x) { return mode == __wl_rte ? (To)x : __WL_ROUND_TO_REAL(To, x, mode); }

// The function `name` for vectors of n elements, or for scalars if n is empty, from `scalar`.
#define __WL_CONVERT_ELEMENTS(From, name, To, n, scalar) \
  __WL_INLINE To##n name(From##n x) __WL_CONVERT_BODY##n(To, n, scalar)
#define __WL_CONVERT_BODY(To, n, scalar) \
  {                                      \
    return scalar(x);                    \
  }
#define __WL_CONVERT_BODY2(To, n, scalar)      \
  {                                            \
    __WL_RETURN_ELEMENTS(To, n, scalar(x[i])); \
  }
#define __WL_CONVERT_BODY3 __WL_CONVERT_BODY2
#define __WL_CONVERT_BODY4 __WL_CONVERT_BODY2
#define __WL_CONVERT_BODY8 __WL_CONVERT_BODY2
#define __WL_CONVERT_BODY16 __WL_CONVERT_BODY2

#define __WL_CONVERT_WHOLE(name, To, n, sat, rounding)                                                   \
  __WL_EACH_INTEGER(__WL_INTEGER_TO_INTEGER, __wl_##name, To, sizeof(#sat) > 1)                          \
  __WL_EACH_REAL(__WL_REAL_TO_INTEGER, __wl_##name, To, sizeof(#sat) > 1, __WL_MODE(rounding, __wl_rtz)) \
  __WL_EACH_TYPE(__WL_CONVERT_ELEMENTS, name, To, n, __wl_##name)

#define __WL_CONVERT_REAL(name, To, n, rounding)                                   \
  __WL_EACH_TYPE(__WL_ANY_TO_REAL, __wl_##name, To, __WL_MODE(rounding, __wl_rte)) \
  __WL_EACH_TYPE(__WL_CONVERT_ELEMENTS, name, To, n, __wl_##name)
