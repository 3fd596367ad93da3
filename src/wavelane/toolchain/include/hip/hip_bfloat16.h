// hip_bfloat16, the older of HIP's two bfloat16 types. It converts from float only when asked to.
#pragma once
#include "hip_runtime.h"

struct hip_bfloat16 {
  uint16_t data;

  enum truncate_t { truncate };

  hip_bfloat16() = default;
  __WL_ANYWHERE explicit hip_bfloat16(float x) : data(__builtin_bit_cast(uint16_t, static_cast<__bf16>(x))) {}
  __WL_ANYWHERE explicit hip_bfloat16(float x, truncate_t)
      : data(__builtin_bit_cast(uint32_t, x) >> 16 | (x != x)) {}

  __WL_ANYWHERE operator float() const { return __builtin_bit_cast(float, (uint32_t)data << 16); }
  __WL_ANYWHERE hip_bfloat16& operator=(float x) { return *this = hip_bfloat16(x); }

  static __WL_ANYWHERE hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }
  static __WL_ANYWHERE hip_bfloat16 round_to_bfloat16(float x, truncate_t) {
    return hip_bfloat16(x, truncate);
  }
};

#define __WL_BFLOAT16_OPERATOR(op)                                         \
  __WL_ANYWHERE hip_bfloat16 operator op(hip_bfloat16 a, hip_bfloat16 b) { \
    return hip_bfloat16((float)a op(float) b);                             \
  }                                                                        \
  __WL_ANYWHERE hip_bfloat16& operator op##=(hip_bfloat16 & a, hip_bfloat16 b) { return a = a op b; }
__WL_BFLOAT16_OPERATOR(+)
__WL_BFLOAT16_OPERATOR(-)
__WL_BFLOAT16_OPERATOR(*)
__WL_BFLOAT16_OPERATOR(/)

__WL_ANYWHERE hip_bfloat16 operator-(hip_bfloat16 a) { return hip_bfloat16(-(float)a); }
