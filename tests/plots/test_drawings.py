from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem

from polylib.plots.axes import Axis
from polylib.plots.layout import BOND_LENGTH, lay_out, stretched
from polylib.plots.structures import structure_svg

LINKS = ["C", "O", "C(=O)N", "c1ccc(cc1)", "c1cccc(c1)", "C(C)(C)", "/C=C\\C", "C[C@H](C)C"]


def test_a_unit_is_drawn_in_element_colours_and_a_copolymer_with_its_fractions():
    assert "#FF0000" in structure_svg("*CC(=O)O*").svg and "#FF0000" not in structure_svg("*CC*").svg
    copolymer = ElementTree.fromstring(structure_svg("*CC(*)C#N.*CC(*)c1ccccc1|0.3|0.7").svg)
    assert {"30 mol%", "70 mol%", "N"} <= set(copolymer.itertext())


def test_a_long_unit_is_drawn_wider_and_does_not_curl():
    short, long = (structure_svg(f"*{'c1cccc(c1)C(=O)N' * count}*") for count in (2, 12))
    assert long.width > 4 * short.width and long.width > 6 * long.height


@settings(max_examples=30)
@given(st.lists(st.sampled_from(LINKS), min_size=1, max_size=12))
def test_stretching_keeps_every_bond_and_the_geometry_of_double_bonds(links):
    unit = Chem.MolFromSmiles(f"*C{''.join(links)}*")
    places = stretched(unit)
    lengths = [abs(places[bond.GetBeginAtomIdx()] - places[bond.GetEndAtomIdx()]) for bond in unit.GetBonds()]
    assert lengths == pytest.approx([BOND_LENGTH] * len(lengths), rel=0.15)
    lay_out(unit)
    assert Chem.MolToSmiles(Chem.MolFromMolBlock(Chem.MolToMolBlock(unit))).count("\\") == Chem.MolToSmiles(
        unit
    ).count("\\")


@given(st.lists(st.floats(1e-100, 1e100), min_size=1, max_size=4), st.booleans())
def test_an_axis_holds_its_values_and_its_ticks(values, logarithmic):
    axis = Axis.over("", values, logarithmic)
    places = [*axis.place(values), *(place for place, _ in axis.ticks())]
    assert np.min(places) >= 0 and np.max(places) <= 100 and len(axis.ticks()) <= 6
