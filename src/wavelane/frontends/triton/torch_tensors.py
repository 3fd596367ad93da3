"""Keeps the tensors that a program puts on "cuda" on the CPU, and lets them pass for what was asked."""

import functools
import weakref
from typing import Any

import torch
import torch.utils._device

from wavelane.frontends.triton.patches import Function, Patches, is_called_by_program
from wavelane.frontends.triton.session import current_session

_CPU, _CUDA = torch.device("cpu"), torch.device("cuda", 0)
_TensorBase: Any = torch._C.TensorBase


class _Residence:
    """PyTorch's operators do not tell us where their results belong. So this knows only some of the tensors
    that are on the GPU, which is enough to decide whether moving one there makes a copy."""

    def __init__(self) -> None:
        self.is_cuda_in_use = False
        self._storages = weakref.WeakValueDictionary[int, Any]()

    def ask_for_cuda(self) -> Any:
        self.is_cuda_in_use = True
        return _CUDA

    def place(self, tensor: Any) -> Any:
        if (storage := _storage_of(tensor)) is not None:
            self._storages[id(storage)] = storage
        return tensor

    def holds(self, tensor: Any) -> bool:
        return id(_storage_of(tensor)) in self._storages


residence = _Residence()


def _storage_of(tensor: Any) -> Any:
    is_plain = isinstance(tensor, torch.Tensor) and torch._C._has_storage(tensor)
    return tensor.untyped_storage() if is_plain else None


def is_cuda(device: object) -> bool:
    """Notes, too, that the program has asked."""
    if isinstance(device, str):
        device = torch.device(device)
    is_index = isinstance(device, int) and not isinstance(device, bool)
    if is_index or (isinstance(device, torch.device) and device.type == "cuda"):
        residence.ask_for_cuda()
        return True
    return False


def patch_tensors(patches: Patches) -> None:
    patches.set(residence, "is_cuda_in_use", False)
    torch.utils._device._device_constructors()  # it remembers them, and has to see the originals
    for owner in (torch, torch.fft, torch.Tensor):
        for name in _creators() & set(dir(owner)):
            patches.wrap(owner, name, _create)
    patches.wrap(torch, "load", _load)
    patches.wrap(torch.utils._device.DeviceContext, "__init__", _make_default)
    patches.wrap(torch.autocast, "__init__", _autocast)
    patches.set(torch, "Generator", _Generator)
    members = {
        "to": _to,
        "cuda": _cuda,
        "cpu": _cpu,
        "data_ptr": _data_ptr,
        "device": property(_device),
        "is_cuda": property(lambda tensor: is_called_by_program() or _TensorBase.is_cuda.__get__(tensor)),
        "get_device": lambda tensor: 0 if is_called_by_program() else _TensorBase.get_device(tensor),
        "pin_memory": lambda tensor, device=None: tensor.clone(),
        "record_stream": lambda tensor, stream: None,
    }
    for name, member in members.items():
        patches.set(torch.Tensor, name, member)


@functools.cache
def _creators() -> set[str]:
    """The names of the functions and methods that take `device=`."""
    names = {
        schema.name.removeprefix("aten::")
        for schema in torch._C._jit_get_all_schemas()
        if any(argument.name == "device" and argument.kwarg_only for argument in schema.arguments)
    }
    in_python = {"tensor", "as_tensor", "asarray", "new_tensor", "fftfreq", "rfftfreq"}
    return {name for name in names if not name.startswith("_")} - {"to"} | in_python


def _create(create: Function, /, *args: Any, **kwargs: Any) -> Any:
    kwargs.pop("pin_memory", None)
    if not is_cuda(kwargs.get("device")):
        tensor = create(*args, **kwargs)
        is_inherited = args and kwargs.get("device") is None and residence.holds(args[0])
        return residence.place(tensor) if is_inherited else tensor
    tensor = create(*args, **kwargs | {"device": _CPU})
    may_share_host_memory = create.__name__ in ("as_tensor", "asarray")
    return _on_gpu(tensor) if may_share_host_memory else residence.place(tensor)


def _on_gpu(tensor: Any) -> Any:
    """A copy, since programs count on the original staying as it is when a kernel writes to this one."""
    return tensor if residence.holds(tensor) else residence.place(tensor.clone())


def _to(tensor: Any, *args: Any, **kwargs: Any) -> Any:
    device = args[0] if args else kwargs.get("device")
    if is_cuda(device):
        args, kwargs = ((_CPU, *args[1:]), kwargs) if args else ((), kwargs | {"device": _CPU})
        moved = _TensorBase.to(tensor, *args, **kwargs)
        return _on_gpu(tensor) if moved is tensor else residence.place(moved)
    moved = _TensorBase.to(tensor, *args, **kwargs)
    leaves_gpu = isinstance(device, str | torch.device) and residence.is_cuda_in_use
    return tensor.clone() if moved is tensor and leaves_gpu and is_called_by_program() else moved


def _cuda(tensor: Any, device: object = None, non_blocking: bool = False, **kwargs: Any) -> Any:
    return _to(tensor, _CUDA, **kwargs)


def _cpu(tensor: Any, **kwargs: Any) -> Any:
    moved = _TensorBase.cpu(tensor, **kwargs)
    return (
        tensor.clone() if moved is tensor and residence.is_cuda_in_use and is_called_by_program() else moved
    )


def _device(tensor: Any) -> Any:
    device = _TensorBase.device.__get__(tensor)
    return _CUDA if residence.is_cuda_in_use and device == _CPU and is_called_by_program() else device


def _data_ptr(tensor: Any) -> Any:
    # Triton asks for the address of every argument, only to see how it is aligned.
    if is_called_by_program(insiders=("torch", "triton", "wavelane")):
        current_session().host_pointers.expose(tensor.untyped_storage())
    return _TensorBase.data_ptr(tensor)


def _load(load: Function, f: Any, map_location: Any = None, *args: Any, **kwargs: Any) -> Any:
    is_for_gpu = map_location is None or is_cuda(map_location)
    return load(f, _CPU if is_for_gpu else map_location, *args, **kwargs)


def _make_default(initialise: Function, context: Any, device: Any) -> None:
    initialise(context, _CPU if is_cuda(device) else device)


def _autocast(
    initialise: Function, context: Any, device_type: str, dtype: Any = None, *args: Any, **kwargs: Any
) -> None:
    if is_cuda(device_type):
        device_type, dtype = "cpu", dtype or torch.float16
    initialise(context, device_type, dtype, *args, **kwargs)


class _AnyGenerator(type(torch.Generator)):  # type: ignore[misc]
    """`torch.Generator` makes, and recognises, PyTorch's own generators."""

    def __call__(cls, device: Any = "cpu") -> Any:
        return torch._C.Generator(_CPU if is_cuda(device) else device)

    def __instancecheck__(cls, instance: object) -> bool:
        return isinstance(instance, torch._C.Generator)


_Generator = _AnyGenerator("Generator", (), {})
