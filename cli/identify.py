"""polyscreen identify"""

from pathlib import Path

import click

from polylib.cli.options import (
    column_option,
    encoding_option,
    format_option,
    output_option,
    reaction_option,
    store_option,
)


@click.command("identify")
@click.argument("file")
@column_option
@encoding_option
@reaction_option
@store_option
@output_option
@format_option
def command(
    file: str,
    column: str | None,
    encoding: str | None,
    reaction: tuple[str, ...],
    store: str | None,
    output: Path | None,
    format: str,
) -> None:
    """Give each row of a file its polymer's id, or the reason why it has none."""
    from polylib.api.identify import identity_batches
    from polylib.cli.output import destination
    from polylib.storage.store import Store

    deliver = destination(output, format, [file], Store(store))
    deliver(identity_batches(file if file == "-" else Path(file), column, encoding, reaction))
