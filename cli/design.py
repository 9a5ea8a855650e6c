"""polyscreen design"""

from pathlib import Path
from typing import Any

import click

from polylib.cli.options import (
    encoding_option,
    engine_options,
    format_option,
    output_option,
    recipe_option,
    store_option,
    top_option,
)


@click.command("design")
@click.option("--monomers", metavar="FILE", help="A stock list of SMILES or names.  [default: the catalogue]")
@click.option(
    "--from",
    "leads",
    multiple=True,
    metavar="STRUCTURE",
    help="Propose analogues of this polymer, with --comonomers 1 and --budget 5000 by default. Repeatable.",
)
@recipe_option
@click.option(
    "--comonomers",
    type=click.IntRange(min=0),
    metavar="N",
    help="Also search the random copolymers with up to N further monomers.",
)
@click.option(
    "--budget",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most distinct polymers to predict.  [default: 50000]",
)
@click.option(
    "--seed", type=click.IntRange(min=0), default=0, metavar="N", help="Of the search.  [default: 0]"
)
@click.option("--step", type=int, default=10, metavar="PERCENT", help="Of mole fractions.  [default: 10]")
@click.option(
    "--reaction", multiple=True, metavar="NAME", help="Use only these, such as polyimide. Repeatable."
)
@top_option
@click.option("--column", help="The file's column of monomers, where it has several.")
@encoding_option
@engine_options
@store_option
@output_option
@format_option
def command(
    recipe: str,
    top: int | None,
    workers: int | None,
    scheduler: str | None,
    store: str | None,
    output: Path | None,
    format: str,
    leads: tuple[str, ...],
    **arguments: Any,
) -> None:
    """Search the polymers that some monomers make, without predicting them all.

    \b
    polyscreen design --recipe hot-capacitor --comonomers 1
    polyscreen design --monomers stock.xlsx --recipe film.toml --comonomers 2 --budget 100000
    polyscreen design --from Kapton --recipe hot-capacitor
    """
    from polylib.api.design import designing
    from polylib.api.design_options import DesignOptions
    from polylib.cli.output import destination
    from polylib.cli.run_summary import print_run
    from polylib.cli.shortlist import wrapped
    from polylib.storage.store import Store

    options = DesignOptions(leads=leads or None, **arguments)
    deliver = destination(output, format, [arguments["monomers"]], Store(store))
    with designing(options, recipe, Store(store), workers, scheduler) as result:
        print_run(result, top, format, output, deliver, store)
        if search := result.run.search:
            click.echo(
                f"\n{wrapped(search.in_words(result.run.recipe.rank), hanging='')}", err=format != "table"
            )
