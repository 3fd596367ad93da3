"""Finds kernels by the names that people call them."""

from collections.abc import Collection

from wavelane.binary.kernel import KernelInfo
from wavelane.errors import InputError, unknown_name


def _unspaced(name: str) -> str:
    return "".join(name.split())


def kernels_called(name: str, kernels: Collection[KernelInfo]) -> list[KernelInfo]:
    """By symbol, or else by C++ name with or without template arguments, or else by that without its
    namespace."""
    wanted = _unspaced(name)
    return (
        [each for each in kernels if each.symbol == name]
        or [each for each in kernels if wanted in (_unspaced(each.name), _unspaced(each.demangled))]
        or [each for each in kernels if each.name.rpartition("::")[2] == wanted]
    )


def unknown_kernel(name: str, kernels: Collection[KernelInfo]) -> InputError:
    return unknown_name("kernel", name, {kernel.demangled for kernel in kernels})
