"""The small changes to a monomer that a chemist would try."""

from collections.abc import Iterator
from itertools import chain

from rdkit import Chem

from polylib.analogues.isomers import isomer_edits
from polylib.analogues.linkers import linker_edits
from polylib.analogues.skeleton import Edit, Skeleton
from polylib.analogues.substituents import substituent_edits
from polylib.analogues.supply import Supply, role_of, sa_score
from polylib.libraries.residues import MAX_MONOMER_LENGTH, reactant
from polylib.routes.reversal import is_isolable

# An unlisted monomer may be this much harder to make than the one that it replaces. The score rises by
# about 1 for two new stereocentres, or for a ring with four substituents more.
_MOST_HARDER = 1.3
# Benzidine and its 3,3'-dichloride are easy to make, but are restricted as bladder carcinogens.
_RESTRICTED = "[NH2]c1[cH,$(cCl)][cH]c([cH][cH]1)-c1[cH][cH,$(cCl)]c([NH2])[cH][cH]1"


def monomer_edits(monomer: str, reaction: str, supply: Supply) -> Iterator[Edit]:
    """The edits whose result reacts as the monomer does, and is listed or could plausibly be made."""
    role, original = role_of(monomer, reaction), reactant(reactant(monomer).smiles)
    if role is None:
        return
    steps = original.steps(role)
    groups = [site for rule in dict.fromkeys(steps) for site in original.sites(rule.in_monomer)]
    # A ring that opens may have several sites, of which only one reacts.
    for edit in _edits(Skeleton(original.mol, groups[: len(steps)])):
        edited = reactant(edit.smiles)
        if not edited.residues(role) or edited.steps(role) != steps:
            continue
        if supply.is_listed(edit.smiles, reaction) or (
            not edit.only_if_listed
            and not edited.sites(_RESTRICTED)
            and is_isolable(edit.smiles, role)
            and sa_score(edit.smiles) <= sa_score(monomer) + _MOST_HARDER
        ):
            yield edit


def _edits(skeleton: Skeleton) -> Iterator[Edit]:
    seen = {"", Chem.MolToSmiles(skeleton.mol)}
    for edit in chain(isomer_edits(skeleton), linker_edits(skeleton), substituent_edits(skeleton)):
        if edit.smiles not in seen and len(edit.smiles) <= MAX_MONOMER_LENGTH:
            seen.add(edit.smiles)
            yield edit
