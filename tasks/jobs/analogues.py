"""Propose a lead's analogues, and compare their predictions with the lead's."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa

from polylib.analogues.changes import Scope
from polylib.analogues.columns import difference_columns, lead_columns
from polylib.analogues.pool import AnaloguePool, Lead, analogue_pool
from polylib.analogues.supply import Supply
from polylib.identity.polymers import identify
from polylib.models.card import Card
from polylib.models.differences import differences
from polylib.models.model import featurize
from polylib.screening.objections import joint_objections
from polylib.screening.recipe import Recipe
from polylib.storage.digits import rounded
from polylib.storage.models import load_model
from polylib.storage.store import Store


def propose(leads: Sequence[Lead], stocked: Mapping[str, str | None] | None, scope: Scope) -> AnaloguePool:
    return analogue_pool(leads, Supply(stocked), scope)


def compare_with_leads(store: Store, recipe: Recipe, cards: Sequence[Card], pool: pa.Table) -> pa.Table:
    """The pool, with each deciding property's difference from the lead, and the lead's own value."""
    leads = pool["lead_psmiles"].combine_chunks().dictionary_encode()
    rows, lead_rows = np.arange(len(pool)), len(pool) + leads.indices.to_numpy()
    deciding = {quantity.property for quantity in recipe.decisive}
    models = {card.name: load_model(store, card) for card in cards if card.name in deciding}
    features = featurize(models.values(), identify(pool["smiles"].to_pylist() + leads.dictionary.to_pylist()))
    columns, objections = dict[str, np.ndarray](), dict[str, np.ndarray]()
    for quantity in recipe.decisive:
        card = models[quantity.property].card
        predicted = models[card.name].predict(features, [quantity.point(card)])
        analogues, lead = predicted.take(rows), predicted.take(lead_rows)
        changes = np.array(differences(card, analogues, lead, pool["lead_similarity"].to_numpy()))
        columns |= zip(difference_columns(quantity.column), rounded(changes, analogues.sigma), strict=True)
        own = rounded(np.array([lead.value, lead.lower, lead.upper]), lead.sigma)
        columns |= zip(lead_columns(quantity.column), own, strict=True)
        objections[card.name] = np.maximum(lead.objection, objections.get(card.name, 0))
    for column, values in columns.items():
        pool = pool.append_column(column, pa.array(values, from_pandas=True))
    return pool.append_column("lead_objection", joint_objections(objections).cast(pa.string()))
