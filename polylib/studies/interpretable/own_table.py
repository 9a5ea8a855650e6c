"""The study of a user's table."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from polylib.errors import PolyscreenError
from polylib.models.labels import Labelled
from polylib.spread import Spread
from polylib.studies.interpretable.definition import interpretable_study
from polylib.studies.interpretable.protocol import Protocol
from polylib.studies.interpretable.subject import Subject, Target, Units
from polylib.studies.study import Study, check_enough_polymers

_SUM_TOLERANCE = 0.1  # mean miss of the parts' sum, in standard deviations of the target


def table_study(
    name: str, source: str, columns: Mapping[str, Labelled], protocol: Protocol, spread: Spread
) -> Study:
    """The first of the columns is the target, and any others are parts that add up to it."""
    (column, labelled), *parts = columns.items()
    rows = _rows_with_all(columns)
    part_values = {part: of.values[of_rows] for (part, of), of_rows in zip(parts, rows[1:], strict=True)}
    miss = np.abs(sum(part_values.values()) - labelled.values[rows[0]]).mean()
    if parts and miss > _SUM_TOLERANCE * labelled.values.std():
        raise PolyscreenError(
            f"The sum of {' and '.join(part_values)} misses {column} by {miss:.3g} on average. "
            "Give as parts the columns that add up to the target."
        )
    psmiles = labelled.structures.psmiles.to_pylist()
    units = Units.describe(psmiles, labelled.structures, psmiles, spread)
    subject = Subject(
        [Target(column, units, labelled.values)],
        replace(protocol, scaled_ridge=True),
        [Target(part, units.take(rows[0]), values) for part, values in part_values.items()],
    )
    introduction = (
        f"The analyses of doi:10.3390/polym18182182 on the {len(units):,} polymers of {source}. Rows of one "
        "polymer, however spelled, are merged into their median. Rows left out as unusable: "
        f"{len(labelled.dropped):,}. The analyses after the first two examine the standard regressor that "
        "did best in the inner searches."
    )
    return interpretable_study(name, f"Study of {column}", [introduction], subject)


def _rows_with_all(columns: Mapping[str, Labelled]) -> list[np.ndarray]:
    """Each column's rows of the polymers that all columns label, in the order of the first."""
    places = [
        {polymer: row for row, polymer in enumerate(of.structures.ids.to_pylist())} for of in columns.values()
    ]
    shared = [polymer for polymer in places[0] if all(polymer in others for others in places)]
    check_enough_polymers(len(shared), " and ".join(columns))
    return [np.array([rows[polymer] for polymer in shared]) for rows in places]
