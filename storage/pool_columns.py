"""Find the pool's column that a recipe names, and refuse one of text before any service starts."""

from collections.abc import Sequence

from polylib.errors import PolyscreenError
from polylib.properties.quantities import are_numbers
from polylib.screening.recipe import UnknownPropertyError
from polylib.storage.reading.tables import Table


def numeric_column(tables: Sequence[Table], name: str) -> str:
    """Its header in the first table that has it. Only the rows up to its first number are read."""
    headers, reasons = [], []
    for table in tables:
        try:
            headers.append((table, table.find(name)))
        except PolyscreenError as error:
            reasons.append(str(error))
    if not headers:
        raise UnknownPropertyError("".join(reasons[:1]))
    example = None
    for table, header in headers:
        for batch in table.batches():
            cells = batch.cells[header].drop_null()
            if are_numbers(cells).any() and header != table.structure:
                return header
            if len(cells):
                example = example or f"holds text such as {cells[0].as_py()[:40]!r}"
    table, header = headers[0]
    raise PolyscreenError(
        f"The column {header!r} of {table.name} {example or 'is empty'}. A recipe needs plain numbers there, "
        "with any unit in the header."
    )
