"""Contexts, which in HIP only stand for devices."""

from typing import NamedTuple

from wavelane.frontends.hip.api.devices import reset_device
from wavelane.frontends.hip.registry import Handle, Int, Pointer, UInt, query
from wavelane.frontends.hip.runtime import DeviceState, Runtime
from wavelane.frontends.hip.status import Status, require


class _Context(NamedTuple):
    device: int


def _handle_of(hip: Runtime, device: DeviceState) -> int:
    device.context = device.context or hip.handle_for(_Context(device.index))
    return device.context


@query("hipDevicePrimaryCtxRetain")
def retain(hip: Runtime, out: Pointer, index: Int) -> None:
    hip.program.put_word(out, _handle_of(hip, hip.device(index)))


@query("hipDevicePrimaryCtxRelease")
def release(hip: Runtime, index: Int) -> None:
    hip.device(index)


@query("hipDevicePrimaryCtxReset")
def reset(hip: Runtime, index: Int) -> None:
    reset_device(hip, hip.device(index))


@query("hipCtxCreate")
def create(hip: Runtime, out: Pointer, flags: UInt, index: Int) -> None:
    retain(hip, out, index)
    push(hip, hip.device(index).context)


@query("hipCtxDestroy")
def destroy(hip: Runtime, context: Handle) -> None:
    device = hip.find(context, _Context, Status.INVALID_VALUE).device
    if device == hip.thread.device and hip.thread.earlier_devices:
        pop(hip, 0)


@query("hipCtxGetCurrent")
def current(hip: Runtime, out: Pointer) -> None:
    hip.program.put_word(out, _handle_of(hip, hip.current))


@query("hipCtxSetCurrent")
def choose(hip: Runtime, context: Handle) -> None:
    if context:
        hip.thread.device = hip.find(context, _Context, Status.INVALID_CONTEXT).device


@query("hipCtxPushCurrent")
def push(hip: Runtime, context: Handle) -> None:
    device = hip.find(context, _Context, Status.INVALID_CONTEXT).device
    hip.thread.earlier_devices.append(hip.thread.device)
    hip.thread.device = device


@query("hipCtxPopCurrent")
def pop(hip: Runtime, out: Pointer) -> None:
    require(hip.thread.earlier_devices, Status.INVALID_CONTEXT)
    if out:
        current(hip, out)
    hip.thread.device = hip.thread.earlier_devices.pop()
