#include "cases.h"

CASE(allocating) {
  void *memory = &failures, *base;
  size_t free, total, after, size;
  OK(hipMalloc(&memory, 0));
  EXPECT(!memory);
  INVALID(hipMalloc((void**)nullptr, 4));
  OK(hipFree(nullptr)), OK(hipHostFree(nullptr));
  INVALID(hipFree(&failures));
  OK(hipMemGetInfo(&free, &total));
  GIVES(hipErrorOutOfMemory, hipMalloc(&memory, total + 1));
  GIVES(hipErrorOutOfMemory, hipMalloc(&memory, ~size_t(0)));
  OK(hipExtMallocWithFlags(&memory, free / 2, hipDeviceMallocFinegrained)), OK(hipMemGetInfo(&after, &total));
  EXPECT(after == free - free / 2 && size_t(memory) % 256 == 0);
  OK(hipMemGetAddressRange(&base, &size, (char*)memory + 9));
  EXPECT(base == memory && size == free / 2);
  OK(hipMemPtrGetInfo(memory, &size));
  INVALID(hipFree((char*)memory + 4));
  OK(hipFree(memory));
  INVALID(hipFree(memory));
  INVALID(hipMemcpy(&size, memory, 4, hipMemcpyDefault));
  for (int round = 0; round < 3000; round++) on_device<char>(1);  // more than a process may have files open
  OK(hipDeviceReset());
}

CASE(memory_that_the_host_shares) {
  int *pinned, *managed, *alias;
  unsigned flags;
  OK(hipHostMalloc(&pinned, 8, hipHostMallocMapped)), OK(hipMallocManaged(&managed, 8));
  INVALID(hipHostMalloc(&alias, 8, hipHostMallocCoherent | hipHostMallocNonCoherent));
  INVALID(hipMallocManaged(&alias, 0));
  OK(hipHostGetDevicePointer((void**)&alias, pinned + 1, 0)), OK(hipHostGetFlags(&flags, pinned));
  INVALID(hipHostGetDevicePointer((void**)&alias, &flags, 0));
  pinned[1] = 10, managed[1] = 20;
  OK(hipMemAdvise(managed, 8, hipMemAdviseSetReadMostly, 0)), OK(hipMemPrefetchAsync(managed, 8, hipCpuDeviceId));
  INVALID(hipMemPrefetchAsync(managed, 9, 0));
  GIVES(hipErrorInvalidDevice, hipMemPrefetchAsync(managed, 8, 7));
  OK(hipStreamAttachMemAsync(nullptr, (hipDeviceptr_t*)managed, 0, hipMemAttachGlobal));
  increment<<<1, 1>>>(alias), increment<<<1, 1>>>(managed + 1);
  OK(hipDeviceSynchronize());
  EXPECT(pinned[1] == 11 && managed[1] == 21 && flags == hipHostMallocMapped);
  OK(hipFreeHost(pinned)), OK(hipFree(managed));
  OK(hipMallocHost((void**)&pinned, 4)), OK(hipMemAllocHost((void**)&pinned, 4)), OK(hipHostAlloc((void**)&pinned, 4, 0));
}

CASE(registered_memory) {
  std::vector<int> values(5000, 1);
  int* device = on_device<int>(1);
  INVALID(hipHostRegister(values.data(), 0, 0));
  GIVES(hipErrorHostMemoryNotRegistered, hipHostUnregister(values.data()));
  OK(hipHostRegister(values.data(), 4 * values.size(), 0));
  GIVES(hipErrorHostMemoryAlreadyRegistered, hipHostRegister(&values[7], 4, 0));
  put<<<1, 1>>>(device, 3);
  OK(hipMemcpy(&values[4999], device, 4, hipMemcpyDeviceToHost)), OK(hipMemsetD32(&values[0], 8, 2));
  increment<<<1, 2>>>(&values[4998]);
  OK(hipDeviceSynchronize());
  EXPECT(values[1] == 8 && values[4997] == 1 && values[4998] == 2 && values[4999] == 4);
  OK(hipHostUnregister(values.data()));
}

CASE(pointers) {
  hipPointerAttribute_t attributes;
  int *device = on_device<int>(4), *managed, on_stack;
  OK(hipMallocManaged(&managed, 4)), OK(hipPointerGetAttributes(&attributes, managed));
  EXPECT(attributes.isManaged && attributes.hostPointer == managed);
  OK(hipPointerGetAttributes(&attributes, device + 2));
  EXPECT(attributes.devicePointer == device + 2 && !attributes.hostPointer && attributes.device == 0);
#if HIP_VERSION_MAJOR > 5
  EXPECT(attributes.type == hipMemoryTypeDevice);
  OK(hipPointerGetAttributes(&attributes, &on_stack));
  EXPECT(attributes.type == hipMemoryTypeUnregistered);
#else
  EXPECT(attributes.memoryType == hipMemoryTypeDevice);
  INVALID(hipPointerGetAttributes(&attributes, &on_stack));
#endif
  OK(hipPointerGetAttribute(&managed, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, device + 3));
  EXPECT(managed == device);
}

CASE(copying) {
  int host[4] = {1, 2, 3, 4}, back[4] = {}, *first = on_device<int>(4), *second = on_device<int>(4);
  OK(hipMemcpy(nullptr, nullptr, 0, hipMemcpyHostToDevice));
  INVALID(hipMemcpy(nullptr, host, 4, hipMemcpyHostToDevice));
  INVALID(hipMemcpy(first, nullptr, 4, hipMemcpyHostToDevice));
  INVALID(hipMemcpy(first + 1, host, sizeof host, hipMemcpyHostToDevice));
  GIVES(hipErrorInvalidMemcpyDirection, hipMemcpy(first, host, 4, hipMemcpyKind(7)));
  OK(hipMemcpyHtoD(first, host, 8)), OK(hipMemcpyHtoDAsync(first + 2, host + 2, 8, nullptr));
  OK(hipMemcpyDtoD(second, first, 4)), OK(hipMemcpyDtoDAsync(second + 1, first + 1, 4, nullptr));
  OK(hipMemcpyAsync(second + 2, first + 2, 8, hipMemcpyDefault));
  OK(hipMemcpyDtoH(back, second, 4)), OK(hipMemcpyDtoHAsync(back + 1, second + 1, 4, hipStreamPerThread));
  OK(hipMemcpyWithStream(back + 2, second + 2, 8, hipMemcpyDeviceToHost, nullptr));
  EXPECT(!memcmp(host, back, sizeof host));
}

CASE(setting) {
  unsigned* memory = on_device<unsigned>(3);
  char* bytes = (char*)memory;
  OK(hipMemset(nullptr, 0, 0));
  INVALID(hipMemset(nullptr, 0, 1));
  INVALID(hipMemsetD32(memory, 0, 4));
  OK(hipMemsetD32(memory, -2, 3)), OK(hipMemsetD32Async(memory + 2, 0x01020304, 1));
  OK(hipMemset(bytes, 0x1ab, 1)), OK(hipMemsetAsync(bytes + 1, 1, 1)), OK(hipMemsetD8(bytes + 2, 2, 1));
  OK(hipMemsetD8Async(bytes + 3, 0x83, 1)), OK(hipMemsetD16(bytes + 4, 0x8877, 1)), OK(hipMemsetD16Async(bytes + 8, 5, 1));
  EXPECT(fetched(memory) == 0x830201ab && fetched(memory + 1) == 0xffff8877 && fetched(memory + 2) == 0x01020005);
}

CASE(pitched_memory) {
  char rows[3][5] = {"abcd", "efgh", "ijkl"}, back[3][5] = {}, *memory;
  size_t pitch;
  OK(hipMallocPitch((void**)&memory, &pitch, 0, 3));
  EXPECT(!memory);
  INVALID(hipMemAllocPitch((void**)&memory, &pitch, 4, 3, 5));
  OK(hipMallocPitch((void**)&memory, &pitch, 4, 3));
  OK(hipMemcpy2D(memory, pitch, rows, 5, 4, 3, hipMemcpyHostToDevice));
  OK(hipMemset2D(memory + 1, pitch, '-', 1, 2)), OK(hipMemset2DAsync(memory + 3, pitch, '+', 1, 3));
  OK(hipMemcpy2DAsync(back, 5, memory, pitch, 4, 3, hipMemcpyDeviceToHost));
  EXPECT(!memcmp(back, "a-c+\0e-g+\0ijk+", 15));
  GIVES(hipErrorInvalidPitchValue, hipMemcpy2D(memory, pitch, rows, 3, 4, 3, hipMemcpyHostToDevice));
  INVALID(hipMemcpy2D(memory, pitch, rows, 5, 4, 4, hipMemcpyHostToDevice));

  char cube[2][2][2] = {};
  hipMemcpy3DParms copy{};
  OK(hipMalloc3D(&copy.srcPtr, make_hipExtent(4, 3, 3)));
  EXPECT(copy.srcPtr.xsize == 4 && copy.srcPtr.ysize == 3 && copy.srcPtr.pitch >= 4);
  OK(hipMemset3D(copy.srcPtr, 'o', make_hipExtent(4, 3, 3))), OK(hipMemset3DAsync(copy.srcPtr, 'x', make_hipExtent(2, 3, 2)));
  copy.srcPos = make_hipPos(1, 1, 1), copy.dstPtr = make_hipPitchedPtr(cube, 2, 2, 2);
  copy.extent = make_hipExtent(2, 2, 2), copy.kind = hipMemcpyDeviceToHost;
  OK(hipMemcpy3D(&copy));
  EXPECT(!memcmp(cube, "xoxooooo", 8));
  copy.srcPos.z = 2;
  INVALID(hipMemcpy3DAsync(&copy));
  INVALID(hipMemcpy3D(nullptr));
}

CASE(pools) {
  hipMemPool_t usual, own, chosen;
  hipMemPoolProps properties{};
  uint64_t threshold = 1 << 20, read = 0;
  int* memory;
  OK(hipDeviceGetDefaultMemPool(&usual, 0));
  INVALID(hipMemPoolDestroy(usual));
  INVALID(hipMemPoolCreate(&own, &properties));
  properties.allocType = hipMemAllocationTypePinned, properties.location.type = hipMemLocationTypeDevice;
  OK(hipMemPoolCreate(&own, &properties)), OK(hipDeviceSetMemPool(0, own)), OK(hipDeviceGetMemPool(&chosen, 0));
  OK(hipMemPoolSetAttribute(own, hipMemPoolAttrReleaseThreshold, &threshold));
  OK(hipMemPoolGetAttribute(own, hipMemPoolAttrReleaseThreshold, &read));
  EXPECT(chosen == own && read == threshold);
  OK(hipMallocFromPoolAsync((void**)&memory, 4, own, nullptr)), OK(hipFreeAsync(memory, nullptr));
  OK(hipMemPoolTrimTo(own, 0)), OK(hipMemPoolDestroy(own)), OK(hipMallocAsync((void**)&memory, 4, nullptr));
  put<<<1, 1>>>(memory, 6);
  EXPECT(fetched(memory) == 6);
}

__constant__ int factors[3] = {2, 3, 4};
__device__ int product;
__managed__ int shared_count = 40;
__global__ void multiply() { product = factors[0] * factors[1] * factors[2], shared_count++; }

CASE(symbols) {
  int value = 10, *address;
  size_t size;
  OK(hipMemcpyToSymbol(HIP_SYMBOL(factors), &value, 4, 4));
  INVALID(hipMemcpyToSymbolAsync(HIP_SYMBOL(factors), &value, 4, 12, hipMemcpyHostToDevice, nullptr));
  GIVES(hipErrorInvalidSymbol, hipMemcpyToSymbol((const void*)&value, &value, 4));
  shared_count++;
  multiply<<<1, 1>>>();
  OK(hipMemcpyFromSymbol(&value, HIP_SYMBOL(product), 4));
  EXPECT(value == 80 && shared_count == 42);
  OK(hipGetSymbolSize(&size, HIP_SYMBOL(factors))), OK(hipGetSymbolAddress((void**)&address, HIP_SYMBOL(product)));
  OK(hipMemset(address, 0, 4));
  increment<<<1, 1>>>(address);
  EXPECT(size == sizeof factors && fetched(address) == 1);
  OK(hipSetDevice(1));
  OK(hipMemcpyFromSymbolAsync(&value, HIP_SYMBOL(factors), 4, 4, hipMemcpyDeviceToHost, nullptr));
  EXPECT(value == 3);
  OK(hipSetDevice(0));
}
