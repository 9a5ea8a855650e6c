import numpy as np
import pytest
from rdkit import Chem
from rdkit.Chem import Descriptors

from polylib.errors import PolyscreenError
from polylib.features.capped import CAPPED, DESCRIPTOR_NAMES, MORGAN_BITS, capped_features, capped_molecule
from polylib.identity.polymers import identify

BITS = np.arange(MORGAN_BITS, dtype=np.uint32)


@pytest.mark.parametrize(
    ("unit", "molecule"),
    [
        ("*CC*", "CC"),
        ("[1*]CC([*:2])c1ccccc1", "CCc1ccccc1"),
        ("*/C=C/*", "C=C"),
        ("*C[C@H](*)C", "CCC"),
        ("*[Si](C)(C)O*", "C[SiH](C)O"),
        ("*n1ccc(*)c1", "c1cc[nH]c1"),
        ("*C/C=C\\C*", "C/C=C\\C"),
        ("CC(=O)NC(=S)", "CC(=O)NC=S"),
    ],
)
def test_ends_become_hydrogen(unit, molecule):
    assert Chem.MolToSmiles(capped_molecule(unit)) == Chem.CanonSmiles(molecule)


def test_the_numbers_are_rdkits():
    molecule = Chem.MolFromSmiles("CC(=S)c1ccccc1O")
    expected = Descriptors.CalcMolDescriptors(molecule)
    matrix = capped_features(["CC(=S)c1ccccc1O"]).matrix(BITS)
    assert matrix.shape == (1, 217 + 1024)
    np.testing.assert_allclose(matrix[0, :217], [expected[name] for name in DESCRIPTOR_NAMES], rtol=1e-6)
    assert set(matrix[0, 217:]) == {0, 1}


def test_what_overflows_or_fails_is_missing_and_never_infinite():
    descriptors = capped_features(["*C[Sn](C)(C)*", "*" + "c1ccc(cc1)C(C)C" * 22 + "*"]).descriptors
    assert not np.isinf(descriptors).any()
    assert np.isnan(descriptors[0, DESCRIPTOR_NAMES.index("BCUT2D_MWHI")])
    assert np.isnan(descriptors[1, DESCRIPTOR_NAMES.index("Ipc")])


def test_the_feature_set_gives_every_spelling_the_same_numbers():
    matrix = CAPPED.compute(identify(["CO-NH-CO-O", "NH-CO-O-CO", "*OC(=O)NC(*)=O"])).matrix(BITS)
    assert (matrix == matrix[0]).all()


def test_unreadable_smiles_is_a_clear_error():
    with pytest.raises(PolyscreenError, match="cannot read"):
        capped_features(["C1CC"])
