// Reinterpretations, and conversions with a chosen rounding such as __float2int_rd.
#pragma once

#define __WL_REINTERPRET(name, From, To) \
  __WL_INLINE To name(From x) { return __builtin_bit_cast(To, x); }
__WL_REINTERPRET(__float_as_int, float, int)
__WL_REINTERPRET(__float_as_uint, float, unsigned)
__WL_REINTERPRET(__int_as_float, int, float)
__WL_REINTERPRET(__uint_as_float, unsigned, float)
__WL_REINTERPRET(__double_as_longlong, double, long long)
__WL_REINTERPRET(__longlong_as_double, long long, double)

__WL_INLINE int __double2loint(double x) { return __double_as_longlong(x); }
__WL_INLINE int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__WL_INLINE double __hiloint2double(int hi, int lo) { return __longlong_as_double(__wl_join(lo, hi)); }

template <class To, class From> __WL_INLINE To __wl_to_integer(From x, __wl_rounding mode) {
  From whole = __WL_ROUND_TO_WHOLE(x, mode);
  return __WL_SATURATE_REAL(To, whole);
}

template <class To, class From> __WL_INLINE To __wl_to_real(From x, __wl_rounding mode) {
  return __WL_ROUND_TO_REAL(To, x, mode);
}

// These are templates only so that those never called cost no compile time.
#define __WL_CONVERSION(name, From, To, convert, mode) \
  template <class Result = To> __WL_INLINE Result name(From x) { return convert<Result>(x, mode); }
#define __WL_EACH_ROUNDING(name, From, To, convert)                  \
  __WL_CONVERSION(__WL_JOIN(name, _rn), From, To, convert, __wl_rte) \
  __WL_CONVERSION(__WL_JOIN(name, _rz), From, To, convert, __wl_rtz) \
  __WL_CONVERSION(__WL_JOIN(name, _ru), From, To, convert, __wl_rtp) \
  __WL_CONVERSION(__WL_JOIN(name, _rd), From, To, convert, __wl_rtn)

__WL_EACH_ROUNDING(__float2int, float, int, __wl_to_integer)
__WL_EACH_ROUNDING(__float2uint, float, unsigned, __wl_to_integer)
__WL_EACH_ROUNDING(__float2ll, float, long long, __wl_to_integer)
__WL_EACH_ROUNDING(__float2ull, float, unsigned long long, __wl_to_integer)
__WL_EACH_ROUNDING(__double2int, double, int, __wl_to_integer)
__WL_EACH_ROUNDING(__double2uint, double, unsigned, __wl_to_integer)
__WL_EACH_ROUNDING(__double2ll, double, long long, __wl_to_integer)
__WL_EACH_ROUNDING(__double2ull, double, unsigned long long, __wl_to_integer)

__WL_EACH_ROUNDING(__int2float, int, float, __wl_to_real)
__WL_EACH_ROUNDING(__uint2float, unsigned, float, __wl_to_real)
__WL_EACH_ROUNDING(__ll2float, long, float, __wl_to_real)
__WL_EACH_ROUNDING(__ull2float, unsigned long, float, __wl_to_real)
__WL_EACH_ROUNDING(__double2float, double, float, __wl_to_real)
__WL_EACH_ROUNDING(__ll2double, long, double, __wl_to_real)
__WL_EACH_ROUNDING(__ull2double, unsigned long, double, __wl_to_real)

__WL_INLINE double __int2double_rn(int x) { return x; }
__WL_INLINE double __uint2double_rn(unsigned x) { return x; }
