// What lets one header serve both HIP and OpenCL C.
#pragma once

#ifdef __HIP__
#define __WL_CALLABLE __attribute__((device))
#define __WL_TABLE static constexpr
#define __WL_TABLE_POINTER const
#else
#define __WL_CALLABLE __attribute__((overloadable))
#define __WL_TABLE static __constant
#define __WL_TABLE_POINTER __constant
#endif

// TeraScale's compiler has no doubles.
#ifdef __R600__
#define __wl_widest float
#else
#define __wl_widest double
#define __WL_HAS_DOUBLE
#endif

// Without debug information of their own, these functions take the line of the user's call.
#define __WL_FUNCTION static inline __WL_CALLABLE __attribute__((nodebug))
#define __WL_INLINE __WL_FUNCTION __attribute__((always_inline))

#define __WL_JOIN(a, b) __WL_JOIN_EXPANDED(a, b)
#define __WL_JOIN_EXPANDED(a, b) a##b

#define __WL_WAVE_SIZE __AMDGCN_WAVEFRONT_SIZE__
