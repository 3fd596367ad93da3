// A program of named cases. The expected codes are those of the comments in hip_runtime_api.h.
#pragma once
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <vector>

#define EXPECT(condition) \
  ((condition) ? void() : (void)(printf("%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), failures++))
#define GIVES(code, call) expect_code(code, call, __FILE__, __LINE__, #call)
#define OK(call) GIVES(hipSuccess, call)
#define INVALID(call) GIVES(hipErrorInvalidValue, call)
#define CASE(name) \
  static void name(); \
  static const bool has_##name = (cases.push_back({#name, name}), true); \
  static void name()

struct Case {
  const char* name;
  void (*run)();
};
static std::vector<Case> cases;
static int failures;

static void expect_code(hipError_t expected, hipError_t got, const char* file, int line, const char* call) {
  if (got != expected) printf("%s:%d: %s gave %s\n", file, line, call, hipGetErrorName(got)), failures++;
}

template <class T> T* on_device(size_t count) {
  T* memory = nullptr;
  OK(hipMalloc(&memory, count * sizeof(T)));
  return memory;
}

template <class T> T fetched(const T* place) {
  T value{};
  OK(hipMemcpy(&value, place, sizeof value, hipMemcpyDeviceToHost));
  return value;
}

extern "C" __global__ void put(int* out, int value) { out[blockIdx.x * blockDim.x + threadIdx.x] = value; }
__global__ void increment(int* values) { values[threadIdx.x]++; }
