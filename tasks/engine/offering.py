"""Offer the running engine to other commands on a store. `handover.py` is their side."""

import json
import logging
import pickle
import socket
import threading
import traceback
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import Context, copy_context
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from filelock import FileLock, Timeout

from polylib.errors import PolyscreenError, naming_flags
from polylib.storage.store import Store
from polylib.tasks.engine.channel import code_stamp, packed, socket_path
from polylib.tasks.engine.spreading import current_client
from polylib.tasks.engine.watching import CancelledCallError, watched_by

_log = logging.getLogger(__name__)
_TIME_TO_CANCEL = 3  # seconds


@contextmanager
def offering(store: Store, scheduler: str | None) -> Iterator[None]:
    """Call within `engine`, with the scheduler that it was given."""
    workers = None if scheduler else len(current_client().nthreads())
    greeting = json.dumps({"code": code_stamp(), "workers": workers, "scheduler": scheduler}).encode()
    stopping = threading.Event()
    with ExitStack() as stack:
        if listener := _listen(store, stack):
            arguments = (listener, greeting, copy_context(), stopping)
            acceptor = threading.Thread(target=_accept, args=arguments, daemon=True)
            acceptor.start()
            stack.callback(acceptor.join, _TIME_TO_CANCEL)
            stack.callback(stopping.set)
        yield


def _listen(store: Store, stack: ExitStack) -> socket.socket | None:
    if not (path := socket_path(store)):
        _log.warning(
            "Other commands cannot use this engine, since /tmp has no private folder for its socket."
        )
        return None
    try:
        stack.enter_context(FileLock(path.with_suffix(".lock"), mode=0o600).acquire(blocking=False))
    except Timeout:
        _log.warning("Another `polyscreen serve` has this store, and other commands go on using its engine.")
        return None
    path.unlink(missing_ok=True)  # a killed server's
    listener = stack.enter_context(socket.socket(socket.AF_UNIX))
    listener.bind(str(path))
    stack.callback(path.unlink, missing_ok=True)
    path.chmod(0o600)
    listener.listen()
    listener.settimeout(0.2)
    return listener


def _accept(listener: socket.socket, greeting: bytes, engine: Context, stopping: threading.Event) -> None:
    threads: list[threading.Thread] = []
    while not stopping.is_set():
        with suppress(TimeoutError):
            caller = _Caller(Connection(listener.accept()[0].detach()), stopping)
            threads = [thread for thread in threads if thread.is_alive()]
            threads.append(threading.Thread(target=engine.copy().run, args=(caller.attend, greeting)))
            threads[-1].daemon = True
            threads[-1].start()
    for thread in threads:
        thread.join()


@dataclass
class _Caller:
    connection: Connection
    stopping: threading.Event

    def attend(self, greeting: bytes) -> None:
        with self.connection, suppress(OSError, EOFError, CancelledCallError):
            if current_client().status != "running":  # ungreeted, it starts an engine of its own
                return
            self.connection.send_bytes(greeting)
            while not self.stopping.is_set():
                if self.connection.poll(0.2):
                    self.connection.send_bytes(self._answer(self.connection.recv_bytes()))

    def _answer(self, call: bytes) -> bytes:
        try:
            function, args, kwargs, flags = pickle.loads(call)
            with naming_flags(flags), watched_by(self):
                return packed("result", function(*args, **kwargs))
        except CancelledCallError:
            raise
        except Exception as error:
            if not isinstance(error, PolyscreenError):
                error.add_note(f"In `polyscreen serve`:\n{traceback.format_exc()}")
            return packed(
                "error", error if _survives_pickling(error) else RuntimeError(traceback.format_exc())
            )

    def on_progress(self, label: str, done: int, total: int) -> None:
        self._tell("progress", label, done, total)

    def on_message(self, level: int, text: str) -> None:
        self._tell("message", level, text)

    def has_cancelled(self) -> bool:
        """A caller sends nothing while it waits, so all that can arrive is the connection's end."""
        return self.stopping.is_set() or self.connection.poll()

    def _tell(self, *content: Any) -> None:
        with suppress(OSError):  # it has gone, which `has_cancelled` will find
            self.connection.send_bytes(packed(*content))


def _survives_pickling(error: Exception) -> bool:
    with suppress(Exception):
        return bool(pickle.loads(packed(error)))
    return False
