// The built-in stand-in for HIP's main header: everything that everyday kernels use.
#pragma once
#pragma clang system_header
#include "../hip_language/language.h"

#define HIP_VERSION_MAJOR 7
#define HIP_VERSION_MINOR 0
#define HIP_VERSION_PATCH 0
#define HIP_VERSION 70000000

#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __WL_BOUNDS(threads, waves, ...) \
  __attribute__((amdgpu_flat_work_group_size(1, threads), amdgpu_waves_per_eu(waves)))
#define __launch_bounds__(...) __WL_BOUNDS(__VA_ARGS__, 1, )
#define HIP_DYNAMIC_SHARED(T, name) extern __shared__ T name[];

#define __WL_ANYWHERE inline __host__ __device__ __attribute__((always_inline, nodebug))

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

#include "detail/vectors.h"

#include "detail/atomics.h"
#include "detail/bits.h"
#include "detail/casts.h"
#include "detail/grid.h"
#include "detail/host_api.h"
#include "detail/system.h"
#include "detail/textures.h"
#include "detail/warp.h"
