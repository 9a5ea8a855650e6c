"""polyscreen sql"""

import click

from polylib.cli.options import format_option, run_option, store_option


@click.command("sql")
@click.argument("query")
@run_option
@store_option
@format_option
def command(query: str, run: str | None, store: str | None, format: str) -> None:
    """Query the store with DuckDB's SQL. It cannot change anything.

    \b
    Of one run:    candidates, nominations, thresholds, inputs, rejects (every run: history.NAME)
    Of the store:  polymers, features, predictions, models, runs
    """
    from polylib.cli.output import emit
    from polylib.storage.queries import stream
    from polylib.storage.store import Store

    with stream(Store(store), query, run) as batches:
        emit(batches, format)
