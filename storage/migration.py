"""Bring a store to the current format before writing to it. Readers open an older one as it is."""

from polylib.errors import PolyscreenError
from polylib.screening.selection import nominations_query
from polylib.storage.catalog import Catalog, run_file
from polylib.storage.checksums import record_checksums
from polylib.storage.damage import damaged_parts, drop_damaged
from polylib.storage.runs import Run
from polylib.storage.sql.database import database, scan
from polylib.storage.sql.views import candidates_query
from polylib.storage.store import CATALOG, FORMAT, MARKER, DamagedPartError, Store


def migrate(store: Store) -> None:
    """Call with the writer's lock. Only the marker and the catalog change, and it can be repeated."""
    catalog = Catalog.load(store)
    if store.read_json(MARKER)["format"] < FORMAT:
        store.write_json(MARKER, {"format": FORMAT})  # first, since an older reader fails on the new catalog
    if not store.exists(CATALOG):
        # From here on, a manifest without a catalog means that the catalog was lost.
        catalog.save(store)
    if catalog.runs and not catalog.checksums:
        add_checksums(store, catalog)
        catalog.save(store)


def add_checksums(store: Store, catalog: Catalog) -> None:
    """Give checksums to runs that have none. Their parts are read first, and damaged ones are dropped."""
    present, damaged, checked = store.part_stamps(), list[str](), set[str]()
    for run_id in catalog.runs:
        try:
            run = Run.load(store, run_id)
        except (PolyscreenError, FileNotFoundError):  # the check of changed parts deals with it
            continue
        parts = [path for path in run.parts if path in present and path not in checked]
        checked.update(parts)
        damaged += damaged_parts(store, parts)
        sources = {*run.candidates, *run.results}
        if sources <= present.keys() and sources.isdisjoint(damaged) and not _nominations_agree(store, run):
            damaged.append(run_file(run_id, "nominations.parquet"))
        record_checksums(store, catalog, (path for path in run.parts if path in present))
    if damaged:
        # Other parts keep their old stamps, so that those that have changed are still read.
        stamps = {path: catalog.parts.get(path, "") for path in present}
        drop_damaged(store, catalog, stamps, damaged)


def _nominations_agree(store: Store, run: Run) -> bool:
    """Whether the stored nominations, which lack page checksums, follow from the run's candidates."""
    stored = f"FROM {scan(store, [run_file(run.run_id, 'nominations.parquet')])}"
    selected = f"FROM ({nominations_query(run.recipe, run.has_copolymers)})"
    try:
        with database(store) as connection:
            candidates = candidates_query(store, run.run_id, run.recipe, run.candidates, run.has_copolymers)
            connection.execute(f"CREATE VIEW candidates AS {candidates}")
            differing = f"({stored} EXCEPT ALL {selected}) UNION ALL ({selected} EXCEPT ALL {stored}) LIMIT 1"
            return not connection.execute(differing).fetchall()
    except DamagedPartError:
        return False
