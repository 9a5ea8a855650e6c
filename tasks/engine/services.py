"""Helper processes that cannot outlive their parent, even if it is killed.

The parent holds the child's standard input open. When that closes, for whatever reason, the child removes its
scratch folder and ends itself and everything that it started.
"""

import json
import os
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from polylib.errors import PolyscreenError


@dataclass
class Service:
    module: str
    process: subprocess.Popen[bytes]
    log: IO[bytes]
    announcement: bytes = b""

    def is_ready_within(self, seconds: float) -> bool:
        assert self.process.stdout
        return bool(self.announcement or select.select([self.process.stdout], [], [], seconds)[0])

    def __call__(self) -> Any:
        """Wait until it is ready, and give its announcement."""
        assert self.process.stdout
        self.announcement = self.announcement or self.process.stdout.readline()
        if self.announcement:
            return json.loads(self.announcement)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(10)  # for its last words
        self.log.seek(0)
        cause = self.log.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise PolyscreenError(f"{self.module} did not start: {cause or 'see above.'}")


@contextmanager
def service(
    module: str, *arguments: str, environment: Mapping[str, str], quiet: bool = True
) -> Iterator[Service]:
    """Start `python -m module`. Unless `quiet`, it writes to our standard error."""
    with (
        tempfile.TemporaryFile() as log,
        tempfile.TemporaryDirectory(prefix="polyscreen-", ignore_cleanup_errors=True) as scratch,
    ):
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log if quiet else None,
            env={**environment, "POLYSCREEN_SCRATCH": scratch},
            start_new_session=True,  # Ctrl-C reaches only the parent, which then shuts down in order
        )
        try:
            with process:
                yield Service(module, process, log)
        finally:
            with suppress(OSError):  # its children, if it died before it could end them
                os.killpg(process.pid, signal.SIGKILL)


def follow_parent() -> tuple[Path, Callable[[Any], None]]:
    """In the child: its private scratch folder, and the function by which it announces that it is ready."""
    scratch = Path(os.environ.pop("POLYSCREEN_SCRATCH"))
    tempfile.tempdir = os.environ["TMPDIR"] = str(scratch)  # so that killed children leave no files behind
    channel = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # a library's stray print must not be taken for the announcement

    def end_with_parent() -> None:
        os.read(0, 1)
        shutil.rmtree(scratch, ignore_errors=True)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=end_with_parent, daemon=True).start()
    return scratch, lambda announcement: print(json.dumps(announcement), file=channel, flush=True)
