"""The analogues of some leads as a pool to screen: each distinct polymer once, within a budget."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice, zip_longest
from random import Random
from typing import Any, NamedTuple

import pyarrow as pa
from rdkit import rdBase

from polylib.analogues.changes import Change, Scope, changes_to
from polylib.analogues.columns import Kind
from polylib.analogues.formulations import Formulation, formulations_of
from polylib.analogues.supply import Supply, sa_score
from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.libraries.reactions import ALL_REACTIONS
from polylib.patterns.similarity import similarity_to

# To exchange a polymer's only monomer leaves nothing of the lead, unless the new one resembles the old.
_LEAST_SIMILARITY = 0.3


class Lead(NamedTuple):
    name: str  # as the user wrote it
    polymer_id: str
    psmiles: str


class Analogue(NamedTuple):
    lead: Lead
    change: Change
    polymer_id: str
    psmiles: str
    similarity: float  # to the lead


class AnaloguePool(NamedTuple):
    table: pa.Table
    found: int  # before the budget was applied


def read_leads(texts: Sequence[str]) -> list[Lead]:
    """Each distinct polymer once, under its first spelling."""
    leads: dict[str, Lead] = {}
    for text, row in zip(texts, identify(list(texts)).table.to_pylist(), strict=True):
        if row["reason"]:
            raise PolyscreenError(f"Cannot start from {text[:80]!r}: {row['reason']}")
        leads.setdefault(row["polymer_id"], Lead(text.strip(), row["polymer_id"], row["psmiles"]))
    return list(leads.values())


def analogue_pool(leads: Sequence[Lead], supply: Supply, scope: Scope) -> AnaloguePool:
    """A row for each analogue. One that several leads have goes to the lead that it resembles most."""
    random, nearest = Random(scope.seed), dict[str, Analogue]()
    with rdBase.BlockLogs():
        for lead in leads:
            formulations = _formulations(lead, supply, scope)
            changes = [change for own in formulations for change in changes_to(own, supply, scope, random)]
            # The lead without its stereo marks, or as another tautomer, is no analogue either.
            unchanged = identify([own.smiles for own in formulations]).ids.to_pylist()
            found = _distinct(lead, changes, {*unchanged, *(own.polymer_id for own in leads)})
            if not found:
                raise PolyscreenError(
                    f"{lead.name[:80]} has no analogue: its monomers take none of the edits, and no other "
                    "monomer fits their place."
                )
            for analogue in found:
                known = nearest.setdefault(analogue.polymer_id, analogue)
                nearest[analogue.polymer_id] = max(known, analogue, key=lambda one: one.similarity)
        rows = [_row(analogue, supply) for analogue in _within_budget(nearest.values(), scope.most, random)]
    names = dict.fromkeys(name for row in rows for name in row)
    table = pa.table({name: [row.get(name) for row in rows] for name in names})
    return AnaloguePool(table, len(nearest))


def _formulations(lead: Lead, supply: Supply, scope: Scope) -> list[Formulation]:
    """The ways to make a lead. One without a route is refused, since it has no monomer to change."""
    if formulations := formulations_of(lead.psmiles, supply.stock, scope.reactions):
        return formulations
    if others := formulations_of(lead.psmiles, supply.stock):
        raise PolyscreenError(
            f"The reaction of {lead.name[:80]} is {others[0].reaction}, which --reaction omits."
        )
    raise PolyscreenError(
        f"None of the reactions makes {lead.name[:80]}, so it has no monomers to change. Start from a "
        "precursor or a relative that has a route, or search by a recipe that requires similar_to it."
    )


def _distinct(lead: Lead, changes: Sequence[Change], excluded: set[str]) -> list[Analogue]:
    if not changes:
        return []
    polymers = identify([change.result.smiles for change in changes])
    similarities = similarity_to(polymers, lead.psmiles).tolist()
    found: dict[str, Analogue] = {}
    for row in zip(
        changes, polymers.ids.to_pylist(), polymers.psmiles.to_pylist(), similarities, strict=True
    ):
        analogue = Analogue(lead, *row)
        if not analogue.polymer_id or analogue.polymer_id in excluded:
            continue
        if _keeps_something(analogue.change) or analogue.similarity >= _LEAST_SIMILARITY:
            found.setdefault(analogue.polymer_id, analogue)
    return list(found.values())


def _keeps_something(change: Change) -> bool:
    """Whether any of the lead remains: a monomer, part of one, or a link that a reagent brings."""
    first = change.result.parts[0]
    return (
        change.kind != Kind.MONOMER
        or len(change.result.monomers) > 1
        or bool(ALL_REACTIONS[first.reaction].link)
    )


def _within_budget(analogues: Iterable[Analogue], most: int, random: Random) -> list[Analogue]:
    """Each lead and each kind of change take turns, so that a small budget still tries them all."""
    analogues, queues = list(analogues), defaultdict(list)
    if len(analogues) <= most:
        return analogues
    for analogue in random.sample(analogues, len(analogues)):
        queues[list(Kind).index(analogue.change.kind), analogue.lead].append(analogue)
    turns = zip_longest(*(queues[key] for key in sorted(queues)))
    return list(islice(filter(None, chain.from_iterable(turns)), most))


def _row(analogue: Analogue, supply: Supply) -> dict[str, Any]:
    result = analogue.change.result
    missing = {own: reaction for own, reaction in result.monomers.items() if not supply.has(own, reaction)}
    marked = [f"{supply.label(own, reaction)} (SA {sa_score(own)})" for own, reaction in missing.items()]
    return {
        "smiles": analogue.psmiles,
        "lead": analogue.lead.name,
        "lead_psmiles": analogue.lead.psmiles,
        "change": analogue.change.words,
        "change_kind": analogue.change.kind.value,
        "lead_similarity": round(analogue.similarity, 3),
        "in_stock": not missing if supply.stock else None,
        "missing_monomers": "; ".join(marked) or None,
        "monomer_sa_score": max(map(sa_score, missing), default=None),
        "reaction": result.reaction,
        **{f"monomer_{number}": monomer for number, monomer in enumerate(result.monomers, 1)},
    }
