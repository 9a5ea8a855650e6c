"""Follow and cancel one of several calls that share a process, each in a thread of its own."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol

from polylib.reporting import progress


class Watcher(Protocol):
    def on_progress(self, label: str, done: int, total: int) -> None: ...

    def on_message(self, level: int, text: str) -> None: ...

    def has_cancelled(self) -> bool: ...


class CancelledCallError(Exception):
    """Whoever waited for the call no longer wants it."""


_WATCHER: ContextVar[Watcher | None] = ContextVar("watcher", default=None)
_LOGGER = logging.getLogger("polylib")


@contextmanager
def watched_by(watcher: Watcher) -> Iterator[None]:
    token = _WATCHER.set(watcher)
    try:
        with progress(watcher.on_progress), _MESSAGES:
            yield
    finally:
        _WATCHER.reset(token)


def stop_if_cancelled() -> None:
    """No signal reaches a thread, so it asks before each stage, and while it waits for workers."""
    if (watcher := _WATCHER.get()) and watcher.has_cancelled():
        raise CancelledCallError


class _Messages(logging.Handler):
    """Passes each note and warning to the watcher of the call that made it, while any call is watched."""

    def __init__(self) -> None:
        super().__init__()
        self._changing, self._calls, self._level_before = threading.Lock(), 0, logging.NOTSET

    def __enter__(self) -> None:
        with self._changing:
            self._calls += 1
            if self._calls == 1:
                self._level_before = _LOGGER.level
                _LOGGER.setLevel(min(_LOGGER.getEffectiveLevel(), logging.INFO))
                _LOGGER.addHandler(self)

    def __exit__(self, *error: object) -> None:
        with self._changing:
            self._calls -= 1
            if not self._calls:
                _LOGGER.removeHandler(self)
                _LOGGER.setLevel(self._level_before)

    def handle(self, record: logging.LogRecord) -> bool:
        """In place of `emit`, whose lock would let one slow watcher hold up the others."""
        if watcher := _WATCHER.get():
            watcher.on_message(record.levelno, record.getMessage())
        return True


_MESSAGES = _Messages()
