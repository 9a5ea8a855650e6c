"""One writer at a time in a store. Readers never wait."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from uuid import uuid4

from filelock import FileLock, Timeout

from polylib.errors import PolyscreenError
from polylib.storage.store import LOCK, Store, UnwritableStoreError

_log = logging.getLogger(__name__)
_HEARTBEAT, _EXPIRY = 2.0, 30.0  # seconds
_MOST_REFUSALS = 5  # in a row, with no other writer to explain them


@contextmanager
def writing(store: Store) -> Iterator[Callable[[], None]]:
    """Wait for any other writer to finish. Yields a check to call just before committing."""
    store.create()
    with (_file_lock if store.is_local else _lease)(store) as still_held:
        yield still_held


def _say_waiting(store: Store) -> None:
    _log.warning(f"Waiting for another run to finish writing to {store}.")


@contextmanager
def _file_lock(store: Store) -> Iterator[Callable[[], None]]:
    """For a local store. The operating system frees the lock when its holder dies."""
    lock = FileLock(store.locate(LOCK))
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        _say_waiting(store)
        held = lock.acquire()
    with held:
        yield lambda: None


@contextmanager
def _lease(store: Store) -> Iterator[Callable[[], None]]:
    """For an object store. The holder keeps rewriting the lock, and loses it if it stops doing so."""
    owner, done = uuid4().hex.encode(), threading.Event()

    def current() -> bytes:
        try:
            return store.read_bytes(LOCK)
        except FileNotFoundError:
            return b""

    seen, since, refusals = b"", time.monotonic(), 0
    while not (lease := current()).startswith(owner):
        if not lease:
            try:
                store.fs.pipe_file(store.locate(LOCK), owner, mode="create")
            except OSError as error:  # servers differ in how they say that another writer was first
                if (refusals := refusals + 1) == _MOST_REFUSALS:
                    raise UnwritableStoreError(f"Cannot write to the store {store}: {error}") from error
            continue
        refusals = 0
        if not seen:
            _say_waiting(store)
        if lease != seen:
            seen, since = lease, time.monotonic()
        elif time.monotonic() - since > _EXPIRY:
            store.write_bytes(LOCK, owner)  # of several who do this, the last has won after the pause
        time.sleep(_HEARTBEAT)

    def still_held() -> None:
        if not current().startswith(owner):
            raise PolyscreenError(f"Another run took over {store} while this one was stalled. Run it again.")

    def renew() -> None:
        while not done.wait(_HEARTBEAT):
            with suppress(OSError, PolyscreenError):  # the next beat may get through
                if current().startswith(owner):
                    store.write_bytes(LOCK, owner + uuid4().hex.encode())

    heartbeat = threading.Thread(target=renew, daemon=True)
    heartbeat.start()
    try:
        yield still_held
    finally:
        done.set()
        heartbeat.join()
        if current().startswith(owner):
            store.remove([LOCK])
