"""Say where in a recipe a mistake is."""

from collections.abc import Iterator
from contextlib import contextmanager

from polylib.errors import PolyscreenError


@contextmanager
def errors_of(place: str) -> Iterator[None]:
    """Put the place in front of the message of any error within."""
    try:
        yield
    except PolyscreenError as error:
        raise PolyscreenError(f"{place}: {error}") from error
