"""How functions become Prefect tasks and flows, keeping their types and keeping users' data to themselves."""

import logging
from collections.abc import Callable
from functools import wraps
from inspect import signature
from typing import Any, ParamSpec, Protocol, TypeVar

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.logging.handlers import APILogHandler
from prefect.states import State
from prefect.utilities.annotations import opaque

from polylib.storage.faults import may_pass
from polylib.tasks.engine.watching import stop_if_cancelled

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Decorator(Protocol):
    def __call__(self, function: Callable[Arguments, Result]) -> Callable[Arguments, Result]: ...


RETRY_DELAYS = [1.0, 5.0, 20.0]  # seconds before each further attempt

_log = logging.getLogger(__name__)

# The log in Prefect's UI, for counts and names. The `polylib` logger quotes users' cells, so it stays here.
run_log = logging.getLogger("polyscreen.runs")
run_log.setLevel(logging.INFO)
run_log.addHandler(APILogHandler())
run_log.propagate = False


def stage(run_name: str) -> Decorator:
    """Make a function a Prefect task, which is tried again after a passing fault of the store.

    `run_name` may hold arguments in braces. A stage must leave its arguments as they are, since the next
    attempt gets the same ones. The store is the cache, so Prefect neither hashes them nor keeps the result.
    """

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        prefect_task: Any = task(
            task_run_name=run_name,
            cache_policy=NO_CACHE,
            persist_result=False,
            retries=len(RETRY_DELAYS),
            retry_delay_seconds=RETRY_DELAYS,
            retry_condition_fn=_should_retry,
        )(function)

        @wraps(function)
        def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            stop_if_cancelled()
            # Prefect draws an edge from the stage that returned an opaque argument, but does not look inside.
            arguments = signature(function).bind(*args, **kwargs).arguments
            return prefect_task(**{name: opaque(value) for name, value in arguments.items()})

        return run

    return decorate


def private_flow(name: str, run_name: Callable[..., str]) -> Decorator:
    """Make a function a Prefect flow whose arguments Prefect never sees. It would send them to its server.

    `run_name` is called with the same arguments.
    """

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        @wraps(function)
        def run(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            @flow(
                name=name,
                flow_run_name=lambda: run_name(*args, **kwargs),
                description=function.__doc__,
                persist_result=False,
                validate_parameters=False,
            )
            def without_parameters() -> Any:
                return function(*args, **kwargs)

            return without_parameters()

        return run

    return decorate


def _should_retry(failed_task: Any, task_run: Any, state: State) -> bool:
    error = state.data
    if not (isinstance(error, Exception) and may_pass(error)):
        return False
    for log in (_log, run_log):
        log.warning("Trying the stage %s again after a fault: %s", task_run.name, error)
    return True
