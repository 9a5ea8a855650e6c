"""polyscreen sql"""

import re
from fnmatch import fnmatch
from pathlib import Path

import click

from polylib.cli.options import format_option, output_option, run_option, store_option


@click.command("sql")
@click.argument("query")
@run_option
@store_option
@output_option
@format_option
def command(query: str, run: str | None, store: str | None, output: Path | None, format: str) -> None:
    """Query the store with DuckDB's SQL. It cannot change anything.

    \b
    Of one run:    candidates, nominations, worth_measuring, objections, thresholds, inputs, rejects,
                   analogues, leads (of every run: history.NAME), and changes
    Of the store:  polymers, features, predictions, models, runs
    Built in:      catalogue_monomers, catalogue_polymers
    """
    from polylib.cli.output import destination
    from polylib.storage.sql.queries import stream
    from polylib.storage.store import Store

    deliver = destination(
        output, format, [str(output)] if output and _reads(query, output) else [], Store(store)
    )
    with stream(Store(store), query, run) as batches:
        deliver(batches)


def _reads(query: str, file: Path) -> bool:
    """Whether the query names a file like this one, outright or by a pattern."""
    patterns = [
        text for text in re.findall(r"'([^']*)'", query) if text.endswith(file.suffix) or "/*" in text
    ]
    named = re.search(rf"(?<![\w.-]){re.escape(file.name)}(?![\w.-])", query)
    return bool(named) or any(fnmatch(file.name, Path(pattern).name) for pattern in patterns)
