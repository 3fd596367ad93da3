"""GCN's register indexing mode, in which M0 shifts the VGPRs of every vector instruction."""

from dataclasses import replace

from wavelane.isa.operands import M0, Kind
from wavelane.semantics.language import U32, select
from wavelane.semantics.wave import Place, Step, Wave

ENABLES_SHIFT = 12
_ENABLE_BIT = {"src0": 0, "src1": 1, "src2": 2, "vdst": 3}


def with_indexed_vgprs(wave: Wave, step: Step) -> Step:
    m0 = wave.read_sgpr(M0, U32)

    def shifted(place: Place) -> Place:
        if place.kind is not Kind.VGPR or place.role not in _ENABLE_BIT:
            return place
        return wave.indexed(place, select(m0.bit(ENABLES_SHIFT + _ENABLE_BIT[place.role]), m0.field(0, 8), 0))

    return replace(step, places=tuple(map(shifted, step.places)))
