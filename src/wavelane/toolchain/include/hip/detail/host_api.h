// Enough of the runtime's declarations for the host code beside a kernel to be parsed. Host code is
// never compiled or run, so the functions take any arguments and the constants' values mean nothing.
#pragma once

typedef enum hipError_t {
  hipSuccess,
  hipErrorInvalidValue,
  hipErrorOutOfMemory,
  hipErrorMemoryAllocation,
  hipErrorNotInitialized,
  hipErrorInvalidConfiguration,
  hipErrorInvalidDevice,
  hipErrorNoDevice,
  hipErrorNotReady,
  hipErrorLaunchFailure,
  hipErrorNotSupported,
  hipErrorUnknown,
} hipError_t;

typedef enum hipMemcpyKind {
  hipMemcpyHostToHost,
  hipMemcpyHostToDevice,
  hipMemcpyDeviceToHost,
  hipMemcpyDeviceToDevice,
  hipMemcpyDefault,
} hipMemcpyKind;

typedef enum hipDeviceAttribute_t {
  hipDeviceAttributeWarpSize,
  hipDeviceAttributeMultiprocessorCount,
  hipDeviceAttributeMaxThreadsPerBlock,
  hipDeviceAttributeMaxSharedMemoryPerBlock,
  hipDeviceAttributeClockRate,
  hipDeviceAttributeWallClockRate,
  hipDeviceAttributeManagedMemory,
  hipDeviceAttributeCooperativeLaunch,
  hipDeviceAttributeL2CacheSize,
} hipDeviceAttribute_t;

// Programs pass hipStreamDefault as a stream, so these have to be a literal zero.
#define hipStreamDefault 0
#define hipStreamNonBlocking 0
#define hipStreamPerThread 0
#define hipStreamCaptureModeGlobal 0
#define hipEventDefault 0
#define hipEventBlockingSync 0
#define hipEventDisableTiming 0
#define hipHostMallocDefault 0
#define hipHostMallocPortable 0
#define hipHostMallocMapped 0
#define hipHostMallocCoherent 0
#define hipHostMallocNonCoherent 0
#define hipHostRegisterDefault 0
#define hipHostRegisterMapped 0
#define hipMemAttachGlobal 0
#define hipMemAttachHost 0
#define hipCpuDeviceId 0
#define hipFuncAttributeMaxDynamicSharedMemorySize 0

typedef int hipDevice_t;
typedef void* hipDeviceptr_t;
typedef struct ihipStream_t* hipStream_t;
typedef struct ihipEvent_t* hipEvent_t;
typedef struct ihipModule_t* hipModule_t;
typedef struct ihipModuleSymbol_t* hipFunction_t;
typedef struct ihipGraph* hipGraph_t;
typedef struct hipGraphExec* hipGraphExec_t;

typedef struct hipDeviceProp_t {
  char name[256], gcnArchName[256];
  size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, sharedMemPerMultiprocessor,
      maxSharedMemoryPerMultiProcessor;
  int major, minor, warpSize, multiProcessorCount, regsPerBlock, clockRate, memoryClockRate, memoryBusWidth,
      l2CacheSize;
  int maxThreadsPerBlock, maxThreadsPerMultiProcessor, maxThreadsDim[3], maxGridSize[3];
  int pciBusID, pciDeviceID, integrated, concurrentKernels, cooperativeLaunch, managedMemory,
      canMapHostMemory;
} hipDeviceProp_t;

#define __WL_API(name) \
  template <class... Arguments> hipError_t hip##name(Arguments&&...) { return {}; }
__WL_API(Init)
__WL_API(GetLastError)
__WL_API(PeekAtLastError)
__WL_API(RuntimeGetVersion)
__WL_API(DriverGetVersion)
__WL_API(GetDevice)
__WL_API(SetDevice)
__WL_API(GetDeviceCount)
__WL_API(GetDeviceProperties)
__WL_API(DeviceGetAttribute)
__WL_API(DeviceSynchronize)
__WL_API(DeviceReset)
__WL_API(SetDeviceFlags)
__WL_API(DeviceCanAccessPeer)
__WL_API(DeviceEnablePeerAccess)
__WL_API(DeviceDisablePeerAccess)
__WL_API(MemcpyPeer)
__WL_API(Malloc)
__WL_API(MallocManaged)
__WL_API(MallocPitch)
__WL_API(MallocAsync)
__WL_API(MallocHost)
__WL_API(Free)
__WL_API(FreeAsync)
__WL_API(FreeHost)
__WL_API(MemGetInfo)
__WL_API(MemPrefetchAsync)
__WL_API(HostMalloc)
__WL_API(HostAlloc)
__WL_API(HostFree)
__WL_API(HostRegister)
__WL_API(HostUnregister)
__WL_API(HostGetDevicePointer)
__WL_API(GetSymbolAddress)
__WL_API(GetSymbolSize)
__WL_API(Memcpy)
__WL_API(MemcpyAsync)
__WL_API(Memcpy2D)
__WL_API(Memcpy2DAsync)
__WL_API(MemcpyWithStream)
__WL_API(MemcpyHtoD)
__WL_API(MemcpyDtoH)
__WL_API(MemcpyDtoD)
__WL_API(Memset)
__WL_API(MemsetAsync)
__WL_API(Memset2D)
__WL_API(MemcpyToSymbol)
__WL_API(MemcpyFromSymbol)
__WL_API(MemcpyToSymbolAsync)
__WL_API(MemcpyFromSymbolAsync)
__WL_API(StreamCreate)
__WL_API(StreamCreateWithFlags)
__WL_API(StreamCreateWithPriority)
__WL_API(StreamDestroy)
__WL_API(StreamSynchronize)
__WL_API(StreamQuery)
__WL_API(StreamWaitEvent)
__WL_API(DeviceGetStreamPriorityRange)
__WL_API(StreamBeginCapture)
__WL_API(StreamEndCapture)
__WL_API(GraphInstantiate)
__WL_API(GraphLaunch)
__WL_API(GraphDestroy)
__WL_API(GraphExecDestroy)
__WL_API(EventCreate)
__WL_API(EventCreateWithFlags)
__WL_API(EventDestroy)
__WL_API(EventRecord)
__WL_API(EventSynchronize)
__WL_API(EventQuery)
__WL_API(EventElapsedTime)
__WL_API(ModuleLoad)
__WL_API(ModuleUnload)
__WL_API(ModuleGetFunction)
__WL_API(ModuleLaunchKernel)
__WL_API(LaunchKernel)
__WL_API(LaunchCooperativeKernel)
__WL_API(FuncSetAttribute)
__WL_API(OccupancyMaxActiveBlocksPerMultiprocessor)
__WL_API(OccupancyMaxPotentialBlockSize)

const char* hipGetErrorString(hipError_t error);
const char* hipGetErrorName(hipError_t error);

// The compiler turns <<<...>>> into a call of this.
extern "C" hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t lds = 0,
                                                 hipStream_t stream = 0);

#define HIP_SYMBOL(name) name
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define hipLaunchKernelGGL(kernel, grid, block, lds, stream, ...) \
  (kernel)<<<(grid), (block), (lds), (stream)>>>(__VA_ARGS__)
