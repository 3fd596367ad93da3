import pytest

import wavelane as wl


@pytest.fixture
def gpu():
    return wl.Gpu("hd6970")


@pytest.fixture
def compiled(gpu, tmp_path):
    """The kernel `k` of a source."""

    def compile_source(source, *options):
        (tmp_path / "source.cl").write_text(source)
        return gpu.compile(tmp_path / "source.cl", options=options)["k"]

    return compile_source
