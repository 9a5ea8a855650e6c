"""The private channel between a command and the `polyscreen serve` of its store.

It is a Unix socket in a folder that only the user can enter, so there is no key to keep. Nothing about it
is written to the store, which others may share. A socket that a killed server left behind refuses to connect.
"""

import io
import os
import sys
from functools import _lru_cache_wrapper, cache, lru_cache
from pathlib import Path
from types import MethodType
from typing import Any

import cloudpickle

import polylib
from polylib.storage.store import Store, digest
from polylib.tasks.engine.folders import own_folder

_SOCKETS = Path("/tmp")  # not TMPDIR, which may differ between shells, or be too long for a socket's name
# With other values of these, a URL may name another store, and a run is meant for another Prefect server.
_DECISIVE_VARIABLES = ("AWS_", "FSSPEC_", "PREFECT_API_")


def socket_path(store: Store) -> Path | None:
    """None if the folder of sockets cannot be made, or is not the user's alone."""
    prefixes = _DECISIVE_VARIABLES[-1:] if store.is_local else _DECISIVE_VARIABLES
    variables = sorted(item for item in os.environ.items() if item[0].startswith(prefixes))
    folder = own_folder(_SOCKETS / f"polyscreen-sockets-{os.getuid()}")
    return folder / digest(store.url, variables) if folder else None


@cache
def code_stamp() -> str:
    """Differs between two installs, and after any upgrade or edit of this one."""
    package = Path(polylib.__file__).parent
    files = [
        file
        for entry in package.iterdir()
        for file in (entry.rglob("*") if entry.is_dir() else [entry])
        if file.suffix in (".py", ".csv", ".npz")
    ]
    stamps = sorted((str(file), file.stat().st_mtime_ns) for file in files)
    return digest(polylib.__version__, sys.prefix, stamps)


def packed(*content: Any) -> bytes:
    """With functions too, since a user's table travels as the function that reads it."""
    buffer = io.BytesIO()
    _Pickler(buffer).dump(content)
    return buffer.getvalue()


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        # Pickle would look for an object's own cache under its method's name, and fail.
        if isinstance(value, _lru_cache_wrapper) and isinstance(value.__wrapped__, MethodType):
            return _with_cache, (value.__wrapped__, value.cache_parameters()["maxsize"])
        return super().reducer_override(value)


def _with_cache(method: MethodType, size: int | None) -> Any:
    return lru_cache(size)(method)
