"""The `polyscreen` command."""

import atexit
import gc
import os
import sys
from importlib import import_module

import click

from polylib import __version__
from polylib.cli.progress import progress_bars
from polylib.cli.stopping import signal_of, stopping_in_order
from polylib.errors import PolyscreenError, naming_flags
from polylib.reporting import messages_on_stderr
from polylib.without_pandas import stop_arrow_importing_pandas

# In the order of a day's work. Each is a module of this package with a `command`.
COMMANDS = (
    "screen",
    "serve",
    "design",
    "sql",
    "identify",
    "predict",
    "train",
    "evaluate",
    "study",
    "enumerate",
    "route",
    "report",
    "explain",
    "suggest",
    "schedule",
    "runs",
    "models",
    "data",
)
_WITHOUT_DATA_FRAMES = ("screen", "identify", "predict", "route")


class _Commands(click.Group):
    def list_commands(self, context: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, context: click.Context, name: str) -> click.Command | None:
        return import_module(f"polylib.cli.{name}").command if name in COMMANDS else None

    @naming_flags()
    def invoke(self, context: click.Context) -> object:
        try:
            with stopping_in_order(), messages_on_stderr(), progress_bars():
                return super().invoke(context)
        except BrokenPipeError:  # the reader, such as `head`, has had enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return None
        except (PolyscreenError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt as interruption:
            click.echo("Interrupted. Finished work is kept: the same command resumes it.", err=True)
            context.exit(128 + signal_of(interruption))


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110}
)
@click.version_option(__version__, prog_name="polyscreen")
@click.option("--store", metavar="DIR", hidden=True)
def main(store: str | None) -> None:
    """Screen polymer libraries for dielectrics. To see it work, run `polyscreen screen`."""
    # The libraries make millions of objects and little garbage, so collect rarely, and not at exit.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    if click.get_current_context().invoked_subcommand in _WITHOUT_DATA_FRAMES:
        stop_arrow_importing_pandas()
    if store:  # it may stand before the command as well as after it
        os.environ["POLYSCREEN_STORE"] = store
