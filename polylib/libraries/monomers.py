"""Linear polymers from a list of monomers."""

from collections.abc import Iterable, Iterator
from itertools import combinations, product
from typing import NamedTuple

from rdkit import Chem, rdBase

from polylib.errors import PolyscreenError
from polylib.libraries.fragments import fragment, join
from polylib.libraries.reactions import ALTERNATING, REACTIONS, Reaction, Role
from polylib.libraries.residues import Residue, condensed, opened, parse_monomer, residue, unit_smiles

Prepared = list[tuple[str, Residue]]  # monomers as they were given, each with its residue


class Candidate(NamedTuple):
    smiles: str
    reaction: str
    monomer_1: str
    monomer_2: str | None = None


class Library:
    """Every linear polymer that the reactions make of one or two of the monomers.

    Each monomer is prepared once, here. Iterating then only joins text, in constant memory. ``unused`` gives
    the reason for each monomer that is in no polymer.
    """

    def __init__(self, monomers: Iterable[str], reactions: Iterable[str] = ()) -> None:
        names = list(dict.fromkeys(reactions)) or list(REACTIONS)
        if unknown := [name for name in names if name not in (*REACTIONS, ALTERNATING)]:
            known = ", ".join([*REACTIONS, ALTERNATING])
            raise PolyscreenError(f"There is no reaction {unknown[0]!r}. The reactions are {known}.")
        self.unused: dict[str, str] = {}
        self._homopolymers: list[Candidate] = []
        self._pairs: list[tuple[str, Prepared, Prepared]] = []
        self._alternating: Prepared = []
        self._players: dict[Role, Prepared] = {}
        with rdBase.BlockLogs():
            self._monomers = self._parse(monomers)
            for name in names:
                if name == ALTERNATING:
                    self._prepare_alternating()
                else:
                    self._prepare(name, REACTIONS[name])
        self._explain_unused()

    def __iter__(self) -> Iterator[Candidate]:
        yield from self._homopolymers
        for name, firsts, seconds in self._pairs:
            yield from _copolymers(name, product(firsts, seconds))
        yield from _copolymers(ALTERNATING, combinations(self._alternating, 2))

    def _parse(self, monomers: Iterable[str]) -> dict[str, Chem.Mol]:
        parsed: dict[str, Chem.Mol] = {}
        spellings: dict[str, str] = {}
        for text in dict.fromkeys(monomers):
            try:
                mol = parse_monomer(text)
            except PolyscreenError as error:
                self.unused[text] = str(error)
                continue
            first = spellings.setdefault(Chem.MolToSmiles(mol), text)
            if first == text or not mol.GetNumAtoms():
                parsed[text] = mol
            else:
                self.unused[text] = f"the same monomer as {first}"
        return parsed

    def _prepare(self, name: str, reaction: Reaction) -> None:
        for text, mol in self._monomers.items():
            if found := opened(mol, reaction.openings):
                self._homopolymers.append(Candidate(unit_smiles(found[0]), name, text))
        for role in reaction.alone:
            for text, piece in self._playing(role):
                unit = join(fragment(reaction.link), piece.forwards) if reaction.link else piece.forwards
                self._homopolymers.append(Candidate(unit.smiles, name, text))
        self._pairs += [
            (name, self._playing(first), self._playing(second)) for first, second in reaction.pairs
        ]

    def _prepare_alternating(self) -> None:
        for text, mol in self._monomers.items():
            if found := opened(mol, REACTIONS["vinyl"].openings):
                self._alternating.append((text, residue(found[0], directed=found[1].head_to_tail)))

    def _playing(self, role: Role) -> Prepared:
        if role not in self._players:
            units = ((text, condensed(mol, role)) for text, mol in self._monomers.items())
            self._players[role] = [(text, residue(unit)) for text, unit in units if unit is not None]
        return self._players[role]

    def _explain_unused(self) -> None:
        sides = [(firsts + seconds, bool(firsts and seconds)) for _, firsts, seconds in self._pairs]
        sides.append((self._alternating, len(self._alternating) > 1))
        used = {candidate.monomer_1 for candidate in self._homopolymers}
        used.update(text for prepared, paired in sides if paired for text, _ in prepared)
        waiting = {text for prepared, _ in sides for text, _ in prepared}
        for text in self._monomers:
            if text not in used:
                self.unused[text] = (
                    "the list holds no partner for it"
                    if text in waiting
                    else "too few reactive groups for a chain, or so many that it would cross-link"
                )


def _copolymers(
    reaction: str, pairs: Iterable[tuple[tuple[str, Residue], tuple[str, Residue]]]
) -> Iterator[Candidate]:
    for (first_text, first), (second_text, second) in pairs:
        yield Candidate(join(first.forwards, second.forwards).smiles, reaction, first_text, second_text)
        # Two unsymmetric monomers make two regular chains, unless both must add head to tail.
        unsymmetric = first.forwards != first.backwards and second.forwards != second.backwards
        if unsymmetric and not (first.directed and second.directed):
            yield Candidate(join(first.forwards, second.backwards).smiles, reaction, first_text, second_text)
