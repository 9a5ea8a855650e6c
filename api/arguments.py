"""Arguments that several operations take in more than one form."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from polylib.errors import PolyscreenError
from polylib.storage.reading.looks import CHEMISTRY, is_polymer, is_polymer_name

if TYPE_CHECKING:
    from polylib.storage.reading.tables import Source
    from polylib.storage.store import Store

StoreLocation: TypeAlias = "str | Path | Store | None"
Names: TypeAlias = str | Iterable[str]
Structures: TypeAlias = "Source | Iterable[str | None]"
_TABLE_SUFFIX = re.compile(
    r"\.(csv|tsv|txt|dat|smi|jsonl?|ndjson|sdf?|mol|parquet|xls[xmb]?|ods|gz|bz2|xz|zst|zip)(#|$)",
    re.IGNORECASE,
)
_ANY_SUFFIX = re.compile(r"\.[A-Za-z]\w*$|\./")  # unlike the dot of "nylon 6.9", which is no file


def listed(values: Any) -> list[Any]:
    """None, one value or several, as a list. A DataFrame is one value."""
    single = isinstance(values, str | Path | int | float) or hasattr(values, "columns")
    return [] if values is None else [values] if single else list(values)


def whole_number(option: str, value: float, least: int = 0) -> int:
    """A float without a fraction, such as 1e5, is accepted too."""
    if (
        not (isinstance(value, Integral) or (isinstance(value, float) and value.is_integer()))
        or value < least
    ):
        raise PolyscreenError(f"{option} is a whole number of at least {least}, and not {value!r}.")
    return int(value)


def refuse_unused(needed: str, **options: object) -> None:
    """Call when the input lacks what these options apply to, so that none is silently ignored."""
    if given := [name for name, value in options.items() if value]:
        raise PolyscreenError(f"--{given[0].replace('_', '-')} applies only to {needed}.")


def is_table(structures: Structures) -> bool:
    """A DataFrame or a file, as opposed to structures themselves."""
    if isinstance(structures, str):
        return structures == "-" or _is_path(structures)
    return isinstance(structures, Path) or hasattr(structures, "columns")


def _is_path(text: str) -> bool:
    """Both a path and a SMILES may hold stars, dots and slashes. A missing file counts as a path too."""
    if text.count("*") >= 2 and "." not in text and not text.startswith(("/", "~")):
        return False  # this covers nearly every structure, so a long list never touches the disk
    # Unlike pathlib, os.path does not raise for a text that is too long to be a name.
    path = os.path.expanduser(text)  # noqa: PTH111
    if _TABLE_SUFFIX.search(text) or os.path.isfile(path):  # noqa: PTH113
        return True
    if is_polymer(text) or is_polymer_name(text):  # a folder may well be called PS or PMDA
        return False
    if os.path.exists(path) or os.path.isdir(os.path.dirname(path)):  # noqa: PTH110, PTH112, PTH120
        return True
    return bool(_ANY_SUFFIX.search(text)) and "*" not in text and not CHEMISTRY.fullmatch(text)
