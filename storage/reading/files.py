"""From a name on the command line to a stream of bytes or text."""

import atexit
import bz2
import gzip
import io
import lzma
import os
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path, PurePosixPath
from typing import IO, Any

import charset_normalizer
import pyarrow as pa

from polylib.errors import PolyscreenError
from polylib.storage.paths import expanded
from polylib.storage.reading.limits import LimitedStream

_DECOMPRESSORS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda stream: pa.CompressedInputStream(stream, "zstd"),
}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "META-INF/manifest.xml"}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowInvalid)
_ENCODING_SAMPLE = 1 << 22  # bytes
# Linux can. A file without a name is never left behind, however the process ends.
_REOPENS_NAMELESS_FILES = Path(f"/proc/{os.getpid()}/fd").is_dir()


@dataclass(frozen=True)
class File:
    """A file that can be read more than once."""

    name: str
    path: Path
    part: str | None = None  # what follows # in the name: a workbook's sheet or a zip's member
    member: str | None = None
    encoding: str | None = None  # as the user named it

    @property
    def size(self) -> int:
        """In bytes, as it is on disk."""
        return self.path.stat().st_size

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, unpacked. Reading errors, also those halfway through, name the file."""
        try:
            with ExitStack() as stack:
                stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
                if self.member:
                    stream = stack.enter_context(zipfile.ZipFile(stream).open(self.member))
                magic = stream.read(8)
                stream.seek(0)
                for start, decompress in _DECOMPRESSORS.items():
                    if magic.startswith(start):
                        stream = stack.enter_context(decompress(stream))
                yield stream
        except _DAMAGE as error:
            cause = str(error).rstrip(". ")
            raise PolyscreenError(f"Cannot read {self.name}: {cause}. Is the file complete?") from error

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """The content for formats that are read from their end."""
        with self.open() as stream:
            if isinstance(stream, io.BufferedReader):
                yield stream
            else:
                with tempfile.TemporaryFile() as copy:
                    shutil.copyfileobj(LimitedStream(stream, self.name, self.size, is_text=False), copy)
                    copy.seek(0)
                    yield copy

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The content as text, each line ending in a line feed."""
        encoding = self.encoding or _likely_encoding(self.head(_ENCODING_SAMPLE))
        with self.open() as stream:
            limited: Any = LimitedStream(stream, self.name, self.size, is_text=True)
            try:
                yield io.TextIOWrapper(limited, encoding)
            except UnicodeError as error:
                raise undecodable(self, f"it is not {encoding} throughout{_near(error)}") from error


def undecodable(file: File, cause: str) -> PolyscreenError:
    return PolyscreenError(
        f"Cannot read {file.name} as text: {cause}. Save it as UTF-8, or name its encoding with --encoding, "
        "such as cp1252 (Western Windows), shift_jis or utf-16-le."
    )


def _near(error: UnicodeError) -> str:
    if not isinstance(error, UnicodeDecodeError):
        return ""
    return f", near {error.object[max(0, error.start - 30) : error.end + 10].decode('ascii', 'replace')!r}"


def _likely_encoding(head: bytes) -> str:
    whole_characters = head.rstrip(bytes(range(128, 256))) if len(head) == _ENCODING_SAMPLE else head
    # SMILES are no human language, so sample next to nothing: the first encoding that fits wins.
    match = charset_normalizer.from_bytes(
        whole_characters, steps=1, chunk_size=1, cp_isolation=["utf_8", "utf_16", "cp1252"]
    ).best()
    return match.encoding if match else "utf_8"


def check_encoding(encoding: str | None) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), "utf-8" if encoding is None else encoding)
    except (LookupError, ValueError) as error:
        raise PolyscreenError(
            f"--encoding {encoding!r} is not a text encoding. Give one such as utf-8, cp1252 or shift_jis."
        ) from error


def find_file(source: str | Path) -> File:
    """Resolve a path, ``-`` for standard input, or ``path#part``."""
    name, part = str(source), None
    path = expanded(source)
    if name == "-":
        file = File("standard input", _spooled(name))
    else:
        if not path.exists() and "#" in path.name:
            stem, _, part = path.name.rpartition("#")
            path = path.parent / stem
        if not path.exists():
            advice = " A pattern is not expanded here: list the files that it stands for." * ("*" in name)
            raise PolyscreenError(f"There is no file {name}.{advice}")
        if path.is_dir():
            raise PolyscreenError(f"{name} is a folder: name the files in it.")
        file = File(name, path.resolve() if path.is_file() else _spooled(name), part)
    return replace(file, member=_member(file)) if file.head(4) == b"PK\x03\x04" else file


def _spooled(name: str) -> Path:
    """The path of a pipe's copy."""
    copy = _copy_of_pipe(name)
    return Path(f"/proc/{os.getpid()}/fd/{copy.fileno()}" if _REOPENS_NAMELESS_FILES else copy.name)


@cache
def _copy_of_pipe(name: str) -> IO[bytes]:
    """A pipe can be read only once, so it is copied to a private file that lasts as long as the process."""
    temporary: Any = tempfile.TemporaryFile if _REOPENS_NAMELESS_FILES else tempfile.NamedTemporaryFile
    copy = temporary(prefix="polyscreen-")
    atexit.register(copy.close)
    if name == "-":
        shutil.copyfileobj(sys.stdin.buffer, copy)
    else:
        with Path(name).open("rb") as pipe:
            shutil.copyfileobj(pipe, copy)
    copy.flush()
    return copy


def _member(file: File) -> str | None:
    """The one table in a zip; None if the zip is a workbook."""
    with file.seekable() as stream, zipfile.ZipFile(stream) as archive:
        entries = {entry.filename: entry for entry in archive.infolist() if not entry.is_dir()}
    if _WORKBOOK_PARTS & entries.keys():
        return None
    names = [n for n in entries if "__MACOSX/" not in n and not PurePosixPath(n).name.startswith(".")]
    tables = [n for n in names if not PurePosixPath(n.lower()).name.startswith(("readme", "licen"))]
    chosen = [n for n in names if PurePosixPath(n).name == file.part] if file.part else tables
    if len(chosen) != 1:
        raise PolyscreenError(
            f"{file.name} holds {', '.join(names[:20]) or 'no files'}: unpack it, or name one table in it as "
            f"'{file.path.name}#NAME'."
        )
    if entries[chosen[0]].flag_bits & 1:
        raise PolyscreenError(f"{file.name} is protected by a password: unpack it first.")
    return chosen[0]
