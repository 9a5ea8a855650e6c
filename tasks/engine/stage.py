"""How a function becomes a Prefect task."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from prefect import task
from prefect.cache_policies import NO_CACHE

Function = TypeVar("Function", bound=Callable[..., Any])


def stage(function: Function) -> Function:
    """The store is the cache and the record, so Prefect neither hashes the arguments nor keeps the result."""
    return cast(Function, task(cache_policy=NO_CACHE, persist_result=False)(function))
