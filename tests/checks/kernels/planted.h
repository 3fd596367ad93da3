// TWINS defines two kernels: name<true> has the bug that PLANTED switches on, and name<false> is correct.
#include <hip/hip_runtime.h>

#define TWINS(name, ...)                                     \
  template <bool PLANTED> __global__ void name(__VA_ARGS__); \
  template __global__ void name<false>(__VA_ARGS__);         \
  template __global__ void name<true>(__VA_ARGS__);          \
  template <bool PLANTED> __global__ void name(__VA_ARGS__)

constexpr int ITEMS = 128;  // in a group

// Keeps the compiler from knowing a value, and so from removing the access or the bug that it stands for.
template <class T> __device__ __forceinline__ T opaque(T value) {
  asm volatile("" : "+v"(value));
  return value;
}
