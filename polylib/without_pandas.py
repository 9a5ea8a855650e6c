"""Spare a process of our own the import of pandas, which takes as long as all of a small command."""

import sys
from typing import Any


def stop_arrow_importing_pandas() -> None:
    """Arrow imports pandas for its first array, only to see whether it was given a Series.

    If that import fails once, Arrow tries again only when it is asked to convert from or to pandas. So this
    is not for a user's process, in which a Series may turn up anywhere.
    """
    import pyarrow

    sys.meta_path.insert(0, refusal := _Refusal())
    try:
        pyarrow.array([])
    finally:
        sys.meta_path.remove(refusal)


class _Refusal:
    def find_spec(self, name: str, *_: Any) -> None:
        if name == "pandas":
            raise ImportError(name)
