"""`torch.cuda`, as a program sees it on a machine with the simulated chip. Every launch is over on return."""

import contextlib
from types import SimpleNamespace
from typing import Any, NoReturn, Self

import torch

from wavelane.errors import InputError, Unsupported
from wavelane.frontends.properties import Properties, properties_of
from wavelane.frontends.stopwatch import Mark
from wavelane.frontends.triton.driver import current_device
from wavelane.frontends.triton.patches import Function, Patches
from wavelane.frontends.triton.session import current_session
from wavelane.frontends.triton.torch_tensors import residence

_HIP_VERSION = "7.1.0"  # of the headers that Triton comes with


def _always(value: object) -> Function:
    return lambda *args, **kwargs: value


class Event:
    def __init__(self, enable_timing: bool = False, **_: Any) -> None:
        self._is_timed = enable_timing
        self._mark: Mark | None = None

    def record(self, stream: object = None) -> None:
        if self._is_timed:
            self._stopwatch = current_session().stopwatch
            self._mark = self._stopwatch.mark()

    def elapsed_time(self, end_event: "Event") -> float:
        if not self._mark or not end_event._mark or self._stopwatch is not end_event._stopwatch:
            raise InputError("both events need enable_timing=True, and must have been recorded on one chip")
        return self._stopwatch.milliseconds(self._mark, end_event._mark)

    query = _always(True)
    synchronize = wait = _always(None)


class Stream:
    cuda_stream = stream_id = device_index = priority = 0

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        self.device = residence.ask_for_cuda()

    def __enter__(self) -> Self:
        return self

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record()
        return event

    query = _always(True)
    __exit__ = synchronize = wait_event = wait_stream = _always(None)


def _properties(device: object = None) -> Properties:
    return properties_of(current_session().gpu.chip)


def _refuse_graphs(*args: Any, **kwargs: Any) -> NoReturn:
    raise Unsupported("CUDA graphs are not implemented")


def _seed(seed: int) -> None:
    torch.default_generator.manual_seed(seed)


_DO_NOTHING = "init synchronize set_device set_stream empty_cache reset_peak_memory_stats"
_COUNT_MEMORY = "memory_allocated memory_reserved max_memory_allocated max_memory_reserved"

interface = SimpleNamespace(
    **dict.fromkeys(_DO_NOTHING.split(), _always(None)),
    **dict.fromkeys(_COUNT_MEMORY.split(), _always(0)),
    **dict.fromkeys(("is_available", "is_initialized", "is_bf16_supported"), _always(True)),
    **dict.fromkeys(("device", "device_of", "stream"), _always(contextlib.nullcontext())),
    **dict.fromkeys(("Stream", "ExternalStream", "current_stream", "default_stream"), Stream),
    **dict.fromkeys(("CUDAGraph", "graph", "make_graphed_callables"), _refuse_graphs),
    **dict.fromkeys(("manual_seed", "manual_seed_all"), _seed),
    Event=Event,
    device_count=_always(1),
    current_device=current_device,
    is_current_stream_capturing=_always(False),
    get_device_properties=_properties,
    get_device_name=lambda device=None: _properties().name,
    get_device_capability=lambda device=None: (_properties().major, _properties().minor),
    get_arch_list=lambda: [_properties().gcnArchName],
    mem_get_info=lambda device=None: (_properties().total_memory,) * 2,
    initial_seed=torch.initial_seed,
    get_rng_state=lambda device=None: torch.get_rng_state(),
    set_rng_state=lambda new_state, device=None: torch.set_rng_state(new_state),
)


def patch_cuda(patches: Patches) -> None:
    stand_ins = vars(interface)
    patches.disguise(torch.cuda, stand_ins)
    patches.disguise(torch.version, {"hip": _HIP_VERSION, "cuda": None})
    ranges = dict.fromkeys(("range_push", "range_pop", "mark"), _always(None))
    patches.disguise(torch.cuda.nvtx, ranges | {"range": _always(contextlib.nullcontext())})
    if accelerator := getattr(torch, "accelerator", None):
        shared = {name: stand_ins[name] for name in stand_ins.keys() & dir(accelerator)}
        own = {"current_accelerator": _always(torch.device("cuda")), "current_device_index": current_device}
        patches.disguise(accelerator, shared | own)
