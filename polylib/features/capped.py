"""The `capped` feature set: RDKit's descriptors and Morgan bits of one unit, its ends closed by hydrogen.

This is the representation of doi:10.3390/polym18182182. It describes a small molecule and not the chain, so
its numbers depend on where the unit was cut.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

import numpy as np
from rdkit import Chem, rdBase
from rdkit.Chem import rdFingerprintGenerator

from polylib.errors import PolyscreenError
from polylib.features.table import Features, FeatureSet
from polylib.libraries.ends import stars_of

if TYPE_CHECKING:
    from polylib.identity.polymers import Polymers

MORGAN_RADIUS = 2
MORGAN_BITS = 1024

# Pinned by name, since RDKit's own list changes between releases.
_NAMES = """
    MaxAbsEStateIndex MaxEStateIndex MinAbsEStateIndex MinEStateIndex qed SPS MolWt HeavyAtomMolWt
    ExactMolWt NumValenceElectrons NumRadicalElectrons MaxPartialCharge MinPartialCharge
    MaxAbsPartialCharge MinAbsPartialCharge FpDensityMorgan1 FpDensityMorgan2 FpDensityMorgan3 BCUT2D_MWHI
    BCUT2D_MWLOW BCUT2D_CHGHI BCUT2D_CHGLO BCUT2D_LOGPHI BCUT2D_LOGPLOW BCUT2D_MRHI BCUT2D_MRLOW AvgIpc
    BalabanJ BertzCT Chi0 Chi0n Chi0v Chi1 Chi1n Chi1v Chi2n Chi2v Chi3n Chi3v Chi4n Chi4v HallKierAlpha
    Ipc Kappa1 Kappa2 Kappa3 LabuteASA PEOE_VSA1 PEOE_VSA10 PEOE_VSA11 PEOE_VSA12 PEOE_VSA13 PEOE_VSA14
    PEOE_VSA2 PEOE_VSA3 PEOE_VSA4 PEOE_VSA5 PEOE_VSA6 PEOE_VSA7 PEOE_VSA8 PEOE_VSA9 SMR_VSA1 SMR_VSA10
    SMR_VSA2 SMR_VSA3 SMR_VSA4 SMR_VSA5 SMR_VSA6 SMR_VSA7 SMR_VSA8 SMR_VSA9 SlogP_VSA1 SlogP_VSA10
    SlogP_VSA11 SlogP_VSA12 SlogP_VSA2 SlogP_VSA3 SlogP_VSA4 SlogP_VSA5 SlogP_VSA6 SlogP_VSA7 SlogP_VSA8
    SlogP_VSA9 TPSA EState_VSA1 EState_VSA10 EState_VSA11 EState_VSA2 EState_VSA3 EState_VSA4 EState_VSA5
    EState_VSA6 EState_VSA7 EState_VSA8 EState_VSA9 VSA_EState1 VSA_EState10 VSA_EState2 VSA_EState3
    VSA_EState4 VSA_EState5 VSA_EState6 VSA_EState7 VSA_EState8 VSA_EState9 FractionCSP3 HeavyAtomCount
    NHOHCount NOCount NumAliphaticCarbocycles NumAliphaticHeterocycles NumAliphaticRings NumAmideBonds
    NumAromaticCarbocycles NumAromaticHeterocycles NumAromaticRings NumAtomStereoCenters
    NumBridgeheadAtoms NumHAcceptors NumHDonors NumHeteroatoms NumHeterocycles NumRotatableBonds
    NumSaturatedCarbocycles NumSaturatedHeterocycles NumSaturatedRings NumSpiroAtoms
    NumUnspecifiedAtomStereoCenters Phi RingCount MolLogP MolMR fr_Al_COO fr_Al_OH fr_Al_OH_noTert fr_ArN
    fr_Ar_COO fr_Ar_N fr_Ar_NH fr_Ar_OH fr_COO fr_COO2 fr_C_O fr_C_O_noCOO fr_C_S fr_HOCCN fr_Imine fr_NH0
    fr_NH1 fr_NH2 fr_N_O fr_Ndealkylation1 fr_Ndealkylation2 fr_Nhpyrrole fr_SH fr_aldehyde
    fr_alkyl_carbamate fr_alkyl_halide fr_allylic_oxid fr_amide fr_amidine fr_aniline fr_aryl_methyl
    fr_azide fr_azo fr_barbitur fr_benzene fr_benzodiazepine fr_bicyclic fr_diazo fr_dihydropyridine
    fr_epoxide fr_ester fr_ether fr_furan fr_guanido fr_halogen fr_hdrzine fr_hdrzone fr_imidazole
    fr_imide fr_isocyan fr_isothiocyan fr_ketone fr_ketone_Topliss fr_lactam fr_lactone fr_methoxy
    fr_morpholine fr_nitrile fr_nitro fr_nitro_arom fr_nitro_arom_nonortho fr_nitroso fr_oxazole fr_oxime
    fr_para_hydroxylation fr_phenol fr_phenol_noOrthoHbond fr_phos_acid fr_phos_ester fr_piperdine
    fr_piperzine fr_priamide fr_prisulfonamd fr_pyridine fr_quatN fr_sulfide fr_sulfonamd fr_sulfone
    fr_term_acetylene fr_tetrazole fr_thiazole fr_thiocyan fr_thiophene fr_unbrch_alkane fr_urea
"""
DESCRIPTOR_NAMES = tuple(_NAMES.split())
_FAMILIES = {
    r"fr_(.*)": r"count of \1 groups",
    r"PEOE_VSA\d+": "surface area of atoms within a range of partial charge",
    r"SMR_VSA\d+": "surface area of atoms within a range of polarizability",
    r"SlogP_VSA\d+": "surface area of atoms within a range of hydrophobicity",
    r".*EState.*": "electronic state of the atoms",
    r".*PartialCharge": "extreme partial charge",
    r"BCUT2D_.*": "spread of mass, charge, hydrophobicity or polarizability",
    r"Chi\d.*|Kappa\d|BalabanJ|BertzCT|.*Ipc|Phi|HallKierAlpha|SPS": "branching and shape",
    r"FpDensity.*": "variety of atom environments",
    r".*MolWt": "mass of the unit",
    r"MolLogP": "hydrophobicity",
    r"MolMR": "molar refractivity",
    r"TPSA": "polar surface area",
    r"LabuteASA": "surface area",
    r"FractionCSP3": "share of sp3 carbon",
    r"qed": "drug-likeness",
    r"Num(.*)|(.*)Count": r"count of \1\2",
}


def capped_molecule(smiles: str) -> Chem.Mol:
    """The molecule with hydrogen in place of each ``*``; a SMILES without ends is taken as it is."""
    with rdBase.BlockLogs():
        molecule = Chem.MolFromSmiles(smiles)
        if molecule is None or not molecule.GetNumAtoms():
            raise PolyscreenError(f"RDKit cannot read the SMILES {smiles!r}. Correct it or remove its row.")
        if "*" not in smiles:
            return molecule
        for end in stars_of(molecule):
            end.SetAtomicNum(1)
            end.SetIsotope(0)
            end.SetAtomMapNum(0)
            for bond in end.GetBonds():
                bond.SetBondType(Chem.BondType.SINGLE)
        Chem.SanitizeMol(molecule)
        every_hydrogen = Chem.RemoveHsParameters()
        every_hydrogen.removeDefiningBondStereo = True
        # Reading it again drops the stereo marks that capping has made meaningless.
        return Chem.MolFromSmiles(Chem.MolToSmiles(Chem.RemoveHs(molecule, every_hydrogen)))


def capped_features(smiles: Sequence[str]) -> Features:
    """Describe each SMILES. A descriptor that fails or overflows is NaN, for the model to impute."""
    from rdkit.Chem import Descriptors  # slow to import, and the default feature set does without it

    functions = [getattr(Descriptors, name) for name in DESCRIPTOR_NAMES]
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=MORGAN_RADIUS, fpSize=MORGAN_BITS)
    descriptors = np.full((len(smiles), len(functions)), np.nan, np.float32)
    keys: list[int] = []
    offsets = [0]
    with rdBase.BlockLogs(), np.errstate(all="ignore"):
        for row, molecule in enumerate(map(capped_molecule, smiles)):
            for column, function in enumerate(functions):
                with suppress(ArithmeticError, RuntimeError, ValueError):
                    descriptors[row, column] = function(molecule)
            keys.extend(morgan.GetFingerprint(molecule).GetOnBits())
            offsets.append(len(keys))
    descriptors[np.isinf(descriptors)] = np.nan
    return Features(
        descriptors,
        np.array(offsets, np.int64),
        np.array(keys, np.uint32),
        np.ones(len(keys), np.uint16),
        np.ones(len(smiles), np.int32),
    )


def _compute(polymers: Polymers) -> Features:
    return capped_features(polymers.psmiles.to_pylist())


def _meaning(name: str) -> str:
    for family, words in _FAMILIES.items():
        if match := re.fullmatch(family, name):
            return f"{match.expand(words).replace('_', ' ')} ({name})"
    return name


CAPPED = FeatureSet("capped", {name: _meaning(name) for name in DESCRIPTOR_NAMES}, _compute)
