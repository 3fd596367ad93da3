"""Targets: each is its predecessor plus and minus some features."""

from dataclasses import dataclass, field, replace

from wavelane.errors import unknown_name
from wavelane.isa.features import Feature


@dataclass(frozen=True)
class Target:
    name: str
    features: frozenset[Feature] = field(repr=False)
    # Sibling and generic targets whose code this one runs.
    relatives: tuple[str, ...] = field(default=(), repr=False)

    def has(self, feature: Feature) -> bool:
        return feature in self.features

    def runs(self, name: str) -> bool:
        """Whether code built for the processor `name` runs on this target."""
        return name == self.name or name in self.relatives

    @property
    def default_wave_size(self) -> int:
        return 32 if self.has(Feature.WAVE32) else 64

    def successor(self, name: str, *, gains: str = "", loses: str = "", relatives: str = "") -> "Target":
        features = (self.features | _features(gains)) - _features(loses)
        return replace(self, name=name, features=features, relatives=tuple(relatives.split()))


def _features(names: str) -> frozenset[Feature]:
    return frozenset(Feature[name] for name in names.split())


_GCN1 = Target(
    "gfx600",
    _features("""ALIGNS_LDS_ADDRESSES LDS_BASE_CHECKED ALIGNS_BUFFER_ADDRESSES VECTOR_SKIP
                 IEEE_MODE_BITS CARRY_IN_PLAIN_ADD CLEARS_HIGH_HALF NARROW_TRIG_RANGE
                 M0_BOUNDS_LDS BUFFER_ELEMENT_SIZE_FIELD IMAGES"""),
    relatives=("gfx601", "gfx602"),
)
_GCN2 = _GCN1.successor(
    "gfx702", loses="LDS_BASE_CHECKED ALIGNS_BUFFER_ADDRESSES", relatives="gfx700 gfx701 gfx703 gfx704 gfx705"
)
_GCN3 = _GCN2.successor(
    "gfx803",
    gains="""GPR_INDEX_MODE INTEGER_CLAMP BUFFER_RECORDS_IN_BYTES BUFFER_CHECK_COUNTS_SOFFSET
    BUFFER_LONG_STRIDE UNPACKED_D16_FORMATS""",
    relatives="gfx801 gfx802 gfx805",
)
_GCN5 = _GCN3.successor(
    "gfx900",
    gains="""PACKED_HALVES ATOMIC_ADD_FLUSHES SWIZZLE_ROTATES FLAT_SCRATCH_IS_POINTER OP_SEL_KEEPS_HIGH_HALF
    MIN_MAX_FLUSH BUFFER_CHECK_COUNTS_SIZE BUFFER_RECORDS_NEED_INDEX APERTURE_REGISTERS
    IMAGE_SWIZZLE_MODES""",
    loses="""CARRY_IN_PLAIN_ADD NARROW_TRIG_RANGE M0_BOUNDS_LDS BUFFER_RECORDS_IN_BYTES
    BUFFER_ELEMENT_SIZE_FIELD ALIGNS_LDS_ADDRESSES UNPACKED_D16_FORMATS""",
    relatives="gfx902 gfx909 gfx90c gfx9-generic",
)
_VEGA20 = _GCN5.successor("gfx906", relatives="gfx904 gfx9-generic")

_CDNA1 = _VEGA20.successor("gfx908", gains="ACCUMULATION_REGISTERS D16_CLEARS_OTHER_HALF")
_CDNA2 = _CDNA1.successor(
    "gfx90a", gains="PACKED_SINGLES UNIFIED_REGISTER_FILE PACKED_THREAD_IDS KERNARG_PRELOAD"
)
_CDNA3 = _CDNA2.successor(
    "gfx942",
    gains="""MATRIX_SATURATES MFMA_NEGATES_DOUBLES ARCHITECTED_SCRATCH FNUZ_FP8 TIED_MAX_SETS_SCC
    SCOPED_STORES""",
    loses="IMAGES",
    relatives="gfx940 gfx941 gfx9-4-generic",
)
_CDNA4 = _CDNA3.successor("gfx950", loses="FNUZ_FP8", gains="LONG_LDS_OFFSETS", relatives="gfx9-4-generic")

_RDNA1 = _VEGA20.successor(
    "gfx1010",
    gains="""WAVE32 SCRATCH_BASE_IN_HWREG PERMUTE_WITHIN_32_LANES BUFFER_OOB_SELECT FLAT_COUNTS_IN_ORDER
    DLC_BYPASSES_ARRAY_CACHE IMAGE_DIMENSION_FIELD""",
    loses="""GPR_INDEX_MODE CLEARS_HIGH_HALF VECTOR_SKIP BUFFER_CHECK_COUNTS_SIZE
    BUFFER_RECORDS_NEED_INDEX BUFFER_LONG_STRIDE""",
    relatives="gfx1011 gfx1012 gfx1013 gfx10-1-generic",
)
_RDNA2 = _RDNA1.successor(
    "gfx1030",
    gains="IMAGE_PITCH_IN_DEPTH RAYS",
    relatives="gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036 gfx10-3-generic",
)
_RDNA3 = _RDNA2.successor(
    "gfx1100",
    gains="DELAY_HINTS PACKED_FMAC_REPEATS_CONSTANTS "
    "WMMA_REPEATS_INPUTS IMAGE_BYTE_FORMATS RAY_POINTER_FLAGS "
    "PACKED_THREAD_IDS ARCHITECTED_SCRATCH BUFFER_CHECK_COUNTS_SIZE BUFFER_TWO_BIT_SWIZZLE",
    loses="SCRATCH_BASE_IN_HWREG DLC_BYPASSES_ARRAY_CACHE",
    relatives="gfx1101 gfx1102 gfx1103 gfx11-generic",
)
_RDNA35 = _RDNA3.successor(
    "gfx1151", gains="TIED_MAX_SETS_SCC", relatives="gfx1150 gfx1152 gfx1153 gfx11-generic"
)
_RDNA4 = _RDNA35.successor(
    "gfx1201",
    gains="""DYNAMIC_VGPRS GROUP_IDS_IN_TTMP OMOD_IGNORES_MODE BUFFER_STRIDE_SCALE
             STORES_REPEAT_FIRST_COMPONENT ATOMIC_EXTREMES_FLUSH SCOPED_STORES LARGE_IMAGES WIDE_RAY_NODES""",
    loses="WMMA_REPEATS_INPUTS ATOMIC_ADD_FLUSHES IEEE_MODE_BITS PERMUTE_WITHIN_32_LANES",
    relatives="gfx1200 gfx12-generic",
)
_CDNA5 = _RDNA4.successor(
    "gfx1250",
    gains="""PACKED_SINGLES_REPEAT_SCALARS E5M3_CONVERSIONS SCALING_LOSES_INFINITY MATRIX_SATURATES
    SIGNED_LANE_OFFSETS VGPR_MSB KERNARG_PRELOAD CLUSTERS BUFFER_WIDE_DESCRIPTOR
    D16_CLEARS_OTHER_HALF LONG_LDS_OFFSETS GLOBAL_SCRATCH PACKED_SINGLES""",
    loses="IMAGES RAYS",
    relatives="gfx1251",
)

_GCN = (_GCN1, _GCN2, _GCN3, _GCN5, _VEGA20)
_RDNA = (_RDNA1, _RDNA2, _RDNA3, _RDNA35, _RDNA4)
_CDNA = (_CDNA1, _CDNA2, _CDNA3, _CDNA4, _CDNA5)
TARGETS = {target.name: target for target in (*_GCN, *_RDNA, *_CDNA)}
# It stands apart from GCN's line: it has no tables, no assembler and no kernel descriptors.
CAYMAN = Target(
    "cayman", _features("CLAUSES NARROW_ADDRESSES CLEARS_HIGH_HALF MIN_MAX_FLUSH NARROW_TRIG_RANGE")
)
ALL_TARGETS = {CAYMAN.name: CAYMAN, **TARGETS}


def find_target(name: str) -> Target:
    """The target that runs code built for the processor `name`, such as gfx1100 for gfx1102."""
    for target in ALL_TARGETS.values():
        if target.runs(name):
            return target
    raise unknown_name("target", name, ALL_TARGETS)
