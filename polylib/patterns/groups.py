"""Chemical groups by name.

They are written with atomic numbers wherever RDKit may call a ring with C=O in it aromatic, as it does in
pyromellitic diimide and coumarin.
"""

import re
from difflib import get_close_matches

_CARBONYL = "[#6X3](=O)"
# The carbonyl of a carboxylic acid's derivative: its other neighbour is carbon or hydrogen.
_ACYL = "[#6X3;H1,$(*~[#6])](=O)"
_TWICE_ACYLATED = "$(*(~[#6X3]=O)~[#6X3]=O)"
_PLAIN_CARBON = "[#6;!$(*=[O,S,N])]"  # not that of a carbonyl, a thiocarbonyl or an imine
_SULFONYL = "[SX4](=O)(=O)"
_NOT_METALS = (1, 2, *range(5, 11), *range(14, 19), *range(32, 37), *range(51, 55))

GROUPS = {
    "acetal": f"[CX4]([OX2]{_PLAIN_CARBON})[OX2]{_PLAIN_CARBON}",
    "alcohol": "[OX2H1][CX4]",
    "aldehyde": "[CX3H1](=O)[#6]",
    "alkene": "C=C",
    "alkyne": "C#C",
    "amide": f"{_ACYL}~[#7X3;!{_TWICE_ACYLATED}]",
    "amine": "[NX3+0;!$(*~[!#6;!#1]);!$(*[#6]=,#[O,S,N])]",
    "anhydride": f"{_CARBONYL}~[#8X2]~{_CARBONYL}",
    "aromatic": "a",
    "azo": "[#6][NX2]=[NX2][#6]",
    "benzene": "c1ccccc1",
    "benzimidazole": "c1ccc2ncnc2c1",
    "benzothiazole": "c1ccc2scnc2c1",
    "benzoxazole": "c1ccc2ocnc2c1",
    "bromine": "[#35]",
    "carbazole": "c1ccc2c(c1)nc1ccccc12",
    "carbonate": f"[#8X2]~{_CARBONYL}~[#8X2]",
    "carbonyl": _CARBONYL,
    "carboxylic acid": f"{_ACYL}[OX2H1,OX1-]",
    "chlorine": "[#17]",
    "disulfide": "[SX2][SX2]",
    "epoxide": "C1OC1",
    "ester": f"{_ACYL}~[#8X2]~{_PLAIN_CARBON}",
    "ether": f"{_PLAIN_CARBON}[OX2]{_PLAIN_CARBON}",
    "fluorene": "c1ccc2c(c1)[#6]c1ccccc12",
    "fluorine": "[#9]",
    "furan": "o1cccc1",
    "halogen": "[#9,#17,#35,#53]",
    "heteroaromatic": "[a;!#6]",
    "hydrazide": f"{_ACYL}[NX3][NX3]",
    "hydroxyl": f"[OX2H1]{_PLAIN_CARBON}",
    "imide": f"{_ACYL}~[#7X3]~{_ACYL}",
    "imine": "[CX3;!$(*-[!#6;!#1])]=[NX2;!$(*-[!#6;!#1])]",
    "iodine": "[#53]",
    "ionic": "[!+0;!$([+]~[-]);!$([-]~[+])]",
    "isocyanate": "N=C=O",
    "ketone": f"[#6]~{_CARBONYL}~[#6]",
    "metal": "[" + ";".join(f"!#{element}" for element in _NOT_METALS) + "]",
    "naphthalene": "c1ccc2ccccc2c1",
    "nitrile": "[#6]C#[NX1]",
    "nitro": "[#6][NX3+](=O)[O-]",
    "nitrogen": "[#7]",
    "oxadiazole": "[$(o1cnnc1),$(o1ncnc1),$(o1nccn1),$(o1nncc1)]",
    "oxygen": "[#8]",
    # OECD (2021): a fully fluorinated methyl or methylene carbon, with no H, Cl, Br or I on it.
    "PFAS": "[CX4H0;!$(*[Cl,Br,I])](F)F",
    "phenol": "[OX2H1]c1ccccc1",
    "phosphate": "[PX4](=O)(O)(O)O",
    "phosphazene": "[#15X4]=,:[#7X2]",
    "phosphine oxide": "[PX4](=O)([#6])([#6])[#6]",
    "phosphonate": "[#6][PX4](=O)(O)O",
    "phosphorus": "[#15]",
    "pyridine": "n1ccccc1",
    "quinoxaline": "c1ccc2nccnc2c1",
    "silicon": "[#14]",
    "siloxane": "[#14][OX2][#14]",
    "sulfate": f"O{_SULFONYL}O",
    "sulfide": f"{_PLAIN_CARBON}[SX2]{_PLAIN_CARBON}",
    "sulfonamide": f"[#6]{_SULFONYL}[#7]",
    "sulfonate": f"[#6]{_SULFONYL}O",
    "sulfone": f"[#6]{_SULFONYL}[#6]",
    "sulfonic acid": f"[#6]{_SULFONYL}[OX2H1,OX1-]",
    "sulfoxide": "[#6][SX3](=O)[#6]",
    "sulfur": "[#16]",
    "thioamide": "[#6X3;H1,$(*~[#6])](=S)~[#7X3]",
    "thiocarbonyl": "[#6X3]=[SX1]",
    "thioester": f"{_ACYL}~[#16X2]~{_PLAIN_CARBON}",
    "thiol": f"[SX2H1]{_PLAIN_CARBON}",
    "thiophene": "s1cccc1",
    "thiourea": "[#7X3]~[#6X3](=S)~[#7X3]",
    "triazine": "[$(n1cncnc1),$(n1ncncc1),$(n1nnccc1)]",
    "trifluoromethyl": "C(F)(F)F",
    "urea": f"[#7X3]~{_CARBONYL}~[#7X3]",
    "urethane": f"[#7X3]~{_CARBONYL}~[#8X2]~[#6]",
}
SYNONYMS = {
    "azomethine": "imine",
    "carbamate": "urethane",
    "carboxyl": "carboxylic acid",
    "cyano": "nitrile",
    "epoxy": "epoxide",
    "hydroxy": "hydroxyl",
    "silicone": "siloxane",
    "thioether": "sulfide",
}
_SPELLINGS = {name.lower(): name for name in GROUPS} | SYNONYMS


def group_named(text: str) -> str | None:
    """The key in GROUPS, for a name in any letter case, singular or plural."""
    spelling = _spelling(text)
    return _SPELLINGS.get(spelling) or _SPELLINGS.get(spelling.removesuffix("s"))


def nearest_groups(text: str) -> list[str]:
    close = get_close_matches(_spelling(text).removeprefix("poly"), _SPELLINGS, cutoff=0.65)
    return list(dict.fromkeys(_SPELLINGS[spelling] for spelling in close))


def _spelling(text: str) -> str:
    return re.sub(r"[\s_-]+", " ", text.lower()).replace("sulph", "sulf").strip()
