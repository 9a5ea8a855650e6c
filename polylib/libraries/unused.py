"""Why a monomer is in no polymer of a library."""

from collections import Counter

from polylib.libraries import groups
from polylib.libraries.reactions import ALL_REACTIONS, ALTERNATING, roles_of
from polylib.libraries.residues import Reactant
from polylib.libraries.rules import Obstacle, Role, Rule

_LEAVING = "[$([CH3]),$([CH2][CH3]),$(C(Cl)(Cl)Cl),c]"
_REAGENTS = (
    Obstacle(
        f"[$(ClC(Cl)=O),$(O=[C;!R](O{_LEAVING})O{_LEAVING})]",
        "a reagent that polycarbonate takes for granted",
    ),
    Obstacle("FS(F)(=O)=O", "a reagent that polysulfate takes for granted"),
    Obstacle("[S-2]", "a reagent that polyarylene-sulfide takes for granted"),
)
_NEAR_MISSES = (
    Obstacle(
        "[$([O-]C=O),$([O-]c)]", "no reactive group in this form: list the free acid or phenol, not its salt"
    ),
    Obstacle(
        "[$([C;r6]=[C;r6]),$([C;r5](=O)@O@[CX4]),$([O;r6](@[CX4])@[CX4])]",
        "no reactive group: its ring has too little strain to open",
    ),
    Obstacle("[C;!R]=[C;!R]", "no reactive group: a double bond within a chain is too crowded to add"),
)


def why_unused(monomer: Reactant, chosen: list[str]) -> str:
    """The first reason that holds, from the nearest miss to the farthest."""
    if reagent := _first(monomer, _REAGENTS):
        return reagent
    roles = [(name, role) for name, reaction in ALL_REACTIONS.items() for role in roles_of(reaction)]
    playable = [(name, role) for name, role in roles if monomer.residues(role)]
    partners = [(role, _partners(name, role)) for name, role in playable if name in chosen]
    # That a monoamine could be grafted, or a vinyl monomer alternate, is seldom what its owner hoped for.
    side_lines = {name for name, _ in playable if ALL_REACTIONS[name].grafts or name == ALTERNATING}
    if partners and (ALTERNATING in chosen or {name for name, _ in playable} & set(chosen) - side_lines):
        needed = [partner for _, names in partners for partner in names]
        return f"the list holds no partner for it: as {partners[0][0].name}, it needs {_either(needed)}"
    if others := [name for name, _ in playable if name not in side_lines]:
        return f"its reaction was not chosen: it needs {_either(others)}"
    reason = _why_no_role(monomer, [role for _, role in sorted(roles, key=lambda one: one[0] not in chosen)])
    if partners:
        return f"{reason}; the list holds no partner for it, which would be {_either(partners[0][1])}"
    return reason


def _why_no_role(monomer: Reactant, roles: list[Role]) -> str:
    counts: Counter[str] = Counter()
    excess: list[Rule] = []
    for role in roles:
        for rules in role.ends:
            found = monomer.groups(rules)
            if found:
                counts[found[0].group] = max(counts[found[0].group], len(found))
            if len(found) > 2 and _is_eager(found[0]):
                excess = excess or found
        if len(found := monomer.openings(role.openings)) > 1 and found[0] not in groups.ANHYDRIDES:
            excess = excess or found
    if excess:
        return f"it would cross-link: it has {len(excess)} {excess[0].group} groups"
    for role in roles:
        whole = role.openings or len(role.ends) == 2
        if whole and monomer.steps(role) and (obstacle := monomer.obstacle(role)):
            return f"it cannot react as {role.name}: {obstacle.reason}"
    if counts[groups.ARYL_CHLORIDE.group] > 2:
        return f"it would cross-link: it has {counts[groups.ARYL_CHLORIDE.group]} aryl chloride groups"
    if len(monomer.sites("cF")) > 1 and not counts:
        return "no reactive group: nothing activates its aryl fluorides"
    single = [group for group, count in counts.items() if count == 1]
    if single:
        return f"too few reactive groups: it has only one {' and one '.join(single[:2])} group"
    return _first(monomer, _NEAR_MISSES) or "no reactive group that any of the reactions uses"


def _is_eager(rule: Rule) -> bool:
    """Whether the group is likely to be why the monomer was listed. Aryl chlorides are often bystanders."""
    return rule is not groups.ARYL_CHLORIDE


def _partners(reaction: str, role: Role) -> list[str]:
    return [
        pair[1 - side].name for pair in ALL_REACTIONS[reaction].pairs for side in (0, 1) if pair[side] is role
    ]


def _first(monomer: Reactant, obstacles: tuple[Obstacle, ...]) -> str | None:
    return next((obstacle.reason for obstacle in obstacles if monomer.sites(obstacle.smarts)), None)


def _either(names: list[str]) -> str:
    *most, last = dict.fromkeys(names)
    return f"{', '.join(most)} or {last}" if most else last
