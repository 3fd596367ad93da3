"""Registered code, loaded modules, and what can be asked of their kernels and variables."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from wavelane.errors import InputError
from wavelane.frontends.hip import layouts
from wavelane.frontends.hip.allocations import Kind
from wavelane.frontends.hip.channel import Rows
from wavelane.frontends.hip.code import Function, Symbol, load_image, load_module
from wavelane.frontends.hip.registry import Handle, Int, Pointer, Size, UInt, api, query
from wavelane.frontends.hip.runtime import DeviceState, Runtime
from wavelane.frontends.hip.status import HipError, Status, require
from wavelane.runtime import Kernel, Module
from wavelane.storage import read_input

_MANAGED_SUFFIX = ".managed"  # of the symbol that has a managed variable's first value
_DYNAMIC_LDS, _CARVEOUT = 8, 9
_FUNCTION_ATTRIBUTES = """
    maxThreadsPerBlock sharedSizeBytes constSizeBytes localSizeBytes numRegs ptxVersion binaryVersion
    cacheModeCA maxDynamicSharedSizeBytes preferredShmemCarveout
"""


@dataclass
class _Loaded:
    module: Module
    device: int
    functions: dict[str, int] = field(default_factory=dict)  # their handles


@api("__hipRegisterFunction", uses_device=False, registers=True, can_wait=True)
def register_kernel(hip: Runtime, wrapper: Pointer, stub: Pointer, name: Pointer) -> None:
    hip.kernels.setdefault(stub, Symbol(hip.binary(wrapper), name))


@api("__hipRegisterVar", uses_device=False, registers=True, can_wait=True)
def register_variable(hip: Runtime, wrapper: Pointer, twin: Pointer, name: Pointer) -> None:
    hip.variables.setdefault(twin, Symbol(hip.binary(wrapper), name))


@api("__hipRegisterManagedVar", uses_device=False, registers=True)
def register_managed(
    hip: Runtime, wrapper: Pointer, out: Pointer, first_value: Pointer, name: Pointer, size: Size
) -> None:
    """On the host and on the device alike, the variable is a pointer to its memory."""
    address = hip.binary(wrapper).managed[hip.program.read_string(name)] = hip.allocate(size, Kind.MANAGED)
    hip.program.copy(Rows(address), Rows(first_value), size)
    hip.program.put_word(out, address)


@api("__hipUnregisterFatBinary", uses_device=False, registers=True, can_wait=True)
def unregister(hip: Runtime, wrapper: Pointer) -> None:
    """The library itself calls it last, with no wrapper."""
    hip.settle() if wrapper else hip.finish()
    binary = hip.binaries.pop(wrapper, None)
    hip.kernels = {stub: symbol for stub, symbol in hip.kernels.items() if symbol.binary is not binary}
    hip.variables = {twin: symbol for twin, symbol in hip.variables.items() if symbol.binary is not binary}


def kernel_at(hip: Runtime, address: int, device: DeviceState | None = None) -> Kernel:
    """By its stub on the host, or by a hipFunction_t."""
    if address not in hip.kernels:
        return hip.find(address, Function, Status.INVALID_DEVICE_FUNCTION).kernel
    module, name = hip.resolve(hip.kernels[address], device or hip.current)
    if name not in module.kernels:
        raise HipError(
            Status.INVALID_DEVICE_FUNCTION, f"the code for {hip.chip.target.name} has no kernel {name}"
        )
    return module.kernels[name]


def variable_at(hip: Runtime, twin: int) -> tuple[int, int]:
    """Its device address and its size."""
    if (managed := hip.allocations.by_start.get(twin)) and managed.kind is Kind.MANAGED:
        return twin, managed.mapping.size
    require(twin in hip.variables, Status.INVALID_SYMBOL)
    return _variable(*hip.resolve(hip.variables[twin], hip.current), Status.INVALID_SYMBOL)


def _variable(module: Module, name: str, otherwise: Status) -> tuple[int, int]:
    try:
        variable = module.variable(name)
    except InputError:
        raise HipError(otherwise) from None
    return variable.memory.address_of(variable.host_array), variable.nbytes


@api("hipGetSymbolAddress")
def symbol_address(hip: Runtime, out: Pointer, twin: Pointer) -> None:
    require(out)
    hip.program.put_word(out, variable_at(hip, twin)[0])


@api("hipGetSymbolSize")
def symbol_size(hip: Runtime, out: Pointer, twin: Pointer) -> None:
    require(out)
    hip.program.put_word(out, variable_at(hip, twin)[1])


@api("hipGetFuncBySymbol")
def function_of_stub(hip: Runtime, out: Pointer, stub: Pointer) -> None:
    hip.create(out, Function(kernel_at(hip, stub), hip.thread.device))


def _create_module(hip: Runtime, out: int, module: Module) -> None:
    for name in module.variables:
        if name.endswith(_MANAGED_SUFFIX):
            value = module.variable(name).numpy()
            hip.program.write(address := hip.allocate(value.size, Kind.MANAGED), value.tobytes())
            module.variable(name.removesuffix(_MANAGED_SUFFIX), np.uint64).write([address])
    hip.create(out, _Loaded(module, hip.thread.device))


@api("hipModuleLoad")
def load(hip: Runtime, out: Pointer, path: Pointer) -> None:
    require(out)
    name = hip.program.read_string(path)
    require(name)
    try:
        data = read_input(Path(f"/proc/{hip.process}/cwd", name))
    except InputError:
        raise HipError(Status.FILE_NOT_FOUND) from None
    _create_module(hip, out, load_module(hip.current.device, data, name))


@api("hipModuleLoadData hipModuleLoadDataEx hipModuleLoadFatBinary")
def load_data(hip: Runtime, out: Pointer, image: Pointer) -> None:
    """As in ROCm, options are ignored."""
    require(out and image)
    _create_module(hip, out, load_image(hip.program, hip.current.device, image, hip.process))


@api("hipModuleUnload")
def unload(hip: Runtime, module: Handle) -> None:
    require(module, Status.INVALID_HANDLE)
    for handle in (*hip.find(module, _Loaded, Status.NOT_FOUND).functions.values(), module):
        del hip.objects[handle]


@api("hipModuleGetFunction")
def function(hip: Runtime, out: Pointer, module: Handle, name_at: Pointer) -> None:
    require(out)
    name, loaded = hip.program.read_string(name_at), hip.find(module, _Loaded)
    require(name in loaded.module.kernels, Status.NOT_FOUND)
    if name not in loaded.functions:
        loaded.functions[name] = hip.handle_for(Function(loaded.module.kernels[name], loaded.device))
    hip.program.put_word(out, loaded.functions[name])


@api("hipModuleGetFunctionCount")
def function_count(hip: Runtime, out: Pointer, module: Handle) -> None:
    hip.program.put_int(out, len(hip.find(module, _Loaded).module.kernels))


@api("hipModuleGetGlobal")
def variable(hip: Runtime, address: Pointer, size: Pointer, handle: Handle, name_at: Pointer) -> None:
    name, module = hip.program.read_string(name_at), hip.find(handle, _Loaded).module
    found = _variable(module, name, Status.NOT_FOUND)
    if name + _MANAGED_SUFFIX in module.variables:
        found = variable_at(hip, int(module.variable(name, np.uint64).numpy()[0]))
    for out, value in zip((address, size), found, strict=True):
        if out:
            hip.program.put_word(out, value)


@query("hipKernelNameRef hipKernelNameRefByPtr")
def kernel_name(hip: Runtime, address: Pointer) -> int:
    is_known = address in hip.kernels or isinstance(hip.objects.get(address), Function)
    return hip.program.keep(kernel_at(hip, address).symbol) if is_known else 0


def largest_group(hip: Runtime, kernel: Kernel) -> int:
    return min(kernel.max_group_size or hip.chip.max_group_size, hip.chip.max_group_size)


def _attributes(hip: Runtime, kernel: Kernel) -> dict[str, int]:
    usage, version = kernel.occupancy(1).usage, 10 * hip.properties.major + hip.properties.minor
    return {
        "maxThreadsPerBlock": largest_group(hip, kernel),
        "sharedSizeBytes": usage.lds,
        "maxDynamicSharedSizeBytes": hip.chip.max_lds_per_group - usage.lds,
        "localSizeBytes": kernel.scratch_size,
        "numRegs": usage.vgprs,
        "ptxVersion": version,
        "binaryVersion": version,
    }


@api("hipFuncGetAttributes")
def attributes(hip: Runtime, out: Pointer, stub: Pointer) -> None:
    require(out)
    hip.program.write(out, layouts.filled(layouts.FunctionAttributes, _attributes(hip, kernel_at(hip, stub))))


@api("hipFuncGetAttribute")
def attribute(hip: Runtime, out: Pointer, which: Int, function: Handle) -> None:
    names, kernel = _FUNCTION_ATTRIBUTES.split(), hip.find(function, Function).kernel
    require(0 <= which < len(names))
    hip.program.put_int(out, _attributes(hip, kernel).get(names[which], 0))


@api("hipFuncSetAttribute")
def set_attribute(hip: Runtime, stub: Pointer, which: Int, value: Int) -> None:
    """AMD's chips allow a kernel all their LDS without being asked."""
    most = _attributes(hip, kernel_at(hip, stub))["maxDynamicSharedSizeBytes"]
    require(value in {_DYNAMIC_LDS: range(most + 1), _CARVEOUT: range(-1, 101)}.get(which, ()))


@api("hipFuncSetCacheConfig hipFuncSetSharedMemConfig")
def take_hint(hip: Runtime, stub: Pointer, configuration: Int) -> None:
    kernel_at(hip, stub)
    require(0 <= configuration <= 3)


@api("hipOccupancyMaxActiveBlocksPerMultiprocessor hipModuleOccupancyMaxActiveBlocksPerMultiprocessor")
def groups_at_once(hip: Runtime, out: Pointer, function: Pointer, group_size: Int, lds: Size) -> None:
    kernel = kernel_at(hip, function)
    require(group_size > 0)
    hip.program.put_int(
        out, resident_groups(hip, kernel, group_size, lds) // hip.properties.multi_processor_count
    )


@api(
    "hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags "
    "hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags"
)
def groups_at_once_with_flags(
    hip: Runtime, out: Pointer, function: Pointer, group_size: Int, lds: Size, flags: UInt
) -> None:
    require(flags <= 1)
    groups_at_once(hip, out, function, group_size, lds)


def resident_groups(hip: Runtime, kernel: Kernel, group_size: int, lds: int) -> int:
    fits = group_size <= largest_group(hip, kernel) and lds <= hip.chip.max_lds_per_group
    return kernel.occupancy(group_size, lds).groups if fits else 0


@api(
    "hipOccupancyMaxPotentialBlockSize hipModuleOccupancyMaxPotentialBlockSize "
    "hipModuleOccupancyMaxPotentialBlockSizeWithFlags"
)
def best_group_size(
    hip: Runtime, groups: Pointer, size: Pointer, function: Pointer, lds: Size, limit: Int
) -> None:
    """The largest of those that put the most work-items on the chip."""
    require(groups and size and limit >= 0)
    kernel = kernel_at(hip, function)
    most = min(limit or hip.chip.max_group_size, largest_group(hip, kernel))
    counts = {
        each: resident_groups(hip, kernel, each, lds)
        for each in (most, *range(kernel.wave_size, most, kernel.wave_size))
    }
    best = max(counts, key=lambda each: (counts[each] * each, each))
    require(counts[best])
    hip.program.put_int(groups, counts[best])
    hip.program.put_int(size, best)
