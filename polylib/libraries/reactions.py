"""The common routes to linear polymers, as reaction SMARTS that put a star where the chain goes on."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Opening:
    """A group that by itself gives both ends of a repeat unit. A second one would cross-link the chain."""

    smarts: str
    shares_ring: bool = False  # several may sit in one ring, as in lactide: opening one relaxes the others
    head_to_tail: bool = False  # in a copolymer, it adds only in the direction written


@dataclass(frozen=True)
class Role:
    """A monomer of a step-growth reaction: exactly two reacting groups, and none that would compete."""

    first: tuple[str, ...] = ()
    second: tuple[str, ...] = ()  # the other end, where it is of another kind
    rivals: tuple[str, ...] = ()
    openings: tuple[Opening, ...] = ()  # instead of two groups, a ring that opens to both ends


@dataclass(frozen=True)
class Reaction:
    openings: tuple[Opening, ...] = ()  # most reactive first: the first that a monomer has decides
    alone: tuple[Role, ...] = ()  # monomers that react with themselves
    pairs: tuple[tuple[Role, Role], ...] = ()
    link: str | None = None  # what a reagent outside the list puts between two units


_PLAIN_CARBON = "[#6;!$([#6]=[O,S,N]);!$(C#N)]"
_HYDROXYL = f"[O,S;X2H1;$(*{_PLAIN_CARBON})]"
_PRIMARY = f"[NX3H2;$(N{_PLAIN_CARBON})]"
_SECONDARY = f"[NX3H1;$(N([CX4]){_PLAIN_CARBON})]"  # a diarylamine is too weak a nucleophile
_ACID = "[CX3;$(C[#6])](=O)[OX2H1,Cl,Br]"
_ISOCYANATE = "[NX2]=C=[O,S]"
_ANHYDRIDE = "O=[#6]@[#8]@[#6]=O"
_EPOXIDE = "O1CC1"

_ALCOHOL_END = (f"{_HYDROXYL[:-1]}:1]>>[*;H0:1]-[1*]",)
_AMINE_END = (f"{_PRIMARY[:-1]}:1]>>[NH1:1]-[1*]", f"{_SECONDARY[:-1]}:1]>>[NH0:1]-[1*]")
_ACYL_END = ("[CX3;$(C[#6]):1](=[O:2])[OX2H1,Cl,Br]>>[C:1](=[O:2])-[1*]",)
_ESTER_END = ("[CX3;$(C[#6]):1](=[O:2])[O;$(O[CH3]),$(O[CH2][CH3])]>>[C:1](=[O:2])-[1*]",)
_CARBAMOYL_END = ("[NX2;$(N[#6]):1]=[C:2]=[O,S:3]>>[NH1:1]-[C:2](=[*:3])-[1*]",)
# The imide nitrogen is written with the anhydride, so that each residue has one bond at each end.
_IMIDE_END = ("[O:1]=[#6:2]@[#8;r5,r6]@[#6:3]=[O:4]>>[O:1]=[C:2]-N(-[1*])-[C:3]=[O:4]",)
_DEAMINATED_END = (f"{_PLAIN_CARBON[:-1]}:1][NX3H2]>>[*:1]-[1*]",)

_AMINES = (_PRIMARY, _SECONDARY)
_ELECTROPHILES = (_ISOCYANATE, _ANHYDRIDE, _EPOXIDE)
_DIOL = Role(_ALCOHOL_END, rivals=(*_AMINES, _ACID, *_ELECTROPHILES))
# An amine outruns an alcohol, and an alcohol a free acid, so these slower groups stay as side groups.
_DIAMINE = Role(_AMINE_END, rivals=_ELECTROPHILES)
_URETHANE_DIOL = Role(_ALCOHOL_END, rivals=(*_AMINES, *_ELECTROPHILES))
_DIISOCYANATE = Role(_CARBAMOYL_END, rivals=(*_AMINES, _HYDROXYL, _ACID))
_DIESTER = Role(_ESTER_END, rivals=(*_AMINES, _HYDROXYL, _ACID, *_ELECTROPHILES))
_CYCLIC_ANHYDRIDE = Role(
    openings=(
        Opening(  # maleic anhydride's double bond stays cis
            "[O:1]=[C:2]1[C;R1:3]=[C;R1:4][C:5](=[O:6])O1>>[1*]-[C:2](=[O:1])/[C:3]=[C:4]\\[C:5](=[O:6])-[2*]"
        ),
        Opening("[O:1]=[#6:2]@[#8;r5,r6]@[#6:3]=[O:4]>>([1*]-[C:2]=[O:1].[2*]-[C:3]=[O:4])"),
    ),
    rivals=(*_AMINES, _HYDROXYL, _ACID, "[#7,#8]@[#6](=O)@[#8]@[#6]=O"),
)

_VINYL_END = "[$([CH2]),$(C(F)F);X3:1]"
_ADDED = ">>[1*]-[C:1]-[C:2]-[2*]"
_NORBORNENE = "$(C1=CC2~*~*C1[C,O]2)"
_VINYL = (
    Opening(
        "[CH2:1]=[C;!R:2]-[C;!R:3]=[C;!R;X3:4]>>[1*]-[C:1]-[C:2]=[C:3]-[C:4]-[2*]",  # a diene adds 1,4
        head_to_tail=True,
    ),
    Opening(f"{_VINYL_END}=[CX3:2]{_ADDED}", head_to_tail=True),
    Opening(f"[CH1;{_NORBORNENE}:1]=[CH1:2]{_ADDED}"),
    Opening(f"[CH1;r4,r5:1]=;@[CH1:2]{_ADDED}"),  # maleimides, indene; then vinylene carbonate
    Opening("[cH:1]1[cH:2][o:3][c:4](=[O:5])[o:6]1>>[1*]-[C:1]1-[C:2](-[2*])-[O:3]-[C:4](=[O:5])-[O:6]-1"),
)
_CUT = ">>([1*]=[C:1].[2*]=[C:2])"
_ALLYLIC = "$(C-[CX4])"

REACTIONS = {
    "vinyl": Reaction(openings=_VINYL),
    "ring-opening": Reaction(
        openings=(
            # N-carboxyanhydrides lose carbon dioxide.
            Opening("[N:1]1[C:2][C:3](=[O:4])OC1=O>>[1*]-[N:1]-[C:2]-[C:3](=[O:4])-[2*]"),
            # Epoxides and thiiranes open at CH2 if they can, and otherwise invert the carbon attacked.
            Opening("[O,S:1]1[C:2][CH2:3]1>>[1*]-[*:1]-[C:2]-[C:3]-[2*]"),
            Opening("[O,S:1]1[C:2][C@:3]1>>[1*]-[*:1]-[C:2]-[C@@:3]-[2*]"),
            Opening("[O:1]1[C:2][C:3][CH2:4]1>>[1*]-[O:1]-[C:2]-[C:3]-[C:4]-[2*]"),
            # Lactones, lactides and cyclic carbonates; five-membered ones have too little strain.
            Opening(
                "[C;!r5:1](=[O:2])-;@[O;$(O(C=O)[CX4]):3]>>([1*]-[C:1]=[O:2].[2*]-[O:3])", shares_ring=True
            ),
            Opening("[C;$(C[CX4]):1](=[O:2])-;@[NH1;$(N[CX4]):3]>>([1*]-[C:1]=[O:2].[2*]-[N:3])"),
            Opening("[Si;R1:1]-;@[O;$(O([Si])[Si]):2]>>([1*]-[Si:1].[2*]-[O:2])", shares_ring=True),
            # Oxazolines, and THF.
            Opening("[N:1]1=[C:2][O:3][CH2:4][C:5]1>>[1*]-[N:1](-[C:2]=[O:3])-[C:5]-[C:4]-[2*]"),
            Opening("[O;$(O1[CH2][CH2][CH2][CH2]1):1][C:2]>>([1*]-[O:1].[2*]-[C:2])", shares_ring=True),
        )
    ),
    "romp": Reaction(
        openings=(
            Opening(f"[CH1;{_NORBORNENE}:1]=[CH1:2]{_CUT}", shares_ring=True),
            # Cyclohexene has no strain to lose.
            Opening(f"[CH1;!r6;{_ALLYLIC}:1]=;@[CH1;{_ALLYLIC}:2]{_CUT}", shares_ring=True),
        )
    ),
    "polyester": Reaction(
        alone=(Role(_ALCOHOL_END, _ACYL_END, rivals=(*_AMINES, *_ELECTROPHILES)),),
        pairs=(
            (Role(_ACYL_END, rivals=(*_AMINES, _HYDROXYL, *_ELECTROPHILES)), _DIOL),
            (_DIESTER, _DIOL),
            (_CYCLIC_ANHYDRIDE, _DIOL),
        ),
    ),
    "polyamide": Reaction(
        alone=(Role(_AMINE_END, _ACYL_END, rivals=_ELECTROPHILES),),
        pairs=((Role(_ACYL_END, rivals=(*_AMINES, *_ELECTROPHILES)), Role(_AMINE_END, rivals=(_ACID,))),),
    ),
    "polyimide": Reaction(
        pairs=(
            (Role(_IMIDE_END, rivals=_AMINES), Role(_DEAMINATED_END, rivals=(_SECONDARY, *_ELECTROPHILES))),
        )
    ),
    "polyurethane": Reaction(pairs=((_DIISOCYANATE, _URETHANE_DIOL),)),
    "polyurea": Reaction(pairs=((_DIISOCYANATE, _DIAMINE),)),
    "polycarbonate": Reaction(alone=(_DIOL,), link="*C(=O)*"),  # from phosgene or a carbonate
}

# Few pairs of vinyl monomers really alternate, and pairs would swamp a library, so this runs only when named.
ALTERNATING = "alternating-vinyl"
