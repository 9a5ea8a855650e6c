"""Drawings of repeat units."""

import io
from collections.abc import Sequence

from matplotlib.figure import Figure
from matplotlib.image import imread
from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from polylib.identity.compositions import is_composition, read_composition
from polylib.plots.style import chart, panels


def structure_png(psmiles: str, width: int = 420, height: int = 240) -> bytes:
    """The unit in RDKit's element colours, with a wavy line where the chain goes on."""
    canvas = rdMolDraw2D.MolDraw2DCairo(width, height)
    options = canvas.drawOptions()
    options.dummiesAreAttachments = True
    options.fixedBondLength = height / 4
    options.updateAtomPalette({16: (0.72, 0.58, 0.0)})  # RDKit's yellow sulfur is hard to see on white
    options.annotationFontScale = 0.9
    molecule = _side_by_side(psmiles) if is_composition(psmiles) else Chem.MolFromSmiles(psmiles)
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, molecule)
    canvas.FinishDrawing()
    return canvas.GetDrawingText()


def _side_by_side(copolymer: str) -> Chem.Mol:
    """Its units, each with its fraction at one end."""
    composition, whole = read_composition(copolymer), Chem.RWMol()
    for text, fraction in zip(composition.units, composition.fractions, strict=True):
        unit = Chem.MolFromSmiles(text)
        end = next(atom for atom in unit.GetAtoms() if not atom.GetAtomicNum())
        end.GetBonds()[0].SetProp("bondNote", f"{100 * fraction:g}%")
        whole.InsertMol(unit)
    return Chem.Mol(whole)


@chart
def structure_grid(psmiles: Sequence[str], legends: Sequence[str]) -> Figure:
    figure, axes = panels(len(psmiles), columns=5, size=(2.3, 1.9))
    for panel, unit, legend in zip(axes, psmiles, legends, strict=True):
        panel.imshow(imread(io.BytesIO(structure_png(unit))))
        panel.set_title(legend, loc="center", fontsize=8.5, fontweight="normal")
        panel.set_axis_off()
    return figure
