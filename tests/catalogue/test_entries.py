"""Each entry's structure, against its names by OPSIN and against its monomers by the reaction rules."""

import csv
from collections import Counter, defaultdict

from rdkit import Chem

from polylib.catalogue.monomers import all_monomers, monomer_named
from polylib.catalogue.names import is_known_name, structure_named
from polylib.catalogue.polymers import all_polymers, ambiguous_names, spellings_of
from polylib.catalogue.spelling import MAX_NAME_LENGTH, name_key
from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.libraries.monomers import polymers_of

# These common names leave out locants or a tautomer's hydrogen, so OPSIN picks another isomer than is meant.
LOOSE_NAMES = {
    "5-amino-2-(4-aminophenyl)benzimidazole",
    "tetramethylbisphenol A",
    "tetrabromobisphenol A",
    "tetrachlorobisphenol A",
    "vinylcarbazole",
}


def id_of(smiles):
    polymers = identify([smiles])
    assert polymers.accepted[0], (smiles, polymers.reasons[0])
    return polymers.ids[0].as_py()


def test_the_catalogue_has_its_stated_size():
    assert len(all_monomers()) >= 400
    assert len(all_polymers()) >= 150


def test_every_monomers_systematic_name_gives_its_structure(opsin):
    read = {monomer: opsin[monomer.systematic_name or monomer.name] for monomer in all_monomers()}
    assert [
        m.name for m, smiles in read.items() if Chem.CanonSmiles(smiles) != Chem.CanonSmiles(m.smiles)
    ] == []


def test_a_monomers_other_names_agree_wherever_opsin_reads_them(opsin):
    differing = {
        name
        for monomer in all_monomers()
        for name in (monomer.name, *monomer.other_names)
        if opsin[name] and Chem.CanonSmiles(opsin[name]) != Chem.CanonSmiles(monomer.smiles)
    }
    assert differing <= LOOSE_NAMES


def test_every_polymer_has_something_to_be_checked_against():
    assert [
        polymer.name for polymer in all_polymers() if not polymer.monomers and not polymer.systematic_name
    ] == []


def test_every_polymers_systematic_name_gives_its_structure(opsin):
    named = [polymer for polymer in all_polymers() if polymer.systematic_name]
    read = identify([opsin[polymer.systematic_name] for polymer in named]).ids.to_pylist()
    assert [p.name for p, found in zip(named, read, strict=True) if found != id_of(p.smiles)] == []


def test_the_reaction_rules_make_every_polymer_of_its_monomers():
    unmade = []
    for polymer in (polymer for polymer in all_polymers() if polymer.monomers):
        made = polymers_of([monomer_named(name).smiles for name in polymer.monomers])
        # Tacticity comes from the catalyst, which the rules know nothing of.
        smiles = polymer.smiles.replace("@", "") if "tactic" in polymer.name else polymer.smiles
        if id_of(smiles) not in identify([candidate.smiles for candidate in made]).ids.to_pylist():
            unmade.append(polymer.name)
    assert unmade == []


def test_no_structure_is_listed_twice():
    structures = [Chem.CanonSmiles(monomer.smiles) for monomer in all_monomers()]
    structures += [id_of(polymer.smiles) for polymer in all_polymers()]
    assert [structure for structure, count in Counter(structures).items() if count > 1] == []


def test_no_name_has_two_meanings_unless_it_is_declared_ambiguous():
    meanings = defaultdict(set)
    for monomer in all_monomers():
        for name in monomer.names:
            meanings[name_key(name)].add(monomer.name)
    for polymer in all_polymers():
        for name in spellings_of(polymer):
            meanings[name_key(name)].add(polymer.name)
    assert {key: names for key, names in meanings.items() if len(names) > 1} == {}
    declared = [name_key(entry.name) for entry in ambiguous_names()]
    assert len(set(declared)) == len(declared)
    assert set(declared) & set(meanings) == {"nylon6/12", "pa6/12", "polyamide6/12"}
    assert max(map(len, meanings)) < MAX_NAME_LENGTH * 0.75


def test_every_name_leads_to_its_own_entry():
    for monomer in all_monomers():
        assert {monomer_named(name) for name in monomer.names} == {monomer}
    for polymer in all_polymers():
        assert {structure_named(name) for name in polymer.names} == {polymer.smiles}


def test_the_candidates_of_an_ambiguous_name_are_not_ambiguous():
    for entry in ambiguous_names():
        assert all("*" in structure_named(candidate) for candidate in entry.candidates)


def test_names_agree_with_those_of_simpoly(public_data):
    with (public_data / "simpoly.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(line for line in file if not line.startswith("%")))
    agreeing, differing = 0, []
    for row in (row for row in rows if is_known_name(row["name"])):
        try:
            ours = structure_named(row["name"])
        except PolyscreenError:
            continue
        # SimPoly draws its 1,4-polybutadiene as cis, though its name does not say so.
        if id_of(ours) == id_of(row["smiles"].replace("/", "").replace("\\", "")):
            agreeing += 1
        else:
            differing.append(row["name"])
    assert differing == []
    assert agreeing >= 50
