"""Serve a screen as a scheduled Prefect deployment."""

from __future__ import annotations

import json
import logging
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from functools import partial
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any

import platformdirs
from filelock import FileLock, Timeout

from polylib.api.arguments import Names, StoreLocation, listed
from polylib.deployments.pools import anchored, open_pools
from polylib.deployments.retraining import targets_of
from polylib.deployments.runner import PLAN
from polylib.deployments.timing import in_words, read_timing
from polylib.errors import PolyscreenError
from polylib.screening.reading import read_recipe
from polylib.screening.recipe import BUILTIN_RECIPES, DEFAULT_RECIPE
from polylib.screening.uses import ColumnFinder
from polylib.storage.models import current_cards, find_card
from polylib.storage.paths import expanded
from polylib.storage.pool_columns import numeric_column
from polylib.storage.reading.tables import checked_reactions
from polylib.storage.store import Store, digest
from polylib.tasks.engine.folders import private_folder
from polylib.tasks.engine.prefect_settings import configure_prefect, without_prefect_settings
from polylib.tasks.engine.services import service
from polylib.tasks.engine.start import check_cluster_options

_log = logging.getLogger(__name__)
_GRACE = 40  # seconds for the runner to cancel a run and pause the deployment


def schedule(
    pools: str | Path | Iterable[str | Path],
    recipe: str | Path = DEFAULT_RECIPE,
    *,
    cron: str | None = None,
    timezone: str | None = None,
    every: str | float | timedelta | None = None,
    now: bool = False,
    retrain: Mapping[str, Any] | None = None,
    deployment: str | None = None,
    port: int = 0,
    column: str | None = None,
    encoding: str | None = None,
    reaction: Names = (),
    store: StoreLocation = None,
    workers: int | None = None,
    scheduler: str | None = None,
) -> None:
    """Screen files, folders or globs again and again, until interrupted.

    Args:
        pools: Files, folders or globs, which are looked up at each run.
        recipe: A built-in recipe's name, or a TOML file that is read at each run.
        cron: When to run, such as ``"0 6 * * *"`` for each day at 06:00.
        timezone: For ``cron``, such as ``"Europe/Berlin"``. By default, this machine's.
        every: In place of ``cron``, an interval: ``"6h"``, seconds or a timedelta.
        now: Also run once at the start.
        retrain: The arguments of `train`, such as ``{"data": "lab.csv", "target": "Tg"}``.
        deployment: The name in Prefect. By default it comes from the recipe and the store.
        port: That of the private Prefect server. By default, any that is free.
        column: The pools' column of structures. By default it is found by its content.
        encoding: That of the pools' text files, such as ``"cp1252"``.
        reaction: For a table of monomers, the reactions to choose from where more than one fits.
        store: A folder or fsspec URL. By default, ``$POLYSCREEN_STORE`` or ``./polyscreen-store``.
        workers: The number of local processes for each run. By default, one for each core.
        scheduler: The address of a Dask scheduler, whose workers are used in place of local ones.

    Returns:
        Nothing, once it is interrupted.

    Example:
        >>> polylib.schedule("candidates/", cron="0 6 * * *", now=True)
    """
    timing = read_timing(cron, every, timezone)
    check_cluster_options(workers, scheduler)
    store, sources = Store(store), listed(pools)
    if not sources or not all(isinstance(pool, str | Path) and pool not in ("", "-") for pool in sources):
        raise PolyscreenError("Name the files, folders or globs that the schedule is to watch.")
    patterns, reactions = [anchored(pool) for pool in sources], list(checked_reactions(reaction))
    recipe = str(recipe if recipe in BUILTIN_RECIPES else expanded(recipe).absolute())
    if retrain and "data" in retrain:
        retrain = {**retrain, "data": str(expanded(retrain["data"]).absolute())}

    def find_column(name: str) -> str:
        """While no file has arrived, any name may be one of its columns."""
        tables, _ = open_pools(patterns, column, [recipe, store.url], encoding, reactions)
        return numeric_column(tables, name) if tables else name

    _check_recipe(recipe, retrain, store, find_column)
    name = deployment or re.sub(r"[^\w-]", "-", f"{Path(recipe).stem}-{digest(store.url)[:6]}")
    if not re.fullmatch(r"[\w-]+", name):
        raise PolyscreenError("--deployment takes letters, digits, hyphens and underscores.")
    store.create()
    parameters = {
        "pools": patterns,
        "store": store.url,
        "recipe": recipe,
        "column": column,
        "encoding": encoding,
        "reaction": reactions,
        "retrain": retrain or None,
        "workers": workers,
        "scheduler": scheduler,
    }
    plan = json.dumps({"name": name, "timing": timing, "now": now, "parameters": parameters})
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        home = stack.enter_context(_home(name))
        environment, advice = stack.enter_context(_prefect_server(home, port))
        runner = stack.enter_context(
            service("polylib.deployments.runner", environment=environment | {PLAN: plan}, quiet=False)
        )
        runner()
        _log.warning(  # so that a Python caller, too, learns where the UI is
            f"Serving scheduled-screen/{name}, {in_words(timing)}. Ctrl-C stops it.\n{advice}"
        )
        try:
            runner.process.wait()
        finally:
            runner.process.terminate()
            with suppress(TimeoutExpired):
                runner.process.wait(_GRACE)
        raise PolyscreenError("The schedule stopped, since its runner ended. Is the Prefect server still up?")


def _check_recipe(
    recipe: str, retrain: Mapping[str, Any] | None, store: Store, find_column: ColumnFinder
) -> None:
    """Report a faulty recipe now, and not at the first scheduled run."""
    cards = current_cards(store)
    names = [provenance.name.lower() for provenance, _, _ in targets_of(retrain, store)] if retrain else []
    if all(name in cards for name in names):  # otherwise it may name a property that only the first run makes
        read_recipe(recipe, partial(find_card, cards), find_column)
    elif recipe not in BUILTIN_RECIPES and not Path(recipe).is_file():
        raise PolyscreenError(f"There is no recipe {recipe}.")


@contextmanager
def _home(name: str) -> Iterator[Path]:
    """The deployment's private folder, held by one command at a time."""
    home = private_folder(platformdirs.user_state_path("polyscreen"), f"schedules/{name}")
    home.chmod(0o700)
    try:
        held = FileLock(home / "lock").acquire(blocking=False)
    except Timeout:
        raise PolyscreenError(
            f"The schedule {name} is already being served. Stop it, or name this one with --deployment."
        ) from None
    with held:
        yield home


@contextmanager
def _prefect_server(home: Path, port: int) -> Iterator[tuple[dict[str, str], str]]:
    """The environment in which Prefect talks to it, and how to open its UI."""
    configure_prefect()
    if url := os.environ.get("PREFECT_API_URL"):
        yield dict(os.environ), f"Runs and their summaries are in the UI of your Prefect server, {url}."
        return
    environment = without_prefect_settings()
    with service("polylib.deployments.server", str(home), str(port), environment=environment) as server:
        url, password = server()["url"], server()["password"]
        yield (
            environment | {"PREFECT_API_URL": f"{url}/api", "PREFECT_API_AUTH_STRING": password},
            f"Open {url} for runs and their summaries. The password is in {home / 'password'}",
        )
