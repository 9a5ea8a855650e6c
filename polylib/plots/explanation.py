"""The page that explains a prediction."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import to_rgb
from rdkit import Chem
from rdkit.Chem import rdDepictor
from rdkit.Chem.Draw import rdMolDraw2D

from polylib.explaining.words import at_conditions, label_shown, overview, verdict
from polylib.identity.compositions import units_in
from polylib.models.card import Card
from polylib.plots.page import render
from polylib.plots.structures import structure_png
from polylib.plots.style import BLUE, RED

_FEATURES = 8


def explanation_page(
    psmiles: str,
    predictions: pd.DataFrame,
    groups: pd.DataFrame,
    features: pd.DataFrame,
    neighbours: pd.DataFrame,
    notes: dict[str, str],
    cards: dict[str, Card],
) -> str:
    sections, molecule = [], Chem.MolFromSmiles(".".join(units_in(psmiles)))
    rdDepictor.Compute2DCoords(molecule)
    for prediction in predictions.to_dict("records"):
        name = prediction["property"]
        own_groups, own_features, nearest = (
            frame[frame["property"] == name].drop(columns="property")
            for frame in (groups, features, neighbours)
        )
        sections.append(
            {
                "name": name,
                "verdict": verdict(prediction, cards[name]),
                "drawing": effects_png(Chem.Mol(molecule), own_groups),
                "groups": own_groups.drop(columns="atoms"),
                "features": own_features.head(_FEATURES),
                "neighbours": [_neighbour(row, cards[name]) for row in nearest.to_dict("records")],
                "note": notes.get(name),
            }
        )
    page = render(
        "explanation.html",
        title="Why this prediction",
        psmiles=psmiles,
        overview=overview(predictions, groups, cards),
        sections=sections,
    )
    return str(page)


def _neighbour(row: dict[Any, Any], card: Card) -> dict[str, Any]:
    return row | {
        "drawing": structure_png(row["psmiles"]),
        "value": label_shown(row["value"], card),
        "conditions": at_conditions(row, card),
        "source": row["source"] if card.sources else "",
    }


def effects_png(molecule: Chem.Mol, groups: pd.DataFrame) -> bytes:
    """Each group tinted and labelled by its effect: orange raises the value, and blue lowers it."""
    strongest = np.abs(groups["effect"].to_numpy(float)).max(initial=0) or 1.0
    decimals = max(2 - int(np.floor(np.log10(strongest * 3))), 0)
    form = f"+.{decimals}f" if 1e-4 <= strongest < 1e6 else "+.1e"
    atoms: dict[int, Any] = {}
    bonds = {}
    for members, effect in zip(groups["atoms"], groups["effect"], strict=True):
        if not members:  # what is left to a copolymer's junctions
            continue
        depth = 0.7 * abs(effect) / strongest
        tint = tuple(float(1 - depth * (1 - level)) for level in to_rgb(RED if effect > 0 else BLUE))
        atoms |= dict.fromkeys(members, tint)
        for bond in (bond for atom in members for bond in molecule.GetAtomWithIdx(atom).GetBonds()):
            if bond.GetBeginAtomIdx() in members and bond.GetEndAtomIdx() in members:
                bonds[bond.GetIdx()] = tint
        roomiest = min(map(molecule.GetAtomWithIdx, members), key=lambda atom: atom.GetDegree())
        roomiest.SetProp("atomNote", format(effect, form))
    canvas = rdMolDraw2D.MolDraw2DCairo(1500, 420 if molecule.GetNumAtoms() < 25 else 660)
    options = canvas.drawOptions()
    options.useBWAtomPalette()
    options.dummiesAreAttachments, options.fixedBondLength = True, 90
    options.annotationFontScale, options.highlightRadius = 0.65, 0.4
    rdMolDraw2D.PrepareAndDrawMolecule(
        canvas, molecule, "", list(atoms), list(bonds), highlightAtomColors=atoms, highlightBondColors=bonds
    )
    canvas.FinishDrawing()
    return canvas.GetDrawingText()
