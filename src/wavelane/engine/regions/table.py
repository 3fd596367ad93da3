"""The regions that a program has, and how they have fared."""

import ctypes
import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from wavelane.engine.handlers import handler_in
from wavelane.engine.jit import jit
from wavelane.engine.library import library
from wavelane.engine.program import Program
from wavelane.engine.regions.emit import Leg, emit_region
from wavelane.engine.regions.listing import Listing
from wavelane.engine.regions.liveness import LivenessFrom
from wavelane.engine.regions.trace import Trace, UnfitError
from wavelane.engine.state import MOST_EXITS, Context, RegionHead

Counts = NDArray[np.uint64]


@dataclass
class Region:
    trace: Trace
    head: RegionHead
    mnemonics: list[tuple[str, ...]]  # by instruction
    is_installed: bool = True

    def exits_in(self, counts: Counts) -> Counts:
        """How often waves left at each instruction, and lastly how often they got through."""
        return counts[self.head.first_exit : self.head.first_exit + len(self.mnemonics) + 1]


class RegionTable:
    """Change it only while no wave runs."""

    def __init__(self, program: Program) -> None:
        self._program, self._listings = program, dict[int, Listing]()
        self._regions: list[Region] = []
        self.exit_count = 0
        described = program.target.name, program.wave_size, program.registers
        self.key = f"{described} {hashlib.sha256(program.bytes).hexdigest()}"

    def __iter__(self) -> Iterator[Region]:
        return (region for region in self._regions if region.is_installed)

    def listing(self, mode: int) -> Listing:
        if mode not in self._listings:
            self._listings[mode] = Listing(self._program, mode)
        return self._listings[mode]

    def exits(self, context: Context) -> Counts:
        return np.frombuffer(context.exits, np.uint64, self.exit_count)

    def mnemonics_reached(self, context: Context) -> Iterator[str]:
        counts = self.exits(context)
        for region in self._regions:
            if len(places := region.exits_in(counts).nonzero()[0]):
                yield from (name for names in region.mnemonics[: places[-1] + 1] for name in names)

    def install(self, traces: Sequence[Trace]) -> None:
        modules = [(trace, self._module(trace)) for trace in traces]
        for trace, module in modules:
            if module and self.exit_count + len(trace.offsets) < MOST_EXITS:
                self._install(trace, handler_in(module))

    def remove(self, region: Region) -> None:
        op = self._program.op(self._program.code.start + region.trace.offsets[0], region.trace.mode)
        op.handler, region.is_installed = region.head.plain_handler, False

    def _module(self, trace: Trace) -> str | None:
        listing, start = self.listing(trace.mode), trace.offsets[0]
        legs = []
        for offset, hint in zip(trace.offsets, trace.hints, strict=True):
            target = listing[offset].branch_target
            legs.append(
                Leg(listing[offset].site, hint, offset - start, None if target is None else target - start)
            )
        liveness = LivenessFrom(listing, start)
        try:
            return jit().request(
                f"{self.key} {trace}",
                {},
                lambda _: emit_region(listing.variant, legs, liveness, repeats=trace.repeats),
            )
        except UnfitError:
            return None

    def _install(self, trace: Trace, handler: int) -> None:
        program, listing, mnemonics = self._program, self.listing(trace.mode), []
        for entry in map(listing.__getitem__, trace.offsets):
            for offset in (entry.following, entry.branch_target or 0):
                program.op(program.code.start + offset, trace.mode)  # where the region may be left
            mnemonics.append(tuple(part.mnemonic for part in entry.instruction.parts or [entry.instruction]))
        op = program.op(program.code.start + trace.offsets[0], trace.mode)
        if op.handler == library().unbound:
            program.bind(op.address, trace.mode)
        region = Region(trace, RegionHead(op.handler, self.exit_count), mnemonics)
        self._regions.append(region)
        self.exit_count += len(mnemonics) + 1
        op.target, op.handler = ctypes.addressof(region.head), handler
