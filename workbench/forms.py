"""What the forms that start a job have in common."""

from typing import Any
from urllib.parse import urlencode

from pydantic import BaseModel, model_validator


class Fields(BaseModel):
    """A form's fields. The same go into its address, so that a reload or a link brings it back filled in."""

    @model_validator(mode="before")
    @classmethod
    def _blank_is_default(cls, fields: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in fields.items() if value != ""}

    def address(self, path: str) -> str:
        return f"{path}?{urlencode(self.model_dump(exclude_defaults=True), doseq=True)}"


class FileFields(Fields):
    """A dropped file, and the answers to what its reader may ask."""

    file: str = ""
    sheet: str = ""
    column: str | None = None
    encoding: str | None = None
    reaction: str | None = None

    @property
    def reading(self) -> dict[str, Any]:
        """The reader's options, as keyword arguments of the Python functions."""
        return {"column": self.column, "encoding": self.encoding, "reaction": self.reaction or ()}


def lines_of(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]
