"""Two pieces of a chain as one repeat unit."""

from polylib.errors import PolyscreenError
from polylib.libraries.fragments import Fragment, fragment, join


def joined(first: str, second: str, *, turned: bool = False) -> str:
    """The second * of one piece meets the first * of the other, or its second if that piece is `turned`."""
    head, tail = _from_first_star(first, False), _from_first_star(second, turned)
    if len({bond.strip("/\\") for bond in (head.tail, tail.head)}) > 1:
        raise PolyscreenError("the units' end bonds differ in order, so the units cannot join each other")
    return join(head, tail).smiles


def _from_first_star(smiles: str, turned: bool) -> Fragment:
    from rdkit import Chem

    from polylib.libraries.ends import stars_of, written_from

    molecule = Chem.MolFromSmiles(smiles)
    stars = stars_of(molecule) if molecule else []
    try:
        if len(stars) == 2 and all(star.GetDegree() == 1 for star in stars):
            return fragment(written_from(molecule, *stars[:: -1 if turned else 1]))
    except ValueError:
        pass
    raise PolyscreenError(f"{smiles[:60]!r} is not a valid piece of chain with two ends")
