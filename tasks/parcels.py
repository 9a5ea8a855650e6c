"""Arguments on their way to a worker."""

from collections.abc import Callable
from typing import Any

import polylib


class Parcel:
    """Hides its contents from Dask and Prefect, which would otherwise walk through every list in them."""

    __slots__ = ("_contents",)

    def __init__(self, contents: Any) -> None:
        self._contents = contents

    def open(self) -> Any:
        return self._contents


def call(version: str, function: Callable[..., Any], shared: tuple[Any, ...], job: Parcel) -> Any:
    if version != polylib.__version__:  # it joined after the workers were checked
        raise polylib.PolyscreenError(
            f"A Dask worker has polyscreen {polylib.__version__}, and this is {version}. "
            "Install the same version on both."
        )
    return function(*shared, *job.open())
