"""The reactive groups, and what each becomes in a chain. ``rules.py`` explains the notation."""

from polylib.libraries.rules import Rule

PLAIN_CARBON = "[#6;!$([#6]=[O,S,N]);!$(C#N)]"
_ON_CARBON = f"$(*{PLAIN_CARBON})"
_ACYL = "[C;X3;$(C[#6]):1](=[O:2])"
_ALKYL_OR_PHENYL = "$(O[CH3]),$(O[CH2][CH3]),$(Oc1[cH][cH][cH][cH][cH]1)"

# Groups that give one end of a residue.

HYDROXYL = Rule("hydroxyl or thiol", f"[O,S;X2H1;{_ON_CARBON}:1]>>[O,S;X2:1]-[1*]")
PRIMARY_AMINE = Rule("amine", f"[NH2;X3;{_ON_CARBON}:1]>>[NH1:1]-[1*]")
# A diarylamine is too weak a nucleophile.
SECONDARY_AMINE = Rule("amine", f"[NH1;X3;$(N([CX4]){PLAIN_CARBON}):1]>>[NH0;X3:1]-[1*]")
ACID = Rule("carboxyl", f"{_ACYL}-[OH]>>[C:1](=[O:2])-[1*]")
ACID_HALIDE = Rule("carboxyl", f"{_ACYL}-[Cl,Br]>>[C:1](=[O:2])-[1*]")
ESTER = Rule("ester", f"{_ACYL}-[O;{_ALKYL_OR_PHENYL}]-[#6]>>[C:1](=[O:2])-[1*]")
ISOCYANATE = Rule("isocyanate", "[NH0;X2;$(N[#6]):1]=[C:2]=[O:3]>>[NH1:1]-[C:2](=[O:3])-[1*]")
ISOTHIOCYANATE = Rule("isothiocyanate", "[NH0;X2;$(N[#6]):1]=[C:2]=[S:3]>>[NH1:1]-[C:2](=[S:3])-[1*]")
FLUOROSULFATE = Rule(
    "fluorosulfate", "[O;$(Oc):1]-[S:2](=[O:3])(=[O:4])-[F]>>[O:1]-[S:2](=[O:3])(=[O:4])-[1*]"
)

# A ring that forms between two monomers is written with one of them, so each residue has one bond at each
# end: the anhydride takes the amine's nitrogen, and the azole takes the acid's carbon.
IMIDE = Rule("anhydride", "[O:1]=[#6:2]@[#8;r5,r6]@[#6:3]=[O:4]>>[O:1]=[#6:2]@[#7](-[1*])@[#6:3]=[O:4]")
AMIDE = Rule("carboxyl", f"{_ACYL}-[Cl,OH,Br]>>[C:1](=[O:2])-[NH1]-[1*]")
AMINE_CARBON = Rule("amine", f"[*;$({PLAIN_CARBON}):1]-[NH2;X3]>>[*;#6:1]-[1*]")
ISOCYANATE_CARBON = Rule("isocyanate", f"[*;$({PLAIN_CARBON}):1]-[N;X2]=[C]=[O]>>[*;#6:1]-[1*]")
IMIDAZOLE = Rule(
    "ortho-diamine",
    "[NH2:1]-[c:2]:[c:3]-[NH2:4]>>[nH0;X2:1]1:[c:2]:[c:3]:[nH1:4]:[c]:1-[1*]",
    tautomers=True,
)
OXAZOLE = Rule("ortho-aminophenol", "[NH2:1]-[c:2]:[c:3]-[OH:4]>>[nH0;X2:1]1:[c:2]:[c:3]:[oH0:4]:[c]:1-[1*]")
THIAZOLE = Rule("ortho-aminothiol", "[NH2:1]-[c:2]:[c:3]-[SH:4]>>[nH0;X2:1]1:[c:2]:[c:3]:[sH0:4]:[c]:1-[1*]")
ACID_CARBON = Rule("carboxyl", f"[*;$({PLAIN_CARBON}):1]-[C](=[O])-[OH,Cl,Br]>>[*;#6:1]-[1*]")
ESTER_CARBON = Rule("ester", f"[*;$({PLAIN_CARBON}):1]-[C](=[O])-[O;{_ALKYL_OR_PHENYL}]-[#6]>>[*;#6:1]-[1*]")


def _ortho_or_para_to(group: str) -> str:
    return f"$(c:c-{group}),$(c1aac(-{group})aa1)"


# Sulfones, nitriles, nitro groups, imides and a ring's own nitrogen activate even a chloride. Ketones,
# phosphine oxides and azoles need the fluoride. A perfluorophenyl group reacts at its para position.
_STRONG = "[$(S(=O)(=O)[#6]),$(C#N),$([N+](=O)[O-])]"
_WEAK = "[$(C(=O)([#6])[#6]),$(P=O),$(c(:[nX2]):[o,s,n]),$(c(:[nX2]):c:[nX2])]"
_IMIDE_CARBONYL = "[$(C(=O)@N@C=O)]"
_ACTIVATED = f"{_ortho_or_para_to(_STRONG)},{_ortho_or_para_to(_IMIDE_CARBONYL)},$(c:[nX2;r6])"
_PERFLUOROPHENYL = "$(c1c(F)c(F)c(-[!F])c(F)c1F)"
_STRONG_SITE = f"[c;{_ACTIVATED}:1]"
_ANY_SITE = f"[c;{_ACTIVATED},{_ortho_or_para_to(_WEAK)},{_PERFLUOROPHENYL};!$(c(:c-F):c-[!F]):1]"
ACTIVATED_FLUORIDE = Rule("activated aryl halide", f"{_ANY_SITE}-[F]>>{_ANY_SITE}-[1*]")
ACTIVATED_CHLORIDE = Rule("activated aryl halide", f"{_STRONG_SITE}-[Cl]>>{_STRONG_SITE}-[1*]")
ARYL_CHLORIDE = Rule("aryl chloride", "[c:1]-[Cl]>>[c:1]-[1*]")
ARYL_BROMIDE = Rule("aryl bromide or iodide", "[c:1]-[Br,I]>>[c:1]-[1*]")
BORONIC_ACID = Rule("boronic acid or stannane", "[c:1]-[B;X3](-[O])-[O]>>[c:1]-[1*]")
STANNANE = Rule("boronic acid or stannane", "[c:1]-[Sn](-[C])(-[C])-[C]>>[c:1]-[1*]")
ALPHA_HYDROGEN = Rule(
    "free thiophene or pyrrole position", "[cH1;$(c1[s,nX3]ccc1):1]>>[cH0;$(c1[s,nX3]ccc1):1]-[1*]"
)

# Groups that give both ends.

_ADDED = ">>[1*]-[C;X4:1]-[C;X4:2]-[2*]"
_NORBORNENE = "$(C1=CC2~*~*C1[C,O]2)"
VINYL = (
    Rule(  # a diene adds 1,4
        "diene",
        "[CH2:1]=[C;!R:2]-[C;!R:3]=[C;!R;X3:4]>>[1*]-[CH2:1]-[C:2]=[C:3]-[C:4]-[2*]",
        head_to_tail=True,
    ),
    Rule("vinyl", f"[C;X3;H2,$(C(F)F):1]=[C;X3:2]{_ADDED}", head_to_tail=True),
    Rule("norbornene", f"[C;H1;{_NORBORNENE}:1]=[C;H1:2]{_ADDED}"),
    Rule("cycloalkene", f"[C;H1;r4,r5:1]=;@[C;H1:2]{_ADDED}"),  # as in maleimides and indene
    Rule(  # RDKit takes vinylene carbonate for aromatic
        "cycloalkene",
        "[#6;H1;a:1]1=,:[#6;H1:2]@[#8:3]@[#6:4](=[O:5])@[#8:6]@1"
        ">>[1*]-[C:1]1-[C:2](-[2*])-[O:3]-[C:4](=[O:5])-[O:6]-1",
    ),
)

# Epoxides and thiiranes open at CH2 if they can, and otherwise invert the carbon attacked.
EPOXIDES = (
    Rule("epoxide", "[O,S:1]1-[C:2]-[CH2:3]-1>>[1*]-[O,S:1]-[C:2]-[CH2:3]-[2*]", head_to_tail=True),
    Rule("epoxide", "[O,S:1]1[C:2][C@:3]1>>[1*]-[O,S:1]-[C:2]-[C@@:3]-[2*]", head_to_tail=True),
)
RINGS = (
    Rule(  # it loses carbon dioxide
        "N-carboxyanhydride", "[N:1]1-[C:2]-[C:3](=[O:4])-[O]-[C]-1=[O]>>[1*]-[N:1]-[C:2]-[C:3](=[O:4])-[2*]"
    ),
    *EPOXIDES,
    Rule("oxetane", "[O:1]1-[C;X4:2]-[C:3]-[CH2:4]-1>>[1*]-[O:1]-[C:2]-[C:3]-[CH2:4]-[2*]"),
    Rule(  # also lactides and cyclic carbonates; five-membered ones have too little strain
        "lactone",
        "[C;!r3;!r5:1](=[O:2])-;@[O;$(O(C=O)[CX4]):3]>>([1*]-[C:1]=[O:2].[2*]-[O:3])",
        shares_ring=True,
    ),
    Rule("lactam", "[C;!r3;$(C[CX4]):1](=[O:2])-;@[NH1;$(N[CX4]):3]>>([1*]-[C:1]=[O:2].[2*]-[NH1:3])"),
    Rule(
        "cyclosiloxane",
        "[Si;R1;!r4:1]-;@[O;$(O([Si])[Si]):2]>>([1*]-[Si:1].[2*]-[O:2])",
        shares_ring=True,
    ),
    Rule(
        "oxazoline",
        "[N:1]1=[C:2]-[O:3]-[CH2:4]-[C:5]-1>>[1*]-[N:1](-[C:2]=[O:3])-[C:5]-[CH2:4]-[2*]",
    ),
    Rule(
        "tetrahydrofuran",
        "[O;$(O1[CH2][CH2][CH2][CH2]1):1]-[C:2]>>([1*]-[O:1].[2*]-[C;H2:2])",
        shares_ring=True,
    ),
    Rule(  # trioxane and dioxolane
        "cyclic formal",
        "[O;$(O1[CH2]O[CH2]O[CH2]1),$(O1[CH2]O[CH2][CH2]1):1]-[C;$(C(O)O):2]>>([1*]-[O:1].[2*]-[C;H2:2])",
        shares_ring=True,
    ),
)

_CUT = ">>([1*]=[C;H1:1].[2*]=[C;H1:2])"
_ALLYLIC = "$(C-[CX4])"
NORBORNENE = Rule("norbornene", f"[C;H1;{_NORBORNENE}:1]=[C;H1:2]{_CUT}", shares_ring=True)
# Cyclohexene has no strain to lose.
CYCLOALKENE = Rule("cycloalkene", f"[C;H1;!r6;{_ALLYLIC}:1]=;@[C;H1;{_ALLYLIC}:2]{_CUT}", shares_ring=True)

ANHYDRIDES = (
    Rule(  # maleic anhydride's double bond stays cis
        "anhydride",
        "[O:1]=[C:2]1-[C;R1:3]=[C;R1:4]-[C:5](=[O:6])-[O]-1"
        ">>[1*]-[C:2](=[O:1])/[C:3]=[C:4]\\[C:5](=[O:6])-[2*]",
    ),
    Rule("anhydride", "[O:1]=[#6:2]@[#8;r5,r6]@[#6:3]=[O:4]>>([1*]-[C:2]=[O:1].[2*]-[C:3]=[O:4])"),
)

_THIOCARBONYL = ">>[1*]-[C:1](=[S:2])-[2*]"
THIOPHOSGENE = Rule("thiocarbonyl", f"[Cl]-[C:1](=[S:2])-[Cl]{_THIOCARBONYL}")
THIOCARBONYLS = (
    THIOPHOSGENE,
    Rule("thiocarbonyl", f"[NH2]-[C:1](=[S:2])-[NH2]{_THIOCARBONYL}"),
    Rule("thiocarbonyl", f"c1cncn1-[C:1](=[S:2])-n1cncc1{_THIOCARBONYL}"),
    Rule("thiocarbonyl", f"[S]=[C:1]=[S:2]{_THIOCARBONYL}"),
)
CARBON_DIOXIDE = Rule("carbon dioxide", "[O:1]=[C:2]=[O:3]>>[1*]-[O:1]-[C:2](=[O:3])-[2*]", head_to_tail=True)

# Both ortho positions must be blocked, and by small groups: bulky ones give the diphenoquinone instead.
_BLOCKED = "$(c-[CH3,CH2,c])"
HINDERED_PHENOL = Rule(
    "phenol",
    f"[OH:1]-[c:2]1:[c;{_BLOCKED}:3]:[c:4]:[cH1:5]:[c:6]:[c;{_BLOCKED}:7]:1"
    ">>[1*]-[OH0:1]-[c:2]1:[c:3]:[c:4]:[cH0:5](-[2*]):[c:6]:[c:7]:1",
)
