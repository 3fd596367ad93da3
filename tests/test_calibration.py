"""The calibration command: its kernels, its rule for choosing rows, and its shortening."""

from types import SimpleNamespace

import numpy as np
import pytest

from tools.calibration import report
from tools.calibration.__main__ import main
from tools.calibration.bench import Bench, Launch
from tools.calibration.benchmarks import SIMULATIONS, caches, latency, mgpusim, peaks, sgemm, streams, traces
from tools.calibration.measurements import SOURCES, Part, Row, read_folder, with_clocks
from tools.calibration.running import Outcome, simulate
from tools.calibration.selection import select
from tools.calibration.shortening import extrapolate, stream_seconds, sweep

HEADER = "gpu,gfx,clock_mhz,benchmark,parameters,value,unit\n"


@pytest.fixture(scope="module")
def bench():
    return Bench("rx7900xtx")


def integers(*shape, dtype=np.float32):
    """Small whole numbers, whose sums are exact in any order."""
    return np.random.default_rng(shape).integers(1, 5, shape).astype(dtype)


def made_up(benchmark, source="gpubenches_latency", chip="mi210", value=1.0, unit="us", **fields):
    others = {name: fields.pop(name) for name in ("clock_mhz", "spread_pct") if name in fields}
    parameters = {name: str(number) for name, number in fields.items()}
    return Row(source, chip, chip, benchmark, parameters, value, unit, **others)


class TestKernels:
    def test_a_lap_of_the_chain_reads_one_word_of_every_slot(self, bench):
        chain, end = latency.Chain(bench, 96), np.zeros(1, np.uint64)
        chain.follow(0, 96 * 16, end).run()
        start = bench.gpu.address(chain.words)
        assert end[0] == start
        visited = [0]
        for _ in range(96 * 16 - 1):
            visited.append((int(chain.words[visited[-1]]) - start) // 8)
        laps = np.reshape(visited, (16, 96))
        assert (laps % 16 == np.arange(16)[:, None]).all()
        assert (laps // 16 == laps[0] // 16).all() and sorted(laps[0] // 16) == list(range(96))
        chain.follow(5, 128, end).run()
        assert end[0] == start + 8 * visited[133]

    def test_reread(self, bench):
        data, sums = integers(2, 2, 128, 4), np.zeros((128, 4), np.float32)
        caches.reread(bench, data, 128, 16, sums).run()
        assert np.allclose(sums, (data[0] * data[1]).sum(axis=0) * (1 - 0.5**16))

    def test_shared_reads(self, bench):
        sums, vectors, doubles = (
            np.zeros(1024, np.float32),
            integers(24, 3, 1024, 4),
            integers(32, 3, 2, 1024),
        )
        bench.kernel("shared_read.hip", "shared_cache_read_a").run(1, 1024, [vectors, 3, 4, sums])
        assert (sums == vectors[:, 1].sum(axis=(0, 2))).all()
        bench.kernel("shared_read.hip", "shared_cache_read_b").run(
            1, 1024, [doubles.astype(float), 3, 2, sums]
        )
        assert (sums == doubles[:, 2].prod(axis=1).sum(axis=0)).all()

    def test_strides(self, bench):
        data, sums, thread = integers(4000), np.zeros(1024, np.float32), np.arange(1024)
        patterns = {"l1_stride": thread % 64 * 50, "l1_block": thread % 16 + 50 * (thread // 16 % 32 + 1)}
        for name, base in patterns.items():
            shape = (16, 64) if name == "l1_block" else 1024
            bench.kernel("strides.hip", name, type="float").run(1, shape, [data, 50, 3, 0, sums])
            assert (sums == 3 * sum(data[base + at] * data[base + at + 4] for at in (0, 8, 16, 24))).all()

    def test_wrapped_streams(self, bench):
        data, touched = np.full(100, -1.0), np.arange(192, 230) % 100
        for name, written in ("stream_read", 1.0), ("stream_write", 0.5):
            bench.kernel("stream.hip", name, wrap=100).run(2, 64, [data, 230, 3, 0])
            assert (data == np.where(np.isin(np.arange(100), touched), written, -1)).all()

    def test_multiply_adds(self, bench):
        launch = peaks.multiply_add(bench, "int32", 2, 64, 64)(0, 1)
        launch.run()
        x, y = np.array([3, 4], np.uint32), np.arange(64, dtype=np.uint32)[:, None]
        for _ in range(64 // 2 // 2):
            x = y * x + y
            y = x * y + x
        assert (launch.args[0].view(np.uint32)[:64] == y.sum(axis=1, dtype=np.uint32)).all()

    def test_sixteen_vectors(self, bench):
        data, sums = integers(3, 16, 64, 4), np.zeros((3, 64), np.float32)
        peaks.sixteen(bench, data, 4, 64, peaks.Layout(1024, 1, 64), sums)(1, 2).run()
        assert (sums[1:] == data[1:].sum(axis=(1, 3))).all() and not sums[0].any()

    def test_sixteen_vectors_in_passes(self, bench):
        data, sums = integers(3, 16, 64, 8), np.zeros((3, 64), np.float32)
        peaks.sixteen_in_passes(bench, data, 8, 64, 2, sums)(1, 2).run()
        assert (sums[1:] == data[1:].sum(axis=(1, 3))).all() and not sums[0].any()

    def test_sweep_clears_only_what_it_writes(self, bench):
        read, written = np.ones(9000), np.ones(9000)
        sweep(bench, [read], [written]).run()
        assert read.all() and not written.any()

    def test_fir(self, bench):
        samples, coefficients, out = integers(72), integers(8), np.zeros(64, np.float32)
        bench.kernel("elementwise.hip", "fir", "-O2").run(1, 64, [out, coefficients, samples[8:], samples, 8])
        assert (out == np.convolve(samples, coefficients)[8:72]).all()

    def test_bitonic_sort(self, bench):
        keys = np.random.default_rng(0).permutation(256).astype(np.uint32)
        for launch in mgpusim.bitonic_passes(bench, keys):
            launch.run()
        assert (keys == np.arange(256)).all()

    def test_transpose(self, bench):
        matrix, out = (
            np.arange(192 * 192, dtype=np.float32).reshape(192, 192),
            np.zeros((192, 192), np.float32),
        )
        mgpusim.transposition(bench, out, matrix).run()
        assert (out == matrix.T).all()

    @pytest.mark.parametrize("staging", [np.zeros(1024, np.float32), None], ids=["global", "lds"])
    def test_every_group_multiplies_the_first_rows(self, bench, staging):
        left, right, out = integers(96, 96), integers(96, 96).T.copy(), np.zeros((96, 96), np.float32)
        mgpusim.product_steps(bench, [out, left, right, staging], 1, 2).run()
        assert (out == np.tile(left[:32, 32:] @ right[32:], (3, 1))).all()

    def test_matrix_vector_products(self, bench):
        matrix, vector, out = integers(48, 48), integers(48), np.ones(48, np.float32)
        expected = {"matrix_times_vector": matrix @ vector, "vector_times_matrix": vector @ matrix}
        for name, product in expected.items():
            bench.kernel("matrices.hip", name, "-O2").run(1, 256, [out, matrix, vector, 48])
            assert (out == product).all()

    def test_nbody(self, bench):
        bodies, velocities = integers(64, 4), integers(64, 4)[::-1].copy()
        staging, moved, faster = (np.zeros((64, 4), np.float32) for _ in range(3))
        args = [bodies, velocities, staging, 2, 0.5, 2.0, moved, faster]
        bench.kernel("nbody.hip", "nbody", "-O2").run(2, 32, args)
        apart = bodies[None, :, :3] - bodies[:, None, :3]
        pull = (apart * (bodies[:, 3] / ((apart**2).sum(axis=2) + 2) ** 1.5)[..., None]).sum(axis=1)
        assert np.allclose(faster[:, :3], velocities[:, :3] + pull * 0.5, atol=1e-4)
        assert np.allclose(moved[:, :3], bodies[:, :3] + velocities[:, :3] * 0.5 + pull / 8, atol=1e-4)

    @pytest.mark.parametrize("name", sgemm.TILINGS)
    def test_sgemm(self, bench, name):
        product = sgemm.Product(bench, name, 256)
        product.left[:], product.right[:] = integers(256, 256), integers(256, 256).T
        for groups in range(1), range(1, product.groups):
            product.part(groups, range(32, 96)).run()
        assert (product.out == product.left[:, 32:96] @ product.right[32:96]).all()

    def test_roofline(self, bench):
        left, right, sums = (
            integers(2, 6, 256),
            integers(2, 6, 256)[::-1].copy(),
            np.zeros((2, 256), np.float32),
        )
        bench.kernel("roofline.hip", "roofline", steps=2).run(2, 256, [left, right, 6 * 256, 2, sums])
        assert (sums == (((left - right) * left - right) * left - right)[:, :4].sum(axis=1)).all()

    def test_traced_gemm(self, bench):
        launch = traces.traced_launch(bench, "gemm")
        out, left, right = launch.args
        left[:], right[:] = integers(32, 32), integers(32, 32).T
        launch.run()
        assert (out == left @ right).all()


class TestSelection:
    def test_takes_the_nearest_row_on_each_chip_once(self):
        footprints = {"mi100": (5, 9, 14, 20), "mi210": (14, 300)}
        rows = [
            made_up("pointer_chase", chip=chip, footprint_kib=kib)
            for chip in footprints
            for kib in footprints[chip]
        ]
        chosen = [(row.chip, row.count("footprint_kib")) for row in select(rows)]
        assert chosen == [("mi100", 9), ("mi100", 20), ("mi210", 14)]

    def test_leaves_out_artefacts_unreliable_rows_and_copies(self):
        kept = [
            made_up("pointer_chase", footprint_kib=1_500_000),
            made_up("cache_reread", footprint_kib=80, spread_pct=5),
        ]
        dropped = [
            made_up("pointer_chase", chip="rx6900xt", footprint_kib=1_500_000),
            made_up("cache_reread", footprint_kib=64, spread_pct=45),
            made_up("memcopy_d2d", size="1MB"),
        ]
        assert select(dropped + kept) == kept

    def test_short_kernels_are_reported_apart(self):
        parts = [made_up("relu", "mgpusim_mi300a", value=time, unit="ms").part for time in (0.019, 0.021)]
        assert parts == [Part.SHORT, Part.VALIDATION]

    def test_clocks(self):
        rows = [
            made_up("mad_fp32", "clpeak", "hd7970", clock_mhz=1125),
            made_up("mad_fp32", "clpeak", "rx570", clock_mhz=1268),
            made_up("pointer_chase", chip="rx6900xt", clock_mhz=2560),
            made_up("stream_read", "gpubenches_stream", "rx6900xt"),
            made_up("relu", "mgpusim_rx570", "rx570"),
        ]
        assert [row.clock_mhz for row in with_clocks(rows)] == [None, 1268, 2560, 2560, None]


class TestShortening:
    def test_overhead_counts_once(self):
        assert extrapolate(lambda _, count: 7 + 3 * count, 10, 1000) == 3007

    @pytest.mark.parametrize(
        ("values", "kept"), [([100, 101], 0), ([100, 110, 114, 115], 2), ([1, 2, 3, 4, 5], 3)]
    )
    def test_lengths_are_doubled_until_that_changes_little(self, monkeypatch, values, kept):
        monkeypatch.setitem(
            SIMULATIONS, "relu", lambda bench, row: values[bench.shortened(1).bit_length() - 1]
        )
        outcome = simulate(made_up("relu"), {}, convergence=True)
        assert [outcome.model, outcome.doubled, outcome.stretch] == [*values[kept : kept + 2], 2**kept]

    def test_a_long_load_is_throttled_as_on_the_whole_chip(self):
        whole, cut = (Bench("hd7970", {"power.limit_watts": 120}) for _ in range(2))
        cut.keep_one_unit_per_engine()
        power = whole.profile(peaks.multiply_add(whole, "fp32", 1, 1024, 256)(0, 640)).power
        throttling = cut.throttling(peaks.multiply_add(cut, "fp32", 1, 1024, 256)(0, 40))
        assert (
            1.2 < throttling == pytest.approx(whole.hardware.clock_mhz / power.sustained_clock_mhz, rel=0.05)
        )

    def test_a_stream_is_timed_on_fresh_groups(self):
        class Linear(Bench):
            def profile(self, launch):
                timed.append(range(launch.args[0], launch.args[0] + launch.groups))
                return SimpleNamespace(seconds=5 + 2 * launch.groups)

        timed, bench = [], Linear("rx570")
        bench.gpu = SimpleNamespace(chip=bench.gpu.chip, flush_caches=timed.clear)
        kernel = SimpleNamespace(occupancy=lambda *_, lds: SimpleNamespace(groups=10))
        data = np.zeros(64 << 20, np.uint8)
        seconds = stream_seconds(
            bench, lambda first, count: Launch(kernel, count, 64, [first]), 1000, reads=[data]
        )
        assert seconds == 2005
        assert [groups for groups in timed if len(groups) > 1] == [range(40), range(40, 120)]

    @pytest.mark.parametrize(("laps", "share"), [(3, 0), (16, 2 / 16), (10, 2 / 10), (8.5, 1.5 / 8.5)])
    def test_share_of_laps_that_switch_lines(self, laps, share):
        assert latency.share_of_switching_laps(laps) == share

    @pytest.mark.parametrize("groups", [1, 2, 3])
    def test_limiting_lds_is_the_least_that_limits(self, groups):
        lds = streams.limiting_lds(65536, groups)
        assert lds % 256 == 0 and 65536 // lds == groups < 65536 // (lds - 256)


class TestCommand:
    @pytest.fixture
    def folder(self, tmp_path):
        for source in SOURCES:
            (tmp_path / f"{source}.csv").write_text(HEADER)
        return tmp_path

    def test_sweeps_become_slopes_and_unknown_cards_are_skipped(self, folder):
        lines = [f"R9 Nano,gfx803,,dram_read,loads={loads},{3 + loads / 2},us\n" for loads in (0, 8, 16)]
        (folder / "mgpusim_r9nano.csv").write_text(HEADER + "".join(lines) + "Cypress,,,dram_read,,1,us\n")
        (row,) = read_folder(folder)
        assert (row.chip, row.value, row.unit) == ("r9-nano", 500, "ns")

    def test_names_a_missing_file(self, folder, capsys):
        (folder / "clpeak.csv").unlink()
        with pytest.raises(SystemExit):
            main([str(folder)])
        assert "lacks clpeak.csv" in capsys.readouterr().err

    def test_a_failed_row_is_reported(self, monkeypatch):
        monkeypatch.setitem(SIMULATIONS, "pointer_chase", lambda bench, row: 1 / 0)
        row = made_up("pointer_chase", value=100)
        lines = list(report.summary([Outcome(row, 110), Outcome(row, 70), simulate(row, {})]))
        assert "| mi210 | latency | 3 (1 failed) | 20.0% | 30.0% |" in lines
        assert "- mi210 pointer_chase: ZeroDivisionError: division by zero" in lines
