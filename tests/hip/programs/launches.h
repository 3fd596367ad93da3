#include <thread>

#include "cases.h"

// From hip_ext.h, which not every set of headers has.
hipError_t hipExtModuleLaunchKernel(hipFunction_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, size_t,
                                    hipStream_t, void**, void**, hipEvent_t, hipEvent_t, uint32_t);

struct Mixed {
  char small;
  double wide;
  short rest[3];
};

template <class T> __global__ void gather(T* out, char one, Mixed mixed, bool flag, float3 triple) {
  extern __shared__ int slots[];
  slots[threadIdx.z] = one + mixed.small + mixed.wide + mixed.rest[2] + flag + triple.z;
  __syncthreads();
  if (blockIdx.y == gridDim.y - 1 && threadIdx.z == 0) *out = slots[blockDim.z - 1] + 1000 * gridDim.y;
}

__global__ void __launch_bounds__(64) bounded(int* out) {
  __shared__ int large[8192];
  large[threadIdx.x] = *out;
  __syncthreads();
  *out = large[*out];
}

CASE(arguments_and_shapes) {
  long* out = on_device<long>(1);
  (void)hipGetLastError();
  gather<<<dim3(1, 3), dim3(1, 1, 4), 16>>>(out, 1, Mixed{2, 4, {0, 0, 8}}, true, float3{0, 0, 32});
  EXPECT(fetched(out) == 3048);
  put<<<0, 1>>>(nullptr, 0);
  GIVES(hipErrorInvalidConfiguration, hipGetLastError());
  put<<<1, 2048>>>(nullptr, 0);
  GIVES(hipErrorInvalidConfiguration, hipGetLastError());
  put<<<1, 1, 1 << 20>>>(nullptr, 0);
  INVALID(hipGetLastError());
  INVALID(hipLaunchKernel((void*)put, 1, 1, nullptr, 0, nullptr));
  GIVES(hipErrorInvalidDeviceFunction, hipLaunchKernel(nullptr, 1, 1, nullptr, 0, nullptr));
  OK(hipDeviceSynchronize());
}

CASE(occupancy) {
  hipFuncAttributes attributes;
  hipDeviceProp_t properties;
  int groups, size;
  OK(hipGetDeviceProperties(&properties, 0)), OK(hipFuncGetAttributes(&attributes, (void*)bounded));
  EXPECT(attributes.sharedSizeBytes == 32768 && attributes.maxThreadsPerBlock == 64 && attributes.numRegs);
  GIVES(hipErrorInvalidDeviceFunction, hipFuncGetAttributes(&attributes, nullptr));
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&groups, bounded, 64, 0));
  EXPECT(groups == int(properties.maxSharedMemoryPerMultiProcessor / 32768));
  OK(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&groups, put, 256, 0, 0));
  EXPECT(groups == properties.maxThreadsPerMultiProcessor / 256);
  INVALID(hipOccupancyMaxActiveBlocksPerMultiprocessor(&groups, put, 0, 0));
  OK(hipOccupancyMaxPotentialBlockSize(&groups, &size, put, 0, 256));
  EXPECT(size == 256 && groups * size == properties.multiProcessorCount * properties.maxThreadsPerMultiProcessor);
  OK(hipFuncSetAttribute((void*)bounded, hipFuncAttributeMaxDynamicSharedMemorySize, 1024));
  INVALID(hipFuncSetAttribute((void*)bounded, hipFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
  OK(hipFuncSetCacheConfig((void*)put, hipFuncCachePreferL1));
  OK(hipFuncSetSharedMemConfig((void*)put, hipSharedMemBankSizeDefault));
  EXPECT(!strcmp(hipKernelNameRefByPtr((void*)put, nullptr), "put"));
}

extern "C" __device__ void __ockl_grid_sync();  // what cooperative_groups::this_grid().sync() calls

__device__ void meet() {
  __ockl_grid_sync();
  __threadfence();  // ROCm 5.2's own fence comes only before the barrier, and the checker says so
}

__global__ void rotate(int* values, int rounds) {
  const int item = blockIdx.x * blockDim.x + threadIdx.x, count = gridDim.x * blockDim.x;
  for (int round = 0; round < rounds; round++) {
    const int next = round ? values[(item + blockDim.x) % count] : item;
    meet();
    values[item] = next;
    meet();
  }
}

CASE(cooperating) {
  int *values = on_device<int>(5 * 128), rounds = 4;
  void* arguments[] = {&values, &rounds};
  OK(hipLaunchCooperativeKernel((void*)rotate, 5, 128, arguments, 0, nullptr));
  EXPECT(fetched(values + 1) == 3 * 128 + 1 && fetched(values + 3 * 128) == 128);
  GIVES(hipErrorCooperativeLaunchTooLarge, hipLaunchCooperativeKernel((void*)rotate, 1 << 20, 128, arguments, 0, nullptr));
#if HIP_VERSION_MAJOR > 6
  hipLaunchAttribute attributes[2] = {{hipLaunchAttributePriority}, {hipLaunchAttributeCooperative}};
  attributes[1].val.cooperative = 1;
  hipLaunchConfig_t configuration{1 << 20, 128, 0, nullptr, attributes, 2};
  GIVES(hipErrorCooperativeLaunchTooLarge, hipLaunchKernelExC(&configuration, (void*)rotate, arguments));
  configuration.gridDim = 2;
  OK(hipLaunchKernelExC(&configuration, (void*)rotate, arguments));
  EXPECT(fetched(values) == 128);
#endif
}

// module.hsaco has `put(int* out, int value)`, which adds the variable `bias`.
CASE(modules) {
  hipModule_t module;
  hipFunction_t function;
  struct { int* out; int value; } packed{on_device<int>(128), 5};
  size_t size = sizeof packed;
  void* arguments[] = {&packed.out, &packed.value};
  void* extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  GIVES(hipErrorFileNotFound, hipModuleLoad(&module, "missing.hsaco"));
  GIVES(hipErrorInvalidImage, hipModuleLoadData(&module, "this text is no code object"));
  INVALID(hipModuleLoadData(&module, nullptr));
  OK(hipModuleLoad(&module, "module.hsaco")), OK(hipModuleUnload(module));
  GIVES(hipErrorNotFound, hipModuleUnload(module));
  std::vector<char> image(1 << 20, 1);
  EXPECT(fread(image.data(), 1, image.size(), fopen("module.hsaco", "rb")));
  OK(hipModuleLoadDataEx(&module, image.data(), 0, nullptr, nullptr));
  GIVES(hipErrorNotFound, hipModuleGetFunction(&function, module, "other"));
  OK(hipModuleGetFunction(&function, module, "put"));
  OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra));
  EXPECT(fetched(packed.out) == 105 && !strcmp(hipKernelNameRef(function), "put"));
  INVALID(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, extra));
  INVALID(hipModuleLaunchKernel(function, 0, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  hipDeviceptr_t bias;
  int number, groups;
  GIVES(hipErrorNotFound, hipModuleGetGlobal(&bias, &size, module, "other"));
  OK(hipModuleGetGlobal(&bias, &size, module, "bias")), OK(hipMemcpyHtoD(bias, &packed.value, size));
  OK(hipExtModuleLaunchKernel(function, 128, 1, 1, 64, 1, 1, 0, nullptr, arguments, nullptr, nullptr, nullptr, 0));
  EXPECT(fetched(packed.out + 127) == 10);
  OK(hipFuncGetAttribute(&number, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function));
  EXPECT(number == 1024);
  OK(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(&groups, function, 64, 0));
  OK(hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&number, function, 64, 0, 0));
  EXPECT(groups == number && groups > 1);
  OK(hipModuleOccupancyMaxPotentialBlockSize(&groups, &number, function, 0, 0));
  INVALID(hipModuleOccupancyMaxPotentialBlockSizeWithFlags(nullptr, &number, function, 0, 0, 0));
#if HIP_VERSION_MAJOR > 6
  unsigned count;
  OK(hipModuleLoadFatBinary(&module, image.data())), OK(hipModuleGetFunctionCount(&count, module));
  OK(hipGetFuncBySymbol(&function, (void*)put));
  OK(hipModuleLaunchCooperativeKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments));
  EXPECT(count == 1 && fetched(packed.out) == 5);
#endif
}

CASE(streams) {
  hipStream_t stream;
  hipStreamCaptureStatus capture;
  unsigned flags;
  int lowest, highest, priority, *value = on_device<int>(2), calls = 0;
  INVALID(hipStreamCreate(nullptr));
  INVALID(hipStreamCreateWithFlags(&stream, 0xff));
  OK(hipDeviceGetStreamPriorityRange(&lowest, &highest));
  OK(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, highest - 5));
  OK(hipStreamGetFlags(stream, &flags)), OK(hipStreamGetPriority(stream, &priority));
  EXPECT(flags == hipStreamNonBlocking && priority == highest && highest < lowest && hipGetStreamDeviceId(stream) == 0);
  OK(hipStreamIsCapturing(stream, &capture)), OK(hipStreamGetCaptureInfo(stream, &capture, nullptr));
  OK(hipStreamGetCaptureInfo_v2(stream, &capture));
  EXPECT(capture == hipStreamCaptureStatusNone);
  OK(hipStreamWriteValue64(stream, value, 7ull << 32, 0)), OK(hipStreamWriteValue32(stream, value, 1, 0));
  increment<<<1, 2, 0, stream>>>(value);
  OK(hipStreamAddCallback(stream, [](hipStream_t, hipError_t status, void* calls) { *(int*)calls += !status; }, &calls, 0));
  INVALID(hipStreamAddCallback(stream, nullptr, nullptr, 0));
  OK(hipStreamSynchronize(stream)), OK(hipStreamQuery(stream)), OK(hipStreamQuery(nullptr));
  EXPECT(calls == 1 && fetched(value) == 2 && fetched(value + 1) == 8);
#if HIP_VERSION_MAJOR > 5
  OK(hipLaunchHostFunc(stream, [](void* calls) { ++*(int*)calls; }, &calls)), OK(hipStreamGetDevice(stream, &priority));
  EXPECT(calls == 2 && priority == 0);
#endif
  OK(hipStreamDestroy(stream));
  GIVES(hipErrorInvalidHandle, hipStreamDestroy(nullptr));
  EXPECT(hipMemsetAsync(value, 0, 4, stream) != hipSuccess);
}

CASE(events) {
  hipEvent_t start, stop, untimed;
  float milliseconds = -1;
  int *out = on_device<int>(1), value = 1;
  void* arguments[] = {&out, &value};
  INVALID(hipEventCreate(nullptr));
  INVALID(hipEventCreateWithFlags(&untimed, hipEventInterprocess));
  OK(hipEventCreate(&start)), OK(hipEventCreate(&stop)), OK(hipEventCreateWithFlags(&untimed, hipEventDisableTiming));
  OK(hipEventQuery(start)), OK(hipEventSynchronize(start));
  GIVES(hipErrorInvalidHandle, hipEventElapsedTime(&milliseconds, start, stop));
  OK(hipExtLaunchKernel((void*)put, 1, 1, arguments, 0, nullptr, start, stop, 0));
  OK(hipEventElapsedTime(&milliseconds, start, stop));
  EXPECT(milliseconds > 0);
  INVALID(hipEventElapsedTime(nullptr, start, stop));
  OK(hipEventRecord(untimed)), OK(hipStreamWaitEvent(nullptr, untimed, 0));
  GIVES(hipErrorInvalidHandle, hipEventElapsedTime(&milliseconds, start, untimed));
  GIVES(hipErrorInvalidHandle, hipEventRecord(nullptr));
  GIVES(hipErrorInvalidHandle, hipStreamWaitEvent(nullptr, nullptr, 0));
#if HIP_VERSION_MAJOR > 6
  OK(hipEventRecordWithFlags(untimed, nullptr, 0));
#endif
  OK(hipEventDestroy(untimed));
  GIVES(hipErrorInvalidHandle, hipEventDestroy(nullptr));
}

CASE(host_threads) {
  std::vector<std::thread> threads;
  (void)hipGetLastError();
  for (int index = 0; index < 4; index++)
    threads.emplace_back([index] {
      int device, *value;
      OK(hipSetDevice(index % 2)), OK(hipMalloc(&value, 4));
      put<<<1, 1>>>(value, index);
      for (int round = 0; round < 50; round++) increment<<<1, 1>>>(value);
      GIVES(hipErrorInvalidDevice, hipSetDevice(5));
      OK(hipGetDevice(&device));
      EXPECT(device == index % 2 && fetched(value) == index + 50);
    });
  for (auto& thread : threads) thread.join();
  OK(hipGetLastError());
}

CASE(a_stream_with_a_mask) {
  hipStream_t stream;
  uint32_t mask[16] = {0b110}, read[16] = {};
  INVALID(hipExtStreamCreateWithCUMask(&stream, 0, mask));
  OK(hipExtStreamCreateWithCUMask(&stream, 1, mask));
  OK(hipExtStreamGetCUMask(stream, 16, read));
  EXPECT(read[0] == 0b110 && read[1] == 0);
  int* values = on_device<int>(640);
  put<<<10, 64, 0, stream>>>(values, 7);
  EXPECT(fetched(values + 639) == 7);
  OK(hipStreamDestroy(stream));
}
