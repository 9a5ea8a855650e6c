"""polyscreen suggest"""

from pathlib import Path

import click

from polylib.cli.options import format_option, output_option, run_option, store_option


@click.command("suggest")
@click.option("--size", type=int, default=10, show_default=True, metavar="N", help="Polymers in the batch.")
@click.option("--max-sa", type=float, metavar="SCORE", help="Leave out what is harder to make than this.")
@run_option
@store_option
@output_option
@format_option
def command(
    size: int, max_sa: float | None, run: str | None, store: str | None, output: Path | None, format: str
) -> None:
    """Pick a varied batch of a run's candidates to compute or make next.

    `gain` is how far a candidate is expected to beat the last of the top N, counting nothing where it misses
    a bound. `sa_score` runs from 1 (easy to make) to 10.
    """
    from polylib.api.suggest import suggestions
    from polylib.cli.output import destination
    from polylib.cli.shortlist import candidates_text
    from polylib.storage.catalog import Catalog
    from polylib.storage.runs import find_run
    from polylib.storage.store import Store

    opened = Store(store)
    deliver = destination(output, format, store=opened)
    shown = find_run(opened, Catalog.load(opened), run)
    table = suggestions(opened, shown, size, max_sa)
    if format == "table" and not output:
        click.echo(candidates_text(table, shown.recipe, ["pick", "gain", "sa_score"], ["probability"]))
    else:
        deliver([table])
