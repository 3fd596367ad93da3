"""Runs under `wavelane exec`, and prints what HIP's calls cost. ctypes adds a microsecond or two to each."""

import ctypes
import sys
import timeit
from ctypes import byref, c_size_t, c_void_p

LAUNCHES, COPIED = 500, 64 << 20
hip = ctypes.CDLL("libamdhip64.so.7")


def best(action, number):
    assert not action()
    return min(timeit.repeat(action, number=number, repeat=15)) / number


module, function, memory = c_void_p(), c_void_p(), c_void_p()
assert not hip.hipModuleLoad(byref(module), sys.argv[1].encode())
assert not hip.hipModuleGetFunction(byref(function), module, b"empty")
assert not hip.hipMalloc(byref(memory), c_size_t(COPIED))
arguments = (c_void_p * 1)(ctypes.addressof(memory))
seconds = best(
    lambda: hip.hipModuleLaunchKernel(function, 1, 1, 1, 64, 1, 1, 0, None, arguments, None), LAUNCHES
)
print(f"  {'HIP':8}{seconds * 1e6:5.0f} µs for an empty launch")

first, second = ctypes.create_string_buffer(COPIED), ctypes.create_string_buffer(COPIED)
for size in (1 << 20, COPIED):
    plain = best(lambda size=size: not ctypes.memmove(first, second, size), 1)
    to_device = best(lambda size=size: hip.hipMemcpyHtoD(memory, first, c_size_t(size)), 1)
    to_host = best(lambda size=size: hip.hipMemcpyDtoH(first, memory, c_size_t(size)), 1)
    print(f"  {size >> 20:2} MiB: {plain / to_device:.2f} of memcpy's speed in, {plain / to_host:.2f} out")
