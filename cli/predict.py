"""polyscreen predict"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from polylib.cli.options import (
    at_option,
    column_option,
    encoding_option,
    format_option,
    output_option,
    reaction_option,
    store_option,
)
from polylib.errors import PolyscreenError

if TYPE_CHECKING:
    import pyarrow as pa

    from polylib.storage.store import Store


@click.command("predict")
@click.argument("structures", nargs=-1, metavar="[STRUCTURE]...")
@click.option("--input", "file", metavar="FILE", help="Take the structures from a file.")
@click.option("--property", "properties", multiple=True, metavar="NAME", help="Repeatable.  [default: all]")
@click.option(
    "--frequency",
    "frequencies",
    multiple=True,
    metavar="HZ",
    help="As 1e3 or '1 kHz'. Repeatable.  [default: 100]",
)
@at_option
@click.option("--wide", is_flag=True, help="One row for each structure, with columns for each property.")
@column_option
@encoding_option
@reaction_option
@store_option
@output_option
@format_option
def command(
    structures: tuple[str, ...],
    file: str | None,
    properties: tuple[str, ...],
    frequencies: tuple[str, ...],
    at: dict[str, list[str]],
    wide: bool,
    column: str | None,
    encoding: str | None,
    reaction: tuple[str, ...],
    store: str | None,
    output: Path | None,
    format: str,
) -> None:
    """Predict properties, each with a 95% interval.

    A STRUCTURE is a SMILES with two * ends, in quotes, a name such as Kapton, or a block sequence such as
    CH2-CO-NH-CS.
    Every combination of the settings in --at and --frequency is predicted.
    """
    import pyarrow as pa

    from polylib.api.predict import prediction_batches
    from polylib.cli.output import destination
    from polylib.storage.store import Store

    if bool(structures) == bool(file):
        raise click.UsageError("Give either structures or --input FILE.")
    deliver = destination(output, format, [file], Store(store))
    source = (file if file == "-" else Path(file)) if file else structures
    batches = prediction_batches(source, properties, frequencies, at, wide, column, encoding, reaction, store)
    if file:
        deliver(batches)
        return
    tables = list(batches)
    if all(table["polymer_id"].null_count == len(table) for table in tables):
        raise PolyscreenError(f"{structures[0][:200]!r}: {tables[0]['reason'][0].as_py()}.")
    if format == "table" and not output and all(table["reason"].null_count == len(table) for table in tables):
        whole = pa.concat_tables(tables)
        tables = [whole.drop_columns("reason") if wide else _for_reading(whole, Store(store))]
    deliver(tables)


def _for_reading(predictions: pa.Table, store: Store) -> pa.Table:
    """With each property's unit, and without the columns that are empty or say nothing to a reader."""
    from polylib.storage.models import current_cards

    unit_of = {card.name: card.unit for card in current_cards(store).values()}
    units = [unit_of[name] or None for name in predictions["property"].to_pylist()]
    table = predictions.add_column(predictions.column_names.index("upper") + 1, "unit", [units])
    empty = [name for name in table.column_names if table[name].null_count == len(table)]
    return table.drop_columns(["model_id", *empty])
