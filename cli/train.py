"""polyscreen train"""

from typing import Any

import click

from polylib.cli.options import (
    engine_options,
    format_option,
    label_options,
    model_options,
    naming_options,
    store_option,
)


@click.command("train")
@click.argument("data")
@label_options
@naming_options
@model_options
@click.option("--members", type=int, default=32, show_default=True, help="Of the bootstrap ensemble.")
@engine_options
@store_option
@format_option
def command(format: str, **arguments: Any) -> None:
    """Make a property from a table of measurements, for `predict` and for recipes."""
    import pyarrow as pa

    from polylib.api.train import train
    from polylib.cli.output import emit

    table = pa.Table.from_pandas(train(**arguments))
    if format == "table":
        table = table.select(["name", "model_id", "unit", "polymers", "r2", "rmse", "mae", "coverage"])
    emit(table, format)
