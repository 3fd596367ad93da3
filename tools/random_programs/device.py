"""Builds programs for a GPU and runs them on it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import wavelane as wl
from tools.random_programs import layout
from tools.random_programs.dialects import FAMILIES, Dialect, Flush, Has
from tools.random_programs.layout import Memory
from tools.random_programs.program import Program, prelude
from wavelane.binary import CodeObject
from wavelane.isa import Instruction

_OPTIONS = (
    "-cl-std=CL3.0",  # under 2.0, unoptimised code needs flat instructions, which gfx600 lacks
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-ffp-contract=off",
    "-fno-strict-aliasing",
    *("-mllvm", "-force-remove-attribute=norecurse"),  # OpenCL promises that there is no recursion
    # At the end of a switch, LLVM 22 can leave the pieces of a split vector unset in some lanes.
    *("-mllvm", "-amdgpu-codegenprepare-break-large-phis=false"),
    *("-Xclang", "-debug-info-kind=line-tables-only"),  # quicker to build
    "-w",
    "-fno-crash-diagnostics",
)
_FLUSH_OPTIONS = {
    Flush.NONE: ("-Xclang", "-fdenormal-fp-math-f32=ieee"),  # not the default before gfx900
    Flush.SINGLE: ("-cl-denorms-are-zero",),
    Flush.ALL: ("-cl-denorms-are-zero", "-fdenormal-fp-math=preserve-sign"),
}
# v_mad_mix flushes denormal halves (so says Mesa's compiler), yet LLVM 22 uses it once singles are flushed.
_WORKAROUNDS = {("gfx900", Flush.SINGLE): ("-Xclang", "-target-feature", "-Xclang", "-mad-mix-insts")}
_DYNAMIC_LDS_BYTES = 8 * layout.MAX_GROUP_SIZE
# Far above what any program needs, so that a wrong loop ends in an error.
_MAX_INSTRUCTIONS = 50_000_000


@dataclass(frozen=True)
class Unit:
    """Programs of one dialect and build, compiled together because starting clang is slow."""

    target: str
    programs: Sequence[Program]

    @property
    def dialect(self) -> Dialect:
        return self.programs[0].dialect

    @property
    def options(self) -> list[str]:
        family, first = FAMILIES[self.target], self.programs[0]
        wave_size = self.dialect.wave_size
        if not self.dialect.has(Has.GCN):
            return [f"-O{first.build.level}", "-ffp-contract=off", "-fno-strict-aliasing", "-w"]
        return [
            f"-O{first.build.level}",
            *_FLUSH_OPTIONS[first.build.flush],
            *_WORKAROUNDS.get((self.target, first.build.flush), ()),
            *(() if wave_size == family.wave_sizes[0] else ("-mwavefrontsize64",)),
            f"-DWAVE_SIZE={wave_size}",
            f"-DBUFFER_FLAGS={family.buffer_flags:#x}",
            *_OPTIONS,
        ]

    @property
    def source(self) -> str:
        heading = f"// Built for {self.target} with {' '.join(self.options)}\n\n"
        side = "gpu" if self.dialect.has(Has.GCN) else "terascale"
        return heading + prelude(side) + "".join(program.text for program in self.programs)

    def lines_before(self, program: Program) -> int:
        return self.source.count("\n", 0, self.source.index(program.text))

    def compile(self, gpu: wl.Gpu) -> "Binary":
        module = gpu.compile(source=self.source, language="opencl", options=self.options)
        assert module.build
        return Binary(self, module.build.code_object, module)


@dataclass(frozen=True, eq=False)
class Binary:
    unit: Unit
    code_object: bytes
    module: wl.Module

    @cached_property
    def instructions(self) -> list[Instruction]:
        return self.module.disassemble()

    def run(self, program: Program, memory: Memory, *, check: bool = False) -> wl.RunResult:
        """Changes `memory`."""
        arrays = [array.view("u1") for array in (memory.inputs, memory.outputs, memory.traces)]
        scalars = [memory.arguments[member.name][0] for member in layout.members(layout.ARGUMENTS)]
        arguments = [*arrays, wl.Local(_DYNAMIC_LDS_BYTES), memory.record.tobytes(), *scalars]
        kernel, shape = self.module[program.name], program.shape
        launch = kernel.check if check else kernel.run
        result = launch(shape.groups, shape.group_size, arguments, max_instructions=_MAX_INSTRUCTIONS)
        if result.warnings:
            # No program reads out of bounds, which the result would otherwise hide.
            raise wl.Error("; ".join(map(str, result.warnings)))
        return result

    def listing(self, only_line: int | None = None) -> list[str]:
        """The instructions, each with the line of the source that it came from."""
        debug_info = CodeObject(self.code_object, "programs")
        rows = []
        for instruction in self.instructions:
            place = debug_info.source_line(instruction.address)
            line = place.line if place else 0
            if only_line in (None, line):
                rows.append(f"{instruction.address:6x}  {instruction.text:<70}  ; line {line}")
        return rows
