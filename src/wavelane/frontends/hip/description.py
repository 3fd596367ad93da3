"""A device as HIP describes it."""

from typing import Any

from wavelane.frontends.hip.runtime import Runtime
from wavelane.isa import Feature
from wavelane.isa.images import image_fields
from wavelane.runtime.images.layout import LONGEST_BUFFER

LARGEST_INT = (1 << 31) - 1
MOST_GROUPS = (LARGEST_INT, 1 << 16, 1 << 16)
PITCH_ALIGNMENT = 256
# Atomics, doubles, votes, shuffles, system fences and 3-D grids.
_ARCHITECTURE_FLAGS = 0b0_1001_0111_1111_1111
_CAPABILITIES = """
    canMapHostMemory canUseHostPointerForRegisteredMem concurrentKernels concurrentManagedAccess
    cooperativeLaunch deviceOverlap fineGrainSupport globalL1CacheSupported hostNativeAtomicSupported
    hostRegisterSupported isLargeBar localL1CacheSupported managedMemory memoryPoolsSupported
    streamPrioritiesSupported unifiedAddressing asyncEngineCount
"""
# hipDeviceAttribute_t has two ranges of numbers. Any number in them that is not named here reads as zero.
_ATTRIBUTE_RANGES = (range(92), range(10_000, 10_021))
_ATTRIBUTES = {
    0: "ECCEnabled",
    2: "asyncEngineCount",
    3: "canMapHostMemory",
    4: "canUseHostPointerForRegisteredMem",
    5: "clockRate",
    8: "concurrentKernels",
    9: "concurrentManagedAccess",
    10: "cooperativeLaunch",
    12: "deviceOverlap",
    14: "globalL1CacheSupported",
    15: "hostNativeAtomicSupported",
    19: "l2CacheSize",
    20: "localL1CacheSupported",
    23: "major",
    24: "managedMemory",
    25: "maxBlocksPerMultiProcessor",
    **dict.fromkeys((26, 27, 28, 55, 56), "maxThreadsPerBlock"),
    29: "maxGridX",
    30: "maxGridY",
    31: "maxGridZ",
    **dict.fromkeys((39, 43, 44), "maxTexture1D"),
    41: "maxTexture1DLinear",
    57: "maxThreadsPerMultiProcessor",
    58: "memPitch",
    59: "memoryBusWidth",
    60: "memoryClockRate",
    61: "minor",
    63: "multiProcessorCount",
    67: "pciBusID",
    71: "regsPerBlock",
    72: "regsPerMultiprocessor",
    74: "sharedMemPerBlock",
    75: "sharedMemPerBlockOptin",
    76: "sharedMemPerMultiprocessor",
    78: "streamPrioritiesSupported",
    81: "textureAlignment",
    82: "texturePitchAlignment",
    83: "totalConstMem",
    84: "totalGlobalMem",
    85: "unifiedAddressing",
    87: "warpSize",
    88: "memoryPoolsSupported",
    90: "hostRegisterSupported",
    10_000: "clockInstructionRate",
    10_002: "maxSharedMemoryPerMultiProcessor",
    10_011: "isLargeBar",
    10_014: "imageSupport",
    10_015: "multiProcessorCount",
    10_016: "fineGrainSupport",
    10_017: "clockInstructionRate",  # wall_clock64 reads the same counter as clock64 here
    10_018: "dies",
    10_019: "vgprsPerThread",
}


def describe(hip: Runtime, index: int) -> dict[str, Any]:
    """By the names of hipDeviceProp_t's members, and a few that only attributes have."""
    chip, properties = hip.device(index).device.chip, hip.properties
    digits = chip.target.name.removeprefix("gfx")
    return {
        **dict.fromkeys(_CAPABILITIES.split(), 1),
        **dict.fromkeys(("textureAlignment", "texturePitchAlignment"), PITCH_ALIGNMENT),
        **dict.fromkeys(("memPitch", "totalConstMem"), LARGEST_INT),
        **dict.fromkeys(("clockRate", "clockInstructionRate"), properties.clock_rate),
        **dict.fromkeys(("regsPerBlock", "regsPerMultiprocessor"), properties.regs_per_multiprocessor),
        **dict.fromkeys(("sharedMemPerBlock", "sharedMemPerBlockOptin"), properties.shared_memory_per_block),
        **dict.fromkeys(
            ("sharedMemPerMultiprocessor", "maxSharedMemoryPerMultiProcessor"),
            properties.shared_memory_per_multiprocessor,
        ),
        **dict(zip(("maxGridX", "maxGridY", "maxGridZ"), MOST_GROUPS, strict=True)),
        **_texture_limits(hip),
        "name": properties.name.encode()[:255],
        "uuid": f"wavelane{index:08x}".encode(),
        "gcnArchName": properties.gcnArchName.encode(),
        "gcnArch": 100 * properties.major + 10 * properties.minor + int(digits[-1], 16),
        "major": properties.major,
        "minor": properties.minor,
        "arch": _ARCHITECTURE_FLAGS,
        "totalGlobalMem": properties.total_memory,
        "warpSize": properties.warp_size,
        "maxThreadsPerBlock": properties.max_threads_per_block,
        "maxThreadsDim": (properties.max_threads_per_block,) * 3,
        "maxGridSize": MOST_GROUPS,
        "multiProcessorCount": properties.multi_processor_count,
        "maxThreadsPerMultiProcessor": properties.max_threads_per_multi_processor,
        "maxBlocksPerMultiProcessor": properties.max_threads_per_multi_processor // properties.warp_size,
        "l2CacheSize": properties.L2_cache_size,
        "memoryClockRate": properties.memory_clock_rate,
        "memoryBusWidth": properties.memory_bus_width,
        "ECCEnabled": chip.target.has(Feature.D16_CLEARS_OTHER_HALF),
        "pciBusID": index + 1,
        "dies": chip.hardware.dies,
        "vgprsPerThread": _vgprs_per_thread(hip),
    }


def _texture_limits(hip: Runtime) -> dict[str, Any]:
    has_images, fields = hip.chip.target.has(Feature.IMAGES), image_fields(hip.chip.target)
    side, depth = (1 << fields[name].length if has_images else 0 for name in ("width", "depth"))
    return {
        "imageSupport": has_images,
        "maxTexture1DLinear": LONGEST_BUFFER * has_images,
        "maxTexture1D": side,
        "maxTexture2D": (side, side),
        "maxTexture3D": (side, side, depth),
    }


def _vgprs_per_thread(hip: Runtime) -> int:
    has = hip.chip.target.has
    return 1024 if has(Feature.VGPR_MSB) else 512 if has(Feature.UNIFIED_REGISTER_FILE) else 256


def attribute_of(hip: Runtime, index: int, number: int) -> int | None:
    values = describe(hip, index)
    if not any(number in numbers for numbers in _ATTRIBUTE_RANGES):
        return None
    return min(int(values[_ATTRIBUTES[number]]), LARGEST_INT) if number in _ATTRIBUTES else 0
