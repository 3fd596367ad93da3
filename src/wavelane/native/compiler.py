"""Prints functions as optimised LLVM IR. It has a process of its own, since it changes Numba's settings."""

import pkgutil
import sys
from collections.abc import Callable, Sequence
from typing import Any, get_type_hints

import numba
from llvmlite import binding
from numba.extending import register_jitable

from wavelane.engine.codegen.routines import NAME_PLACEHOLDER
from wavelane.native.functions import NATIVE_FUNCTIONS
from wavelane.native.lowering import Pointer

# Division by zero is not checked, and nothing is counted by reference.
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False}
_INLINING_THRESHOLD = 1000


def _optimise(module: binding.ModuleRef) -> None:
    cpu, features = binding.get_host_cpu_name(), binding.get_host_cpu_features().flatten()
    if "+avx2" in features:  # loops here are short, and gathers are slower than plain loads on many CPUs
        features += ",+prefer-no-gather"
    machine = binding.Target.from_default_triple().create_target_machine(cpu=cpu, features=features, opt=3)
    tuning = binding.create_pipeline_tuning_options(3)
    tuning.inlining_threshold = _INLINING_THRESHOLD
    tuning.loop_interleaving = tuning.loop_unrolling = False
    builder = binding.create_pass_builder(machine, tuning)
    builder.getModulePassManager().run(module, builder)


def _module_of(body: Callable[..., None]) -> binding.ModuleRef:
    kinds = [kind for name, kind in get_type_hints(body).items() if name != "return"]
    signature = numba.void(*(numba.int64 if kind is int else Pointer(kind) for kind in kinds))
    entry = numba.cfunc(signature, **_OPTIONS)(body)
    module = binding.parse_assembly(entry.inspect_llvm())
    for symbol in (*module.functions, *module.global_variables):
        if symbol.name == entry.native_name:
            symbol.name = NAME_PLACEHOLDER + body.__name__
        elif not symbol.is_declaration:
            symbol.linkage = "internal"
    return module


def main(names: Sequence[str]) -> None:
    entries = [pkgutil.resolve_name(name) for name in names]
    for function in NATIVE_FUNCTIONS:
        register_jitable(no_cfunc_wrapper=True, **_OPTIONS)(function)
    module, *others = map(_module_of, entries)
    for other in others:
        module.link_in(other)
    _optimise(module)
    sys.stdout.write(str(module))


if __name__ == "__main__":
    main(sys.argv[1:])
