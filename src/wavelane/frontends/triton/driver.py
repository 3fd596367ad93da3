"""The driver that Triton asks about its device, and has load and launch kernels."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import triton
from triton.backends.amd.driver import ty_to_cpp
from triton.backends.compiler import GPUTarget
from triton.backends.driver import DriverBase

from wavelane.frontends.properties import properties_of
from wavelane.frontends.triton.launcher import Launcher
from wavelane.frontends.triton.session import Binary, current_session
from wavelane.frontends.triton.support import require_target

_SPILL_BYTES = 4


class _DeviceIndex(int):
    """Zero. Triton files compiled kernels and the size of the LDS under the index of the device, so each
    kind of chip has an index that dictionaries tell from the others, and from a real card's."""

    __hash__ = object.__hash__


@functools.cache
def _index_for(target: str, lds: int) -> int:
    return _DeviceIndex()


def current_device() -> int:
    chip = current_session().gpu.chip
    return _index_for(chip.target.name, chip.max_lds_per_group)


class _Loaded(NamedTuple):
    module: Binary
    function: Binary
    registers: int
    spills: int
    most_threads: int


class _Utilities:
    def get_device_properties(self, device: object = None) -> dict[str, Any]:
        chip = current_session().gpu.chip
        properties = properties_of(chip)
        return {
            "max_shared_mem": properties.shared_memory_per_block,
            "max_num_regs": properties.regs_per_multiprocessor,
            "multiprocessor_count": properties.multi_processor_count,
            "sm_clock_rate": properties.clock_rate,
            "mem_clock_rate": properties.memory_clock_rate,
            "mem_bus_width": properties.memory_bus_width,
            "arch": properties.gcnArchName,
            "warpSize": properties.warp_size,
            "max_threads_per_sm": properties.max_threads_per_multi_processor,
            "cooperativeLaunch": 1,
        }

    def load_binary(self, name: str, code_object: bytes, lds: int, device: object) -> _Loaded:
        binary, session = Binary(name, code_object), current_session()
        kernel = session.kernel(binary)
        most_threads = min(kernel.max_group_size, session.gpu.chip.max_group_size)
        while most_threads and not kernel.occupancy(most_threads, lds).groups:
            most_threads -= kernel.wave_size
        registers = kernel.occupancy(kernel.wave_size).usage.vgprs
        return _Loaded(binary, binary, registers, kernel.scratch_size // _SPILL_BYTES, most_threads)

    def unload_module(self, module: object) -> None:
        """A kernel goes when its `Binary` does."""


class Driver(DriverBase):  # type: ignore[misc]
    utils = _Utilities()
    launcher_cls = Launcher
    map_python_to_cpp_type = staticmethod(ty_to_cpp)
    get_current_device = staticmethod(current_device)

    @classmethod
    def is_active(cls) -> bool:
        return True

    def get_current_target(self) -> Any:
        chip = current_session().gpu.chip
        require_target(chip)
        return GPUTarget("hip", chip.target.name, chip.target.default_wave_size)

    def set_current_device(self, device: object) -> None:
        """There is only one."""

    def get_current_stream(self, device: object = None) -> int:
        return 0

    def get_device_capability(self, device: object = None) -> tuple[int, int]:
        properties = properties_of(current_session().gpu.chip)
        return properties.major, properties.minor

    def get_active_torch_device(self) -> Any:
        from wavelane.frontends.triton.torch_tensors import residence

        return residence.ask_for_cuda()

    def get_device_interface(self) -> Any:
        from wavelane.frontends.triton.torch_cuda import interface

        return interface

    def get_benchmarker(self) -> Callable[..., Any]:
        return triton.testing.do_bench  # type: ignore[no-any-return]

    def get_empty_cache_for_benchmark(self) -> None:
        """No memory has to be overwritten to empty simulated caches."""

    def clear_cache(self, cache: object) -> None:
        current_session().gpu.flush_caches()
