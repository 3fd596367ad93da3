"""The ways in which one generation behaves unlike another."""

from enum import Enum, auto


class Feature(Enum):
    # TeraScale
    CLAUSES = auto()  # a control-flow program runs clauses of VLIW bundles or of fetches
    NARROW_ADDRESSES = auto()  # of 32 bits

    # State at kernel entry
    WAVE32 = auto()  # the descriptor chooses between 32 and 64 lanes
    PACKED_THREAD_IDS = auto()  # X, Y and Z share v0
    GROUP_IDS_IN_TTMP = auto()
    CLUSTERS = auto()  # groups are numbered within clusters
    KERNARG_PRELOAD = auto()
    ARCHITECTED_SCRATCH = auto()  # hardware sets up scratch; no SGPRs describe it
    FLAT_SCRATCH_IS_POINTER = auto()  # before, it is a size and an offset
    APERTURE_REGISTERS = auto()  # before, a kernel reads the bases of LDS and scratch from memory
    IEEE_MODE_BITS = auto()  # MODE has IEEE and DX10_CLAMP

    # Registers
    ACCUMULATION_REGISTERS = auto()
    UNIFIED_REGISTER_FILE = auto()  # accumulation registers follow the VGPRs in one file
    VGPR_MSB = auto()  # MODE supplies the high bits of VGPR numbers
    VECTOR_SKIP = auto()  # s_setvskip
    DYNAMIC_VGPRS = auto()  # s_alloc_vgpr
    DELAY_HINTS = auto()  # s_delay_alu, and not the scheduler, keeps dependent instructions apart
    GPR_INDEX_MODE = auto()  # s_set_gpr_idx_on

    # Arithmetic and lanes
    PACKED_HALVES = auto()  # v_pk_fma_f16
    PACKED_SINGLES = auto()  # v_pk_fma_f32
    CARRY_IN_PLAIN_ADD = auto()  # v_add_u32 or v_add_i32 writes a carry
    CLEARS_HIGH_HALF = auto()  # 16-bit results clear bits 31:16
    OP_SEL_KEEPS_HIGH_HALF = auto()  # instructions with op_sel, and v_mac_f16, are exempt from that
    INTEGER_CLAMP = auto()
    MIN_MAX_FLUSH = auto()  # v_min_f32 and v_max_f32 obey the denormal mode
    NARROW_TRIG_RANGE = auto()  # v_sin and v_cos take at most 256 turns
    OMOD_IGNORES_MODE = auto()  # output modifiers apply whatever the denormal and IEEE modes
    TIED_MAX_SETS_SCC = auto()  # s_max of equal values, as the newer manuals have it
    SWIZZLE_ROTATES = auto()  # ds_swizzle_b32 has the rotate and FFT patterns
    PERMUTE_WITHIN_32_LANES = auto()  # ds_bpermute stays inside each half of a wave64
    PACKED_FMAC_REPEATS_CONSTANTS = auto()  # v_pk_fmac_f16 has an inline constant in both halves
    PACKED_SINGLES_REPEAT_SCALARS = auto()  # v_pk_*_f32 read one dword of a scalar, for both halves
    E5M3_CONVERSIONS = auto()  # the clamp bit of an FP8 conversion picks this format
    SCALING_LOSES_INFINITY = auto()  # under FP16_OVFL, a scaled conversion to FP8 turns it into NaN
    FNUZ_FP8 = auto()  # FP8 has no negative zero or infinity, and a bias one higher

    # Matrices
    MATRIX_SATURATES = auto()  # FP16_OVFL limits every matrix result, not only halves
    MFMA_NEGATES_DOUBLES = auto()  # by the bits of blgp
    WMMA_REPEATS_INPUTS = auto()  # every 16 lanes hold all of A and B

    # Memory
    M0_BOUNDS_LDS = auto()
    FLAT_COUNTS_IN_ORDER = auto()  # a flat access keeps its place in both of its wait counters
    SCOPED_STORES = auto()  # a store needs scope bits for other groups to see it at once
    DLC_BYPASSES_ARRAY_CACHE = auto()  # glc alone passes only the L0
    ALIGNS_LDS_ADDRESSES = auto()  # the low bits are ignored
    LDS_BASE_CHECKED = auto()  # a negative address is out of range, whatever offset is added to it
    LONG_LDS_OFFSETS = auto()  # M0 holds more than 16 bits of one
    GLOBAL_SCRATCH = auto()  # a flat private address names its wave and lane
    ALIGNS_BUFFER_ADDRESSES = auto()
    BUFFER_CHECK_COUNTS_SOFFSET = auto()
    BUFFER_RECORDS_NEED_INDEX = auto()  # without idxen they are bytes, and scratch buffers go unchecked
    BUFFER_LONG_STRIDE = auto()  # the format field extends the stride of a scratch buffer
    BUFFER_STRIDE_SCALE = auto()
    UNPACKED_D16_FORMATS = auto()  # each 16-bit component has a register of its own
    STORES_REPEAT_FIRST_COMPONENT = auto()  # in the channels that a typed store does not supply
    ATOMIC_EXTREMES_FLUSH = auto()  # float minima and maxima in the LDS store the flushed value
    SCRATCH_BASE_IN_HWREG = auto()  # FLAT_SCRATCH is set by s_setreg
    BUFFER_OOB_SELECT = auto()  # the descriptor picks the bounds test
    BUFFER_CHECK_COUNTS_SIZE = auto()
    BUFFER_RECORDS_IN_BYTES = auto()  # unless swizzled, even with a stride
    BUFFER_TWO_BIT_SWIZZLE = auto()  # the swizzle field gives the element size
    BUFFER_ELEMENT_SIZE_FIELD = auto()
    BUFFER_WIDE_DESCRIPTOR = auto()  # a 57-bit base and 45-bit record count
    SIGNED_LANE_OFFSETS = auto()  # the 32-bit offset beside a scalar base
    ATOMIC_ADD_FLUSHES = auto()  # global f32 atomic adds flush denormals
    D16_CLEARS_OTHER_HALF = auto()  # the effect of SRAM ECC, which these chips ship with

    # Images and rays
    IMAGES = auto()
    IMAGE_SWIZZLE_MODES = auto()  # before, a descriptor has an index into the driver's table of tilings
    IMAGE_DIMENSION_FIELD = auto()  # an instruction says how many coordinates it has
    IMAGE_PITCH_IN_DEPTH = auto()
    IMAGE_BYTE_FORMATS = auto()  # eight bits number them
    LARGE_IMAGES = auto()  # 16 bits for the width and the height
    RAYS = auto()
    RAY_POINTER_FLAGS = auto()  # for culling; and a choice of ways to sort boxes
    WIDE_RAY_NODES = auto()  # eight boxes or two triangles, and instances
