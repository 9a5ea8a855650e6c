"""Candidates with their routes, and with the names and notes that the user's own files gave them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import pyarrow as pa

from polylib.screening.eligibility import IN_DOMAIN, STABLE, UNKNOWN_VALUE
from polylib.screening.objections import best_worth_measuring_query
from polylib.screening.preparation import ROUTE_COLUMNS, own_route_columns, route_columns
from polylib.screening.recipe import COUNTED_ROW
from polylib.screening.selection import known_leaders_query, unstable_links_query
from polylib.spread import Spread, serial
from polylib.storage.runs import Run
from polylib.storage.sql.analogues import analogue_columns
from polylib.storage.sql.database import name, text
from polylib.storage.sql.queries import query, stream
from polylib.storage.store import Store

_LINES_OF_EACH_KIND = 3
_COMMONEST_LINKS = 4
_MOST_OTHER_REACTIONS = 20


def known_leaders(store: Store, run: Run) -> list[str]:
    """A line for each polymer that would be near the top of the shortlist, were its value not known."""
    if UNKNOWN_VALUE not in run.recipe.rules or not run.counts[UNKNOWN_VALUE.name]:
        return []
    rank = run.recipe.rank
    return [
        f"Rank {row['rank']}, predicted {rank} {row[rank]:.4g}: {row['psmiles']}"
        for row in query(store, known_leaders_query(run.recipe, run.has_copolymers), run.run_id).to_pylist()
    ]


def objection_counts(store: Store, run: Run) -> list[str]:
    """A line for each model that objects to some candidates."""
    if not run.counts[IN_DOMAIN.name]:
        return []
    reasons = defaultdict(list)
    for row in query(store, "FROM objections", run.run_id).to_pylist():
        reasons[row["property"]].append(f"{row['polymers']:,} ({row['objection']})")
    return [f"{model} objects to {', '.join(own)}" for model, own in reasons.items()]


def unstable_counts(store: Store, run: Run) -> list[str]:
    """A line with the commonest unstable links, if any candidate is counted as unstable."""
    if not run.counts.get(STABLE.name):
        return []
    links = query(store, unstable_links_query(run.recipe), run.run_id).to_pylist()
    counts = [f"{row['polymers']:,} ({row['link']})" for row in links[:_COMMONEST_LINKS]]
    return [f"unstable links: {', '.join(counts)}{', and others' * (len(links) > len(counts))}"]


def worth_measuring(store: Store, run: Run, spread: Spread) -> pa.Table:
    """The best few candidates that only the domain keeps out."""
    select = best_worth_measuring_query(run.recipe, _LINES_OF_EACH_KIND, run.has_copolymers)
    return shortlist(store, run, select, 2 * _LINES_OF_EACH_KIND, spread)


def best_of_other_reactions(store: Store, run: Run, best: pa.Table, spread: Spread) -> pa.Table:
    """The first nomination of each reaction that a shortlist lacks, if one reaction fills most of it.

    A pool that does not state its reactions gives none, since each would take a search for its route.
    """
    stated = [columns[0] for file in run.files if (columns := own_route_columns(file.columns))]
    shown = Counter(filter(None, best["route_reaction"].to_pylist()))
    if not stated or len(best) == run.counts["nominated"] or 2 * max(shown.values(), default=0) <= len(best):
        return best.slice(0, 0)
    reaction = f"{name(stated[0])}::TEXT"
    nominations = with_inputs(store, run, "SELECT rank, polymer_id FROM nominations")
    firsts = (
        f"SELECT min(rank) AS rank FROM ({nominations})\n"
        f"WHERE {reaction} NOT IN ({', '.join(map(text, shown))})\n"
        f"GROUP BY {reaction} ORDER BY rank LIMIT {_MOST_OTHER_REACTIONS}"
    )
    ranks = query(store, firsts, run.run_id)["rank"].to_pylist()
    if not ranks:
        return best.slice(0, 0)
    return shortlist(store, run, f"FROM nominations WHERE rank IN ({', '.join(map(str, ranks))})", 0, spread)


def shortlist(store: Store, run: Run, select: str, searched: int, spread: Spread) -> pa.Table:
    with shortlist_batches(store, run, select, searched, spread) as batches:
        return pa.concat_tables(batches)


@contextmanager
def shortlist_batches(
    store: Store, run: Run, select: str, searched: int, spread: Spread, inputs: bool = False
) -> Iterator[Iterator[pa.Table]]:
    """A query of ranked candidates with their routes on its right, after the pool's columns if `inputs`.

    Where the pool gives no route, one is sought for the first `searched` rows, over `spread`.
    """
    has_routes = any(own_route_columns(file.columns) for file in run.files)
    with stream(
        store, with_inputs(store, run, select) if inputs or has_routes else select, run.run_id
    ) as found:
        batches = with_routes(found, searched, spread)
        if has_routes and not inputs:
            chosen = query(store, f"FROM ({select}) LIMIT 0", run.run_id).column_names
            columns = list(dict.fromkeys([*chosen, *analogue_columns(run), *ROUTE_COLUMNS]))
            batches = (batch.select(columns) for batch in batches)
        yield batches


def with_routes(batches: Iterable[pa.Table], searched: int, spread: Spread = serial) -> Iterator[pa.Table]:
    for batch in batches:
        routes = route_columns(batch, searched, spread)
        searched = max(searched - len(batch), 0)
        names = list(batch.column_names)
        for place, column in enumerate(names):  # as when an exported shortlist is screened again
            while column.lower() in routes and names[place] in batch.column_names:
                names[place] += "_own"
        yield pa.table([*batch.columns, *routes.values()], [*names, *routes])


def with_inputs(store: Store, run: Run, select: str, order: str = "rank") -> str:
    """A query of candidates, with the file, row and other columns of one input of each on its right.

    That input is the row that counted for the recipe's bounds on the pool's columns, or else the first.
    """
    taken = {column.lower() for column in query(store, f"FROM ({select}) LIMIT 0", run.run_id).column_names}
    shared = [*(fact.column for fact in run.recipe.pool_facts), *analogue_columns(run)]
    repeated = taken & {column.lower() for column in shared}
    columns = []
    inputs = query(store, "SELECT * EXCLUDE (run_id, polymer_id) FROM inputs LIMIT 0", run.run_id)
    for column in inputs.column_names:
        if column.lower() in repeated:
            continue
        shown = column
        while shown.lower() in taken:
            shown += "_own"
        taken.add(shown.lower())
        columns.append(f"own.{name(column)}" + f" AS {name(shown)}" * (shown != column))
    counted = ""
    if run.recipe.pool_facts:
        file, row = COUNTED_ROW
        rows = f'SELECT polymer_id, {file} AS file, {row} AS "row" FROM candidates'
        counted = f'  SEMI JOIN ({rows}) AS counted USING (polymer_id, file, "row")\n'
    return (
        f"WITH chosen AS (\n{select})\nSELECT chosen.*, {', '.join(columns)}\nFROM chosen JOIN (\n"
        f"  SELECT DISTINCT ON (polymer_id) * FROM inputs SEMI JOIN chosen USING (polymer_id)\n{counted}"
        f'  ORDER BY file, "row") AS own USING (polymer_id)\nORDER BY chosen.{order}'
    )
