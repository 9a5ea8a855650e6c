"""polyscreen identify"""

from pathlib import Path

import click

from polylib.cli.options import column_option, format_option, store_option


@click.command("identify")
@click.argument("file")
@column_option
@store_option
@format_option
def command(file: str, column: str | None, store: str | None, format: str) -> None:
    """Give each row of a file its polymer's id, or the reason why it has none."""
    from polylib.api.identify import identity_batches
    from polylib.cli.output import emit

    emit(identity_batches(file if file == "-" else Path(file), column), format)
