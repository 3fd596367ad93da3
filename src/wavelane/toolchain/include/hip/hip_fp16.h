// __half and __half2.
#pragma once
#include "hip_runtime.h"

#define __WL_ONE __half
#define __WL_TWO __half2
#define __WL_STEM half
#define __WL_NATIVE _Float16
#define __WL_WORKING _Float16
#include "detail/small_float.h"

using half = __half;
using half2 = __half2;
