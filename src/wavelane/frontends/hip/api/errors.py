"""Error codes and their texts."""

from wavelane.frontends.hip.registry import Int, Pointer, query
from wavelane.frontends.hip.runtime import Runtime
from wavelane.frontends.hip.status import Status, require

_BY_CODE = {status.value: status for status in Status}


@query("hipPeekAtLastError")
def peek(hip: Runtime) -> int:
    return hip.current.fault or hip.thread.last_error


@query("hipGetLastError hipExtGetLastError")
def take(hip: Runtime) -> int:
    status, hip.thread.last_error = peek(hip), Status.SUCCESS
    return status


@query("hipGetErrorName")
def name(hip: Runtime, code: Int) -> int:
    return hip.program.keep(_BY_CODE.get(code, Status.UNKNOWN).symbol)


@query("hipGetErrorString")
def description(hip: Runtime, code: Int) -> int:
    return hip.program.keep(_BY_CODE.get(code, Status.UNKNOWN).description)


@query("hipDrvGetErrorName")
def put_name(hip: Runtime, code: Int, out: Pointer) -> None:
    require(code in _BY_CODE)
    hip.program.put_word(out, name(hip, code))


@query("hipDrvGetErrorString")
def put_description(hip: Runtime, code: Int, out: Pointer) -> None:
    require(code in _BY_CODE)
    hip.program.put_word(out, description(hip, code))


@query("hipApiName hipGetCmdName amd_dbgapi_get_build_name amd_dbgapi_get_git_hash")
def no_text(hip: Runtime) -> int:
    """They are for tracers, and an error code would be taken for a pointer."""
    hip.tell("the names that HIP has for tracers are not implemented")
    return hip.program.keep("unknown")
