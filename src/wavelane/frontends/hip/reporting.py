"""What the end of a launch means to the program and to `wavelane exec`."""

from typing import TYPE_CHECKING

from wavelane.errors import Error, Hang, KernelFault
from wavelane.findings import CheckResult
from wavelane.frontends import programs
from wavelane.frontends.hip.channel import STDOUT
from wavelane.frontends.hip.status import Status
from wavelane.results import RunResult
from wavelane.runtime import Operation

if TYPE_CHECKING:
    from wavelane.frontends.hip.runtime import DeviceState, Runtime


def report_result(
    hip: "Runtime", device: "DeviceState", result: RunResult, seconds: float | None = None
) -> None:
    if hip.settings.mode != "run":
        programs.record(hip.settings, result, seconds)
    if result.printed:
        hip.program.print(STDOUT, result.printed)
    if result.warnings:
        hip.tell("warning: " + "\nwarning: ".join(result.warnings), topic=result.kernel)
    if isinstance(result, CheckResult) and not result.is_complete:
        device.fault = Status.LAUNCH_FAILURE


def report_error(hip: "Runtime", device: "DeviceState", error: Error) -> None:
    device.fault = _status_of(error)
    hip.tell(f"{error}\n  the device now fails with {device.fault.symbol}")


def report_queued(hip: "Runtime", index: int, launch: Operation) -> None:
    """Its time is what a pair of events would see, as in a profile."""
    if launch.error:
        report_error(hip, hip.devices[index], launch.error)
    else:
        assert launch.result and launch.seconds is not None
        overhead = hip.chip.hardware.launch.overhead_ns * 1e-9
        report_result(hip, hip.devices[index], launch.result, launch.seconds + overhead)


def _status_of(error: Error) -> Status:
    if isinstance(error, KernelFault):
        return {"access": Status.ILLEGAL_ADDRESS, "assertion": Status.ASSERT}.get(
            error.cause, Status.LAUNCH_FAILURE
        )
    return Status.LAUNCH_TIME_OUT if isinstance(error, Hang) else Status.NOT_SUPPORTED
