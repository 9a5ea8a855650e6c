"""Train a property on measurements, and show how well it predicts those that were held out."""

import json
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Form, Query
from fastapi.responses import HTMLResponse, RedirectResponse

import polylib
from polylib.api.targets import TrainingRequest
from polylib.api.train import Learned, learn
from polylib.api.validation import held_out_table
from polylib.models.kinds import kind_of
from polylib.properties.declaration import PASS_FAIL
from polylib.storage.models import current_cards
from polylib.workbench.files import reading_of
from polylib.workbench.forms import FileFields, lines_of
from polylib.workbench.rendering import ServedJobs, ServedWorkspace, page

router = APIRouter()

_MOST_POINTS, _MOST_LISTED = 1_500, 100


class TrainFields(FileFields):
    target: str = ""
    name: str | None = None
    unit: str | None = None
    like: str | None = None
    source: str | None = None
    reference: str | None = None
    frequency_column: str | None = None
    frequency_unit: str | None = None
    scale: Literal["auto", "linear", "log"] = "auto"
    minimum: float | None = None
    maximum: float | None = None
    keep_all: bool = False
    condition: list[str] = []  # noqa: RUF012 (Pydantic copies it)
    where: str = ""


@router.get("/train")
def train_form(fields: Annotated[TrainFields, Query()], workspace: ServedWorkspace) -> HTMLResponse:
    reading = reading_of(workspace, "measurements", fields)
    properties = [card.name for card in current_cards(workspace.store).values()]
    return page(
        "train.html",
        title=f"Train on {reading['name']}",
        fields=fields,
        reading=reading,
        properties=properties,
    )


@router.post("/train")
def start_training(
    fields: Annotated[TrainFields, Form()], workspace: ServedWorkspace, jobs: ServedJobs
) -> RedirectResponse:
    upload = workspace.upload("measurements", fields.file)
    data = upload.source(fields.sheet)
    options = (
        fields.model_dump(exclude={"file", "sheet"}) | fields.reading | {"where": lines_of(fields.where)}
    )

    def work() -> dict[str, Any]:
        (learned,) = learn(TrainingRequest.of(options | {"data": data}), workspace.store)
        rows = polylib.identify(data, **fields.reading).groupby("polymer_id")["row"].agg(list)
        return {"model": _account(learned, rows.to_dict())}

    title = f"Train {fields.name or fields.target} on {upload.path.name}"
    return RedirectResponse(f"/jobs/{jobs.start(title, fields.address('/train'), work).id}", 303)


def _account(learned: Learned, rows_of: dict[Any, list[int]]) -> dict[str, Any]:
    """What trained.html shows. `rows_of` has the file's rows for each polymer's id."""
    card, labelled, table = learned.card, learned.labelled, held_out_table(learned)
    doubtful = table[table["doubtful"]].head(_MOST_LISTED)
    doubtful = doubtful.assign(
        rows=[list(map(int, rows_of[own])) for own in doubtful["polymer_id"]],
        at=[card.words(point) for point in doubtful["at"]],
    )
    # The table is ordered by surprise, so every nth row is a fair sample.
    points = table[:: len(table) // _MOST_POINTS + 1][["measured", "predicted", "doubtful"]]
    return {
        "name": card.name,
        "unit": card.unit,
        "polymers": card.polymers,
        "accuracy": kind_of(card.declared).in_words(card.accuracy),
        "is_pass_fail": card.kind == PASS_FAIL,
        "logarithmic": bool(card.logarithmic),
        "has_conditions": bool(card.conditions),
        "held_out": len(table),
        "points": points.to_dict("list"),
        "doubtful_count": int(table["doubtful"].sum()),
        "doubtful": json.loads(doubtful.to_json(orient="records", double_precision=15)),
        "dropped_count": len(labelled.dropped),
        "dropped": labelled.dropped[:_MOST_LISTED],
        "conflicts": [vars(conflict) for conflict in labelled.conflicts[:_MOST_LISTED]],
    }
