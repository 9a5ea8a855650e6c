"""The public measurements of permittivity, cleaned by rules that look at no model, and the optical limit."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from polylib.identity.polymers import Polymers, identify
from polylib.models.labels import Labelled, merge_labels
from polylib.storage.reading.quantities import frequencies, numbers
from polylib.storage.reading.tables import Table

_ROOM = (17, 30)  # °C
_LEAST_DENSE = 1.8  # even amorphous perfluoropolymers lie above this
_MOST_WITHOUT_DIPOLES = 3.0  # a saturated hydrocarbon's permittivity is its n², about 2.1 to 2.4


def measured_permittivity(table: Table) -> Labelled:
    """PSA-Design's rows at room temperature. A dropped row names the first rule that it breaks."""
    batch = table.read()
    structures = identify(batch.cells[table.structure].to_pylist())
    values, celsius = numbers(batch.cells["label"]), numbers(batch.cells["TestTemp"])
    hertz = frequencies(batch.cells["TestFreq"], batch.cells["TestFreqUnit"])
    room = (_ROOM[0] <= celsius) & (celsius <= _ROOM[1])
    peroxide, paraffin = _chemistry(structures)
    ids = np.array(structures.ids.to_pylist(), str)
    rules = {
        f"not measured at {_ROOM[0]} to {_ROOM[1]} °C": ~room,
        "an O-O bond, which is taken for a drawing error": peroxide,
        f"below {_LEAST_DENSE}, which no polymer without pores reaches": values < _LEAST_DENSE,
        f"a saturated hydrocarbon with values above {_MOST_WITHOUT_DIPOLES:g}, so the structure is wrong": (
            np.isin(ids, ids[room & paraffin & (values > _MOST_WITHOUT_DIPOLES)])
        ),
    }
    broken = np.select(list(rules.values()), list(rules), "")
    kept = np.flatnonzero(broken == "")
    labelled = merge_labels(structures.take(kept), values[kept], hertz[kept], batch.rows[kept].tolist())
    dropped = [(row, rule) for row, rule in zip(batch.rows.tolist(), broken.tolist(), strict=True) if rule]
    return replace(labelled, dropped=sorted(dropped + labelled.dropped))


def optical_permittivity(table: Table) -> Labelled:
    """The square of RadonPy's refractive index, which is computed and not measured."""
    batch = table.read()
    structures = identify(batch.cells[table.structure].to_pylist())
    return merge_labels(structures, numbers(batch.cells["refractive_index"]) ** 2, rows=batch.rows.tolist())


def _chemistry(structures: Polymers) -> NDArray[np.bool_]:
    """Which structures have an O-O bond, and which are saturated hydrocarbons."""
    accepted = np.flatnonzero(structures.accepted)
    atoms, atom_starts, bonds, bond_starts = structures.take(accepted).graphs()
    oxygen, offsets = atoms["element"] == 8, np.repeat(atom_starts[:-1], np.diff(bond_starts))
    found = np.zeros((2, len(structures)), np.bool_)
    between_oxygens = oxygen[offsets + bonds["first"]] & oxygen[offsets + bonds["second"]]
    found[0, accepted] = np.logical_or.reduceat(between_oxygens, bond_starts[:-1])
    found[1, accepted] = np.logical_and.reduceat(atoms["element"] == 6, atom_starts[:-1])
    found[1, accepted] &= np.logical_and.reduceat(bonds["order"] == 1, bond_starts[:-1])
    return found
