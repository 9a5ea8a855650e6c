"""polyscreen serve"""

import click

from polylib.cli.options import engine_options, store_option


@click.command("serve")
@click.option("--port", type=click.IntRange(0, 65_535), default=0, metavar="N", help="[default: any free]")
@engine_options
@store_option
def command(port: int, workers: int | None, scheduler: str | None, store: str | None) -> None:
    """Open the workbench to this machine's browser, until Ctrl-C.

    Meanwhile, other commands on the same store use its workers, and so start at once.
    """
    from polylib.workbench.server import serve

    def announce(address: str) -> None:
        click.echo(f"The workbench is at {address}")
        click.echo("Press Ctrl-C to stop it.", err=True)

    try:
        serve(port, store=store, workers=workers, scheduler=scheduler, ready=announce)
    except KeyboardInterrupt:
        click.echo("Stopped.", err=True)
