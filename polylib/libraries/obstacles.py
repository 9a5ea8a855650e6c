"""What keeps a monomer with the right groups from giving a linear high polymer."""

from polylib.libraries.groups import PLAIN_CARBON
from polylib.libraries.rules import Obstacle


def _competing(group: str, smarts: str) -> Obstacle:
    return Obstacle(smarts, f"its {group} group would compete")


_HYDROXYL = f"[O,S;X2H1;$(*{PLAIN_CARBON})]"
_PRIMARY = f"[NX3H2;$(N{PLAIN_CARBON})]"
_SECONDARY = f"[NX3H1;$(N([CX4]){PLAIN_CARBON})]"
_CARBOXYL = "[CX3;$(C(=O)[O,Cl,Br])]"

HYDROXYL = _competing("hydroxyl or thiol", _HYDROXYL)
THIOL = _competing("thiol", "[SX2H1]")
SECONDARY_AMINE = _competing("secondary amine", _SECONDARY)
AMINE = _competing("amine", f"[$({_PRIMARY}),$({_SECONDARY})]")
LONE_AMINE = _competing("amine", f"[$({_PRIMARY}),$({_SECONDARY});!$(Nc:c[NH2,OH,SH])]")
ACID = _competing("carboxyl", "[CX3;$(C[#6])](=O)[OX2H1,Cl,Br]")
ACID_HALIDE = _competing("acid halide", "[C,S](=O)[Cl,Br]")
ESTER = _competing("ester", "[#6][CX3](=O)O[#6]")
NITRO = _competing("nitro", "[N+](=O)[O-]")
VINYL = _competing("vinyl", "[CH2]=C")
ARYL_HALIDE = _competing("aryl halide", "c[Br,I]")
ARYL_METAL = _competing("boronic acid or stannane", "c[B,Sn]")
ISOCYANATE = _competing("isocyanate", "[NX2]=C=[O,S]")
ANHYDRIDE = _competing("anhydride", "O=[#6]@[#8]@[#6]=O")
EPOXIDE = _competing("epoxide", "O1CC1")
ELECTROPHILES = (ISOCYANATE, ANHYDRIDE, EPOXIDE)

ALIPHATIC_HYDROXYL = Obstacle("[O,S;X2H1][CX4]", "the reaction needs phenols, and it is an aliphatic alcohol")
ALIPHATIC_ALCOHOL = Obstacle("[OX2H1][CX4]", ALIPHATIC_HYDROXYL.reason)
PHENOL = Obstacle("[OX2H1]c", "a phenol is too weak a nucleophile for an ester or anhydride")
CROWDED_HYDROXYL = Obstacle(
    "[$([OX2H1][CX4]([#6])([#6])[#6]),$([OX2H1]c(:c[CX4H0]([CH3])[CH3]):c[CX4H0]([CH3])[CH3])]",
    "its hydroxyl is too crowded to react",
)
# A ring between the two hydroxyls can hold them apart, as in isosorbide and the cyclobutanediols.
CHELATING_DIOL = Obstacle(
    f"[$({_HYDROXYL}[#6]~[#6]{_HYDROXYL}),$({_HYDROXYL}[C;!R][#6][C;!R]{_HYDROXYL}),$([OH]c:c-c:c[OH])]",
    "its two hydroxyls would close a small ring",
)
CATECHOL = Obstacle("[O,S;X2H1]c:c[O,S;X2H1]", CHELATING_DIOL.reason)
ORTHO_DIAMINE = Obstacle(
    "[$([NX3;!H0]c:c[NH2]),$([NH2]c:[c;R2]:c[NH2])]", "its neighbouring amines would close a ring"
)
CHELATING_DIAMINE = Obstacle(
    "[$([NX3;!H0;!R]C[C][NX3;!H0]),$([NX3;!H0][C;!R]C[C;!R][NX3;!H0])]",
    ORTHO_DIAMINE.reason,
)
# Fumaric acid holds its carboxyls apart, and maleic acid does not.
IMIDE_FORMER = Obstacle(
    f"[$({_CARBOXYL}c:c{_CARBOXYL}),$({_CARBOXYL}[CX4][CX4]{_CARBOXYL}),$({_CARBOXYL}c:[c;R2]:c{_CARBOXYL}),"
    f"$({_CARBOXYL}C=@C{_CARBOXYL}),$({_CARBOXYL}C(=[CH2])C{_CARBOXYL})]",
    "its neighbouring carboxyls would close an imide ring",
)
MALEIC = Obstacle("O=C/C=C\\C=O", IMIDE_FORMER.reason)
MALONIC = Obstacle("[OH]C(=O)[CX4]C(=O)[OH]", "a free malonic acid loses carbon dioxide")
MALONYL = Obstacle(f"{_CARBOXYL}[CX4]{_CARBOXYL}", "a malonic acid does not survive the heat of the reaction")
LACTAM_FORMER = Obstacle(
    f"[$([NX3;!H0;!$(NC=O)][C;!R][C;!R][C;!R]{_CARBOXYL}),$([NX3;!H0;!$(NC=O)][C;!R][C;!R][C;!R][C;!R]{_CARBOXYL}),"
    f"$([NH2]c:c{_CARBOXYL})]",
    "its amine and carboxyl would close a ring",
)
LACTONE_FORMER = Obstacle(
    f"[$([OH][CX4;!R][CX4;!R][CX4;!R]{_CARBOXYL}),$([OH]c:c{_CARBOXYL})]",
    "its hydroxyl and carboxyl would close a ring",
)
STABLE_ANHYDRIDE = Obstacle(
    "[$([#7,#8]@[#6](=O)@[#8]@[#6]=O),$([#8;r6](@[#6](=O)c)@[#6](=O)c)]",
    "this anhydride does not open to a diester",
)
ORTHO_DIHALIDE = Obstacle("[Cl,Br,I]c:c[Cl,Br,I]", "its neighbouring halogens would close a ring")
POOR_IN_ELECTRONS = Obstacle("[s,n;r5]:c:c-[$(C=O),$(C#N)]", "its ring is too poor in electrons to oxidize")
BRANCHING_RING = Obstacle(
    "[$([OX2H1][CX4]),$([OX2H1]C=O),$([NX3H2][CX4])].[$(O1CC1),$(O1[CX4]C[CX4]1)]",
    "its hydroxyl, carboxyl or amine would branch the chain",
)
NO_HOMOPOLYMER = Obstacle(
    "[$([CH2]=C(c)c),$([CH2]=[CH][CH2][O,Cl,Br]),$([CH2]=[CH][CH2]c:c[OH]),"
    "$(C1=CC(=O)OC1=O),$(FC(F)=C(F)C(F)(F)F)]",
    "it copolymerizes, but gives only oligomers by itself",
)
THIIRANE = Obstacle("S1CC1", "a thiirane does not take up carbon dioxide")
ORTHO_HALOPHENOL = Obstacle("[OH]c:c[F,Cl]", "its neighbouring halogen and hydroxyl would close a ring")
SECOND_PHENOL = Obstacle("[OH]c.[OH]c", "its second phenol group would compete")
PERFLUOROANILINE = Obstacle("[NH2]c(:cF):cF", "fluorines on both sides leave its amine too weak")
AMINOPHENOL = Obstacle("[NH2]c:c[OH,SH]", "the hydroxyl or thiol beside its amine would close a ring")
