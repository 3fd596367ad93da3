"""Launches a compiled kernel, when Triton calls."""

import math
from typing import Any

import numpy as np
from triton.runtime import _allocation

from wavelane.errors import InputError, Unsupported
from wavelane.frontends.triton.session import Binary, Call, current_session
from wavelane.frontends.triton.signature import Signature, pointer
from wavelane.runtime import Kernel


class Launcher:
    def __init__(self, source: Any, metadata: Any) -> None:
        self._metadata, self._signature = metadata, Signature(source.signature, metadata)
        self._group_size = metadata.num_warps * metadata.warp_size

    def __call__(
        self,
        groups_x: int,
        groups_y: int,
        groups_z: int,
        stream: int,
        binary: Binary,
        packed_metadata: object,
        hook_argument: object,
        enter_hook: Any,
        exit_hook: Any,
        *args: Any,
    ) -> None:
        session, groups, metadata = current_session(), (groups_x, groups_y, groups_z), self._metadata
        if metadata.num_ctas > 1:
            raise Unsupported(f"{binary.name} needs clusters of groups (num_ctas), which is not implemented")
        if enter_hook is not None:
            enter_hook(hook_argument)
        if all(groups):
            kernel = session.kernel(binary)
            if metadata.launch_cooperative_grid:
                self._require_all_resident(kernel, math.prod(groups))
            encoded = self._signature.encode(args) + self._scratch(math.prod(groups), stream)
            session.launch(kernel, Call(groups, self._group_size, encoded, metadata.shared))
        if exit_hook is not None:
            exit_hook(hook_argument)

    def _require_all_resident(self, kernel: Kernel, groups: int) -> None:
        occupancy = kernel.occupancy(self._group_size, self._metadata.shared)
        if groups > occupancy.groups:
            raise InputError(
                f"a cooperative launch of {kernel.name} can have at most {occupancy.groups:,} groups "
                f"on {occupancy.gpu}, not {groups:,}"
            )

    def _scratch(self, groups: int, stream: int) -> list[Any]:
        """The two pointers that Triton adds to every kernel's parameters."""
        metadata, workspace, records = self._metadata, None, None
        if size := groups * metadata.global_scratch_size:
            workspace = _allocation._allocator.get()(size, metadata.global_scratch_align, stream)
        if size := groups * metadata.profile_scratch_size:
            if _allocation.has_profile_allocator():
                records = _allocation._profile_allocator(size, metadata.profile_scratch_align, stream)
            else:
                records = np.zeros(size, np.uint8)
        return [pointer(workspace, "Triton's workspace"), pointer(records, "Triton's profile records")]
