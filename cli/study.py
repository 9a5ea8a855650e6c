"""polyscreen study"""

from typing import Any

import click

from polylib.cli.options import (
    column_option,
    declaration_options,
    encoding_option,
    engine_options,
    format_option,
    reaction_option,
    selection_options,
    store_option,
)


@click.command("study")
@click.argument("data", metavar="four-block|frequency|DATA")
@click.option(
    "--target", metavar="COLUMN", help="The column of DATA to study, or a property of a long table."
)
@click.option(
    "--part", multiple=True, metavar="COLUMN", help="One of the columns that add up to it. Repeatable."
)
@column_option
@encoding_option
@reaction_option
@selection_options
@declaration_options
@click.option(
    "--pool", metavar="FILE", help="With frequencies: polymers to compare with.  [default: SMiPoly's]"
)
@click.option("--only", multiple=True, metavar="ANALYSIS", help="Run this analysis alone. Repeatable.")
@click.option("--quick", is_flag=True, help="Few folds, repeats and trees: a trial run, not a result.")
@click.option(
    "--seed",
    type=click.IntRange(0, 2**31),
    default=42,
    show_default=True,
    metavar="N",
    help="For folds and models.",
)
@click.option("--name", help="The study's name in the store and in SQL.  [default: from DATA and the target]")
@engine_options
@store_option
@format_option
def command(format: str, **arguments: Any) -> None:
    """Run a paper's analyses on its data or on yours, and write one HTML page.

    The analyses are accuracy, significance, learning-curves, residuals, decomposition (with --part), shap,
    ablation and uncertainty; four-block adds screen, cross-check and named.

    For frequency, and for DATA whose target changes with frequency, they are data, accuracy,
    learning-curves, held-out, ranges, effects and space.

    Prints the results' SQL views.
    """
    import pyarrow as pa

    from polylib.api.study import study
    from polylib.cli.output import emit

    result = study(**arguments)
    views = [
        {"view": f"study.{result.name}_{name}", "rows": len(table)} for name, table in result.tables.items()
    ]
    emit(pa.Table.from_pylist(views), format)
    click.echo(f"The page is {result.page}", err=True)
