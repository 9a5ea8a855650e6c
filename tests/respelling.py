"""Other spellings of a repeat unit, made with RDKit alone so that they check our identity independently."""

from hypothesis import strategies as st
from rdkit import Chem

PLAIN = [
    "C", "O", "N", "S", "C(=O)", "C(C)", "C(F)(F)", "C(C)(C)", "C=C", "C#C", "S(=O)(=O)", "[Si](C)(C)", "N=N",
    "c1ccc(cc1)", "c1cccc(c1)", "c1ccc(s1)", "c1cc(C)c(s1)", "c1ccc([nH]1)", "c1ccc2cc(ccc2c1)", "C1CCC(CC1)",
    "c1ccc2nc(ccc2c1)", "C(c1ccccc1)", "C(C(=O)OC)", "N1C(=O)c2cc3c(cc2C1=O)C(=O)N(C3=O)", "C([2H])",
    "C1(c2ccccc2-c2ccccc21)", "C(C12CC3CC(CC(C3)C1)C2)", "c1cc2cccccc2c1", "C(C[N+](=O)[O-])",
    "c1ccc2c(c1)c1cc(ccc12)", "C12C3C4C1C1C2C3C41",
]  # fmt: skip
STEREO = [
    "[C@H](C)", "[C@@H](C)", "[C@](C)(Cl)", "[C@@](C)(Cl)", "C/C=C/C", "C/C=C\\C", "C/C(C)=C\\C",
    "C/C=C/C=C\\C",
    "[C@H]1CC[C@H](CC1)", "[C@H]1CC[C@@H](CC1)", "[C@H]1CC[C@H](C1)", "[C@H]1CC[C@@H](C1)", "[S@](=O)",
    "C([C@H](C)CC)", "C([C@@H](C)CC)", "C(/C=C/C)", "C(/C=C\\C)", "C([C@H]1CC[C@H](C)CC1)", "C/C=N/C",
    "[C@H]1CO[C@@H]2[C@H]1OC[C@H]2", "C([P@]1CCCO1)", "C([P@@]1CCCO1)",
]  # fmt: skip


def units(stereo):
    return st.lists(st.sampled_from(PLAIN + STEREO * 2 if stereo else PLAIN), min_size=1, max_size=6)


def spell(pieces):
    return "*" + "".join(pieces) + "*"


def respell(pieces, random):
    """The same chain with another cut, multiple, atom order, direction, bond style and end spelling."""
    cut = random.randrange(len(pieces))
    parser = Chem.SmilesParserParams()
    parser.removeHs = False
    body = "".join((pieces[cut:] + pieces[:cut]) * random.randint(1, 3))
    molecule = Chem.MolFromSmiles(f"[1*]{body}[2*]", parser)  # unlike ends keep every stereocentre
    if random.random() < 0.2:
        molecule = Chem.AddHs(molecule)
    order = list(range(molecule.GetNumAtoms()))
    random.shuffle(order)
    molecule = Chem.RenumberAtoms(molecule, order)
    text = Chem.MolToSmiles(molecule, canonical=False, kekuleSmiles=random.random() < 0.3)
    first, second = random.choice([("*", "*"), ("[*]", "[*]"), ("[*:1]", "[*:200]"), ("[1*]", "[2*]")])
    return text.replace("[1*]", first).replace("[2*]", second)
