// What a ROCm clang itself puts before every HIP file: qualifiers, the C library's device side and
// math. Both the built-in and an installed <hip/hip_runtime.h> stand on this.
#pragma once
#pragma clang system_header
#define __CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__ 1

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))

#include "../common/constants.h"
#include "../common/prelude.h"
#include "intrinsics.h"
#include "math.h"

extern "C" {
// The compiler refers to these from the tables of classes with virtual functions.
inline __device__ __attribute__((noreturn)) void __cxa_pure_virtual() { __builtin_trap(); }
inline __device__ __attribute__((noreturn)) void __cxa_deleted_virtual() { __builtin_trap(); }
}
