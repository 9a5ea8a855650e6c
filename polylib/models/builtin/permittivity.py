"""The public permittivities, cleaned by stated physical rules. No rule looks at a model of them."""

from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polylib.features.periodic.descriptors import MEANINGS
from polylib.features.periodic.feature_set import periodic_features
from polylib.identity.polymers import Polymers
from polylib.models.builtin.public_table import PublicTable
from polylib.models.builtin.sources import Source, Tables, khazana
from polylib.models.dispersion import optical_limit
from polylib.models.measurements import Measurements
from polylib.models.sample import Floats, Mask
from polylib.properties.conditions import ROOM_TEMPERATURE
from polylib.properties.quantities import frequencies
from polylib.properties.units import convert

_ROOM = (17, 30)  # °C
_TEMPERATURE_STEP = 25  # K; a sweep of a hundred temperatures must not outweigh a hundred polymers
_LEAST_DENSE = 1.8  # even amorphous perfluoropolymers lie above this
_MOST_WITHOUT_DIPOLES = 3.0  # a saturated hydrocarbon's permittivity is its n², about 2.1 to 2.4
_LEAST_OF_OPTICAL = 0.92  # of the estimated n², which allows for twice the error of that estimate
_KRAMERS_KRONIG = 2 * np.log(10) / np.pi  # the share that a permittivity falls in a decade, over tan δ
_LOSS_MARGIN = 2  # the loss changes along a spectrum, and was not measured at every frequency
_POLAR = 3.6  # above this permittivity, a polymer without a measured loss is taken to have the higher one
_ASSUMED_LOSSES = (0.01, 0.04)  # tan δ
# Water and residual solvent can double the dipoles' part. So this share of it is the noise of a label that
# no other measurement of its polymer confirms.
_UNCONFIRMED_SHARE = 0.3
_WEAKLY_POLAR = 0.12  # in the descriptor net_polarity, where polyethylene has 0 and PET 0.63


def measured(tables: Tables) -> Measurements:
    """PSA-Design's rows at every temperature. A dropped row names the first rule that it breaks."""
    table = tables("permittivity")
    rows, kelvins, limits = _cleaned(table), _kelvins(table), np.zeros(len(table.rows))
    accepted = np.flatnonzero(table.structures.accepted)
    limits[accepted] = optical_limit(periodic_features(table.structures.take(accepted)))
    impossible = "below the square of its refractive index, which no permittivity can be"
    exclusions = _with_rule(rows, rows.values < _LEAST_OF_OPTICAL * limits, impossible)
    spectra = _series(table).assign(decade=np.log10(rows.settings["frequency"]), value=rows.values)
    noises = (
        _noise_by_kramers_kronig(spectra[exclusions == ""], tables("loss")).reindex(spectra.index).fillna(0)
    )
    labels_of_polymer = spectra[exclusions == ""].groupby("polymer").value.transform("size")
    lone = labels_of_polymer.reindex(spectra.index) == 1
    noises = np.hypot(noises, lone * _UNCONFIRMED_SHARE * (rows.values - limits).clip(min=0))
    settings = {**rows.settings, "temperature": kelvins}
    return replace(rows, settings=settings, noises=noises.to_numpy(), exclusions=exclusions)


def at_room_temperature(tables: Tables) -> Measurements:
    """The rows that the second paper's study stands on."""
    table = tables("permittivity")
    room = _kelvins(table, as_measured=True) == ROOM_TEMPERATURE
    rows = _cleaned(table, among=room)
    elsewhere = f"not measured at {_ROOM[0]} to {_ROOM[1]} °C"
    return replace(rows, exclusions=np.where(room, np.asarray(rows.exclusions), elsewhere))


def if_weakly_polar(source: Source) -> Source:
    """The source without its polar polymers, since a computation misses the slow turning of dipoles.

    RadonPy gives PVDF 2.5, and films have 10.
    """

    def read(tables: Tables) -> Measurements:
        rows = source.read(tables)
        accepted, polarity = np.flatnonzero(rows.structures.accepted), np.zeros(len(rows.values))
        descriptors = periodic_features(rows.structures.take(accepted)).descriptors
        polarity[accepted] = descriptors[:, list(MEANINGS).index("net_polarity")]
        return replace(
            rows, exclusions=_with_rule(rows, polarity > _WEAKLY_POLAR, "computed for a polar polymer")
        )

    return replace(source, read=read)


def khazana_ionic_part(tables: Tables) -> Measurements:
    """The total less the electronic part, in the order of that part's rows."""
    total, electronic = khazana("", "eps").read(tables), khazana("", "nc", np.square).read(tables)
    by_polymer = pd.Series(total.values, total.structures.ids.to_pylist()).groupby(level=0).median()
    return replace(
        electronic, values=by_polymer[electronic.structures.ids.to_pylist()].to_numpy() - electronic.values
    )


def _cleaned(table: PublicTable, among: Mask | bool = True) -> Measurements:
    structures, values = table.structures, table.numbers("label")
    peroxide, paraffin = _chemistry(structures)
    ids = np.array(structures.ids.to_pylist(), str)
    rules = {
        "an O-O bond, which is taken for a drawing error": peroxide,
        f"below {_LEAST_DENSE}, which no polymer without pores reaches": values < _LEAST_DENSE,
        f"a saturated hydrocarbon with values above {_MOST_WITHOUT_DIPOLES:g}, so the structure is wrong": (
            np.isin(ids, ids[among & paraffin & (values > _MOST_WITHOUT_DIPOLES)])
        ),
    }
    settings = {"frequency": frequencies(table.cells["TestFreq"], table.cells["TestFreqUnit"])}
    broken = np.select(list(rules.values()), list(rules), "")
    return Measurements(structures, values, settings=settings, rows=table.rows, exclusions=broken)


def _with_rule(rows: Measurements, broken: Mask, reason: str) -> np.ndarray:
    earlier = np.asarray([""] * len(broken) if rows.exclusions is None else rows.exclusions)
    return np.where(broken & (earlier == ""), reason, earlier)


def _kelvins(table: PublicTable, as_measured: bool = False) -> Floats:
    """Room temperature as one setting, and the others in steps from it unless `as_measured`."""
    celsius = table.numbers("TestTemp")
    offsets = convert(celsius, "°C", "K") - ROOM_TEMPERATURE
    if not as_measured:
        steps = np.round(offsets / _TEMPERATURE_STEP)
        offsets = _TEMPERATURE_STEP * steps.clip(min=-(ROOM_TEMPERATURE // _TEMPERATURE_STEP))  # above 0 K
    return ROOM_TEMPERATURE + np.where((_ROOM[0] <= celsius) & (celsius <= _ROOM[1]), 0, offsets)


def _series(table: PublicTable) -> pd.DataFrame:
    """What the rows of one spectrum have in common."""
    return pd.DataFrame({"polymer": table.structures.ids.to_pylist(), "kelvins": _kelvins(table)})


def _noise_by_kramers_kronig(spectra: pd.DataFrame, loss: PublicTable) -> pd.Series:
    """A spectrum cannot rise, or fall faster than its loss allows. What it does beyond that is noise.

    Such rows are mostly of different samples from different papers, and so say little about either.
    """
    losses = _series(loss).assign(tangent=loss.numbers("PropertyValue")).query("tangent > 0")
    tangents = losses.groupby(["polymer", "kelvins"]).tangent.median()
    noises = []
    for series, rows in spectra.sort_values("decade").groupby(["polymer", "kelvins"]):
        assumed = _ASSUMED_LOSSES[int(rows.value.median() > _POLAR)]
        steepest = _KRAMERS_KRONIG * (_LOSS_MARGIN * tangents[series] if series in tangents else assumed)
        steps = np.diff(np.log(rows.value))
        unexplained = np.cumsum([0, *(steps - steps.clip(-steepest * np.diff(rows.decade), 0))])
        noises.append(rows.value * (unexplained.std(ddof=1) if len(rows) > 1 else 0))
    return pd.concat(noises)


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
