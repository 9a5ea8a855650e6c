"""polyscreen report"""

from pathlib import Path

import click

from polylib.cli.options import file_option, run_option, store_option


@click.command("report")
@run_option
@file_option("The page.  [default: report-RUN.html]")
@store_option
def command(run: str | None, output: Path | None, store: str | None) -> None:
    """Write a run as one HTML page that works offline, and print the page's path."""
    from polylib.api.report import report

    click.echo(report(output, run=run, store=store))
