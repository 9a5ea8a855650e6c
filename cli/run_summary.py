"""What `screen` and `design` print of a finished run."""

import shlex
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click
import pyarrow as pa

from polylib.api.screen import Screened
from polylib.cli.options import USUAL_TOP
from polylib.cli.output import emit
from polylib.cli.shortlist import candidates_text, leads_text, wrapped
from polylib.reporting import progress
from polylib.screening.preparation import own_route_columns
from polylib.spread import Result
from polylib.storage.sql.analogues import is_of_analogues, nearest_misses, varied_nominations
from polylib.storage.sql.database import name
from polylib.storage.sql.diagnosis import diagnose
from polylib.storage.sql.queries import query
from polylib.storage.sql.shortlists import (
    best_of_other_reactions,
    known_leaders,
    objection_counts,
    shortlist,
    shortlist_batches,
    unstable_counts,
    worth_measuring,
)
from polylib.tasks.engine.handover import spread_on_engine

_NEAREST_MISSES = 10
_MOST_SEARCHED = 10_000  # routes, however many nominations are asked for
_ANSWERS: dict[object, dict[tuple[Any, ...], Any]] = {}  # from the workers, by function and job


def print_run(
    result: Screened,
    top: int | None,
    format: str,
    output: Path | None,
    deliver: Callable[[Iterable[pa.Table]], None],
    store: str | None,
) -> None:
    """Print a finished run, and deliver its nominations. The engine must still be up, to find routes."""
    click.echo(_funnel(result), err=format != "table")
    _print_leads(result, err=format != "table")
    if format == "table":
        _print_tables(result, USUAL_TOP if top is None else top, store)
    else:
        _print_left_out(result, err=True)
    if output or format != "table":
        _deliver_nominations(result, top, deliver, inputs=bool(output))


def _best(result: Screened, top: int) -> str:
    """The query of a shortlist."""
    return varied_nominations(top) if is_of_analogues(result.run) else result.run.shortlist_query(top)


def _print_leads(result: Screened, err: bool) -> None:
    if is_of_analogues(result.run):
        leads = query(result.store, "FROM leads", result.run.run_id)
        click.echo(f"\n{leads_text(leads, result.run.recipe)}", err=err)


def _on_workers(
    function: Callable[..., Result], jobs: Iterable[tuple[Any, ...]], shared: tuple[Any, ...] = ()
) -> list[Result]:
    """They have loaded the kernels that a route needs, which would take this process a second.

    The table and an export ask for the same routes, so each answer is remembered.
    """
    jobs, answers = list(jobs), _ANSWERS.setdefault((function, shared), {})
    new = [job for job in jobs if job not in answers]
    with progress(lambda *_: None):  # a bar would land in the middle of the table
        answers.update(zip(new, spread_on_engine("Finding routes")(function, new, shared), strict=True))
    return [answers[job] for job in jobs]


def _deliver_nominations(
    result: Screened, top: int | None, deliver: Callable[[Iterable[pa.Table]], None], inputs: bool
) -> None:
    run, searched = result.run, min(USUAL_TOP if top is None else top, _MOST_SEARCHED)
    given = run.counts["nominated"] if top is None else min(top, run.counts["nominated"])
    select = "FROM nominations" if top is None else _best(result, top)
    with shortlist_batches(result.store, run, select, searched, _on_workers, inputs) as batches:
        deliver(batches)
    if given > searched and not all(own_route_columns(file.columns) for file in run.files):
        advice = "--top N gives N with routes" if top is None else "`polyscreen route` finds the others"
        click.echo(f"Routes were sought for the best {searched:,} only. {advice}.", err=True)


def _funnel(result: Screened) -> str:
    store, run, counts = result.store, result.run, result.run.counts
    lines = [
        f"Run {run.run_id}, recipe {run.recipe.name}",
        f"{counts['rows']:,} rows, {counts['rejected']:,} rejected, "
        f"{counts['polymers']:,} distinct polymers:",
        f"  {counts['in_training']:,} in training, {counts['out_of_domain']:,} more out of domain, "
        f"{counts['unstable']:,} more unstable",
        *(wrapped(line, "    ") for line in (*objection_counts(store, run), *unstable_counts(store, run))),
        f"  {counts['eligible']:,} eligible, {counts['nominated']:,} nominated",
    ]
    if others := counts["other_compositions"]:
        lines.append(
            wrapped(
                f"{others:,} more meet the recipe, but each series is nominated once, at its best", "    "
            )
        )
    return "\n".join(lines)


def _print_left_out(result: Screened, err: bool) -> None:
    def section(heading: str, lines: list[str]) -> None:
        if lines:
            click.echo("\n".join(["", wrapped(heading), *lines]), err=err)

    store, run = result.store, result.run
    if not run.counts["nominated"]:
        diagnosis = diagnose(store, run, run.cards(store))
        causes, remedies = (
            [wrapped(one, "  ") for one in own] for own in (diagnosis.causes, diagnosis.remedies)
        )
        section("Nothing is nominated. This is how many candidates meet each requirement:", causes)
        section("What to try:", remedies)
    if is_of_analogues(run):
        nearest = shortlist(store, run, nearest_misses(run.recipe, _NEAREST_MISSES), 0, _on_workers)
        if len(nearest):
            heading = "The changes that come nearest, for a lead with no nomination (see analogues)"
            section(heading, [candidates_text(nearest, run.recipe, ["rank"], ["probability"])])
    section(
        f"Would have led, but their {run.recipe.rank} is already known",
        [wrapped(line, "  ") for line in known_leaders(store, run)],
    )
    if len(worth := worth_measuring(store, run, _on_workers)):
        heading = "Worth a measurement: out of domain, so only rough (all are in worth_measuring)"
        section(heading, [candidates_text(worth, run.recipe, ["rank"], [])])


def _print_tables(result: Screened, top: int, store: str | None) -> None:
    run, recipe, counts = result.run, result.run.recipe, result.run.counts
    if counts["nominated"]:
        varied = ": the best of each kind of change" if is_of_analogues(run) else ""
        click.echo(f"\nShortlist, with 95% intervals{varied}")
        for line in recipe.legend(run.cards(result.store)):
            click.echo(wrapped(f"{line}."))
        best = shortlist(result.store, run, _best(result, top), min(top, _MOST_SEARCHED), _on_workers)
        click.echo(candidates_text(best, recipe, ["rank"], ["probability", "pareto"]))
        if len(others := best_of_other_reactions(result.store, run, best, _on_workers)):
            click.echo("\nOne reaction fills most of that list. The best of each other reaction")
            click.echo(candidates_text(others, recipe, ["rank"], ["probability", "pareto"], brief=True))
    _print_left_out(result, err=False)
    click.echo(f"\nThresholds: nominated by value, and confident at the 95% bound; best {recipe.rank}")
    emit(query(result.store, "SELECT * EXCLUDE (run_id) FROM thresholds", run.run_id), "table")

    shown = f"SELECT psmiles, {', '.join(name(quantity.column) for quantity in recipe.shown)}, probability"
    if counts["nominated"]:
        advice = "the nominations that are likeliest to meet the bounds"
        next_query = f"{shown} FROM nominations ORDER BY round(probability, 2) DESC, rank"
    else:
        advice = "the nearest misses"
        next_query = f"{shown}, in_domain FROM candidates ORDER BY in_domain DESC, probability DESC"
    words = ["polyscreen", "sql", f"{next_query} LIMIT 10", *(["--store", store] if store else [])]
    click.echo(f"\nTry next, for {advice}:\n  {shlex.join(words)}")
    click.echo("`polyscreen report` makes a page, and `polyscreen suggest` picks what to test.")
