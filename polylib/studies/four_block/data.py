"""The paper's polymers, its candidates and its published figures."""

import io
import tomllib
from dataclasses import dataclass
from importlib.resources import files

import pandas as pd
from rdkit import Chem

from polylib.identity.polymers import identify
from polylib.spread import Spread
from polylib.studies.interpretable.protocol import Protocol
from polylib.studies.interpretable.subject import Subject, Target, Units

_BLOCKS, _SMILES = "4-block polymer", "SMILES"
_COMPANION_COLUMNS = {
    "Band Gap (eV)": "bandgap_companion",
    "Band Gap Uncertainty (eV)": "bandgap_companion_sigma",
    "Total Dielectric Constant": "eps_dft_companion",
    "Total Dielectric Constant Uncertainty": "eps_dft_companion_sigma",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class FourBlock(Subject):
    """The targets are the bandgap and the permittivity. ``listing`` has a row for each unit of ``pool``."""

    pool: Units
    listing: pd.DataFrame


def four_block(
    training: pd.DataFrame, candidates: pd.DataFrame, protocol: Protocol, spread: Spread
) -> FourBlock:
    """The study's subject, from the two published files as they are."""
    training = training.dropna(subset=_SMILES)
    units, pool = (
        Units.describe(list(table[_BLOCKS]), identify(table[_BLOCKS]), list(table[_SMILES]), spread)
        for table in (training, candidates)
    )

    def target(name: str, column: str, lead: str | None = None) -> Target:
        return Target(name, units, training[column].to_numpy(float), lead)

    return FourBlock(
        targets=[
            target("bandgap", "HSE Band Gap (eV)", "xgboost"),
            target("eps_dft", "Total Dielectric Constant", "random-forest"),
        ],
        parts=[
            target("eps_electronic", "Electronic Dielectric Constant"),
            target("eps_ionic", "Ionic Dielectric Constant"),
        ],
        protocol=protocol,
        pool=pool,
        listing=_listing(candidates, pool, training, units),
    )


def _listing(candidates: pd.DataFrame, pool: Units, training: pd.DataFrame, units: Units) -> pd.DataFrame:
    """Each candidate row, judged new or not in the paper's way and as a polymer."""
    # Canonical SMILES of capped units miss rotations. Nothing but this comparison may deduplicate so.
    molecules = candidates[_SMILES].map(Chem.CanonSmiles)
    listing = pool.frame().assign(
        psmiles=pool.polymers.psmiles.to_pylist(),
        molecule=molecules,
        new_molecule=~molecules.isin(training[_SMILES].map(Chem.CanonSmiles)),
        first_of_molecule=~molecules.duplicated(),
    )
    listing["trained_as"] = listing.polymer_id.map(units.frame().set_index("polymer_id").unit)
    trained_pairs = set().union(*map(_neighbours, units.names))
    listing["untrained_pairs"] = [
        ", ".join(sorted(_neighbours(unit) - trained_pairs)) or None for unit in pool.names
    ]
    return listing.join(candidates[list(_COMPANION_COLUMNS)].astype(float).rename(columns=_COMPANION_COLUMNS))


def _neighbours(unit: str) -> set[str]:
    """The pairs of blocks that touch in the chain, which include the unit's last block and its first."""
    blocks = unit.split("-")
    return {"-".join(sorted((blocks[at - 1], block))) for at, block in enumerate(blocks)}


def published() -> dict[str, pd.DataFrame]:
    tables = tomllib.loads(files(__package__).joinpath("published.toml").read_text("utf-8"))
    frames = {name: pd.read_csv(io.StringIO(text)) for name, text in tables.items()}
    # Counts stay whole numbers where the paper has none to put beside ours.
    return {
        name: frame.astype(dict.fromkeys(frame.select_dtypes(int), "Int64")) for name, frame in frames.items()
    }
