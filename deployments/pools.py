"""Find the files that a schedule watches, and tell which of them can be read now."""

import glob
import os
import time
from collections.abc import Collection, Sequence
from pathlib import Path

import psutil

from polylib.errors import PolyscreenError
from polylib.storage.paths import expanded, file_of
from polylib.storage.reading.tables import Table, open_table

QUIET = 5.0  # seconds for which a file must not have changed
_UNFINISHED = (".part", ".partial", ".filepart", ".crdownload", ".tmp")
BEING_WRITTEN = "It is still being written."


def anchored(pattern: str | Path) -> str:
    """A file, folder or glob that means the same from any working folder."""
    path = expanded(pattern)
    is_glob = glob.escape(str(path)) != str(path) and not path.exists()
    return str(Path(glob.escape(str(Path.cwd())) if is_glob else Path.cwd()) / path)


def open_pools(
    patterns: Sequence[str],
    column: str | None,
    apart: Collection[str] = (),
    encoding: str | None = None,
    reaction: Sequence[str] = (),
) -> tuple[list[Table], dict[str, str]]:
    """The tables, and the reason for each file that was left out. Files in or at `apart` are no pools."""
    names: dict[Path, str] = {}
    skipped, others = {}, [Path(other).resolve() for other in apart]
    for pattern in patterns:
        try:
            found = _expand(pattern, others)
        except OSError as error:
            skipped[pattern] = f"{error.strerror}."
            continue
        if not found:
            skipped[pattern] = "There is no such file, or the folder is empty."
        for name in found:
            names.setdefault(Path(os.path.realpath(name)), name)
    skipped |= dict.fromkeys(being_written(list(names.values())), BEING_WRITTEN)
    tables = []
    for name in names.values():
        if name not in skipped:
            try:
                tables.append(open_table(Path(name), column, encoding=encoding, reaction=reaction))
            except (PolyscreenError, OSError) as error:
                skipped[name] = str(error)
    return tables, skipped


def being_written(names: Sequence[str]) -> list[str]:
    """The files that are named like a download in progress, are open for writing, or are still changing."""
    before = [_state(name) for name in names]
    newest = max((state[0] for state in before if state), default=0.0)
    time.sleep(min(max(newest + QUIET - time.time(), 0), QUIET))
    held = {
        file.path
        for process in psutil.process_iter(["open_files"])
        for file in process.info["open_files"] or ()
        if getattr(file, "mode", "r") in ("w", "a")  # only Linux tells the mode
    }
    return [
        name
        for name, state in zip(names, before, strict=True)
        if name.endswith(_UNFINISHED) or _state(name) != state or os.path.realpath(file_of(name)) in held
    ]


def _expand(pattern: str, apart: Collection[Path]) -> list[str]:
    if file_of(pattern).is_file():
        return [pattern]
    matches = [pattern] if Path(pattern).exists() else glob.glob(pattern, recursive=True)  # noqa: PTH207
    paths = [
        path for match in map(Path, matches) for path in (match.iterdir() if match.is_dir() else [match])
    ]
    return sorted(
        str(path)
        for path in paths
        if (path.is_file() or not path.exists())  # a dead link is reported; a pipe would never end
        and not path.name.startswith((".", "~$"))
        and not any(map(Path(os.path.realpath(path)).is_relative_to, apart))
    )


def _state(name: str) -> tuple[float, int] | None:
    try:
        status = file_of(name).stat()
    except OSError:
        return None
    return status.st_mtime, status.st_size
