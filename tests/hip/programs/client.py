"""The start of a program that uses HIP through ctypes, and so needs no compiler and no headers."""

import ctypes
from ctypes import byref, c_int, c_size_t, c_void_p

hip = ctypes.CDLL("libamdhip64.so.6")


def allocate(size):
    address = c_void_p()
    assert hip.hipMalloc(byref(address), c_size_t(size)) == 0
    return address


def fetch(address):
    value = c_int()
    assert hip.hipMemcpyDtoH(byref(value), address, c_size_t(4)) == 0
    return value.value


def launch(name, *arguments, groups=1, size=64, stream=None):
    module, function = c_void_p(), c_void_p()
    assert hip.hipModuleLoad(byref(module), b"kernels.hsaco") == 0
    assert hip.hipModuleGetFunction(byref(function), module, name.encode()) == 0
    pointers = (c_void_p * len(arguments))(*map(ctypes.addressof, arguments))
    return hip.hipModuleLaunchKernel(function, groups, 1, 1, size, 1, 1, 0, stream, pointers, None)
