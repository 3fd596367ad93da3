// A whole HIP program:  wavelane exec --gpu mi300x --profile -- examples/host_program.hip
#include <hip/hip_runtime.h>

#include <iostream>
#include <vector>

#define CHECK(call) \
  if (hipError_t status = call) return std::cerr << #call << ": " << hipGetErrorString(status) << '\n', 1

__global__ void fill(float* x, float value) { x[blockIdx.x * blockDim.x + threadIdx.x] = value; }

__global__ void saxpy(float a, const float* x, float* y) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  y[i] += a * x[i];
}

int main() {
  const int n = 1 << 20, block = 256;
  hipDeviceProp_t device;
  hipEvent_t start, stop;
  float *x, *y, milliseconds;
  CHECK(hipGetDeviceProperties(&device, 0));
  CHECK(hipEventCreate(&start));
  CHECK(hipEventCreate(&stop));
  CHECK(hipMalloc(&x, n * sizeof(float)));
  CHECK(hipMalloc(&y, n * sizeof(float)));
  fill<<<n / block, block>>>(x, 3);
  fill<<<n / block, block>>>(y, 1);

  CHECK(hipEventRecord(start));
  saxpy<<<n / block, block>>>(2, x, y);
  CHECK(hipEventRecord(stop));
  CHECK(hipEventSynchronize(stop));
  CHECK(hipEventElapsedTime(&milliseconds, start, stop));

  std::vector<float> result(n);
  CHECK(hipMemcpy(result.data(), y, n * sizeof(float), hipMemcpyDeviceToHost));
  std::cout << device.name << ": y = " << result.back() << " in " << 1000 * milliseconds << " us\n";
}
