"""How the science hands independent pieces of work to whoever runs them."""

from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeVar

Result = TypeVar("Result")


class Spread(Protocol):
    """Calls ``function(*shared, *job)`` for each job and returns the results in the jobs' order.

    ``shared`` holds the large arguments that every job needs, which a cluster then sends only once.
    """

    def __call__(
        self, function: Callable[..., Result], jobs: Iterable[tuple[Any, ...]], shared: tuple[Any, ...] = ()
    ) -> list[Result]: ...


def serial(
    function: Callable[..., Result], jobs: Iterable[tuple[Any, ...]], shared: tuple[Any, ...] = ()
) -> list[Result]:
    """Run the jobs one after another in this process."""
    return [function(*shared, *job) for job in jobs]
