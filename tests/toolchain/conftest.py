import pytest


@pytest.fixture(scope="module", autouse=True)
def built_in_toolchain():
    """What is installed on this machine must not change what these tests compile with."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WAVELANE_ROCM", "none")
        patch.delenv("WAVELANE_COMPILER", raising=False)
        yield
