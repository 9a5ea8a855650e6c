"""Drawings of repeat units."""

import io
import math
from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.image import imread
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from polylib.identity.compositions import is_composition, read_composition
from polylib.plots.style import chart, panels

_UNITS_IN_A_ROW = 3  # more get further rows, in about this proportion


def structure_png(psmiles: str, width: int = 420, height: int = 240) -> bytes:
    """The unit in RDKit's element colours, with a wavy line where the chain goes on.

    A copolymer's units stand side by side, each above its fraction.
    """
    composition = read_composition(psmiles) if is_composition(psmiles) else None
    units = [Chem.MolFromSmiles(unit) for unit in (composition.units if composition else [psmiles])]
    rows = math.ceil(math.sqrt(len(units) / _UNITS_IN_A_ROW))
    panel = (width // math.ceil(len(units) / rows), height // rows) if composition else ()
    canvas = rdMolDraw2D.MolDraw2DCairo(width, height, *panel)
    options = canvas.drawOptions()
    options.dummiesAreAttachments = True
    options.fixedBondLength = height / 4
    options.updateAtomPalette({16: (0.72, 0.58, 0.0)})  # RDKit's yellow sulfur is hard to see on white
    if composition:
        options.legendFontSize, options.legendFraction = height // 8, 0.2
        canvas.DrawMolecules(units, legends=[f"{100 * share:g}%" for share in composition.fractions])
    else:
        rdMolDraw2D.PrepareAndDrawMolecule(canvas, units[0])
    canvas.FinishDrawing()
    return canvas.GetDrawingText()


@chart
def structure_grid(psmiles: Sequence[str], legends: Sequence[str]) -> Figure:
    figure, axes = panels(len(psmiles), columns=5, size=(2.3, 1.9))
    for panel, unit, legend in zip(axes, psmiles, legends, strict=True):
        panel.imshow(imread(io.BytesIO(structure_png(unit))))
        panel.set_title(legend, loc="center", fontsize=8.5, fontweight="normal")
        panel.set_axis_off()
    return figure
