"""A scheduled run as Markdown. All that a user wrote stands in code spans, where it stays text."""

import re
from collections.abc import Mapping, Sequence

from polylib.screening.objections import described, estimate_in_words
from polylib.screening.preparation import route_in_words
from polylib.screening.series import range_in_words
from polylib.spread import serial
from polylib.storage.catalog import Catalog
from polylib.storage.runs import Run
from polylib.storage.sql.changes import previous_run
from polylib.storage.sql.diagnosis import diagnose
from polylib.storage.sql.queries import query
from polylib.storage.sql.shortlists import (
    known_leaders,
    objection_counts,
    shortlist,
    unstable_counts,
    worth_measuring,
)
from polylib.storage.store import Store

_SHOWN = 20


def summary(store: Store, run: Run, notes: Sequence[str]) -> str:
    counts, previous = run.counts, previous_run(store, Catalog.load(store), run)
    present = {file.name for file in run.files} | run.skipped.keys()
    gone = {
        file.name: "It is gone." for file in (previous.files if previous else ()) if file.name not in present
    }
    worth = worth_measuring(store, run, serial).to_pylist()
    return _document(
        f"# Run {run.run_id}",
        f"Recipe {code(run.recipe.name)}. {counts['rows']:,} rows, {counts['rejected']:,} rejected, "
        f"{counts['polymers']:,} distinct polymers, {counts['eligible']:,} eligible, "
        f"**{counts['nominated']:,} nominated**.",
        *_problems(run.skipped | gone, notes),
        *_changes(store, run, "entered"),
        *_changes(store, run, "left"),
        "## Shortlist",
        *(code(line) for line in run.recipe.legend(run.cards(store))),
        _shortlist(store, run),
        *_nothing_nominated(store, run),
        *_section("Known polymers that would have led", [code(line) for line in known_leaders(store, run)]),
        *_section("Out of domain", [code(line) for line in objection_counts(store, run)]),
        *_section("Unstable", [code(line) for line in unstable_counts(store, run)]),
        *_section(
            "Worth a measurement",
            [f"{code(described(row, run.recipe))} {code(route_in_words(row))}" for row in worth],
        ),
        f"All of the changes: {code(f'''polyscreen sql 'FROM changes' --run {run.run_id}''')}",
    )


def failure(cause: str, skipped: Mapping[str, str], notes: Sequence[str]) -> str:
    return _document(
        "# The run failed", code(cause), "Earlier runs are as they were.", *_problems(skipped, notes)
    )


def left_out(skipped: Mapping[str, str]) -> list[str]:
    """A sentence for each file, which names it once."""
    return [reason if file in reason else f"{file}: {reason}" for file, reason in skipped.items()]


def code(text: str) -> str:
    """The text as a Markdown code span of one line, whose fence is longer than any backticks in it."""
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {''.join(c if c.isprintable() else ' ' for c in text)} {fence}"


def _document(*blocks: str) -> str:
    return "\n\n".join(blocks) + "\n"


def _section(heading: str, items: Sequence[str]) -> list[str]:
    return [f"## {heading}", "\n".join(f"- {item}" for item in items)] if items else []


def _problems(skipped: Mapping[str, str], notes: Sequence[str]) -> list[str]:
    files = [code(line) for line in left_out(skipped)]
    return _section("Files left out", files) + _section("Models", [code(note) for note in notes])


def _changes(store: Store, run: Run, change: str) -> list[str]:
    """The changes form a list, since a bar in a file's name would break the cells of a table."""
    rows = query(
        store,
        f"SELECT psmiles, coalesce(rank, previous_rank) AS place, reason, count(*) OVER () AS total "
        f"FROM changes WHERE change = '{change}' ORDER BY place LIMIT {_SHOWN}",
        run.run_id,
    ).to_pylist()
    total = rows[0]["total"] if rows else 0
    items = [f"Rank {row['place']:,}, {code(row['psmiles'])}: {code(row['reason'])}" for row in rows]
    more = [f"and {total - len(rows):,} more"] if total > len(rows) else []
    return _section(f"{change.capitalize()} the shortlist: {total:,}", items + more or ["none"])


def _nothing_nominated(store: Store, run: Run) -> list[str]:
    if run.counts["nominated"]:
        return []
    diagnosis = diagnose(store, run, run.cards(store))
    causes, remedies = ([code(line) for line in lines] for lines in (diagnosis.causes, diagnosis.remedies))
    return _section("How many meet each requirement", causes) + _section("What to try", remedies)


def _shortlist(store: Store, run: Run) -> str:
    columns = [estimate.column for estimate in run.recipe.shown]
    facts = [fact.column for fact in run.recipe.numeric_facts]
    heading = ["rank", *(f"{code(column)} (95%)" for column in columns), *map(code, facts)]
    heading += ["probability", "psmiles", "route"]
    rows = [
        [
            str(row["rank"]),
            *(estimate_in_words(row, column) for column in columns),
            *("" if row[fact] is None else f"{row[fact]:g}" for fact in facts),
            f"{row['probability']:.2f}",
            # A bar would end the cell even in a code span, and a copolymer's text has them.
            *(
                code(text).replace("|", r"\|")
                for text in (
                    row["psmiles"],
                    "; ".join(filter(None, [route_in_words(row), range_in_words(row)])),
                )
            ),
        ]
        for row in shortlist(store, run, f"FROM nominations LIMIT {_SHOWN}", _SHOWN, serial).to_pylist()
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in (heading, ["---"] * len(heading), *rows))
