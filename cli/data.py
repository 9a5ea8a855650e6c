"""polyscreen data"""

import click

from polylib.cli.options import format_option


@click.command("data")
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--fetch", is_flag=True, help="Download the named sets, or all of them (8 MB).")
@format_option
def command(names: tuple[str, ...], fetch: bool, format: str) -> None:
    """List the public data sets, or download them."""
    from polylib.api.data import dataset_table
    from polylib.cli.output import emit
    from polylib.storage.public import datasets

    table = dataset_table(names)
    if fetch:
        for name in table["name"].to_pylist():
            click.echo(f"{name}: {datasets.fetch(name)}", err=True)
        table = dataset_table(names)
    if format != "table":
        emit(table, format)
        return
    for row in table.to_pylist():  # credits and terms are too long for columns
        place = row["path"] or f"not here; run polyscreen data --fetch {row['name']}"
        click.echo(f"{row['name']}: {row['content']}")
        click.echo(f"  credit: {row['credit']}\n  terms:  {row['terms']}\n  file:   {place}")
