// Run with two devices.
#include "cases.h"

CASE(choosing_devices) {
  int number = -1;
  hipDevice_t device;
  OK(hipInit(0));
  INVALID(hipInit(1));
  OK(hipGetDeviceCount(&number));
  EXPECT(number == 2);
  INVALID(hipGetDeviceCount(nullptr));
  INVALID(hipGetDevice(nullptr));
  GIVES(hipErrorInvalidDevice, hipSetDevice(2));
  GIVES(hipErrorInvalidDevice, hipSetDevice(-1));
  GIVES(hipErrorInvalidDevice, hipDeviceGet(&device, 2));
  OK(hipSetDevice(1));
  OK(hipGetDevice(&number));
  EXPECT(number == 1);
  OK(hipSetDevice(0));
  OK(hipRuntimeGetVersion(&number));
  EXPECT(number / 10000000 == HIP_VERSION_MAJOR);
  INVALID(hipDriverGetVersion(nullptr));
  hipDeviceProp_t wanted{};
  OK(hipChooseDevice(&number, &wanted));
  INVALID(hipChooseDevice(&number, nullptr));
}

__global__ void report_wave_size(int* out) { *out = warpSize; }

CASE(properties_agree_with_attributes) {
  struct { hipDeviceProp_t properties; int guard = 7; } fenced;
  const hipDeviceProp_t& properties = fenced.properties;
  OK(hipGetDeviceProperties(&fenced.properties, 1));
  INVALID(hipGetDeviceProperties(nullptr, 0));
  GIVES(hipErrorInvalidDevice, hipGetDeviceProperties(&fenced.properties, 2));
  EXPECT(fenced.guard == 7);
  printf("%s|%s|%d|%d|%zu|%d|%d\n", properties.name, properties.gcnArchName, properties.multiProcessorCount,
         properties.warpSize, properties.totalGlobalMem >> 30, properties.clockRate, properties.l2CacheSize);
#define SAME(attribute, member) \
  OK(hipDeviceGetAttribute(&value, hipDeviceAttribute##attribute, 1)), EXPECT(value == int(properties.member) && value)
  int value, minor;
  SAME(CanMapHostMemory, canMapHostMemory), SAME(ClockRate, clockRate), SAME(ConcurrentKernels, concurrentKernels);
  SAME(ConcurrentManagedAccess, concurrentManagedAccess), SAME(CooperativeLaunch, cooperativeLaunch);
  SAME(L2CacheSize, l2CacheSize), SAME(ComputeCapabilityMajor, major), SAME(ManagedMemory, managedMemory);
  SAME(MaxBlockDimZ, maxThreadsDim[2]), SAME(MaxGridDimX, maxGridSize[0]), SAME(MaxGridDimZ, maxGridSize[2]);
  SAME(MaxThreadsPerBlock, maxThreadsPerBlock), SAME(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor);
  SAME(MaxPitch, memPitch), SAME(MemoryBusWidth, memoryBusWidth), SAME(MemoryClockRate, memoryClockRate);
  SAME(MultiprocessorCount, multiProcessorCount), SAME(PciBusId, pciBusID), SAME(MaxRegistersPerBlock, regsPerBlock);
  SAME(MaxSharedMemoryPerBlock, sharedMemPerBlock), SAME(TextureAlignment, textureAlignment);
  SAME(TotalConstantMemory, totalConstMem), SAME(WarpSize, warpSize), SAME(IsLargeBar, isLargeBar);
  SAME(ClockInstructionRate, clockInstructionRate);
  SAME(MaxSharedMemoryPerMultiprocessor, maxSharedMemoryPerMultiProcessor);
#if HIP_VERSION_MAJOR > 5
  SAME(MemoryPoolsSupported, memoryPoolsSupported), SAME(UnifiedAddressing, unifiedAddressing);
  SAME(HostRegisterSupported, hostRegisterSupported), SAME(SharedMemPerBlockOptin, sharedMemPerBlockOptin);
  SAME(MaxBlocksPerMultiProcessor, maxBlocksPerMultiProcessor), SAME(AsyncEngineCount, asyncEngineCount);
#endif
  EXPECT(properties.arch.hasDoubles && properties.arch.has3dGrid && !properties.arch.hasDynamicParallelism);
  INVALID(hipDeviceGetAttribute(&value, hipDeviceAttribute_t(5000), 0));
  GIVES(hipErrorInvalidDevice, hipDeviceGetAttribute(&value, hipDeviceAttributeWarpSize, 2));
  int* out = on_device<int>(1);
  report_wave_size<<<1, 1>>>(out);
  EXPECT(fetched(out) == properties.warpSize);

  char text[32];
  size_t total;
  hipUUID first, second;
  OK(hipDeviceGetName(text, 5, 0));
  EXPECT(strlen(text) == 4 && !strncmp(text, properties.name, 4));
  INVALID(hipDeviceGetName(text, 0, 0));
  OK(hipDeviceTotalMem(&total, 0));
  OK(hipDeviceComputeCapability(&value, &minor, 0));
  EXPECT(total == properties.totalGlobalMem && value == properties.major && minor == properties.minor);
  OK(hipDeviceGetUuid(&first, 0)), OK(hipDeviceGetUuid(&second, 1));
  EXPECT(memcmp(&first, &second, sizeof first));
  OK(hipDeviceGetPCIBusId(text, sizeof text, 1)), OK(hipDeviceGetByPCIBusId(&value, text));
  EXPECT(value == 1);
  INVALID(hipDeviceGetByPCIBusId(&value, "0000:77:00.0"));
}

CASE(settings) {
  unsigned flags;
  size_t limit;
  hipFuncCache_t cache;
  hipSharedMemConfig banks;
  OK(hipSetDeviceFlags(hipDeviceScheduleYield)), OK(hipGetDeviceFlags(&flags));
  EXPECT(flags == hipDeviceScheduleYield);
  INVALID(hipSetDeviceFlags(0xffff));
  OK(hipDeviceSetCacheConfig(hipFuncCachePreferShared)), OK(hipDeviceGetCacheConfig(&cache));
  OK(hipDeviceSetSharedMemConfig(hipSharedMemBankSizeEightByte)), OK(hipDeviceGetSharedMemConfig(&banks));
  EXPECT(banks == hipSharedMemBankSizeFourByte);
  GIVES(hipErrorUnsupportedLimit, hipDeviceGetLimit(&limit, hipLimit_t(99)));
#if HIP_VERSION_MAJOR > 5
  OK(hipDeviceSetLimit(hipLimitStackSize, 4096)), OK(hipDeviceGetLimit(&limit, hipLimitStackSize));
  EXPECT(limit == 4096);
#endif
}

CASE(peers) {
  int can;
  OK(hipDeviceCanAccessPeer(&can, 0, 0));
  EXPECT(!can);
  OK(hipDeviceCanAccessPeer(&can, 0, 1));
  EXPECT(can);
  OK(hipDeviceGetP2PAttribute(&can, hipDevP2PAttrAccessSupported, 0, 1));
  GIVES(hipErrorInvalidDevice, hipDeviceGetP2PAttribute(&can, hipDevP2PAttrAccessSupported, 1, 1));
  GIVES(hipErrorPeerAccessNotEnabled, hipDeviceDisablePeerAccess(1));
  INVALID(hipDeviceEnablePeerAccess(1, 1));
  OK(hipDeviceEnablePeerAccess(1, 0));
  GIVES(hipErrorPeerAccessAlreadyEnabled, hipDeviceEnablePeerAccess(1, 0));
  int* near = on_device<int>(1);
  OK(hipSetDevice(1));
  int* far = on_device<int>(1);
  OK(hipSetDevice(0));
  put<<<1, 1>>>(far, 5);
  OK(hipMemcpyPeer(near, 0, far, 1, sizeof(int)));
  EXPECT(fetched(near) == 5);
  OK(hipMemcpyPeerAsync(near, 0, far, 1, 0, nullptr));
  GIVES(hipErrorInvalidDevice, hipMemcpyPeer(near, 0, far, 2, sizeof(int)));
  OK(hipDeviceDisablePeerAccess(1));
}

CASE(contexts) {
  hipCtx_t first, second, current;
  hipDevice_t device;
  OK(hipDevicePrimaryCtxRetain(&first, 0)), OK(hipCtxCreate(&second, 0, 1)), OK(hipCtxGetDevice(&device));
  EXPECT(device == 1);
  OK(hipCtxPushCurrent(first)), OK(hipCtxSynchronize()), OK(hipCtxPopCurrent(&current));
  EXPECT(current == first);
  OK(hipCtxDestroy(second)), OK(hipCtxGetCurrent(&current)), OK(hipCtxSetCurrent(first));
  EXPECT(current == first);
  GIVES(hipErrorInvalidContext, hipCtxPopCurrent(&current));
  OK(hipDevicePrimaryCtxReset(1)), OK(hipDevicePrimaryCtxRelease(0));
  GIVES(hipErrorInvalidDevice, hipDevicePrimaryCtxRelease(2));
}

CASE(the_last_error) {
  (void)hipGetLastError();
  GIVES(hipErrorInvalidDevice, hipSetDevice(9));
  OK(hipSetDevice(0));
  GIVES(hipErrorInvalidDevice, hipPeekAtLastError());
  GIVES(hipErrorInvalidDevice, hipGetLastError());
  OK(hipGetLastError());
#define NAMED(code) EXPECT(!strcmp(hipGetErrorName(code), #code))
  NAMED(hipSuccess), NAMED(hipErrorOutOfMemory), NAMED(hipErrorECCNotCorrectable), NAMED(hipErrorLaunchTimeOut);
  EXPECT(!strcmp(hipGetErrorName(hipError_t(77)), "hipErrorUnknown") && *hipGetErrorString(hipError_t(77)));
#if HIP_VERSION_MAJOR > 5
  const char* text;
  OK(hipExtGetLastError()), OK(hipDrvGetErrorName(hipErrorNotReady, &text));
  EXPECT(!strcmp(text, "hipErrorNotReady"));
  INVALID(hipDrvGetErrorString(hipError_t(77), &text));
#endif
}

CASE(a_fault_sticks_to_its_device_until_a_reset) {
  size_t free, total;
  int* memory = on_device<int>(1);
  (void)hipGetLastError();
  put<<<1, 2>>>(memory, 1);
  GIVES(hipErrorIllegalAddress, hipDeviceSynchronize());
  GIVES(hipErrorIllegalAddress, hipGetLastError());
  GIVES(hipErrorIllegalAddress, hipStreamSynchronize(nullptr));
  GIVES(hipErrorIllegalAddress, hipMemset(memory, 0, 4));
  OK(hipSetDevice(1)), OK(hipDeviceSynchronize()), OK(hipSetDevice(0));
  OK(hipDeviceReset()), OK(hipDeviceSynchronize()), OK(hipMemGetInfo(&free, &total));
  EXPECT(free == total);
  INVALID(hipFree(memory));
}
