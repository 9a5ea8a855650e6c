"""What entered and left the shortlist since the run before, and why, as SQL."""

from dataclasses import replace

from polylib.screening.eligibility import STABLE
from polylib.screening.selection import obstacle
from polylib.storage.catalog import Catalog, inputs_part, run_file
from polylib.storage.runs import Run
from polylib.storage.sql.database import scan, text
from polylib.storage.store import Store

CHANGES = {
    "run_id": "TEXT", "previous_run_id": "TEXT", "change": "TEXT", "polymer_id": "TEXT", "psmiles": "TEXT",
    "rank": "BIGINT", "previous_rank": "BIGINT", "reason": "TEXT",
}  # fmt: skip


def previous_run(store: Store, catalog: Catalog, run: Run) -> Run | None:
    """The latest earlier run of the same schedule or, for one started by hand, of the same recipe."""
    for run_id in reversed(catalog.runs[: catalog.runs.index(run.run_id)]):
        earlier = Run.load(store, run_id)
        alike = earlier.schedule == run.schedule and (run.schedule or earlier.recipe.name == run.recipe.name)
        if alike and not earlier.lost_parts(catalog):
            return earlier
    return None


def changes_query(store: Store, run: Run, previous: Run | None) -> str:
    def shortlist(of: Run) -> str:
        nominations = scan(store, [run_file(of.run_id, "nominations.parquet")])
        return f"(SELECT polymer_id, psmiles, rank FROM {nominations})"

    def only_in(inside: Run, outside: Run, absent: str, tense: str, cause: str) -> str:
        """Each nomination of one run that the other lacks, with what kept it out there."""
        kept_out_by = f"{text(cause)} || {obstacle(outside.recipe, tense)}"
        return f"""
            SELECT polymer_id, listed.psmiles, listed.rank,
                if(other.polymer_id IS NULL, {absent}, {kept_out_by}) AS reason
            FROM (FROM {shortlist(inside)} ANTI JOIN {shortlist(outside)} USING (polymer_id)) AS listed
            LEFT JOIN {scan(store, outside.candidates)} AS other USING (polymer_id)"""

    previous_id = text(previous.run_id) if previous else "NULL::TEXT"
    head = f"SELECT {text(run.run_id)} AS run_id, {previous_id} AS previous_run_id"
    entered = f"{head}, 'entered' AS change, polymer_id, psmiles, rank, NULL::BIGINT AS previous_rank"
    if previous is None:
        return f"{entered}, 'first run' AS reason FROM {shortlist(run)}"
    cause = _cause(run, previous)
    return f"""
        {entered}, reason FROM ({only_in(run, previous, _absent(store, run, previous, True), "was", cause)})
        UNION ALL {head}, 'left', polymer_id, psmiles, NULL, rank, reason
        FROM ({only_in(previous, run, _absent(store, previous, run, False), "is now", cause)})
        ORDER BY change, rank, previous_rank"""


def _cause(run: Run, previous: Run) -> str:
    causes = [
        f"new model of {property}"
        for property in dict.fromkeys(quantity.property for quantity in run.recipe.decisive)
        if previous.models.get(property, run.models[property]) != run.models[property]
    ]
    before = replace(previous.recipe, name=run.recipe.name, description=run.recipe.description)
    if not previous.edition and STABLE in run.recipe.rules:  # the rule is new, and the user changed nothing
        before = replace(before, exclusions=(*before.exclusions, STABLE.name))
    if before != run.recipe:
        causes.append("changed recipe")
    if previous.edition != run.edition:
        causes.append("new version of polyscreen or RDKit")
    return f"{', '.join(causes)}: " if causes else ""


def _absent(store: Store, inside: Run, outside: Run, entered: bool) -> str:
    """Why a polymer of one run's pool is not in the other's."""
    cases = [
        f"WHEN listed.polymer_id IN (SELECT polymer_id FROM {scan(store, map(inputs_part, file.chunks))}) "
        f"THEN {text(file.name + (' can be read now' if entered else ' could not be read'))}"
        for file in inside.files
        if file.name in outside.skipped
    ]
    if inside.edition != outside.edition:
        own, other = (scan(store, run.inputs, ", union_by_name = true") for run in (inside, outside))
        cases.append(
            f"WHEN listed.polymer_id IN (SELECT polymer_id FROM {own} SEMI JOIN {other} USING (input)) "
            "THEN 'a new version of polyscreen or RDKit reads its row differently'"
        )
    if outside.search and not outside.search.whole:  # it may well be in the space that was searched
        plain = text(f"not predicted by {'the earlier' if entered else 'this'} search")
    else:
        plain = text("new in the pool" if entered else "no longer in the pool")
    return f"CASE {' '.join(cases)} ELSE {plain} END" if cases else plain
