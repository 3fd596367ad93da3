"""Cache controls and prefetches. There are no caches here but the host's."""

from wavelane.semantics.memory.transfers import CACHE_POLICY
from wavelane.semantics.registry import instruction
from wavelane.semantics.wave import Step, Wave


@instruction(
    """buffer_wbinvl1 buffer_wbinvl1_vol buffer_wbinvl1_sc buffer_wbl2 buffer_inv buffer_invl2 buffer_gl0_inv
    buffer_gl1_inv global_inv global_wb global_wbinv s_dcache_inv s_dcache_inv_vol s_dcache_wb s_dcache_wb_vol
    s_gl1_inv""",
    modifiers=" ".join(CACHE_POLICY),
)
def control_cache(wave: Wave, step: Step) -> None:
    wave.fence()


@instruction(
    """s_atc_probe s_atc_probe_buffer s_dcache_discard s_dcache_discard_x2 s_prefetch_data
    s_prefetch_data_pc_rel s_prefetch_inst s_prefetch_inst_pc_rel s_buffer_prefetch_data flat_prefetch_b8
    global_prefetch_b8""",
    modifiers=" ".join(CACHE_POLICY | {"scale_offset"}),
    offsets=("offset",),
)
def hint(wave: Wave, step: Step) -> None:
    pass
