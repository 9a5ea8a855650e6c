"""Drop in a file, and see how it is read."""

import io
import re
from typing import Annotated, Any

from fastapi import APIRouter, Form, UploadFile
from fastapi.responses import HTMLResponse, RedirectResponse

from polylib.api.preview import preview_monomers, preview_polymers, sheets_of
from polylib.errors import PolyscreenError
from polylib.libraries.reactions import ALL_REACTIONS
from polylib.workbench.background import collected_messages
from polylib.workbench.forms import FileFields
from polylib.workbench.guards import MOST_UPLOADED_BYTES, UPLOAD_PATH
from polylib.workbench.rendering import ServedWorkspace, page
from polylib.workbench.workspace import FileKind, Workspace

router = APIRouter()

_FORMS = {"pool": "/screen", "stock": "/design", "measurements": "/train"}
_TITLES = {"pool": "Screen a pool", "stock": "Design from monomers", "measurements": "Train on measurements"}


@router.get("/files/{kind}")
def choose_file(kind: FileKind, workspace: ServedWorkspace) -> HTMLResponse:
    return page(
        "files.html",
        title=_TITLES[kind],
        kind=kind,
        next_form=_FORMS[kind],
        uploads=workspace.uploads(kind),
        most_bytes=MOST_UPLOADED_BYTES,
    )


@router.post(UPLOAD_PATH)
def drop_file(
    kind: Annotated[FileKind, Form()],
    workspace: ServedWorkspace,
    file: UploadFile | None = None,
    text: Annotated[str, Form()] = "",
) -> RedirectResponse:
    """Pasted text becomes a file too, so that no line of it can be taken for a file's name."""
    if file and file.filename:
        upload = workspace.keep(kind, file.filename, file.file)
    elif text.strip():
        upload = workspace.keep(kind, "pasted.txt", io.BytesIO(text.encode()))
    else:
        raise PolyscreenError("Choose a file, or paste some rows.")
    return RedirectResponse(f"{_FORMS[kind]}?file={upload.id}", 303)


def reading_of(workspace: Workspace, kind: FileKind, fields: FileFields) -> dict[str, Any]:
    """What reading.html shows: a preview, or else the reader's question and the answers that it allows."""
    upload, preview, problem = workspace.upload(kind, fields.file), None, ""
    read = preview_monomers if kind == "stock" else preview_polymers
    with collected_messages() as notes:
        try:
            preview = read(upload.source(fields.sheet), **fields.reading)
        except PolyscreenError as error:
            problem = workspace.without_folders(str(error))
    return {
        "name": upload.path.name,
        "preview": preview,
        "problem": problem,
        "notes": [workspace.without_folders(note) for note in notes],
        # Where the reader cannot tell which column is meant, it quotes those that could be.
        "columns": preview.columns if preview else list(dict.fromkeys(re.findall(r"'([^'#]+)'", problem))),
        "sheets": sheets_of(upload.source()) if fields.sheet or problem else [],
        "reactions": list(ALL_REACTIONS),
    }
