"""What a screen is asked to do. It needs no Prefect, so it is made and checked before the engine starts."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property

from polylib.models.card import Card
from polylib.screening.recipe import Recipe
from polylib.storage.reading.tables import Table
from polylib.storage.runs import PoolFile
from polylib.storage.store import Store, digest
from polylib.tasks.jobs.shard_rows import ShardRows


@dataclass(frozen=True)
class PoolTables:
    """With `skipped` (files left out so far, and why), a file that fails joins them and the run goes on."""

    tables: Sequence[Table]
    encoding: str | None = None
    skipped: Mapping[str, str] | None = None


@dataclass(frozen=True)
class Plan:
    """By which recipe and models to screen, and into which store."""

    store: Store
    recipe: Recipe
    cards: Sequence[Card]
    schedule: str | None = None
    pool_files: Sequence[PoolFile] = ()  # only if the recipe reads their columns

    def for_pool(self, files: Sequence[PoolFile]) -> "Plan":
        """A verdict that rests on a price holds only for the very rows that gave it."""
        return replace(self, pool_files=files) if self.recipe.pool_facts else self

    def candidates_part(self, members: ShardRows) -> str:
        return f"candidates/{members.shard}-{digest(members.bits, self._judged_by)}.parquet"

    @cached_property
    def _judged_by(self) -> str:
        rules = asdict(replace(self.recipe, name="", description=""))
        rows = [(file.name, list(file.columns), file.chunks) for file in self.pool_files]
        return digest(rules, [card.model_id for card in self.cards], rows)
