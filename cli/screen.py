"""polyscreen screen"""

from pathlib import Path

import click

from polylib.cli.options import (
    column_option,
    encoding_option,
    engine_options,
    format_option,
    output_option,
    reaction_option,
    recipe_option,
    store_option,
    top_option,
)


@click.command("screen")
@click.argument("pools", nargs=-1, metavar="[POOL]...", type=click.Path(allow_dash=True))
@click.option(
    "--library",
    type=click.Choice(["blocks", "monomers"]),
    help="In place of a POOL: chains of the standard blocks, or polymers of the catalogue's monomers.",
)
@recipe_option
@top_option
@column_option
@encoding_option
@reaction_option
@engine_options
@store_option
@output_option
@format_option
def command(
    pools: tuple[str, ...],
    library: str | None,
    recipe: str,
    top: int | None,
    column: str | None,
    encoding: str | None,
    reaction: tuple[str, ...],
    workers: int | None,
    scheduler: str | None,
    store: str | None,
    output: Path | None,
    format: str,
) -> None:
    """Screen files of repeat units and print the shortlist.

    With no POOL, it screens every chain of four to six of the seven standard blocks.
    """
    from polylib.api.screen import screening
    from polylib.cli.output import destination
    from polylib.storage.store import Store

    deliver = destination(output, format, pools, Store(store))
    files = [pool if pool == "-" else Path(pool) for pool in pools]
    with screening(
        files or None, recipe, library, column, encoding, reaction, store, workers, scheduler
    ) as result:
        from polylib.cli.run_summary import print_run

        print_run(result, top, format, output, deliver, store)
