"""The flow that a deployment runs: retrain if need be, screen what can be read, and leave a summary."""

import logging
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from prefect import flow
from prefect.artifacts import create_markdown_artifact
from prefect.runtime import deployment

from polylib.api.screen import plan_screen
from polylib.deployments.pools import open_pools
from polylib.deployments.retraining import refresh_models
from polylib.deployments.summary import failure, left_out, summary
from polylib.errors import PolyscreenError
from polylib.flows.screen import screen_stages
from polylib.reporting import messages_on_stderr
from polylib.screening.recipe import BUILTIN_RECIPES, DEFAULT_RECIPE
from polylib.storage.runs import Run
from polylib.storage.store import Store
from polylib.tasks.engine.stage import run_log, stage
from polylib.tasks.engine.start import engine
from polylib.tasks.request import Plan, PoolTables

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Retrained:
    notes: Sequence[str] = ()  # what became of each model


def _schedule_name() -> str:
    return deployment.get_name() or "unnamed"


@flow(
    name="scheduled-screen",
    flow_run_name=lambda: f"{_schedule_name()} at {datetime.now():%Y-%m-%d %H:%M:%S}",
    persist_result=False,
)
def scheduled_screen(
    pools: list[str],
    store: str,
    recipe: str = DEFAULT_RECIPE,
    column: str | None = None,
    retrain: dict[str, Any] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    encoding: str | None = None,
    reaction: list[str] | None = None,
) -> str:
    """Screen files, folders or globs by a recipe. Returns the run's id."""
    # Each run is a process of its own. As a decorator, this would keep Prefect from pickling the flow.
    with messages_on_stderr():
        name, retrained, sources = _schedule_name(), Retrained(), PoolTables([])
        try:
            own_files = _own_files(store, recipe, retrain)
            for path in (*pools, *own_files):
                if not Path(path).is_absolute():  # a work pool runs flows in a folder that it then deletes
                    raise PolyscreenError(f"A deployment needs absolute paths, and {path!r} is not one.")
            with engine(workers, scheduler):
                if retrain:
                    retrained = retrain_models(retrain, Store(store))
                sources = find_pools(pools, column, encoding, reaction or [], own_files)
                plan = choose_models(recipe, Store(store), sources, name, retrained)
                run = screen_stages(plan, sources)
                summarize(name, plan.store, run, retrained)
        except Exception as error:
            _log.warning("\n  ".join([f"{name}: the run failed. {error}", *retrained.notes]))
            run_log.error(f"The run failed. {error}")
            _publish(name, failure(str(error), sources.skipped or {}, retrained.notes))
            raise
        return run.run_id


@stage("retrain")
def retrain_models(request: dict[str, Any], store: Store) -> Retrained:
    return Retrained(refresh_models(request, store))


@stage("find pools")
def find_pools(
    patterns: Sequence[str],
    column: str | None,
    encoding: str | None,
    reaction: list[str],
    own_files: Sequence[str],
) -> PoolTables:
    tables, skipped = open_pools(patterns, column, own_files, encoding, reaction)
    run_log.info(f"Files: {len(tables):,} to read, {len(skipped):,} left out.")
    return PoolTables(tables, encoding, skipped)


@stage("choose models")
def choose_models(recipe: str, store: Store, sources: PoolTables, schedule: str, after: Retrained) -> Plan:
    """Read the recipe, and take the current models. `after` tells Prefect that retraining came first."""
    plan = plan_screen(recipe, store, sources.tables, schedule)
    run_log.info(f"Models: {', '.join(f'{card.name} ({card.model_id})' for card in plan.cards)}.")
    return plan


@stage("summarize")
def summarize(name: str, store: Store, run: Run, retrained: Retrained) -> None:
    _publish(name, summary(store, run, retrained.notes))
    counts = run.counts
    outcome = f"run {run.run_id} nominated {counts['nominated']:,} of {counts['polymers']:,} polymers."
    files = [f"Left out. {line}" for line in left_out(run.skipped)]
    _log.info("\n  ".join([f"{name}: {outcome}", *files, *retrained.notes]))


def _own_files(store: str, recipe: str, retrain: dict[str, Any] | None) -> list[str]:
    """The schedule's store, recipe and measurements, which may lie among its pools."""
    paths = [] if "://" in store else [store]
    if recipe not in BUILTIN_RECIPES:
        paths.append(recipe)
    if retrain:
        paths.append(retrain.get("data", ""))
    return paths


def _publish(name: str, markdown: str) -> None:
    """Under one key for each deployment, so that the UI shows its summaries as one history."""
    create_markdown_artifact(markdown, key=re.sub("[^a-z0-9]", "-", f"shortlist-{name.lower()}"))
