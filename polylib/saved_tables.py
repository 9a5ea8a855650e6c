"""Look-up tables that RDKit derives from the catalogue. Each would cost every process a part of a second."""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from uuid import uuid4

import platformdirs

from polylib.editions import screening_edition

Entry = TypeVar("Entry")


def saved_table(name: str, derive: Callable[[], dict[str, Entry]]) -> dict[str, Entry]:
    """From the user's cache folder, if this very code saved it there. Its entries must suit JSON."""
    path = platformdirs.user_cache_path("polyscreen") / "catalogue" / f"{name}.json"
    with suppress(OSError, ValueError, KeyError):
        return json.loads(path.read_bytes())[screening_edition()]
    table, partial = derive(), path.with_name(f"{uuid4().hex}.partial")
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.write_text(json.dumps({screening_edition(): table}))
        partial.replace(path)
    return table
