"""The views that come from manifests, cards and the catalogue, and not from Parquet files."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from polylib.catalogue.tables import rows_of
from polylib.storage.models import builtin_cards, current_cards, stored_cards
from polylib.storage.runs import Run
from polylib.storage.sql.database import text
from polylib.storage.store import Store

_RUNS = {
    "run_id": "TEXT", "started": "TIMESTAMP", "recipe": "TEXT", "files": "TEXT[]", "rows": "BIGINT",
    "rejected": "BIGINT", "polymers": "BIGINT", "eligible": "BIGINT", "nominated": "BIGINT",
    "seconds": "DOUBLE", "models": "JSON", "manifest": "JSON",
}  # fmt: skip
_MODELS = {
    "name": "TEXT", "model_id": "TEXT", "current": "BOOLEAN", "builtin": "BOOLEAN", "unit": "TEXT",
    "features": "TEXT", "estimator": "TEXT", "polymers": "BIGINT", "r2": "DOUBLE", "rmse": "DOUBLE",
    "mae": "DOUBLE", "coverage": "DOUBLE", "log_r2": "DOUBLE", "log_rmse": "DOUBLE", "auc": "DOUBLE",
    "brier": "DOUBLE", "kind": "TEXT", "conditions": "TEXT[]", "sources": "TEXT[]", "lender": "TEXT",
    "data": "TEXT", "credit": "TEXT", "terms": "TEXT", "card": "JSON",
}  # fmt: skip


def runs_query(runs: Iterable[Run]) -> str:
    return rows_query(_RUNS, map(_run_row, runs))


def models_query(store: Store) -> str:
    return rows_query(_MODELS, _model_rows(store))


def catalogue_query(table: Path) -> str:
    rows = rows_of(table)
    return rows_query(
        dict.fromkeys(rows[0], "TEXT"), ({key: cell or None for key, cell in row.items()} for row in rows)
    )


def rows_query(columns: dict[str, str], rows: Iterable[dict[str, Any]] = ()) -> str:
    """A query that gives these rows. `columns` has the SQL type of each column."""
    content = json.dumps([{column: row.get(column) for column in columns} for row in rows])
    return f"SELECT row.* FROM unnest(from_json({text(content)}, {text(json.dumps([columns]))})) AS rows(row)"


def _run_row(run: Run) -> dict[str, Any]:
    manifest = asdict(run)
    del manifest["candidates"]
    for file in manifest["files"]:
        del file["chunks"]
    summary = {"recipe": run.recipe.name, "files": [file.name for file in run.files], "manifest": manifest}
    return manifest | run.counts | summary | {"seconds": round(sum(run.seconds.values()), 2)}


def _model_rows(store: Store) -> list[dict[str, Any]]:
    builtin = {card.model_id: card for card in builtin_cards().values()}
    current = {card.model_id for card in current_cards(store).values()}
    stored = {card.model_id: card for card in stored_cards(store)} if store.check_format() else {}
    return [
        {
            **asdict(card),
            **card.accuracy,
            "conditions": [condition.name for condition in card.conditions],
            "lender": card.lender and card.lender["name"],
            "current": key in current,
            "builtin": key in builtin,
            "card": asdict(card),
        }
        for key, card in (builtin | stored).items()
    ]
