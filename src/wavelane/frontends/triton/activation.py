"""Points Triton and PyTorch at a session, and back."""

import contextlib
import importlib.util
from collections.abc import Iterator

from wavelane.frontends.triton.patches import Patches
from wavelane.frontends.triton.session import Session, open_sessions
from wavelane.frontends.triton.triton_runtime import patch_triton

# They serve whichever session is current, so sessions inside one another share them.
_patches = Patches()


@contextlib.contextmanager
def activated(session: Session) -> Iterator[None]:
    open_sessions.append(session)
    try:
        if len(open_sessions) == 1:
            _apply_patches()
        yield
    finally:
        open_sessions.remove(session)
        if not open_sessions:
            _patches.close()


def _apply_patches() -> None:
    patch_triton(_patches)
    if importlib.util.find_spec("torch"):
        from wavelane.frontends.triton.torch_cuda import patch_cuda
        from wavelane.frontends.triton.torch_tensors import patch_tensors

        patch_tensors(_patches)
        patch_cuda(_patches)
