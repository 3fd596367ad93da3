import pytest

import wavelane as wl

pytest.register_assert_rewrite("tests.checks.planted")


@pytest.fixture(autouse=True)
def _needs_the_checker(request):
    if not hasattr(wl.Kernel, "check") and not request.path.name.startswith(("test_hazards", "test_oracle")):
        pytest.skip("needs Kernel.check")
