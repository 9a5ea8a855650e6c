"""polyscreen evaluate"""

from typing import Any

import click

from polylib.cli.options import (
    choice,
    column_option,
    encoding_option,
    engine_options,
    format_option,
    reaction_option,
    store_option,
    training_options,
)


@click.command("evaluate")
@click.argument("data")
@training_options()
@column_option
@encoding_option
@reaction_option
@click.option(
    "--folds", type=click.IntRange(min=2), default=5, show_default=True, metavar="K", help="Outer folds."
)
@choice("--split", ("polymer", "point", "cluster", "series", "monomer"), "What is held out together.")
@engine_options
@store_option
@format_option
def command(format: str, **arguments: Any) -> None:
    """Say how good a model of a table would be, by nested cross-validation."""
    import pyarrow as pa

    from polylib.api.train import evaluate
    from polylib.cli.output import emit
    from polylib.storage.writing.cells import json_objects

    table = pa.Table.from_pandas(evaluate(**arguments))
    if format == "json" and len(table) == 1:
        click.echo(json_objects(table)[0])
    elif format == "table":
        measures = table.column_names[table.column_names.index("folds") + 1 :]
        columns = {row["target"]: [row[measure] for measure in measures] for row in table.to_pylist()}
        emit(pa.table({"measure": measures} | columns), format)
    else:
        emit(table, format)
