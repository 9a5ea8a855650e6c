"""polyscreen train"""

from typing import TYPE_CHECKING, Any

import click

from polylib.cli.options import (
    column_option,
    encoding_option,
    engine_options,
    format_option,
    name_option,
    reaction_option,
    store_option,
    training_options,
)

if TYPE_CHECKING:
    import pandas

_SHOWN = (
    "name", "model_id", "unit", "polymers", "r2", "rmse", "mae", "coverage", "log_r2", "log_rmse", "auc",
    "brier",
)  # fmt: skip


@click.command("train")
@click.argument("data")
@name_option
@training_options()
@column_option
@encoding_option
@reaction_option
@click.option("--members", type=int, default=32, show_default=True, help="Of the bootstrap ensemble.")
@engine_options
@store_option
@format_option
def command(format: str, **arguments: Any) -> None:
    """Make a property from a table of measurements, for `predict` and for recipes."""
    from polylib.api.train import train

    emit_accuracy(train(**arguments), format)


def emit_accuracy(models: "pandas.DataFrame", format: str) -> None:
    import pyarrow as pa

    from polylib.cli.output import emit

    shown = [column for column in models if format != "table" or column in _SHOWN]
    emit(pa.Table.from_pandas(models[shown]), format)
