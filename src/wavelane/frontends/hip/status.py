"""HIP's error codes."""

from enum import IntEnum


class Status(IntEnum):
    SUCCESS = 0
    INVALID_VALUE = 1
    OUT_OF_MEMORY = 2
    NOT_INITIALIZED = 3
    DEINITIALIZED = 4
    PROFILER_DISABLED = 5
    PROFILER_NOT_INITIALIZED = 6
    PROFILER_ALREADY_STARTED = 7
    PROFILER_ALREADY_STOPPED = 8
    INVALID_CONFIGURATION = 9
    INVALID_PITCH_VALUE = 12
    INVALID_SYMBOL = 13
    INVALID_DEVICE_POINTER = 17
    INVALID_MEMCPY_DIRECTION = 21
    INSUFFICIENT_DRIVER = 35
    MISSING_CONFIGURATION = 52
    PRIOR_LAUNCH_FAILURE = 53
    INVALID_DEVICE_FUNCTION = 98
    NO_DEVICE = 100
    INVALID_DEVICE = 101
    INVALID_IMAGE = 200
    INVALID_CONTEXT = 201
    CONTEXT_ALREADY_CURRENT = 202
    MAP_FAILED = 205
    UNMAP_FAILED = 206
    ARRAY_IS_MAPPED = 207
    ALREADY_MAPPED = 208
    NO_BINARY_FOR_GPU = 209
    ALREADY_ACQUIRED = 210
    NOT_MAPPED = 211
    NOT_MAPPED_AS_ARRAY = 212
    NOT_MAPPED_AS_POINTER = 213
    ECC_NOT_CORRECTABLE = 214
    UNSUPPORTED_LIMIT = 215
    CONTEXT_ALREADY_IN_USE = 216
    PEER_ACCESS_UNSUPPORTED = 217
    INVALID_KERNEL_FILE = 218
    INVALID_GRAPHICS_CONTEXT = 219
    INVALID_SOURCE = 300
    FILE_NOT_FOUND = 301
    SHARED_OBJECT_SYMBOL_NOT_FOUND = 302
    SHARED_OBJECT_INIT_FAILED = 303
    OPERATING_SYSTEM = 304
    INVALID_HANDLE = 400
    ILLEGAL_STATE = 401
    NOT_FOUND = 500
    NOT_READY = 600
    ILLEGAL_ADDRESS = 700
    LAUNCH_OUT_OF_RESOURCES = 701
    LAUNCH_TIME_OUT = 702
    PEER_ACCESS_ALREADY_ENABLED = 704
    PEER_ACCESS_NOT_ENABLED = 705
    SET_ON_ACTIVE_PROCESS = 708
    CONTEXT_IS_DESTROYED = 709
    ASSERT = 710
    HOST_MEMORY_ALREADY_REGISTERED = 712
    HOST_MEMORY_NOT_REGISTERED = 713
    LAUNCH_FAILURE = 719
    COOPERATIVE_LAUNCH_TOO_LARGE = 720
    NOT_SUPPORTED = 801
    STREAM_CAPTURE_UNSUPPORTED = 900
    STREAM_CAPTURE_INVALIDATED = 901
    STREAM_CAPTURE_MERGE = 902
    STREAM_CAPTURE_UNMATCHED = 903
    STREAM_CAPTURE_UNJOINED = 904
    STREAM_CAPTURE_ISOLATION = 905
    STREAM_CAPTURE_IMPLICIT = 906
    CAPTURED_EVENT = 907
    STREAM_CAPTURE_WRONG_THREAD = 908
    GRAPH_EXEC_UPDATE_FAILURE = 910
    INVALID_CHANNEL_DESCRIPTOR = 911
    INVALID_TEXTURE = 912
    UNKNOWN = 999
    RUNTIME_MEMORY = 1052
    RUNTIME_OTHER = 1053

    @property
    def symbol(self) -> str:
        words = self.name.title().replace("_", "").replace("Ecc", "ECC")
        return f"hipError{words}" if self else "hipSuccess"

    @property
    def description(self) -> str:
        return _DESCRIPTIONS.get(self, self.name.lower().replace("_", " "))


# Where programs and their users know a code by other words than its name.
_DESCRIPTIONS = {
    Status.SUCCESS: "no error",
    Status.INVALID_VALUE: "invalid argument",
    Status.INVALID_CONFIGURATION: "invalid configuration argument",
    Status.INVALID_SYMBOL: "invalid device symbol",
    Status.INVALID_DEVICE: "invalid device ordinal",
    Status.INVALID_HANDLE: "invalid resource handle",
    Status.NOT_READY: "device not ready",
    Status.ILLEGAL_ADDRESS: "an illegal memory access was encountered",
    Status.LAUNCH_FAILURE: "unspecified launch failure",
    Status.NOT_SUPPORTED: "operation not supported",
    Status.UNKNOWN: "unknown error",
}


class HipError(Exception):
    """Ends a call with that code. A `reason` goes to standard error, once."""

    def __init__(self, status: Status, reason: str = "") -> None:
        super().__init__(reason)
        self.status, self.reason = status, reason


def require(condition: object, status: Status = Status.INVALID_VALUE) -> None:
    if not condition:
        raise HipError(status)
