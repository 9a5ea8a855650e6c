"""Arguments on their way to a worker."""

from collections.abc import Callable
from typing import Any


class Parcel:
    """Hides its contents from Dask and Prefect, which would otherwise walk through every list in them."""

    __slots__ = ("_contents",)

    def __init__(self, contents: Any) -> None:
        self._contents = contents

    def open(self) -> Any:
        return self._contents


def call(function: Callable[..., Any], shared: tuple[Any, ...], job: Parcel) -> Any:
    return function(*shared, *job.open())
