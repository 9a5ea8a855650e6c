import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem

from polylib.catalogue.monomers import all_monomers, monomer_named, monomer_with_structure
from polylib.catalogue.names import is_known_name, name_of, nearest_names, structure_named
from polylib.catalogue.polymers import all_polymers
from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify

KAPTON = "*c1ccc(Oc2ccc(cc2)n2c(=O)c3cc4c(=O)n(*)c(=O)c4cc3c2=O)cc1"
NYLON_66 = "*C(=O)CCCCC(=O)NCCCCCCN*"


def id_of(smiles):
    polymers = identify([smiles])
    assert polymers.accepted[0]
    return polymers.ids[0].as_py()


def reason_for(name):
    with pytest.raises(PolyscreenError) as raised:
        structure_named(name)
    return str(raised.value)


@pytest.mark.parametrize(
    ("smiles", "names"),
    [
        (KAPTON, ["Kapton", " KAPTON® ", "Kapton™ HN", "Kapton(R)", "Kapton (TM)", "polyimide (Kapton)"]),
        (KAPTON, ["PMDA-ODA", "ODA/PMDA", "pmda – 4,4′-oda", "PMDA-4,4-ODA", "PMDA + 4,4’-oxydianiline"]),
        (KAPTON, ["poly(PMDA-ODA)", "PMDA-ODA polyimide", "poly(PMDA-alt-ODA)", "PI (Kapton)"]),
        (NYLON_66, ["nylon 6,6", "Nylon-66", "PA66", "PA 6.6", "nylon 6/6", "polyamide 6-6", "Nylon 6, 6"]),
        ("*NCCCCCCNC(=O)CCCCCCCCCCC(*)=O", ["nylon 6,12", "nylon 612", "PA612"]),
        ("*NCCCCCCCCCCC(*)=O", ["nylon 11", "PA11", "poly(11-aminoundecanoic acid)"]),
        ("*NCCCCCCNC(=O)c1ccc(cc1)C(*)=O", ["PA6T", "nylon 6,T", "nylon 6/T", "HMDA-TPC"]),
        ("*CC(*)(C)C(=O)OC", ["poly(methyl methacrylate)", "Polymethylmethacrylate", "pmma", "poly(MMA)"]),
        (
            "*CC(*)(C)C(=O)OC",
            ["Poly (methyl methacrylate) (PMMA)", "ＰＭＭＡ", "poly[methyl\xa0methacrylate]"],
        ),
        ("*CC(*)(C)c1ccccc1", ["poly(α-methylstyrene)", "Poly(alpha-methyl styrene)"]),
        ("*CC(*)c1ccc(Cl)cc1", ["poly(4-chlorostyrene)", "poly-p-chlorostyrene"]),
        ("*CC(*)C(=O)OC(C)(C)C", ["poly(t-butyl acrylate)", "PtBA"]),
        ("*Sc1ccc(*)cc1", ["PPS", "polyphenylene sulphide"]),
        ("*OCCOC(=O)CCC(*)=O", ["PESu"]),
        ("*Oc1ccc(cc1)S(=O)(=O)c1ccc(*)cc1", ["PESU", "pesu", "PES"]),
        ("*Oc1ccc(cc1)C(C)(C)c1ccc(OC(*)=O)cc1", ["Lexan", "BPA-phosgene", "DPC/BPA", "BPA polycarbonate"]),
        ("*Oc1ccc(cc1)C(C)(C)c1ccc(OS(*)(=O)=O)cc1", ["bisphenol A polysulfate", "BPA + sulfuryl fluoride"]),
        ("*CC(*)O", ["PVA (polyvinyl alcohol)"]),
    ],
)
def test_names_as_people_type_them(smiles, names):
    assert all(map(is_known_name, names))
    assert {name: id_of(structure_named(name)) for name in names} == dict.fromkeys(names, id_of(smiles))


def test_a_pair_of_monomers_is_made_by_the_rules():
    made = "*N1C(=O)c2ccc(cc2C1=O)C(C(F)(F)F)(C(F)(F)F)c1ccc2C(=O)N(c3ccc(Oc4ccc(*)cc4)cc3)C(=O)c2c1"
    assert id_of(structure_named("6FDA–4,4'-ODA")) == id_of(structure_named("ODA-6FDA")) == id_of(made)
    assert id_of(structure_named("6FDA-3,4'-ODA")) != id_of(made)
    assert id_of(structure_named("TFMB/6FDA")) == id_of(structure_named("6FDA-TFMB"))
    assert id_of(structure_named("DAB-IPA")) == id_of(structure_named("PBI"))  # tautomers are no ambiguity
    assert id_of(structure_named("DAR-TPA polybenzoxazole")) == id_of(structure_named("Zylon"))


@pytest.mark.parametrize("name", ["polypropylene", "polystyrene"])
def test_tacticity(name):
    def is_meso(unit):
        """Whether two units, between like ends, are their own mirror image."""
        diad = f"Cl{unit.strip('*') * (2 // unit.count('['))}CCl"
        mirrored = diad.replace("@", "@@").replace("@@@@", "@")
        return Chem.CanonSmiles(diad) == Chem.CanonSmiles(mirrored)

    assert is_meso(structure_named(f"isotactic {name}"))
    assert not is_meso(structure_named(f"syndiotactic {name}"))


def test_a_copolymers_name_asks_for_its_composition():
    assert "mole fractions" in reason_for("poly(vinylidene fluoride-co-hexafluoropropylene)")


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("PEI", ["several meanings", "Ultem", "polyethylenimine"]),
        ("PPO", ["phenylene oxide", "propylene oxide"]),
        ("PVA", ["vinyl alcohol", "vinyl acetate"]),
        ("PEA", ["ethyl acrylate", "ethylene adipate"]),
        ("PI", ["Kapton", "polyisoprene"]),
        ("Nylon", ["family", "nylon 6,6"]),
        ("Upilex®", ["Upilex-S", "Upilex-R"]),
        ("nylon 6/12", ["copolymer", "nylon 6,12"]),
        ("P(VDF-TrFE)", ["copolymer", "mole fractions"]),
        ("epoxy", ["cross-linked"]),
        ("poly(cyclopentene)", ["more than one polymer", "(vinyl)", "(romp)"]),
        ("DAR-TPA", ["(polyamide)", "(polybenzoxazole)"]),
        ("a-BPDA-3,4'-ODA", ["more than one polymer"]),
        ("PMDA-ODA polyester", ["no polyester", "(polyimide)"]),
        ("styrene-acrylonitrile", ["no known reaction", "mole fractions"]),
        ("poly(bisphenol A)", ["no known reaction"]),
    ],
)
def test_a_name_of_no_single_polymer_is_never_guessed(name, words):
    assert is_known_name(name)
    assert [word for word in words if word not in reason_for(name)] == []


@pytest.mark.parametrize(
    ("name", "nearest"),
    [
        ("Kaptn", "Kapton"),
        ("polystyren", "polystyrene"),
        ("poly(methyl metacrylate)", "poly(methyl methacrylate)"),
        ("nylon 1,1", "nylon 11"),
        ("nylon 6,66", "nylon 6,6"),
        ("Ultem 9085", "Ultem"),
        ("PET film", "PET"),
        ("Teflon AF 2400", "Teflon AF"),
        ("polystyrene (PMMA)", "polystyrene"),
        ("polyimide (PI)", "polyimide"),
    ],
)
def test_an_unknown_name_gets_the_nearest_ones(name, nearest):
    assert not is_known_name(name)
    assert f'"{nearest}"' in reason_for(name)


@pytest.mark.parametrize("text", ["", "sample 17", "CC(C)C(=O)OC", "*CC*", "polystyrene" * 10_000])
def test_other_text_is_no_name(text):
    assert not is_known_name(text)
    assert "not a known polymer name" in reason_for(text)


def test_a_monomer_is_not_taken_for_its_polymer():
    assert not is_known_name("styrene")
    assert reason_for("styrene").startswith('styrene is a monomer, not a polymer: did you mean "polystyrene"')
    assert "is a monomer" in reason_for("BAPP")


@given(
    st.sampled_from(all_polymers()),
    st.sampled_from([str.upper, str.lower, str.title]),
    st.sampled_from("-–— "),
)
def test_case_and_dashes_change_no_polymer(polymer, case, dash):
    assert structure_named(case(polymer.name).replace("-", dash) + "®") == polymer.smiles


@given(st.text(max_size=40) | st.text("polyPMDAO()-/,'46 ", max_size=20))
def test_any_text_gives_a_structure_or_a_reason(text):
    try:
        assert structure_named(text).count("*") == 2
    except PolyscreenError as error:
        assert str(error)
    assert all(map(is_known_name, nearest_names(text)))


def test_a_known_polymer_is_named_whatever_its_spelling():
    assert name_of(id_of(KAPTON)) == "Kapton"
    assert name_of(id_of(NYLON_66)) == "nylon 6,6"
    assert name_of(id_of("*CC(*)[Ge](C)(C)C")) is None


def test_monomers_by_name():
    assert monomer_named("4,4′-Oxydianiline") == monomer_named("oda") != monomer_named("3,4'-ODA")
    with pytest.raises(PolyscreenError, match='"bisphenol A"'):
        monomer_named("bisfenol A")
    with pytest.raises(PolyscreenError):  # without its prime, this is another compound
        monomer_named("3,4-diaminodiphenyl ether")


@given(st.sampled_from(all_monomers()), st.integers(1, 1000))
def test_monomers_by_any_spelling_of_their_structure(monomer, seed):
    (spelling,) = Chem.MolToRandomSmilesVect(Chem.MolFromSmiles(monomer.smiles), 1, randomSeed=seed)
    assert monomer_with_structure(spelling) == monomer


def test_stereoisomers_of_monomers():
    assert monomer_with_structure("C[C@H](O)C(=O)O").name == "lactic acid"
    assert monomer_with_structure(r"OC(=O)/C=C\C(=O)O") is None  # maleic acid is not fumaric acid
    assert monomer_with_structure("not a structure") is None


def test_a_listed_name_is_read_without_rdkit_and_importing_reads_nothing():
    program = (
        "import sys; from polylib.catalogue import names, polymers;"
        "assert polymers.all_polymers.cache_info().currsize == 0;"
        "names.structure_named('Kapton'); assert 'rdkit' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
