"""Folders of our own in the user's home, or elsewhere if the home is read-only."""

import os
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from polylib.errors import PolyscreenError


def private_folder(base: Path, name: str) -> Path:
    """`base/name` or, if that cannot be written, `name` in this user's part of the temporary folder."""
    with suppress(OSError):
        (base / name).mkdir(mode=0o700, parents=True, exist_ok=True)
        if os.access(base / name, os.W_OK):
            return base / name
    spare = Path(tempfile.gettempdir()) / f"polyscreen-home-{os.getuid()}"
    if not own_folder(spare):
        raise PolyscreenError(
            f"{base} cannot be written, and {spare} is not yours alone. Set TMPDIR to a folder of your own."
        )
    (spare / name).mkdir(mode=0o700, parents=True, exist_ok=True)
    return spare / name


def own_folder(path: Path) -> Path | None:
    """Make it if need be. None unless it is this user's alone: anyone could have taken a name in /tmp."""
    with suppress(OSError):
        with suppress(FileExistsError):
            path.mkdir(mode=0o700)
        status = path.lstat()
        if stat.S_ISDIR(status.st_mode) and status.st_uid == os.getuid() and not status.st_mode & 0o077:
            return path
    return None
