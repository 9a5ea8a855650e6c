"""The files that users' paths stand for."""

import os
from pathlib import Path


def expanded(path: str | Path) -> Path:
    """With ``~`` as the home folder. `Path.expanduser` would raise for a file named like ``~draft.csv``."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def file_of(source: str | Path) -> Path:
    """The path with ``~`` expanded, and without the sheet or archive member that may follow a ``#``."""
    path = expanded(source)
    return path if "#" not in path.name or path.exists() else path.parent / path.name.rpartition("#")[0]
