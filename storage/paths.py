"""The file that a user's name for a table stands for."""

from pathlib import Path


def file_of(source: str | Path) -> Path:
    """The path with ``~`` expanded, and without the sheet or archive member that may follow a ``#``."""
    path = Path(source).expanduser()
    return path if "#" not in path.name or path.exists() else path.parent / path.name.rpartition("#")[0]
