// Clocks, traps and the device side of the C library.
#pragma once
#include "../../common/printing.h"

__WL_INLINE long long clock64() { return __builtin_readcyclecounter(); }
__WL_INLINE long long clock() { return clock64(); }
__WL_INLINE long long wall_clock64() { return __builtin_readsteadycounter(); }
typedef long clock_t;

__WL_INLINE __attribute__((noreturn)) void abort() { __builtin_trap(); }
__WL_INLINE __attribute__((noreturn)) void __trap() { __builtin_trap(); }

extern "C" __device__ int printf(const char* format, ...);

__WL_INLINE __attribute__((noreturn)) void __assert_fail(const char* condition, const char* file, int line,
                                                         const char* function) {
  printf(__WL_ASSERTION_FORMAT, file, line, function, condition);
  __builtin_trap();
}

__WL_INLINE void* memcpy(void* to, const void* from, size_t bytes) {
  return __builtin_memcpy(to, from, bytes);
}
__WL_INLINE void* memset(void* to, int value, size_t bytes) { return __builtin_memset(to, value, bytes); }

template <class T> __WL_INLINE T __ldg(const T* address) { return *address; }

// Declared so that a kernel that calls them is told what it lacks.
extern "C" __device__ void* malloc(size_t bytes);
extern "C" __device__ void free(void* address);
