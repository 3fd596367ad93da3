"""For each benchmark, the function that repeats a row on the model. It answers in the row's unit."""

from collections.abc import Callable

from tools.calibration.bench import Bench
from tools.calibration.benchmarks import caches, latency, long_streams, mgpusim, peaks, sgemm, streams, traces
from tools.calibration.measurements import Row

Simulation = Callable[[Bench, Row], float]

_SIMULATIONS: dict[str, Simulation] = {
    "pointer_chase": latency.pointer_chase,
    "dram_read l2_read": latency.step_slope,
    "cache_reread": caches.cache_reread,
    "shared_cache_read_a shared_cache_read_b": caches.shared_cache_read,
    "l1_stride l1_block": caches.first_cache_pattern,
    "stream_init stream_read": streams.stream,
    "wrapped_read wrapped_write": streams.wrapped_stream,
    "back_to_back_scale": streams.back_to_back_scale,
    "mad_fp16 mad_fp32 mad_fp64 mad_int32": peaks.clpeak_mad,
    "global_read": peaks.clpeak_read,
    "chain_fp16 chain_fp32 chain_fp64": peaks.opencl_chain,
    "coalesced_read coalesced_write misaligned_read misaligned_write": peaks.opencl_memory,
    "vectoradd relu": mgpusim.elementwise,
    "fir": mgpusim.fir,
    "bitonicsort": mgpusim.bitonic_sort,
    "matrixtranspose": mgpusim.transpose,
    "matrixmultiplication matrixmult": mgpusim.multiply,
    "atax bicg": mgpusim.matrix_vector_products,
    "nbody": mgpusim.nbody,
    "sgemm_1 sgemm_2 sgemm_3 sgemm_4": sgemm.sgemm,
    "copy mul add triad": long_streams.babelstream,
    "roofline": long_streams.roofline,
    "empty plus gemm sync handwritten": traces.mean_lifetime,
}
SIMULATIONS = {name: simulation for names, simulation in _SIMULATIONS.items() for name in names.split()}
