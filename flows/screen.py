"""Screen a pool by a recipe."""

from prefect import flow

from polylib.storage.locking import writing
from polylib.storage.store import Store
from polylib.tasks.commit import commit
from polylib.tasks.parcels import Parcel
from polylib.tasks.read import read
from polylib.tasks.screen import canonicalize, deduplicate, featurize, nominate, predict
from polylib.tasks.screening_job import Screening
from polylib.tasks.verify import verify


@flow(name="screen", validate_parameters=False, persist_result=False)
def screen_flow(store: str, request: Parcel) -> str:
    """Returns the run's id. The request is a parcel so that the Prefect server is told nothing of the pool."""
    tables, recipe, cards, skipped = request.open()
    with writing(Store(store)) as still_held:
        run = Screening(Store(store), recipe, cards)
        verify(run)
        files, skipped = read(run, tables, skipped)
        chunks = canonicalize(run, files)
        shares = deduplicate(run, chunks)
        featurize(run, shares)
        predict(run, shares)
        candidates = nominate(run, shares)
        commit(run, files, skipped, candidates, still_held)
    return run.run_id
