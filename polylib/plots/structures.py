"""Drawings of repeat units."""

import io
from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.image import imread
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from polylib.plots.style import chart, panels


def structure_png(psmiles: str, width: int = 420, height: int = 240) -> bytes:
    """The unit in RDKit's element colours, with a wavy line where the chain goes on."""
    canvas = rdMolDraw2D.MolDraw2DCairo(width, height)
    options = canvas.drawOptions()
    options.dummiesAreAttachments = True
    options.fixedBondLength = height / 4
    options.updateAtomPalette({16: (0.72, 0.58, 0.0)})  # RDKit's yellow sulfur is hard to see on white
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, Chem.MolFromSmiles(psmiles))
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
