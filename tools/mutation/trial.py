"""Puts each mutant of a launch to the oracle, and those that matter to the checker."""

from typing import NamedTuple

import wavelane as wl
from tools.mutation.late_wave import Code
from tools.mutation.mutants import Mutant, mutants_of, patched
from tools.mutation.oracle import contents, fresh_arguments, outputs
from wavelane.binary import CodeObject
from wavelane.cli.launch import Launch
from wavelane.findings import Finding
from wavelane.isa import Decoder

# A mutant that is reported only as something else has not been understood.
_KINDS = {"missing-wait", "lds-race", "global-race", "barrier-divergence", "stale-read"}
_MOST_INSTRUCTIONS = 10_000_000


class Verdict(NamedTuple):
    is_caught: bool
    detail: str


class Trial:
    def __init__(self, launch: Launch) -> None:
        assert launch.module.build
        self._launch, self._code_object = launch, launch.module.build.code_object
        self._target = launch.gpu.chip.target
        kernels = CodeObject(self._code_object, "the example").kernels
        info = kernels[launch.kernel.symbol]
        self._first_agpr = info.descriptor.accum_offset or info.descriptor.vgprs
        self._instructions = {each.address: each for each in launch.module.disassemble()}

        end = min((each.entry for each in kernels.values() if each.entry > info.entry), default=1 << 64)
        own = [each for each in self._instructions.values() if info.entry <= each.address < end]
        self.mutants = list(mutants_of(own, Decoder(self._target, launch.kernel.wave_size)))

        arguments = fresh_arguments(launch)
        launch.kernel.run(launch.groups, launch.group_size, arguments, **launch.keywords)
        self._expected = contents(arguments)

    def matters(self, mutant: Mutant) -> bool:
        instructions = self._instructions | {each.address: each for each in mutant.replacements}
        code = Code(self._target, instructions, self._first_agpr)
        return any(output != self._expected for output in outputs(self._kernel(mutant), code, self._launch))

    def findings(self, mutant: Mutant) -> list[Finding]:
        launch = self._launch
        keywords = {"max_instructions": _MOST_INSTRUCTIONS, **launch.keywords}
        result = self._kernel(mutant).check(
            launch.groups, launch.group_size, fresh_arguments(launch), **keywords
        )
        return result.findings

    def verdict(self, mutant: Mutant) -> Verdict:
        try:
            kinds = {finding.kind for finding in self.findings(mutant)}
        except wl.Error as error:
            return Verdict(False, f"{type(error).__name__}: {' '.join(str(error).split())}")
        return Verdict(bool(kinds & _KINDS), f"found {', '.join(sorted(kinds)) or 'nothing'}")

    def _kernel(self, mutant: Mutant) -> wl.Kernel:
        if not mutant.replacements:
            return self._launch.kernel
        changes = {each.address: each.encoded for each in mutant.replacements}
        return self._launch.gpu.load(patched(self._code_object, changes))[self._launch.kernel.symbol]
