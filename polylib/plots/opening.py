"""The sentences that open a run's page: which polymer to make first, why, and how sure that is."""

from collections.abc import Sequence

from polylib.plots.naming import Names, chance, counted, listing
from polylib.plots.shortlist import Entry

_LONGEST_MONOMER = 64  # characters; a longer one is SMILES, which nobody reads in a sentence

Paragraph = tuple[str, str]  # its first words, which are bold, and the rest


def opening(names: Names, shortlist: Sequence[Entry], nominated: int, polymers: int) -> list[Paragraph]:
    """The opening paragraphs, for a run that has `nominated` some of so many `polymers`."""
    return [
        _choice(names, shortlist),
        ("Why.", _reason(names, shortlist[0], nominated, polymers)),
        ("How sure.", " ".join(filter(None, [_of_bounds(names, shortlist[0]), _of_rank(names, shortlist)]))),
    ]


def _choice(names: Names, shortlist: Sequence[Entry]) -> Paragraph:
    leader = shortlist[0]
    subject = f"#1, {leader.name}," if leader.name else "#1"
    if leader.routes:
        reaction, monomers = leader.routes[0]
        short = [one if len(one) <= _LONGEST_MONOMER else "a monomer that is given below" for one in monomers]
        return (
            f"Make {subject} first.",
            f"Its route is: {reaction}, from {listing(list(dict.fromkeys(short)))}.",
        )
    if makeable := [entry.figures for entry in shortlist if entry.routes]:
        best, rank = min(makeable, key=lambda row: row["rank"]), names.recipe.rank
        return (
            f"Make #{best['rank']} first.",
            f"It is the best listed with a known route, and its {names.words[rank]} is "
            f"{names.estimate(best, rank)}. {subject} leads, but has no known route.",
        )
    others = ", nor to any other that is listed" if shortlist[1:] else ""
    return f"Try {subject} first.", f"No route to it is known{others}, so you would have to devise one."


def _reason(names: Names, leader: Entry, nominated: int, polymers: int) -> str:
    recipe, row = names.recipe, leader.figures
    wanted = names.requirements([*recipe.bounds, *recipe.filters])
    wanted += ", over whole 95% intervals" * bool(recipe.confident and recipe.bounds)
    if recipe.min_probability and recipe.bounds:
        wanted += f", with a chance of at least {100 * recipe.min_probability:g}%"
    best = "highest" if recipe.highest_first else "lowest"
    kind = "" if recipe.fact(recipe.rank) else "predicted "
    change = (
        f" It is a variant of {row['lead']} ({row['change']})."
        if "change_kind" in row and "lead" in row
        else ""
    )
    if difference := names.difference(row, recipe.rank):
        change += f" The difference from that lead is {difference}."
    among = f"Of these, #1 has the {best}" if nominated > 1 else "It has a"
    return (
        f"Of {counted(polymers, 'polymer')}, {nominated:,} {'is' if nominated == 1 else 'are'} nominated"
        f"{f' for {wanted}' if wanted else ''}. {among} {kind}{names.words[recipe.rank]}"
        f"{':' if nominated > 1 else ' of'} {names.estimate(row, recipe.rank)}.{change}"
    )


def _of_bounds(names: Names, leader: Entry) -> str:
    row, bounds, sentences = leader.figures, names.recipe.bounds, []
    if row.get("in_domain") is False:
        sentences.append(
            "#1 lies outside the models’ domain, so its figures are rough and no chance is given."
        )
    elif bounds and row.get("probability") is not None:
        sentences.append(
            f"The chance that #1 meets {'every bound' if bounds[1:] else 'the bound'} is "
            f"{chance(row['probability'])}, which says nothing of its rank."
        )
    if row.get("unstable_links"):
        sentences.append(f"It has an unstable link ({row['unstable_links']}), which the recipe allows.")
    return " ".join(sentences)


def _of_rank(names: Names, shortlist: Sequence[Entry]) -> str:
    rank, (leader, *others) = names.recipe.rank, [entry.figures for entry in shortlist]
    if not others:
        return "There is no other nomination to compare it with."
    if names.recipe.fact(rank):
        return f"The order is by {names.words[rank]}, which is known and not predicted."
    lower, upper = leader[f"{rank}_lower"], leader[f"{rank}_upper"]
    if lower is None or upper is None:
        return f"Its {names.words[rank]} has no interval, so nothing says how sure the order is."
    if held := sum(lower <= other[rank] <= upper for other in others):
        which = f"all {held}" if held == len(others) else f"{held} of the {len(others)}"
        which = f"{'s' * (held > 1)} of {which} others that are listed" if others[1:] else " of #2"
        return (
            f"The order is uncertain: the interval of #1 holds the prediction{which}, so "
            f"{'any of those' if held > 1 else 'that one'} could prove better. Let cost and ease decide too."
        )
    apart = all(
        other[f"{rank}_{end}"] is not None
        and (other[f"{rank}_{end}"] < lower if names.recipe.highest_first else other[f"{rank}_{end}"] > upper)
        for end in ("lower", "upper")
        for other in others
    )
    if apart:
        return "Its lead is clear: no other listed interval reaches its own."
    return "Its lead is not certain: its interval holds no other prediction, but overlaps other intervals."
