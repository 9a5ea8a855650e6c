"""Jobs: screens, designs and trainings that go on whatever becomes of the tab that started them."""

import json
import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any, Literal
from uuid import uuid4

from polylib.errors import PolyscreenError, naming_flags
from polylib.storage.writing.outputs import replacing
from polylib.tasks.engine.watching import CancelledCallError, watched_by
from polylib.workbench.workspace import Workspace

_log = logging.getLogger(__name__)
OWN_FAULT = "This is a fault of polyscreen. The terminal that runs it has the details."
_MOST_MESSAGES = 200
_TIME_TO_CANCEL = 3  # seconds


@dataclass
class Job:
    """The state of one job. As the `Watcher` of its work, it collects the progress and the messages."""

    title: str
    form: str = ""  # the address of the form that started it, as it was filled in
    id: str = field(default_factory=lambda: f"{datetime.now():%Y%m%d-%H%M%S}-{uuid4().hex[:6]}")
    started: str = field(default_factory=lambda: f"{datetime.now():%Y-%m-%d %H:%M}")
    state: Literal["running", "cancelling", "cancelled", "interrupted", "failed", "done"] = "running"
    steps: dict[str, tuple[int, int]] = field(default_factory=dict)  # done and total, by label
    messages: list[str] = field(default_factory=list)
    problem: str = ""
    result: dict[str, Any] = field(default_factory=dict)

    @property
    def is_live(self) -> bool:
        return self.state in ("running", "cancelling")

    def on_progress(self, label: str, done: int, total: int) -> None:
        self.steps = self.steps | {label: (done, total)}  # a new dict, since a page may be reading the old

    def on_message(self, level: int, text: str) -> None:
        if len(self.messages) < _MOST_MESSAGES and text not in self.messages:
            self.messages.append(text)

    def has_cancelled(self) -> bool:
        return self.state != "running"


class Jobs:
    """Runs each job in a thread, and records it in the workspace. Create it within the `engine` to use."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._engine = workspace, copy_context()
        self._live: dict[str, tuple[Job, threading.Thread]] = {}

    def start(self, title: str, form: str, work: Callable[[], dict[str, Any]]) -> Job:
        """`work` returns what the job's page shows, in a form that JSON can hold."""
        for job, _ in list(self._live.values()):
            if job.form == form and job.state == "running":  # a double click
                return job
        job = Job(title, form)
        thread = threading.Thread(target=self._engine.copy().run, args=(self._run, job, work), daemon=True)
        self._live[job.id] = job, thread
        try:
            self._save(job)
        except BaseException:
            del self._live[job.id]
            raise
        thread.start()
        return job

    def find(self, job_id: str) -> Job:
        if live := self._live.get(job_id):
            return live[0]
        for path in self._workspace.folder.glob("jobs/*.json"):
            if path.stem == job_id:
                with suppress(ValueError, TypeError):
                    job = Job(**json.loads(path.read_bytes()))
                    job.state = "interrupted" if job.is_live else job.state
                    return job
        raise PolyscreenError("The workbench has no record of that job.")

    def latest(self, count: int) -> list[Job]:
        ids = sorted(path.stem for path in self._workspace.folder.glob("jobs/[!.]*.json"))
        jobs = []
        for job_id in reversed(ids[-count:]):
            with suppress(PolyscreenError):
                jobs.append(self.find(job_id))
        return jobs

    def cancel(self, job_id: str) -> None:
        if (job := self.find(job_id)).state == "running":
            job.state = "cancelling"

    def stop(self) -> None:
        live = list(self._live.values())
        for job, _ in live:
            job.state = "interrupted" if job.is_live else job.state
        for _, thread in live:
            thread.join(_TIME_TO_CANCEL / len(live))

    def _run(self, job: Job, work: Callable[[], dict[str, Any]]) -> None:
        try:
            with naming_flags(False), watched_by(job):
                job.result = work()
            job.state = "done"
        except CancelledCallError:
            job.state = "cancelled" if job.state == "cancelling" else job.state
        except (PolyscreenError, OSError) as error:
            with naming_flags(False):
                job.problem, job.state = str(error), "failed"
        except Exception:
            _log.exception(f"{job.title} failed by a fault of polyscreen.")
            job.problem, job.state = OWN_FAULT, "failed"
        with suppress(OSError, PolyscreenError):  # on a full disk, the page still has it from memory
            self._save(job)
            del self._live[job.id]

    def _save(self, job: Job) -> None:
        with replacing(self._workspace.create("jobs") / f"{job.id}.json") as partial:
            partial.write_text(json.dumps(asdict(job)))


@contextmanager
def collected_messages() -> Iterator[list[str]]:
    """Collect the notes and warnings that are logged while a page is made, outside any job."""
    with watched_by(job := Job("")):
        yield job.messages
