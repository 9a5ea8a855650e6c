"""What a page shows of each polymer on a list: its figures, its routes, and the user's own rows."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from polylib.analogues.columns import POOL_PREFIX
from polylib.catalogue.names import names_by_id
from polylib.patterns.stability import SEPARATOR, UNSTABLE_LINKS
from polylib.screening.eligibility import RULES, STABLE
from polylib.screening.preparation import BETWEEN_MONOMERS, own_route_columns, route_columns
from polylib.screening.series import range_in_words

ROWS_OF_POLYMER = "rows of the polymer"  # the column of `inputs_query` that counts them all
_PLACE_COLUMNS = ("polymer_id", "file", "row", "input", ROWS_OF_POLYMER)
_WHY_UNSTABLE = dict(UNSTABLE_LINKS)

Route = tuple[str, tuple[str, ...]]  # a reaction, and the names of its monomers


@dataclass(frozen=True)
class OwnRow:
    """A row of the user's table. A polymer's later rows keep only the cells that differ from its first."""

    file: str
    row: int
    cells: list[tuple[str, str]]


@dataclass(frozen=True)
class Entry:
    figures: Mapping[str, Any]  # its row of ``candidates``
    name: str | None  # in the catalogue
    routes: list[Route]
    own_rows: list[OwnRow]
    further_rows: int  # how many more rows the user's table has for this polymer
    link: str | None
    notes: list[str] = field(default_factory=list)

    @property
    def cautions(self) -> list[tuple[str, str]]:
        """Each rule of eligibility that it breaks, with the particulars."""
        row = self.figures
        links = row["unstable_links"].split(SEPARATOR) if row.get("unstable_links") else []
        cautions = [(f"unstable: {link}", _WHY_UNSTABLE.get(link, "")) for link in links]
        for rule in RULES:
            if rule != STABLE and row.get(rule.column) not in (None, rule.required):
                cautions.append((rule.label, (rule.required and row.get("objection")) or ""))
        return cautions


def entries(
    candidates: pa.Table, inputs: pa.Table | None = None, link: Callable[[str], str] | None = None
) -> list[Entry]:
    """An entry for each candidate, for the macro ``shortlist`` of run_parts.html.

    Args:
        candidates: Rows of that view with ``polymer_id``, ``psmiles``, the columns of `Names` with their
            intervals and, where they apply, ``rank``, ``probability``, ``similarity``, ``pareto``,
            ``in_domain``, ``in_training``, ``objection`` and ``unstable_links``.
        inputs: The result of `inputs_query` for them. The routes that these rows state are shown, and for
            a polymer without any, all that can be found.
        link: The address of a polymer's page, from its id.
    """
    rows, given = candidates.to_pylist(), defaultdict(list)
    for row in [] if inputs is None else inputs.to_pylist():
        given[row["polymer_id"]].append(row)
    routes = {} if inputs is None else _routes_in(inputs)
    routes |= _found_routes([row for row in rows if row["polymer_id"] not in routes])
    made = []
    for row in rows:
        polymer, own, series = row["polymer_id"], given[row["polymer_id"]], range_in_words(row)
        notes = [f"The {series}."] if series else []
        if own and own[0]["file"].startswith(POOL_PREFIX) and "lead_objection" in own[0]:
            # The pool of analogues is ours and not the user's, so its columns are figures and not notes.
            row, own = own[0] | row, []
            notes = [*_as_an_analogue(row), *notes]
        made.append(
            Entry(
                figures=row,
                name=names_by_id().get(polymer),
                routes=routes.get(polymer, []),
                own_rows=_own_rows(own),
                further_rows=own[0][ROWS_OF_POLYMER] - len(own) if own else 0,
                link=link(polymer) if link else None,
                notes=notes,
            )
        )
    return made


def _as_an_analogue(row: Mapping[str, Any]) -> list[str]:
    missing = [f"Not at hand: {row['missing_monomers']}."] if row["missing_monomers"] else []
    return [f"From {row['lead']}: {row['change']}.", *missing]


def _routes_in(table: pa.Table) -> dict[str, list[Route]]:
    """By polymer, the distinct routes that the rows state."""
    stated, routes = route_columns(table, searched=0), dict[str, list[Route]]()
    columns = table["polymer_id"], stated["route_reaction"], stated["route_monomers"]
    for polymer, reaction, monomers in zip(*(column.to_pylist() for column in columns), strict=True):
        if reaction and monomers:
            route = reaction, tuple(monomers.split(BETWEEN_MONOMERS))
            if route not in routes.setdefault(polymer, []):
                routes[polymer].append(route)
    return routes


def _found_routes(candidates: Sequence[Mapping[str, Any]]) -> dict[str, list[Route]]:
    if not candidates:
        return {}
    from polylib.routes.finding import routes_of  # a pool with its own routes does without

    rows = [
        {"polymer_id": candidate["polymer_id"], "reaction": route.reaction}
        | {f"monomer_{place}": monomer for place, monomer in enumerate(route.monomers, 1)}
        for candidate in candidates
        for route in routes_of(candidate["psmiles"])
    ]
    columns = dict.fromkeys(max(rows, key=len, default=["polymer_id"]), pa.string())
    return _routes_in(pa.Table.from_pylist(rows, pa.schema(columns)))


def _own_rows(rows: Sequence[Mapping[str, Any]]) -> list[OwnRow]:
    shown: list[OwnRow] = []
    for row in rows:
        in_route = own_route_columns(row)
        stated = in_route and row[in_route[0]] and any(row[column] for column in in_route[1:])
        elsewhere = {*_PLACE_COLUMNS, *(own + end for own in in_route if stated for end in ("", "_name"))}
        cells = [
            (column, str(value))
            for column, value in row.items()
            if column not in elsewhere and value not in (None, "", row["input"])
        ]
        first = set(shown[0].cells) if shown else ()
        shown.append(OwnRow(row["file"], row["row"], [cell for cell in cells if cell not in first]))
    return shown
