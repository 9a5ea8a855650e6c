"""Drawings of repeat units, as SVG. Every bond has the same length, however long the unit."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple
from urllib.parse import quote

from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D

from polylib.identity.compositions import is_composition, read_composition
from polylib.plots.layout import BOND_LENGTH, lay_out

_LONGEST_DRAWN = 400  # characters of one unit; a larger one is slow to lay out
_BOND, _LEGEND, _GAP = 26, 22, 18  # pixels
_ROW = 420  # pixels, after which a copolymer's next unit starts a new row
_LINE = re.compile(
    r"<path [^>]*?d='([^']*)' style='fill:none;[^']*?stroke:(#\w+);stroke-width:([\d.]+)[^>]*>"
)
_TEXT_STYLE = re.compile(r"class='[^']*' |font-(?:style|weight|family):[^;]*;|fill-opacity:1;|stroke:none;")

Colour = tuple[float, ...]


class Highlight(NamedTuple):
    """Atoms, as RDKit numbers the units joined by dots, with their tint and a note beside them."""

    atoms: tuple[int, ...]
    colour: Colour
    note: str


@dataclass(frozen=True)
class Drawing:
    svg: str
    width: int
    height: int

    @property
    def address(self) -> str:
        """For the ``src`` of an image."""
        return "data:image/svg+xml," + quote(self.svg, safe=" =:/;,'")


@lru_cache(maxsize=2048)
def structure_svg(psmiles: str, highlights: tuple[Highlight, ...] = ()) -> Drawing | None:
    """The unit in RDKit's element colours, with a wavy line where the chain goes on. None if it is too large.

    A copolymer's units stand side by side, each above its mole fraction.
    """
    units, legends = [psmiles], [""]
    if is_composition(psmiles):
        composition = read_composition(psmiles)
        units = list(composition.units)
        legends = [f"{100 * share:g} mol%" for share in composition.fractions]
    if not highlights and max(map(len, units)) > _LONGEST_DRAWN:
        return None
    parts, left, top, width, height, first_atom = [], 0, 0, 0, 0, 0
    for text, legend in zip(units, legends, strict=True):
        unit = Chem.MolFromSmiles(text)
        own = [
            highlight._replace(atoms=tuple(atom - first_atom for atom in highlight.atoms))
            for highlight in highlights
            if 0 <= highlight.atoms[0] - first_atom < unit.GetNumAtoms()
        ]
        first_atom += unit.GetNumAtoms()
        drawn = _unit_drawn(unit, own, annotated=bool(highlights))
        if left and left + drawn.width > _ROW:
            left, top = 0, height + _GAP
        below = f"<text x='{drawn.width // 2}' y='{drawn.height + 14}' text-anchor='middle'>{legend}</text>"
        parts.append(f"<g transform='translate({left} {top})'>{drawn.svg}{below * bool(legend)}</g>")
        width = max(width, left + drawn.width)
        height = max(height, top + drawn.height + _LEGEND * bool(legend))
        left += drawn.width + _GAP
    return Drawing(
        f"<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' font-family='sans-serif' "
        f"font-size='15'>{''.join(parts)}</svg>",
        width,
        height,
    )


def set_house_style(options: rdMolDraw2D.MolDrawOptions) -> None:
    options.dummiesAreAttachments = True
    # RDKit's sulfur, fluorine and chlorine are hard to see on white.
    options.updateAtomPalette({16: (0.72, 0.58, 0.0), 9: (0.0, 0.55, 0.55), 17: (0.0, 0.55, 0.0)})


def _unit_drawn(unit: Chem.Mol, highlights: Sequence[Highlight], annotated: bool) -> Drawing:
    """One unit, whose `svg` is a fragment without the outer element."""
    lay_out(unit)
    atoms: dict[int, Colour] = {}
    bonds = {}
    for members, colour, note in highlights:
        atoms |= dict.fromkeys(members, colour)
        for bond in (bond for atom in members for bond in unit.GetAtomWithIdx(atom).GetBonds()):
            if bond.GetBeginAtomIdx() in members and bond.GetEndAtomIdx() in members:
                bonds[bond.GetIdx()] = colour
        min(map(unit.GetAtomWithIdx, members), key=lambda atom: atom.GetDegree()).SetProp("atomNote", note)
    # Sizes of -1 fit the canvas to the unit. Text as outlines is bulky, so only annotated drawings have it.
    canvas = rdMolDraw2D.MolDraw2DSVG(-1, -1, -1, -1, not annotated)
    options = canvas.drawOptions()
    set_house_style(options)
    options.clearBackground, options.padding, options.bondLineWidth = False, 0.02, 1.6
    options.scalingFactor = _BOND * (1.5 if annotated else 1) / BOND_LENGTH
    options.fixedFontSize = 18 if annotated else 15
    if annotated:
        options.useBWAtomPalette()
        options.annotationFontScale, options.highlightRadius = 0.85, 0.4
    rdMolDraw2D.PrepareAndDrawMolecule(
        canvas, unit, "", list(atoms), list(bonds), highlightAtomColors=atoms, highlightBondColors=bonds
    )
    canvas.FinishDrawing()
    body = canvas.GetDrawingText().partition("<!-- END OF HEADER -->")[2].rpartition("</svg>")[0]
    return Drawing(body if annotated else _compacted(body), canvas.Width(), canvas.Height())


def _compacted(svg: str) -> str:
    """RDKit repeats a long style on every half of a bond. One path for each colour is a fifth of the size."""
    lines = defaultdict(list)
    for steps, colour, width in _LINE.findall(svg):
        lines[colour, width].append(steps)
    paths = "".join(
        f"<path d='{' '.join(steps)}' fill='none' stroke='{colour}' stroke-width='{width}'/>"
        for (colour, width), steps in lines.items()
    )
    return " ".join((paths + _TEXT_STYLE.sub("", _LINE.sub("", svg))).split())
