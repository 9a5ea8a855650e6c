"""polyscreen route"""

from pathlib import Path

import click

from polylib.cli.options import column_option, encoding_option, format_option, output_option, reaction_option
from polylib.errors import PolyscreenError


@click.command("route")
@click.argument("structures", nargs=-1, metavar="[STRUCTURE]...")
@click.option("--input", "file", metavar="FILE", help="Take the structures from a file.")
@click.option("--monomers", metavar="FILE", help="Your stock, as SMILES or names. Routes from it come first.")
@column_option
@click.option("--monomer-column", metavar="COLUMN", help="The stock's column of monomers, if it has several.")
@encoding_option
@reaction_option
@output_option
@format_option
def command(
    structures: tuple[str, ...],
    file: str | None,
    monomers: str | None,
    column: str | None,
    monomer_column: str | None,
    encoding: str | None,
    reaction: tuple[str, ...],
    output: Path | None,
    format: str,
) -> None:
    """Find the monomers and the reaction that make each polymer.

    \b
    polyscreen route Kapton '*OCCOC(=O)c1ccc(cc1)C(*)=O'
    polyscreen route --input shortlist.csv --monomers stock.xlsx --output routes.csv
    """
    import pyarrow as pa

    from polylib.api.route import route_batches
    from polylib.cli.output import destination

    if bool(structures) == bool(file):
        raise click.UsageError("Give either structures or --input FILE.")
    if file == monomers == "-":
        raise click.UsageError("Only one of --input and --monomers can be standard input.")
    deliver = destination(output, format, [file, monomers])
    source = list(structures) if not file else file if file == "-" else Path(file)
    batches = route_batches(source, monomers, column, monomer_column, encoding, reaction)
    if file:
        deliver(batches)
        return
    table = pa.concat_tables(batches)
    if table["polymer_id"].null_count == len(table):
        raise PolyscreenError(f"{structures[0][:200]!r}: {table['reason'][0].as_py()}.")
    if format == "table" and not output:  # a terminal has no room for empty columns
        empty = [name for name in table.column_names if table[name].null_count == len(table)]
        table = table.drop_columns([name for name in empty if name != "reaction"])
    deliver([table])
