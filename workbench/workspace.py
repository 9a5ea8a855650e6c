"""What the workbench keeps beside a store's results: dropped files, saved recipes, and the records of jobs.

Only this module turns a name from the browser into a path.
"""

import hashlib
import re
import shutil
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import IO, Any, Literal

import platformdirs
import tomli_w

from polylib.errors import PolyscreenError
from polylib.screening.recipe import BUILTIN_RECIPES
from polylib.storage.store import DIGEST_LENGTH, Store, digest
from polylib.storage.writing.outputs import replacing

FileKind = Literal["pool", "stock", "measurements"]

_UPLOAD_ID = re.compile(rf"[0-9a-f]{{{DIGEST_LENGTH}}}")
_RECIPE_NAME = re.compile(r"\w[\w +.-]{0,49}")
_LONGEST_NAME = 50  # characters, each of up to four bytes


@dataclass(frozen=True)
class Upload:
    id: str
    path: Path

    @property
    def dropped(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime)

    def source(self, sheet: str = "") -> str:
        """The path, with the sheet after a ``#``, as the Python functions take it."""
        if "/" in sheet or "\0" in sheet:
            raise PolyscreenError(f"{self.path.name} has no sheet {sheet!r}.")
        return f"{self.path}#{sheet}" if sheet else str(self.path)


class Workspace:
    """The folder `workbench` in the store or, for a store behind a URL, one in the user's data folder."""

    def __init__(self, store: Store) -> None:
        self.store = store
        elsewhere = platformdirs.user_data_path("polyscreen") / digest(store.url)
        self.folder = (Path(store.url) if store.is_local else elsewhere) / "workbench"

    def create(self, name: str) -> Path:
        """One of its folders, ready to be written to."""
        self.store.create()
        (self.folder / name).mkdir(parents=True, exist_ok=True)
        return self.folder / name

    def keep(self, kind: FileKind, name: str, content: IO[bytes]) -> Upload:
        """Each file has a folder named by its content, so that none replaces another of the same name."""
        last_part = re.split(r"[/\\]", name)[-1]
        name = re.sub(r"[^\w .,()+-]", "_", last_part)[-_LONGEST_NAME:].strip(". ") or "table"
        upload_id = digest(name, hashlib.file_digest(content, "sha256").hexdigest())  # type: ignore[call-overload]
        path = self.create(f"{kind}/{upload_id}") / name
        content.seek(0)
        with replacing(path) as partial, partial.open("wb") as copy:
            shutil.copyfileobj(content, copy)
        return Upload(upload_id, path)

    def uploads(self, kind: FileKind) -> list[Upload]:
        """The latest first."""
        paths = [
            path for path in self.folder.glob(f"{kind}/*/[!.]*") if _UPLOAD_ID.fullmatch(path.parent.name)
        ]
        found = [Upload(path.parent.name, path) for path in paths]
        return sorted(found, key=lambda upload: upload.dropped, reverse=True)

    def upload(self, kind: FileKind, upload_id: str) -> Upload:
        for upload in self.uploads(kind):
            if upload.id == upload_id:
                return upload
        raise PolyscreenError("The workbench does not have that file. Drop it in again.")

    def without_folders(self, text: str) -> str:
        """The message without the workspace's folders, so that each file has the name that its user knows."""
        return re.sub(rf"{re.escape(str(self.folder))}/(recipes|\w+/{_UPLOAD_ID.pattern})/", "", text)

    def recipes(self) -> dict[str, Path]:
        """The built-in ones, and then those that were saved here."""
        return BUILTIN_RECIPES | {path.stem: path for path in sorted(self.folder.glob("recipes/[!.]*.toml"))}

    def recipe(self, name: str) -> Path:
        if path := self.recipes().get(name):
            return path
        raise PolyscreenError(f"There is no recipe {name!r}. The recipes are {', '.join(self.recipes())}.")

    def recipe_document(self, name: str) -> dict[str, Any]:
        return read_toml(self.recipe(name).read_text("utf-8-sig", "replace"), name)

    def save_recipe(self, name: str, document: Mapping[str, Any], replace: bool) -> None:
        if not _RECIPE_NAME.fullmatch(name):
            raise PolyscreenError("Give the recipe a name of up to 50 letters, digits, spaces and hyphens.")
        if name in BUILTIN_RECIPES or (not replace and name.lower() in map(str.lower, self.recipes())):
            raise PolyscreenError(f"There is a recipe named {name} already. Give this one another name.")
        with replacing(self.create("recipes") / f"{name}.toml") as partial:
            partial.write_text(tomli_w.dumps(document), "utf-8")


def read_toml(text: str, subject: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise PolyscreenError(f"{subject} is not valid TOML: {error}.") from error
