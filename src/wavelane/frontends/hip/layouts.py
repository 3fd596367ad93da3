"""The structures of HIP's interface."""

import ctypes
import re
from collections.abc import Mapping
from typing import Any

_TYPES: dict[str, Any] = {
    "": ctypes.c_int32,
    "real": ctypes.c_float,
    "word": ctypes.c_uint64,
    "text": ctypes.c_char,
}


def _structure(members: str) -> type[ctypes.Structure]:
    """Each member is an int, or has :word, :real or :text after its name, and perhaps a [length]."""
    fields = [
        (name, _TYPES[kind] * int(length) if length else _TYPES[kind])
        for name, kind, length in re.findall(r"(\w+)(?::(\w+))?(?:\[(\d+)\])?", members)
    ]
    return type("Structure", (ctypes.Structure,), {"_fields_": fields})


def filled(kind: type[ctypes.Structure], values: Mapping[str, Any]) -> bytes:
    """The members that are not among `values` are zero."""
    return bytes(kind(**{name: values[name] for name, *_ in kind._fields_ if name in values}))


_UNMATCHED = " ".join(
    f"cooperativeMultiDeviceUnmatched{what}" for what in ("Func", "GridDim", "BlockDim", "SharedMem")
)

PropertiesOfHip5 = _structure(f"""
    name:text[256] totalGlobalMem:word sharedMemPerBlock:word regsPerBlock warpSize maxThreadsPerBlock
    maxThreadsDim[3] maxGridSize[3] clockRate memoryClockRate memoryBusWidth totalConstMem:word major minor
    multiProcessorCount l2CacheSize maxThreadsPerMultiProcessor computeMode clockInstructionRate arch
    concurrentKernels pciDomainID pciBusID pciDeviceID maxSharedMemoryPerMultiProcessor:word isMultiGpuBoard
    canMapHostMemory gcnArch gcnArchName:text[256] integrated cooperativeLaunch cooperativeMultiDeviceLaunch
    maxTexture1DLinear maxTexture1D maxTexture2D[2] maxTexture3D[3] flushControls:word[2] memPitch:word
    textureAlignment:word texturePitchAlignment:word
    kernelExecTimeoutEnabled ECCEnabled tccDriver {_UNMATCHED} isLargeBar asicRevision managedMemory
    directManagedMemAccessFromHost concurrentManagedAccess pageableMemoryAccess
    pageableMemoryAccessUsesHostPageTables
""")

Properties = _structure(f"""
    name:text[256] uuid:text[16] luid:text[8] luidDeviceNodeMask totalGlobalMem:word sharedMemPerBlock:word
    regsPerBlock warpSize memPitch:word maxThreadsPerBlock maxThreadsDim[3] maxGridSize[3] clockRate
    totalConstMem:word major minor textureAlignment:word texturePitchAlignment:word deviceOverlap
    multiProcessorCount kernelExecTimeoutEnabled integrated canMapHostMemory computeMode maxTexture1D
    maxTexture1DMipmap maxTexture1DLinear maxTexture2D[2] textureLimits[7] maxTexture3D[3] moreLimits[11]
    surfaceLimits[14] surfaceAlignment:word concurrentKernels ECCEnabled pciBusID pciDeviceID pciDomainID
    tccDriver asyncEngineCount unifiedAddressing memoryClockRate memoryBusWidth l2CacheSize
    persistingL2CacheMaxSize maxThreadsPerMultiProcessor streamPrioritiesSupported globalL1CacheSupported
    localL1CacheSupported sharedMemPerMultiprocessor:word regsPerMultiprocessor managedMemory isMultiGpuBoard
    multiGpuBoardGroupID hostNativeAtomicSupported singleToDoublePrecisionPerfRatio pageableMemoryAccess
    concurrentManagedAccess computePreemptionSupported canUseHostPointerForRegisteredMem cooperativeLaunch
    cooperativeMultiDeviceLaunch sharedMemPerBlockOptin:word pageableMemoryAccessUsesHostPageTables
    directManagedMemAccessFromHost maxBlocksPerMultiProcessor accessPolicyMaxWindowSize
    reservedSharedMemPerBlock:word hostRegisterSupported sparseHipArraySupported hostRegisterReadOnlySupported
    timelineSemaphoreInteropSupported memoryPoolsSupported interoperation[8] reserved[95]
    gcnArchName:text[256] maxSharedMemoryPerMultiProcessor:word clockInstructionRate arch
    flushControls:word[2] {_UNMATCHED} isLargeBar asicRevision
""")

PointerAttributes = _structure("type device devicePointer:word hostPointer:word isManaged allocationFlags")

FunctionAttributes = _structure("""
    binaryVersion cacheModeCA constSizeBytes:word localSizeBytes:word maxDynamicSharedSizeBytes
    maxThreadsPerBlock numRegs preferredShmemCarveout ptxVersion sharedSizeBytes:word
""")

# A pitched pointer is an address, a pitch, a width and a height.
Copy3D = _structure("""
    srcArray:word srcPos:word[3] srcPtr:word[4] dstArray:word dstPos:word[3] dstPtr:word[4] extent:word[3]
    kind
""")

# The address is an array's handle too, and the width a linear resource's size in bytes.
Resource = _structure("kind address:word channels[5] width:word height:word pitch:word")
Sampling = _structure("""
    addressMode[3] filterMode readMode sRGB borderColor:real[4] normalizedCoords maxAnisotropy
    mipmapFilterMode mipmapLevelBias:real minMipmapLevelClamp:real maxMipmapLevelClamp:real
""")

LaunchConfiguration = _structure("grid[3] block[3] lds:word stream:word attributes:word attributeCount")
LaunchAttribute = _structure("id padding value rest[15]")
PoolProperties = _structure("allocationType handleTypes locationType device")
