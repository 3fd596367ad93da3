// __hip_bfloat16 and __hip_bfloat162.
#pragma once
#include "hip_runtime.h"

__WL_NEIGHBOURS(__bf16, unsigned short)

#define __WL_ONE __hip_bfloat16
#define __WL_TWO __hip_bfloat162
#define __WL_STEM bfloat16
#define __WL_NATIVE __bf16
#define __WL_WORKING float
#include "detail/small_float.h"
