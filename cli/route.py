"""polyscreen route"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from polylib.cli.options import column_option, encoding_option, format_option, output_option

if TYPE_CHECKING:
    import pyarrow as pa


@click.command("route")
@click.argument("structures", nargs=-1, metavar="[STRUCTURE]...")
@click.option("--input", "file", metavar="FILE", help="Take the structures from a file.")
@click.option("--monomers", metavar="FILE", help="Your stock, as SMILES or names. Routes from it come first.")
@column_option
@click.option("--monomer-column", metavar="COLUMN", help="The stock's column of monomers, if it has several.")
@encoding_option
@output_option
@format_option
def command(
    structures: tuple[str, ...],
    file: str | None,
    monomers: str | None,
    column: str | None,
    monomer_column: str | None,
    encoding: str | None,
    output: Path | None,
    format: str,
) -> None:
    """Find the monomers and the reaction that make each polymer.

    \b
    polyscreen route Kapton '*OCCOC(=O)c1ccc(cc1)C(*)=O'
    polyscreen route --input shortlist.csv --monomers stock.xlsx --output routes.csv
    """
    from polylib.api.route import route_batches
    from polylib.cli.output import destination

    if bool(structures) == bool(file):
        raise click.UsageError("Give either structures or --input FILE.")
    if file == monomers == "-":
        raise click.UsageError("Only one of --input and --monomers can be standard input.")
    if monomer_column and not monomers:
        raise click.UsageError("--monomer-column needs --monomers FILE.")
    deliver = destination(output, format, [name for name in (file, monomers) if name])
    source = list(structures) if not file else file if file == "-" else Path(file)
    batches = route_batches(source, monomers, column, monomer_column, encoding)
    if structures and format == "table" and not output:  # a terminal has no room for empty columns
        batches = iter([_without_empty_columns(list(batches))])
    deliver(batches)


def _without_empty_columns(batches: list[pa.Table]) -> pa.Table:
    import pyarrow as pa

    table = pa.concat_tables(batches)
    return table.select(
        [name for name in table.column_names if name == "reaction" or table[name].null_count < len(table)]
    )
