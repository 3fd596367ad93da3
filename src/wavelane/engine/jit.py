"""Compiles emitted modules for this host, keeps them on disk, and loads them into the process."""

import ctypes
import functools
import hashlib
import json
import threading
from collections.abc import Callable
from pathlib import Path

import llvmlite
from llvmlite import binding, ir

from wavelane.engine.codegen.routines import NAME_PLACEHOLDER
from wavelane.engine.host_objects import may_merge_ternary_logic_on_memory, undefined_symbols
from wavelane.errors import Unsupported
from wavelane.storage import DiskCache

_PACKAGE = Path(__file__).parent.parent
_SOURCES = (
    "engine/**/*.py",
    "semantics/**/*.py",
    "isa/*.py",
    "isa/terascale/registers.py",
    "isa/tables/*.ini",
)

Facts = dict[str, str]


class Jit:
    """A module's name is a hash of its IR. The disk cache leads from requests to names, and on to machine
    code."""

    def __init__(self) -> None:
        binding.initialize_native_target()
        binding.initialize_native_asmprinter()
        self._triple, self._cpu = binding.get_process_triple(), binding.get_host_cpu_name()
        self._features = binding.get_host_cpu_features().flatten()
        self._host = f"{llvmlite.__version__} {self._triple} {self._cpu} {self._features}"
        self._compiler = self._host + _hash_of_file(Path(__file__))
        self.fingerprint = f"{_hash_of_sources()} {self._host}"
        self._machine = self._new_machine()
        self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), self._new_machine())
        self._names, self._objects = DiskCache("handlers"), DiskCache("native")
        self._loaded: set[str] = set()
        self._lock = threading.RLock()

    def request(self, key: str, facts: Facts, emit: Callable[[set[str]], ir.Module | str]) -> str:
        """Load the module that `key` stands for under these facts, and return its name.

        `emit` is called only if there is none yet. It adds to its argument the facts that it depends on.
        """
        key = f"{self.fingerprint} {key}"
        with self._lock:
            known: dict[str, list[Facts]] = json.loads(self._names.get(key) or "{}")
            for name, conditions in known.items():
                if any(condition.items() <= facts.items() for condition in conditions) and self._load(name):
                    return name
            asked: set[str] = set()
            name = self._load_or_compile(str(emit(asked)))
            known.setdefault(name, []).append({question: facts[question] for question in asked})
            self._names.put(key, json.dumps(known).encode())
            return name

    def _load_or_compile(self, text: str) -> str:
        name = hashlib.sha256((self._compiler + text).encode()).hexdigest()[:32]
        if not self._load(name):
            code = self._compile(text.replace(NAME_PLACEHOLDER, f"wavelane.{name}."))
            self._objects.put(name, code)
            self._add(name, code)
        return name

    def address(self, module: str, function: str) -> int:
        """Ask after a batch of requests: code that is linked together shares pages."""
        with self._lock:
            self._engine.finalize_object()
            address: int = self._engine.get_function_address(f"wavelane.{module}.{function}")
        assert address, f"{function} is missing from its module"
        return address

    def _load(self, name: str) -> bool:
        if name not in self._loaded and (code := self._objects.get(name)):
            self._add(name, code)
        return name in self._loaded

    def _add(self, name: str, code: bytes) -> None:
        self._engine.add_object_file(binding.ObjectFileRef.from_data(code))
        self._loaded.add(name)

    def _new_machine(self, changes: str = "") -> binding.TargetMachine:
        target = binding.Target.from_triple(self._triple)
        return target.create_target_machine(cpu=self._cpu, features=self._features + changes, opt=2, jit=True)

    def _compile(self, text: str) -> bytes:
        code = self._object_for(self._machine, text)
        # LLVM 22 can give that instruction the wrong truth table (llvm-project 157929). Few modules have it.
        if "+avx512f" in self._features and may_merge_ternary_logic_on_memory(code):
            code = self._object_for(self._new_machine(",-avx512f"), text)
        _require_symbols(code)
        return code

    def _object_for(self, machine: binding.TargetMachine, text: str) -> bytes:
        with binding.create_context() as context, binding.parse_assembly(text, context) as module:
            module.triple, module.data_layout = self._triple, str(machine.target_data)
            module.verify()
            _optimise(module, machine)
            code: bytes = machine.emit_object(module)
        return code


def _optimise(module: binding.ModuleRef, machine: binding.TargetMachine) -> None:
    """The full pipeline would double the compile time for little gain."""
    passes = binding.create_new_module_pass_manager()
    passes.add_sroa_pass()
    passes.add_simplify_cfg_pass()
    passes.add_instruction_combine_pass()
    passes.add_loop_unroll_pass()
    passes.add_instruction_combine_pass()
    passes.add_aggressive_dce_pass()  # registers that a loop carries, and nothing reads
    passes.add_simplify_cfg_pass()
    passes.run(module, binding.create_pass_builder(machine, binding.create_pipeline_tuning_options(2)))


def _require_symbols(code: bytes) -> None:
    """On a host that lacks an instruction LLVM calls a library function, and links a missing one silently."""
    for name in undefined_symbols(code):
        if not hasattr(ctypes.CDLL(None), name):
            raise Unsupported(f"a host with the function {name}")


def _hash_of_file(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _hash_of_sources() -> str:
    hashes = [_hash_of_file(path) for pattern in _SOURCES for path in sorted(_PACKAGE.glob(pattern))]
    return hashlib.sha256("".join(hashes).encode()).hexdigest()


_creation = threading.Lock()
_only_jit = functools.cache(Jit)


def jit() -> Jit:
    with _creation:
        return _only_jit()
