"""`triton.testing.do_bench` and its relatives. A simulated time is the same each time, so one call does."""

from collections.abc import Callable, Sequence
from typing import Any

import triton

from wavelane.errors import unknown_name
from wavelane.frontends.triton.patches import Patches
from wavelane.frontends.triton.session import current_session

_SUMMARIES = ("min", "max", "mean", "median", "all")


def patch_benchmarks(patches: Patches) -> None:
    """Programs import these functions by name, perhaps long before. So they stay, and get other code."""
    testing = triton.testing
    for function in (testing.do_bench, testing.do_bench_proton):
        patches.set(function, "__code__", _do_bench.__code__)
    for function in (testing.do_bench_cudagraph, testing.do_bench_cudagraph_proton):
        patches.set(function, "__code__", _do_bench_graph.__code__)


# These two run with Triton's defaults and its globals, hence the imports.
def _do_bench(fn: Any, warmup: int, rep: int, grad_to_none: Any, quantiles: Any, return_mode: str) -> Any:
    from wavelane.frontends.triton.benchmarking import benchmark

    return benchmark(fn, grad_to_none, quantiles, return_mode, is_queued=False)


def _do_bench_graph(fn: Any, rep: int, grad_to_none: Any, quantiles: Any, return_mode: str) -> Any:
    from wavelane.frontends.triton.benchmarking import benchmark

    return benchmark(fn, grad_to_none, quantiles, return_mode, is_queued=True)


def benchmark(
    function: Callable[[], object],
    without_gradients: Sequence[Any] | None,
    quantiles: Sequence[float] | None,
    summary: str,
    *,
    is_queued: bool,
) -> float | list[float]:
    if summary not in _SUMMARIES:
        raise unknown_name("return_mode", str(summary), _SUMMARIES)
    for tensor in without_gradients or ():
        tensor.grad = None
    milliseconds = _time_from_cold_caches(function, is_queued)
    if quantiles is None:
        return [milliseconds] if summary == "all" else milliseconds
    return milliseconds if len(quantiles) == 1 else [milliseconds] * len(quantiles)


def _time_from_cold_caches(function: Callable[[], object], is_queued: bool) -> float:
    session = current_session()
    session.gpu.flush_caches()
    start = session.stopwatch.mark()
    try:
        function()
        return session.stopwatch.milliseconds(start, session.stopwatch.mark(), is_queued=is_queued)
    finally:
        # The function that is being timed around this may have set off autotuning.
        session.stopwatch.forget_since(start)
        session.gpu.flush_caches()
