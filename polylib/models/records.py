"""Saved fits are typed records. They turn into plain arrays and JSON, so that no model needs pickle."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any, TypeVar, dataclass_transform

import numpy as np

Record = TypeVar("Record")
UNSAVED = {"saved": False}  # the metadata of a field that only training needs; it must have a default
# A model's id is a hash of its layout. So a record that was read from a file is written with the fields that
# it had there, and without any that its class has gained since.
_FIELDS_IN_FILE = "_fields_in_file"
_RECORDS: dict[str, type] = {}


@dataclass_transform(frozen_default=True, eq_default=False)
def record(kind: type[Record]) -> type[Record]:
    """A frozen dataclass of arrays, numbers, lists and other records. A file can name no other type."""
    _RECORDS[kind.__name__] = dataclass(frozen=True, eq=False)(kind)
    return kind


def flatten(value: Any, arrays: dict[str, np.ndarray], path: str = "") -> Any:
    """The value as JSON, in which each array is a name. The arrays go into `arrays` under those names."""
    if isinstance(value, np.ndarray):
        arrays[path] = value
        return {"array": path}
    if isinstance(value, list | tuple):
        return [flatten(entry, arrays, f"{path}.{place}") for place, entry in enumerate(value)]
    if type(value).__name__ in _RECORDS:
        declared = [own.name for own in fields(value) if own.metadata.get("saved", True)]
        saved = getattr(value, _FIELDS_IN_FILE, declared)
        entries = {
            name: flatten(getattr(value, name), arrays, f"{path}.{name}".lstrip(".")) for name in saved
        }
        return {"record": type(value).__name__, "fields": entries}
    return value.item() if isinstance(value, np.generic) else value


def restore(layout: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    """The inverse of `flatten`. The modules that define the records must have been imported."""
    if isinstance(layout, list):
        return [restore(entry, arrays) for entry in layout]
    if not isinstance(layout, dict):
        return layout
    if "array" in layout:
        return arrays[layout["array"]]
    entries = {name: restore(own, arrays) for name, own in layout["fields"].items()}
    restored = _RECORDS[layout["record"]](**entries)
    object.__setattr__(restored, _FIELDS_IN_FILE, list(entries))
    return restored
