"""The host's side of device `printf` and `assert`. See docs/printing.md."""

from wavelane.runtime.printing.buffer import PrintfBuffer
from wavelane.runtime.printing.hostcall import HostcallBuffer
from wavelane.runtime.printing.transcript import Assertion, Transcript

__all__ = ["Assertion", "HostcallBuffer", "PrintfBuffer", "Transcript"]
