"""polyscreen models"""

import json
from pathlib import Path
from typing import Any

import click

from polylib.cli.options import engine_options, format_option, store_option
from polylib.cli.train import emit_accuracy
from polylib.errors import PolyscreenError
from polylib.storage.store import Store

# A card opens with what a reader asks first. Its other entries follow in their own order.
_FIRST = (
    "target", "unit", "note", "sources", "parts", "conditions", "lender", "polymers", "labels", "r2", "rmse",
    "mae", "log_r2", "log_rmse", "auc", "brier", "coverage",
)  # fmt: skip
# These are listed only if some model has them.
_OCCASIONAL = ("log_r2", "log_rmse", "auc", "brier", "conditions", "sources", "lender")


@click.command("models")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option(
    "--refit",
    type=click.Path(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Fit the built-in models again, into this folder.",
)
@click.option(
    "--export",
    type=(str, click.Path(dir_okay=False, path_type=Path)),
    metavar="NAME FILE",
    help="Write a model in a form that does not determine its labels, for others to import.",
)
@click.option(
    "--import",
    "imported",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Add an exported model to the store.",
)
@engine_options
@store_option
@format_option
def command(
    names: tuple[str, ...],
    refit: Path | None,
    export: tuple[str, Path] | None,
    imported: Path | None,
    workers: int | None,
    scheduler: str | None,
    store: str | None,
    format: str,
) -> None:
    """List the models, or show the whole card of each NAME or model id."""
    if sum(map(bool, (refit or names, export, imported))) > 1:
        raise click.UsageError("--export and --import go with no other option, and with no further NAME.")
    if export:
        from polylib.api.sharing import export_model

        emit_accuracy(export_model(*export, store=store, workers=workers, scheduler=scheduler), format)
    elif imported:
        from polylib.api.sharing import import_model

        emit_accuracy(import_model(imported, store=store), format)
    elif refit:
        from polylib.api.builtin import refit_builtin

        click.echo("\n".join(map(str, refit_builtin(names, refit, workers, scheduler))))
    elif names:
        _print_cards(Store(store), names, format)
    else:
        _print_list(Store(store), format)


def _print_list(store: Store, format: str) -> None:
    from polylib.api.sql import MODELS
    from polylib.cli.output import emit
    from polylib.storage.sql.queries import query

    table = query(store, MODELS)
    if format != "table":
        emit(table, format)
        return
    unused = [name for name in _OCCASIONAL if not any(table[name].to_pylist())]
    unused += ["current"] * all(table["current"].to_pylist())
    table = table.drop_columns(["credit", "terms", "kind", "data", *unused])
    if "sources" in table.column_names:
        references = [own[0] if own else None for own in table["sources"].to_pylist()]
        table = table.drop_columns("sources").append_column("stands_for", [references])
    emit(table, format)
    click.echo("\n`polyscreen models NAME` shows a whole card, with its data's credit and terms.", err=True)


def _print_cards(store: Store, names: tuple[str, ...], format: str) -> None:
    import pyarrow as pa

    from polylib.cli.output import emit
    from polylib.storage.sql.queries import query

    rows = query(store, "SELECT name, model_id, current, card FROM models").to_pylist()
    known = {row["name"].lower(): row for row in rows if row["current"]}
    known |= {row["model_id"]: row for row in rows}
    if unknown := [name for name in names if name.lower() not in known]:
        raise PolyscreenError(f"There is no model {unknown[0]!r}. `polyscreen models` lists them.")
    cards = [json.loads(known[name.lower()]["card"]) for name in names]
    if format == "json":
        click.echo(json.dumps(cards, indent=1))
    else:
        emit(pa.Table.from_pylist([row for card in cards for row in _entries(card)]), format)


def _entries(card: dict[str, Any]) -> list[dict[str, str]]:
    """A card as rows, with sentences in place of its nested records."""
    from polylib.explaining.cards import declaration_in_words
    from polylib.models.card import Card

    entries = card | card["accuracy"] | declaration_in_words(Card.from_dict(card))
    entries["anchor"] = (card["anchor"] or {}).get("credit")
    entries = {key: entries.get(key) for key in (*_FIRST, *card["accuracy"], *entries)}
    return [
        {"model": card["name"], "entry": key, "value": str(value)}
        for key, value in entries.items()
        if key not in ("name", "accuracy") and value not in (None, "", {}, [])
    ]
