"""Query the store, within bounds."""

from typing import Any

import pyarrow as pa
from fastapi import APIRouter
from fastapi.responses import HTMLResponse, Response

from polylib.errors import PolyscreenError
from polylib.storage.catalog import Catalog
from polylib.storage.sql.queries import confined_query
from polylib.storage.sql.views import view_definitions
from polylib.storage.writing.cells import is_number
from polylib.storage.writing.exports import csv_text
from polylib.workbench.rendering import ServedStore, page

router = APIRouter()

MOST_SECONDS, SHOWN_ROWS, EXPORTED_ROWS = 20, 500, 100_000
_MOST_CELLS, _LONGEST_CELL = 50_000, 500


@router.get("/sql")
def sql_page(store: ServedStore, query: str = "", run: str = "") -> HTMLResponse:
    result, problem = None, ""
    if query.strip():
        try:
            result = _shown(confined_query(store, query, run or None, SHOWN_ROWS + 1, MOST_SECONDS))
        except (PolyscreenError, OSError) as error:
            problem = str(error)
    return page(
        "sql.html",
        400 if problem else 200,
        title="SQL",
        query=query,
        run=run,
        runs=Catalog.load(store).runs[::-1],
        views=[view for view in view_definitions(store) if not view.startswith("history.")],
        result=result,
        problem=problem,
        most_exported=EXPORTED_ROWS,
    )


@router.get("/sql.csv")
def sql_export(store: ServedStore, query: str, run: str = "") -> Response:
    table = confined_query(store, query, run or None, EXPORTED_ROWS + 1, MOST_SECONDS)
    if len(table) > EXPORTED_ROWS:
        raise PolyscreenError(
            f"The result has more than {EXPORTED_ROWS:,} rows. Add a LIMIT, or use `polyscreen sql --output`."
        )
    attachment = {"Content-Disposition": 'attachment; filename="query.csv"'}
    return Response(
        "".join(csv_text([table], for_spreadsheets=True)), headers=attachment, media_type="text/csv"
    )


def _shown(table: pa.Table) -> dict[str, Any]:
    most = min(SHOWN_ROWS, _MOST_CELLS // table.num_columns)
    columns = [list(map(_text, column.to_pylist())) for column in table[:most].columns]
    return {
        "columns": [(field.name, is_number(field.type)) for field in table.schema],
        "rows": list(zip(*columns, strict=True)),
        "is_cut": len(table) > most,
    }


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    text = "" if value is None else f"{value:.6g}" if isinstance(value, float) else str(value)
    return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"
