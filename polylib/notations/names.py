"""Tell a polymer's name from SMILES, which PS and PPO also are."""

import re

from polylib.catalogue.monomers import find_monomer
from polylib.catalogue.names import is_known_name, nearest_names, structure_named

_SMILES = re.compile(r"(?:Cl|Br|[BCNOPSFIbcnops0-9()=#$:/\\.%+~-]|\[[^\[\]\s]*\])*+")
_ABBREVIATION = re.compile(r"(?i)p[a-z]{1,6}-?\d{0,3}")  # as SMILES, a phosphine that nobody means


def is_name(text: str) -> bool:
    """Whether it names a polymer of the catalogue. Names ignore brackets, but ``C(O)C`` is not COC."""
    return not _is_smiles(text) and is_known_name(text)


def from_name(text: str) -> str:
    """A name's repeat unit. Text that is close to a name raises an error, and any other stays as it is."""
    if not _is_smiles(text) and (is_known_name(text) or find_monomer(text) or nearest_names(text)):
        return structure_named(text)
    return text


def _is_smiles(text: str) -> bool:
    return bool(_SMILES.fullmatch(text)) and not all(map(_ABBREVIATION.fullmatch, re.split(r"[/.]", text)))
