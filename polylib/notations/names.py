"""Tell a polymer's name from SMILES, which PS and PPO also are."""

import re

from polylib.catalogue.monomers import find_monomer
from polylib.catalogue.names import is_known_name, nearest_names, structure_named

_SMILES = re.compile(r"(?:Cl|Br|[BCNOPSFIbcnops0-9()=#$:/\\.%+~-]|\[[^\[\]\s]*\])*+")
_LIKE_AN_ABBREVIATION = re.compile(r"(?![CNO\d-]*$)[A-Za-z\d/-]+")  # as BOPP is, and COC and C(S)C are not
_PHOSPHINE = re.compile(r"P[A-Za-z]{1,6}-?\d{0,3}")  # more likely a polymer's abbreviation, known or not


def is_name(text: str) -> bool:
    """Whether it names a polymer of the catalogue. Names ignore brackets, but ``C(O)C`` is a molecule."""
    return bool(_LIKE_AN_ABBREVIATION.fullmatch(text) or not _SMILES.fullmatch(text)) and is_known_name(text)


def from_name(text: str) -> str:
    """A name's repeat unit. Text that is close to a name raises an error, and any other stays as it is."""
    if is_name(text):
        return structure_named(text)
    is_molecule = _SMILES.fullmatch(text) and not _PHOSPHINE.fullmatch(text)
    return structure_named(text) if not is_molecule and (find_monomer(text) or nearest_names(text)) else text
