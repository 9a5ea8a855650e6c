"""The store's files, in a folder or behind an fsspec URL. Every write is atomic."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from polylib.errors import PolyscreenError
from polylib.storage.paths import expanded

if TYPE_CHECKING:
    import pyarrow as pa
    from fsspec import AbstractFileSystem

FORMAT = 2
DIGEST_LENGTH = 20
DEFAULT_STORE = "polyscreen-store"
MARKER, CATALOG, LOCK = "polyscreen.json", "catalog.json", "writer.lock"
_PART_FOLDERS = ("inputs", "polymers", "features", "predictions", "candidates", "runs", "scratch")
FOLDERS = (*_PART_FOLDERS, "models", "names", "studies", "study-fits")
_REPETITIVE = [
    "counts.list.element", "frequency_hz", "property", "model_id", "reason", "objection",
]  # fmt: skip
_FILTERED = ["property", "model_id", "frequency_hz"]  # by their least and greatest, a query skips whole parts
_ABSENT = (FileNotFoundError, NotADirectoryError)
_ELSEWHERE = "Name a new folder with --store."


class Store:
    """Paths are relative to the store's root. Opening a store creates nothing."""

    def __init__(self, location: str | Path | Store | None = None) -> None:
        named = str(location or os.environ.get("POLYSCREEN_STORE") or DEFAULT_STORE).removeprefix("file://")
        self.is_local = "://" not in named
        self.url = str(expanded(named).resolve()) if self.is_local else named.rstrip("/")

    def __str__(self) -> str:
        return self.url

    def __reduce__(self) -> tuple[type[Store], tuple[str]]:
        return Store, (self.url,)  # a worker connects with its own credentials

    @cached_property
    def fs(self) -> AbstractFileSystem:
        import fsspec

        try:
            if self.is_local:
                return fsspec.filesystem("file", auto_mkdir=True)
            return fsspec.url_to_fs(self.url, use_listings_cache=False)[0]
        except (ImportError, ValueError) as error:
            raise PolyscreenError(f"Cannot open the store {self}: {error}") from error

    def locate(self, path: str) -> str:
        return f"{self.url}/{path}"

    def exists(self, path: str) -> bool:
        """False only if the file system says that there is no such file. A failure to tell is an error."""
        with self.reaching(), suppress(*_ABSENT):
            self.fs.info(self.locate(path))
            return True
        return False

    @contextmanager
    def reaching(self) -> Iterator[None]:
        """Turns any failure of the file system, other than a missing file, into a message."""
        try:
            yield
        except (PolyscreenError, *_ABSENT):
            raise
        except Exception as error:  # each file system has errors of its own
            raise UnavailableStoreError(f"Cannot reach the store {self}: {error}") from error

    def check_format(self) -> bool:
        """Whether the store exists yet. One that this version cannot read is an error."""
        try:
            with self.reaching():
                marker = self.read_json(MARKER)
        except _ABSENT:
            if self.exists(CATALOG) and self.exists("runs"):
                raise PolyscreenError(
                    f"{self} is not a store, or has lost its {MARKER}. If it is a store, write "
                    f'{{"format": {FORMAT}}} to that file.'
                ) from None
            return False
        if not isinstance(marker, dict) or not isinstance(marker.get("format"), int):
            raise PolyscreenError(f"{self} is not a store, and has a {MARKER} of its own. {_ELSEWHERE}")
        if marker["format"] > FORMAT:
            raise PolyscreenError(f"The store {self} was written by a newer polyscreen. Upgrade to open it.")
        return True

    def create(self) -> None:
        """Make the store if it is not there, but never among files that it might take for its own."""
        if self.check_format():
            return
        if self.fs.isfile(self.url):
            raise PolyscreenError(f"{self} is a file. Name a folder with --store.")
        taken = [name for name in (*FOLDERS, CATALOG, LOCK) if self.exists(name)]
        if taken and not self.check_format():  # again, since another command may just have made it
            raise PolyscreenError(f"{self} is not a store, and has its own {taken[0]}. {_ELSEWHERE}")
        self.write_json(MARKER, {"format": FORMAT})

    def listing(self, folder: str) -> dict[str, str]:
        """Every file below a folder, with a stamp that changes when the file does. It is whole, or fails."""
        with self.reaching():
            found = self._find(self.locate(folder))
        root = len(self.fs._strip_protocol(self.url)) + 1
        return {
            name[root:]: f"{info['size']} {info.get('mtime') or info.get('ETag', '')}"
            for name, info in found.items()
        }

    def _find(self, folder: str) -> dict[str, dict[str, Any]]:
        """fsspec's own walk takes a folder that it cannot read for an empty one."""
        found: dict[str, dict[str, Any]] = {}
        with suppress(*_ABSENT):
            if self.fs.async_impl:  # an object store lists a whole prefix at once, and reports failures
                return self.fs.find(folder, detail=True)
            for info in sorted(self.fs.ls(folder, detail=True), key=lambda info: info["name"]):
                found |= self._find(info["name"]) if info["type"] == "directory" else {info["name"]: info}
        return found

    def part_stamps(self) -> dict[str, str]:
        """The listing of all that runs write."""
        return {path: stamp for folder in _PART_FOLDERS for path, stamp in self.listing(folder).items()}

    def remove(self, paths: Iterable[str]) -> None:
        for path in paths:
            with suppress(FileNotFoundError):  # a killed run's worker may have finished its file meanwhile
                self.fs.rm_file(self.locate(path))

    def read_bytes(self, path: str) -> bytes:
        return self.fs.cat_file(self.locate(path))

    def write_bytes(self, path: str, content: bytes | memoryview, durable: bool = True) -> None:
        """`durable` waits for the disk. Parts do without, since a lost one is noticed and made again."""
        try:
            if self.is_local:
                _replace(Path(self.locate(path)), content, durable)
            else:
                self.fs.pipe_file(self.locate(path), bytes(content))  # an object appears whole or not at all
        except OSError as error:
            raise UnwritableStoreError(
                f"Cannot write to the store {self}: {error.strerror or error}."
            ) from error

    def read_json(self, path: str) -> Any:
        try:
            return json.loads(self.read_bytes(path))
        except ValueError as error:
            raise PolyscreenError(
                f"{self.locate(path)} is damaged: {error}. Restore it from a backup."
            ) from error

    def write_json(self, path: str, content: Any) -> None:
        self.write_bytes(path, json.dumps(content, indent=1).encode())

    def read_table(self, path: str, columns: Sequence[str] | None = None) -> pa.Table:
        import pyarrow as pa
        import pyarrow.parquet as pq

        content = pa.BufferReader(self.read_bytes(path))
        try:
            return pq.ParquetFile(content, page_checksum_verification=True).read(columns, use_threads=False)
        except (OSError, pa.ArrowInvalid) as error:
            raise DamagedPartError(f"{self.locate(path)} is damaged ({error}).") from error

    def write_table(self, path: str, table: pa.Table) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        content = pa.BufferOutputStream()
        pq.write_table(
            table,
            content,
            compression="zstd",
            use_dictionary=_REPETITIVE,
            write_statistics=_FILTERED,
            write_page_checksum=True,
        )
        self.write_bytes(path, memoryview(content.getvalue()), durable=False)


def _replace(target: Path, content: bytes | memoryview, durable: bool) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f"{uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        partial.replace(target)
    finally:
        partial.unlink(missing_ok=True)


class UnavailableStoreError(PolyscreenError):
    """The store's file system failed, which says nothing of what the store holds."""


class UnwritableStoreError(UnavailableStoreError):
    """A full disk, a missing permission or a missing bucket."""


class DamagedPartError(PolyscreenError):
    """A part that fails its checksums."""

    def __str__(self) -> str:
        advice = (
            "If a part is damaged, `polyscreen runs --verify` drops it, and the next screen makes it again."
        )
        return f"{self.args[0]}\n{advice}"


def digest(*parts: object) -> str:
    """A name for whatever is derived from exactly these things."""
    # The 1 never changes, since the default names of users' deployments are made with this.
    return hashlib.sha256(repr((1, parts)).encode()).hexdigest()[:DIGEST_LENGTH]
