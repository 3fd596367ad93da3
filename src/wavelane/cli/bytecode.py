"""Keeps compiled Python in wavelane's cache where Python cannot keep it beside the source.

That is so in a read-only install and under PYTHONDONTWRITEBYTECODE, which many containers set. Compiling
NumPy and the rest anew would then take several times as long as all else in a short run.
"""

import marshal
import os
import sys
from importlib import machinery, util
from types import CodeType
from typing import Any, cast

from wavelane.storage import DiskCache

_CACHE = DiskCache("bytecode")


class _CachingLoader(machinery.SourceFileLoader):
    def source_to_code(self, data: Any, path: Any, *args: Any, **options: Any) -> CodeType:  # type: ignore[override]
        """Python calls this only when it has no valid bytecode of its own."""
        if not sys.dont_write_bytecode and os.access(os.path.dirname(path), os.W_OK):  # noqa: PTH120
            return super().source_to_code(data, path, *args, **options)
        key = f"{sys.version} {sys.flags.optimize} {path!a}"
        stamp = util.source_hash(data)
        entry = _CACHE.get(key)
        if entry and entry.startswith(stamp):
            return cast(CodeType, marshal.loads(entry[len(stamp) :]))
        code = super().source_to_code(data, path, *args, **options)
        _CACHE.put(key, stamp + marshal.dumps(code))
        return code


def install() -> None:
    hook = machinery.FileFinder.path_hook(
        (machinery.ExtensionFileLoader, machinery.EXTENSION_SUFFIXES),
        (_CachingLoader, machinery.SOURCE_SUFFIXES),
        (machinery.SourcelessFileLoader, machinery.BYTECODE_SUFFIXES),
    )
    sys.path_hooks.insert(0, hook)
    sys.path_importer_cache.clear()
