"""polyscreen schedule"""

from inspect import signature
from typing import Any

import click
from click.core import ParameterSource

from polylib.cli.options import (
    column_option,
    encoding_option,
    engine_options,
    name_option,
    reaction_option,
    store_option,
    training_options,
)
from polylib.screening.recipe import DEFAULT_RECIPE


@click.command("schedule")
@click.argument("pools", nargs=-1, required=True, metavar="POOL...")
@click.option(
    "--recipe", default=DEFAULT_RECIPE, metavar="NAME|FILE", show_default=True, help="Read at each run."
)
@click.option("--cron", metavar="EXPRESSION", help="When to run: '0 6 * * *' is each day at 06:00.")
@click.option(
    "--timezone", metavar="ZONE", help="For --cron, such as Europe/Berlin.  [default: this machine's]"
)
@click.option("--every", metavar="INTERVAL", help="In place of --cron: 90s, 30m, 6h or 1d.")
@click.option("--now", is_flag=True, help="Also run once at the start.")
@click.option("--deployment", metavar="NAME", help="Its name in Prefect.  [default: from recipe and store]")
@click.option(
    "--port", type=click.IntRange(0, 65535), default=0, help="Of the private server.  [default: any]"
)
@column_option
@click.option(
    "--retrain", metavar="FILE", help="Measurements: when they change, train as `train` does, with:"
)
@name_option
@training_options(required=False)
@encoding_option
@reaction_option
@engine_options
@store_option
def command(retrain: str | None, **arguments: Any) -> None:
    """Screen files, folders or globs on a schedule, as a Prefect deployment.

    Quote a glob, so that it also matches files that come later. The deployment is on the server that
    PREFECT_API_URL names, or else on a private one.
    """
    if bool(retrain) != bool(arguments["target"]):
        raise click.UsageError("--retrain FILE and --target COLUMN go together.")
    from polylib.deployments.schedule import schedule

    own = signature(schedule).parameters
    training = {key: arguments.pop(key) for key in list(arguments) if key not in own}
    source_of = click.get_current_context().get_parameter_source
    if not retrain and (given := [key for key in training if source_of(key) != ParameterSource.DEFAULT]):
        raise click.UsageError(f"--{given[0].replace('_', '-')} needs --retrain FILE.")
    for shared in ("encoding", "reaction"):  # they apply to the pools and to the measurements
        training[shared] = arguments[shared]
    schedule(retrain={"data": retrain, **training} if retrain else None, **arguments)
