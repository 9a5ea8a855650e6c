"""The reactions that make linear polymers: which kinds of monomer each takes, alone or in pairs."""

from dataclasses import replace

from polylib.libraries import groups, obstacles
from polylib.libraries.obstacles import ACID, AMINE, ELECTROPHILES, HYDROXYL
from polylib.libraries.rules import Obstacle, Reaction, Role, Rule


def _twice(*rules: Rule) -> tuple[tuple[Rule, ...], ...]:
    return rules, rules


def _narrowed(role: Role, *more: Obstacle, name: str | None = None) -> Role:
    return replace(role, name=name or role.name, obstacles=role.obstacles + more, form_of=role.building_block)


_AMINES = (groups.PRIMARY_AMINE, groups.SECONDARY_AMINE)
_ACYLS = (groups.ACID, groups.ACID_HALIDE)
_ACTIVATED = (groups.ACTIVATED_FLUORIDE, groups.ACTIVATED_CHLORIDE)
_NUCLEOPHILES = (AMINE, HYDROXYL)
_ORGANOMETALS = (groups.BORONIC_ACID, groups.STANNANE)

# An amine outruns an alcohol, and an alcohol a free acid, so these slower groups stay as side groups.
_ANY_DIOL = Role(
    "a diol",
    _twice(groups.HYDROXYL),
    obstacles=(AMINE, *ELECTROPHILES, obstacles.ACID_HALIDE, obstacles.CROWDED_HYDROXYL),
)
_DIOL = _narrowed(_ANY_DIOL, ACID)
_ALIPHATIC_DIOL = _narrowed(_DIOL, obstacles.PHENOL, name="an aliphatic diol")
_OPEN_DIOL = _narrowed(_DIOL, obstacles.CHELATING_DIOL)
# A thiolate, unlike an alkoxide, displaces an aryl halide cleanly.
_BISPHENOL = _narrowed(_ANY_DIOL, obstacles.ALIPHATIC_ALCOHOL, obstacles.CATECHOL, name="a bisphenol")
_SULFATE_BISPHENOL = _narrowed(_OPEN_DIOL, obstacles.ALIPHATIC_HYDROXYL, obstacles.THIOL, name="a bisphenol")

_ANY_DIAMINE = Role(
    "a diamine",
    _twice(*_AMINES),
    obstacles=(*ELECTROPHILES, obstacles.ORTHO_DIAMINE, obstacles.PERFLUOROANILINE),
)
_DIAMINE = _narrowed(_ANY_DIAMINE, ACID)
_UREA_DIAMINE = _narrowed(_DIAMINE, obstacles.AMINOPHENOL)
_OPEN_DIAMINE = _narrowed(_UREA_DIAMINE, obstacles.CHELATING_DIAMINE)
_PRIMARY_DIAMINE = Role(
    "a primary diamine",
    _twice(groups.AMINE_CARBON),
    obstacles=(obstacles.SECONDARY_AMINE, *ELECTROPHILES, obstacles.ORTHO_DIAMINE),
)

_ANY_DIACID = Role("a diacid", _twice(*_ACYLS), obstacles=(AMINE, *ELECTROPHILES, obstacles.MALONIC))
_ESTER_DIACID = _narrowed(_ANY_DIACID, HYDROXYL)
_AMIDE_DIACID = _narrowed(_ANY_DIACID, obstacles.IMIDE_FORMER, obstacles.MALEIC)
_DIESTER = Role(
    "a diester", _twice(groups.ESTER), obstacles=(*_NUCLEOPHILES, ACID, *ELECTROPHILES), form_of=_ANY_DIACID
)
_CYCLIC_ANHYDRIDE = Role(
    "a cyclic anhydride",
    openings=groups.ANHYDRIDES,
    obstacles=(*_NUCLEOPHILES, ACID, obstacles.STABLE_ANHYDRIDE),
    form_of=_ANY_DIACID,
)
_AZOLE_OBSTACLES = (AMINE, *ELECTROPHILES, obstacles.IMIDE_FORMER, obstacles.MALEIC, obstacles.MALONYL)
_AZOLE_DIACID = Role("a diacid", _twice(groups.ACID_CARBON), obstacles=_AZOLE_OBSTACLES)
_AZOLE_DIESTER = Role(
    "a diester", _twice(groups.ESTER_CARBON), obstacles=(*_AZOLE_OBSTACLES, ACID), form_of=_AZOLE_DIACID
)

_DIISOCYANATE = Role("a diisocyanate", _twice(groups.ISOCYANATE), obstacles=(*_NUCLEOPHILES, ACID))
_DIISOTHIOCYANATE = replace(_DIISOCYANATE, name="a diisothiocyanate", ends=_twice(groups.ISOTHIOCYANATE))
# An isocyanate loses carbon dioxide to an anhydride or an acid, and leaves what its amine would.
_IMIDE_DIISOCYANATE = replace(_DIISOCYANATE, ends=_twice(groups.ISOCYANATE_CARBON), form_of=_PRIMARY_DIAMINE)
_DIANHYDRIDE = Role("a dianhydride", _twice(groups.IMIDE), obstacles=(AMINE,))
_CARBOXY_ANHYDRIDE = Role("a carboxy anhydride", ((groups.IMIDE,), (groups.AMIDE,)), obstacles=(AMINE,))

_DIHALIDE_OBSTACLES = (*_NUCLEOPHILES, ACID, *ELECTROPHILES, obstacles.ORTHO_DIHALIDE)
_ACTIVATED_DIHALIDE = Role("an activated aryl dihalide", _twice(*_ACTIVATED), obstacles=_DIHALIDE_OBSTACLES)
_DIBROMOARENE = Role(
    "a dibromoarene", _twice(groups.ARYL_BROMIDE), obstacles=(*_DIHALIDE_OBSTACLES, obstacles.ARYL_METAL)
)
_VINYL_MONOMER = Role("a vinyl monomer", openings=groups.VINYL)


def _azoles(monomer: str, with_acid: str, *rules: Rule) -> Reaction:
    twice = Role(monomer, _twice(*rules), obstacles=(obstacles.LONE_AMINE, ACID))
    return Reaction(
        alone=(Role(with_acid, (rules, (groups.ACID_CARBON,)), obstacles=(obstacles.LONE_AMINE,)),),
        pairs=((twice, _AZOLE_DIACID), (twice, _AZOLE_DIESTER)),
    )


# Where two reactions take the same pair of monomers, the earlier one names the polymer.
REACTIONS = {
    "vinyl": Reaction(alone=(_narrowed(_VINYL_MONOMER, obstacles.NO_HOMOPOLYMER),)),
    "ring-opening": Reaction(
        alone=(Role("a strained ring", openings=groups.RINGS, obstacles=(obstacles.BRANCHING_RING,)),)
    ),
    "romp": Reaction(alone=(Role("a cycloalkene", openings=(groups.NORBORNENE, groups.CYCLOALKENE)),)),
    "imide-romp": Reaction(
        pairs=(
            (
                Role("a norbornene anhydride", ((groups.IMIDE,),), (groups.NORBORNENE,), (AMINE, ACID)),
                Role(
                    "a primary monoamine",
                    ((groups.AMINE_CARBON,),),
                    obstacles=(obstacles.SECONDARY_AMINE, *ELECTROPHILES, obstacles.THIOL, obstacles.VINYL),
                ),
            ),
        ),
        grafts=True,
    ),
    "polyester": Reaction(
        alone=(
            Role(
                "a hydroxy acid",
                ((groups.HYDROXYL,), _ACYLS),
                obstacles=(AMINE, *ELECTROPHILES, obstacles.LACTONE_FORMER),
            ),
        ),
        pairs=((_ESTER_DIACID, _DIOL), (_DIESTER, _ALIPHATIC_DIOL), (_CYCLIC_ANHYDRIDE, _ALIPHATIC_DIOL)),
    ),
    "polyamide": Reaction(
        alone=(
            Role("an amino acid", (_AMINES, _ACYLS), obstacles=(*ELECTROPHILES, obstacles.LACTAM_FORMER)),
        ),
        pairs=((_AMIDE_DIACID, _DIAMINE),),
    ),
    "polyimide": Reaction(
        alone=(
            Role(
                "an amino anhydride",
                ((groups.IMIDE,), (groups.AMINE_CARBON,)),
                obstacles=(obstacles.SECONDARY_AMINE, obstacles.STABLE_ANHYDRIDE),
            ),
        ),
        pairs=((_DIANHYDRIDE, _PRIMARY_DIAMINE), (_DIANHYDRIDE, _IMIDE_DIISOCYANATE)),
    ),
    "polyamide-imide": Reaction(
        pairs=(
            (_CARBOXY_ANHYDRIDE, _narrowed(_PRIMARY_DIAMINE, ACID, obstacles.PERFLUOROANILINE)),
            (_narrowed(_CARBOXY_ANHYDRIDE, obstacles.ACID_HALIDE), _IMIDE_DIISOCYANATE),
        )
    ),
    "polyurethane": Reaction(pairs=((_DIISOCYANATE, _ANY_DIOL), (_DIISOTHIOCYANATE, _ANY_DIOL))),
    "polythiourea": Reaction(
        pairs=(
            (Role("thiourea or thiophosgene", openings=groups.THIOCARBONYLS), _OPEN_DIAMINE),
            (_DIISOTHIOCYANATE, _UREA_DIAMINE),
        )
    ),
    "polyurea": Reaction(pairs=((_DIISOCYANATE, _UREA_DIAMINE), (_DIISOTHIOCYANATE, _UREA_DIAMINE))),
    "polycarbonate": Reaction(
        alone=(_OPEN_DIOL,),
        link="*C(=O)*",  # from phosgene or a carbonate
        pairs=(
            (Role("thiophosgene", openings=(groups.THIOPHOSGENE,)), _SULFATE_BISPHENOL),
            (
                Role("carbon dioxide", openings=(groups.CARBON_DIOXIDE,)),
                Role(
                    "an epoxide",
                    openings=groups.EPOXIDES,
                    obstacles=(*_NUCLEOPHILES, ACID, obstacles.THIIRANE),
                ),
            ),
        ),
    ),
    "polysulfate": Reaction(
        alone=(_SULFATE_BISPHENOL,),
        link="*S(=O)(=O)*",  # from sulfuryl fluoride, by way of the bisphenol's own fluorosulfate
        pairs=(
            (
                Role("a bis(fluorosulfate)", _twice(groups.FLUOROSULFATE), obstacles=_NUCLEOPHILES),
                _SULFATE_BISPHENOL,
            ),
        ),
    ),
    "aromatic-substitution": Reaction(
        alone=(
            Role(
                "an activated halophenol",
                (_ACTIVATED, (groups.HYDROXYL,)),
                obstacles=(AMINE, ACID, obstacles.ALIPHATIC_ALCOHOL, obstacles.ORTHO_HALOPHENOL),
            ),
        ),
        pairs=((_ACTIVATED_DIHALIDE, _BISPHENOL),),
    ),
    "polyarylene-sulfide": Reaction(
        alone=(
            Role(
                "a dichloroarene",
                _twice(groups.ARYL_CHLORIDE, groups.ACTIVATED_FLUORIDE),
                obstacles=(*_DIHALIDE_OBSTACLES, obstacles.NITRO, obstacles.ESTER, obstacles.VINYL),
            ),
        ),
        link="*S*",  # from sodium sulfide
    ),
    "polybenzimidazole": _azoles("a bis(ortho-diamine)", "a diaminobenzoic acid", groups.IMIDAZOLE),
    "polybenzoxazole": _azoles(
        "a bis(ortho-aminophenol)", "an aminohydroxybenzoic acid", groups.OXAZOLE, groups.THIAZOLE
    ),
    "oxidative-coupling": Reaction(
        alone=(
            Role(
                "a 2,6-disubstituted phenol",
                openings=(groups.HINDERED_PHENOL,),
                obstacles=(AMINE, ACID, obstacles.SECOND_PHENOL),
            ),
            Role(
                "a thiophene or pyrrole",
                _twice(groups.ALPHA_HYDROGEN),
                obstacles=(*_NUCLEOPHILES, obstacles.VINYL, obstacles.POOR_IN_ELECTRONS),
            ),
        )
    ),
    "aryl-coupling": Reaction(
        alone=(_DIBROMOARENE,),
        pairs=(
            (
                _DIBROMOARENE,
                Role(
                    "an aryl diboronic acid or distannane",
                    _twice(*_ORGANOMETALS),
                    obstacles=(obstacles.ARYL_HALIDE, *_NUCLEOPHILES, ACID),
                ),
            ),
        ),
    ),
}

# Few pairs of vinyl monomers really alternate, and pairs would swamp a library, so this runs only when named.
ALTERNATING = "alternating-vinyl"
ALL_REACTIONS = {**REACTIONS, ALTERNATING: Reaction(pairs=((_VINYL_MONOMER, _VINYL_MONOMER),))}


def roles_of(reaction: Reaction) -> list[Role]:
    return list(dict.fromkeys([*reaction.alone, *(role for pair in reaction.pairs for role in pair)]))
