"""What `design` is asked to search. It needs no Prefect, so it is checked before the engine starts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from polylib.designing.acquisition import StockValues
from polylib.designing.space import Choices, Space
from polylib.properties.quantities import numbers
from polylib.screening.recipe import Recipe
from polylib.storage.reading.columns import Columns, as_text
from polylib.storage.reading.tables import Table

_SQL_TYPES = {pa.int64(): "BIGINT", pa.float64(): "DOUBLE"}


@dataclass(frozen=True)
class DesignRequest:
    """A space, and how much of it to predict.

    Attributes:
        name: Of the pool that the search makes.
        with_stock_columns: Adds the stock's own columns for the named columns of monomers.
    """

    name: str
    space: Space
    with_stock_columns: Callable[[pa.Table, Sequence[str]], pa.Table]
    step: int
    budget: int
    seed: int

    def pool(self, batches: Iterable[Choices], first_row: int = 1) -> Table:
        """The polymers of these choices, as `enumerate` would write them. It can be read only once."""
        return self._as_table(map(self._complete, self.space.tables(batches)), first_row)

    def example_pool(self) -> Table:
        """A pool with every monomer in every place, in which a recipe can look up its columns."""
        return self._as_table([self._every_monomer()], 1)

    def column_types(self) -> dict[str, str]:
        """Of the pool's columns beside its structures. One round's rows may be too few to tell them."""
        return {own.name: _SQL_TYPES.get(own.type, "TEXT") for own in list(self._every_monomer().schema)[1:]}

    def stock_values(self, recipe: Recipe) -> StockValues:
        every, values = self._every_monomer(), {}
        for fact in recipe.pool_facts:
            monomer = int(fact.subject.split("_")[1]) - 1  # every column of numbers is monomer_N_...
            values[fact.subject] = monomer, numbers(as_text(every[fact.subject].combine_chunks()))
        return values

    def _every_monomer(self) -> pa.Table:
        space, monomers = self.space, pa.array(self.space.monomers, pa.string())
        columns = dict.fromkeys(["smiles", "reaction", *space.monomer_columns], monomers)
        return self._complete(
            pa.table(columns | dict.fromkeys(space.fraction_columns, np.ones(len(monomers))))
        )

    def _complete(self, polymers: pa.Table) -> pa.Table:
        return self.with_stock_columns(polymers, self.space.monomer_columns)

    def _as_table(self, tables: Iterable[pa.Table], first_row: int) -> Table:
        """Its layout is known, so none of the guessing for a user's file is needed."""

        def stream() -> Iterator[Columns]:
            for table in tables:
                yield [as_text(column.combine_chunks()) for column in table.columns]

        names = self._every_monomer().column_names
        return Table(self.name, None, names, names[0], None, [(name,) for name in names], first_row, stream)
