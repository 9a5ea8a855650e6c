"""Helper processes that cannot outlive their parent, even if it is killed.

The parent holds the child's standard input open. When that closes, for whatever reason, the child removes its
scratch folder and ends itself and everything that it started.
"""

import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from polylib.errors import PolyscreenError


@contextmanager
def service(module: str, *arguments: str, environment: Mapping[str, str]) -> Iterator[Callable[[], Any]]:
    """Start `python -m module`. Yields a function that waits until it is ready and gives its announcement."""
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            env=environment,
            start_new_session=True,  # Ctrl-C reaches only the parent, which then shuts down in order
        ) as process,
    ):

        @cache
        def ready() -> Any:
            assert process.stdout
            if line := process.stdout.readline():
                return json.loads(line)
            log.seek(0)
            cause = log.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise PolyscreenError(f"{module} did not start: {cause}")

        yield ready


def follow_parent() -> tuple[Path, Callable[[Any], None]]:
    """In the child: its private scratch folder, and the function by which it announces that it is ready."""
    scratch = Path(tempfile.mkdtemp(prefix="polyscreen-"))
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a library's stray print must not be taken for the announcement

    def end_with_parent() -> None:
        os.read(0, 1)
        shutil.rmtree(scratch, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=end_with_parent, daemon=True).start()
    return scratch, lambda announcement: print(json.dumps(announcement), file=channel, flush=True)
