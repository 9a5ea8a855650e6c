"""DuckDB, set up to stay offline and within bounds, and the names of its columns and files."""

import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from tempfile import TemporaryDirectory

import duckdb

from polylib.errors import PolyscreenError
from polylib.quoting import quoted, text
from polylib.storage.store import FOLDERS, DamagedPartError, Store

_MEMORY = "1GB"  # beyond it, DuckDB spills to the temporary folder
_MOST_SPILLED = "10GB"  # by a confined query


@contextmanager
def database(store: Store) -> Iterator[duckdb.DuckDBPyConnection]:
    """An in-memory connection, which locks nobody out."""
    with TemporaryDirectory(prefix="polyscreen-") as spill:
        config = {
            "autoinstall_known_extensions": "false",
            "autoload_known_extensions": "false",
            "python_enable_replacements": "false",
            "memory_limit": _MEMORY,
            "temp_directory": spill,
        }
        with duckdb.connect(config=config) as connection:  # type: ignore[arg-type]
            connection.execute("SET enable_progress_bar = false")
            if not store.is_local:
                connection.register_filesystem(store.fs)
            try:
                yield connection
            except duckdb.Error as error:
                if re.search(r"\.parquet|TProtocolException|ZSTD", str(error)):
                    raise DamagedPartError(str(error)) from error
                raise PolyscreenError(str(error)) from error


@contextmanager
def confinement(connection: duckdb.DuckDBPyConnection, store: Store, seconds: float) -> Iterator[None]:
    """From here on, the connection reaches only the store's own folders. It is interrupted after a while."""
    folders = [f"{root}/{folder}/" for root in {store.url, _escaped_root(store)} for folder in FOLDERS]
    connection.execute(f"SET allowed_directories = [{', '.join(map(text, folders))}]")
    connection.execute(f"SET max_temp_directory_size = '{_MOST_SPILLED}'; SET enable_external_access = false")
    finished, is_late = threading.Event(), threading.Event()

    def interrupt_when_late() -> None:
        # The interrupt is repeated, since one that comes between two statements is lost.
        while not finished.wait(0.1 if is_late.is_set() else seconds):
            is_late.set()
            connection.interrupt()

    timer = threading.Thread(target=interrupt_when_late, daemon=True)
    timer.start()
    try:
        yield
    except duckdb.PermissionException as error:
        raise PolyscreenError("Here, SQL reads only the store's views, and no other file.") from error
    except (duckdb.Error, OSError) as error:  # Arrow's reader of a result raises OSError
        if not is_late.is_set():
            raise
        raise PolyscreenError(
            f"The query was stopped after {seconds:g} s. `polyscreen sql` has no such limit."
        ) from error
    finally:
        finished.set()
        timer.join()


def name(identifier: str) -> str:
    """Quoted unless it is plain, so that the queries that users are shown stay readable."""
    if re.fullmatch(r"[A-Za-z]\w*", identifier, re.ASCII) and identifier.lower() not in _keywords():
        return identifier
    return quoted(identifier)


@cache
def _keywords() -> frozenset[str]:
    with duckdb.connect() as connection:
        return frozenset(
            word for (word,) in connection.execute("SELECT keyword_name FROM duckdb_keywords()").fetchall()
        )


def scan(store: Store, paths: Iterable[str], options: str = "") -> str:
    """These parts as one table. The store's own path is neither a pattern nor a set of Hive partitions."""
    files = ", ".join(text(f"{_escaped_root(store)}/{path}") for path in paths)
    return f"read_parquet([{files}], hive_partitioning = false{options})"


def _escaped_root(store: Store) -> str:
    return "".join(f"[{character}]" if character in "*?[" else character for character in store.url)
